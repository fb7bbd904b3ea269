import cv2
import numpy as np
import pytest

from keepsight.io.frames import open_source, read_image
from tests.footage import cut, scene, write_images, write_video


def shades(source):
    with open_source(source) as frames:
        return [int(frame.flat[0]) for frame in frames]


@pytest.fixture
def numbered(tmp_path):
    """Image N is all of shade N."""
    return write_images(tmp_path / "кадры [1] 帧", [np.full((8, 8), n, np.uint8) for n in range(1, 13)], "f{}.png")


def test_a_folder_is_read_in_natural_order_without_strays(numbered):
    (numbered / "._f1.png").write_bytes(b"what macOS leaves")
    (numbered / "notes.txt").write_text("not a frame")
    assert shades(numbered) == list(range(1, 13))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("f*.png", list(range(1, 13))), ("f1?.png", [10, 11, 12]), ("f%d.png", list(range(1, 13))), ("f3.png", [3])],
)
def test_patterns(numbered, pattern, expected):
    assert shades(numbered / pattern) == expected


def test_a_pattern_may_span_folders(tmp_path):
    for part in (10, 2):
        write_images(tmp_path / f"part{part}", [np.full((8, 8), part, np.uint8)])
    assert shades(tmp_path / "part*" / "*.png") == [2, 10]


def test_an_image_keeps_its_depth(tmp_path):
    thermal = np.arange(7000, 7064, dtype=np.uint16).reshape(8, 8)
    image = read_image(write_images(tmp_path, [thermal]) / "1.png")
    assert image.dtype == np.uint16
    assert np.array_equal(image, thermal)


def test_a_video_keeps_its_depth(tmp_path):
    thermal = np.arange(7000, 7000 + 32 * 32, dtype=np.uint16).reshape(32, 32)
    options = [cv2.VIDEOWRITER_PROP_DEPTH, cv2.CV_16U, cv2.VIDEOWRITER_PROP_IS_COLOR, 0]
    path = str(tmp_path / "thermal.mkv")
    writer = cv2.VideoWriter(path, cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"FFV1"), 9, (32, 32), options)
    writer.write(thermal)
    writer.release()
    with open_source(path) as source:
        assert np.array_equal(next(iter(source)), thermal)


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv", ".ts"])
def test_a_whole_video_ends_quietly(tmp_path, suffix):
    with open_source(write_video(tmp_path / f"視頻 1{suffix}", scene(12), fps=25)) as source:
        assert source.fps == 25
        assert len(list(source)) == 12


def test_skipping_is_exact(tmp_path):
    video = write_video(tmp_path / "a.mp4", scene(20))
    with open_source(video) as whole, open_source(video) as part:
        assert np.array_equal(list(whole)[15:], list(part.frames(15)))


@pytest.mark.parametrize("suffix", [".avi", ".mkv", ".ts"])
def test_a_truncated_video_gives_its_frames_and_then_says_so(tmp_path, suffix):
    frames = []
    with open_source(cut(write_video(tmp_path / f"a{suffix}", scene(60)), 0.701)) as source:  # noqa: SIM117
        with pytest.raises(ValueError, match="truncated after"):
            frames.extend(source)
    assert 20 < len(frames) < 60


def test_an_mp4_that_lost_its_index_says_so(tmp_path):
    with pytest.raises(ValueError, match="truncated, and cannot be opened"):
        open_source(cut(write_video(tmp_path / "a.mp4", scene(12)), 0.7))


def test_what_a_phone_appends_to_an_mp4_is_not_damage(tmp_path):
    video = write_video(tmp_path / "a.mp4", scene(5))
    video.write_bytes(video.read_bytes() + b"a maker's trailer that is no box")
    assert len(shades(video)) == 5


def test_damage_in_the_middle_is_not_taken_for_the_end(tmp_path):
    video = write_video(tmp_path / "a.mp4", scene(60))
    data = bytearray(video.read_bytes())
    third = len(data) // 3
    data[third : 2 * third] = bytes(third)
    video.write_bytes(data)
    with pytest.raises(ValueError, match=r"damaged after \d+ of 60 frames"):
        shades(video)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mp4", b"", "cannot be read as a video"),
        ("groundtruth.txt", b"10,20,30,40\n" * 500, "cannot be read as a video"),
        ("a.png", b"", "cannot be read as an image"),
        ("a.jpg", b"not a picture", "cannot be read as an image"),
    ],
    ids=["empty video", "text", "empty image", "not an image"],
)
def test_a_file_that_is_no_footage_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: {message}"):
        shades(tmp_path / name)


def test_missing_and_empty_sources(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"gone\.mp4"):
        open_source(tmp_path / "gone.mp4")
    for empty in (tmp_path, tmp_path / "*.png"):
        with pytest.raises(ValueError, match="no images"):
            open_source(empty)
