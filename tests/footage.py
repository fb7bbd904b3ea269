"""Small generated footage with known boxes, as arrays and as files."""

import cv2
import numpy as np


def texture(shape, seed, low=0, high=256):
    coarse = np.random.default_rng(seed).integers(low, high, (shape[0] // 6 + 2, shape[1] // 6 + 2, 3), np.uint8)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def true_box(number, target=0):
    """Two targets that swing from side to side, a pixel a frame."""
    swing = 60 - abs(number % 120 - 60)
    return (30 + swing, 30, 48, 40) if target == 0 else (220 - swing, 150, 40, 56)


def scene(count, *, blank=()):
    """320×240 frames. The `blank` ones are what a covered lens sees."""
    background = texture((240, 320), 0, 70, 130)
    targets = [texture(true_box(0, target)[:1:-1], target + 1) for target in (0, 1)]
    for number in range(count):
        frame = background.copy()
        for target, pixels in enumerate(targets):
            x, y, width, height = true_box(number, target)
            frame[y : y + height, x : x + width] = pixels
        yield np.full_like(frame, 8) if number in blank else frame


def box_text(number=0, target=0):
    return ",".join(map(str, true_box(number, target)))


def write_video(path, frames, fps=25, codec=None):
    frames = list(frames)
    fourcc = cv2.VideoWriter.fourcc(*(codec or ("MJPG" if path.suffix == ".avi" else "mp4v")))
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, fourcc, fps, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def write_images(folder, frames, name="{}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames, 1):
        path = folder / name.format(number)
        cv2.imencode(path.suffix, frame)[1].tofile(path)
    return folder


def write_truth(path, count, target=0):
    """1-based, as data sets have it."""
    boxes = [true_box(number, target) for number in range(count)]
    path.write_text("".join(f"{x + 1},{y + 1},{width},{height}\n" for x, y, width, height in boxes))


def read_video(path):
    """The frames and the frame rate, by OpenCV alone."""
    capture, frames = cv2.VideoCapture(str(path)), []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    return frames, capture.get(cv2.CAP_PROP_FPS)


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    return path
