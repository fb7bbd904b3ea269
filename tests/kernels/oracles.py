"""Plain NumPy statements of what the image kernels compute."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def floats(values):
    return np.ascontiguousarray(values, np.float32)


def spectrum(signal):
    return np.ascontiguousarray(np.fft.rfft2(signal), np.complex64)


def resampling_matrix(centre, extent, count, size):
    step = extent / count
    taps = 2 if step < 4 else 3 if step < 10 else max(4, int(min(step / 2, 16, 512 // count)))
    gap = max(1, np.floor(step / taps + 0.5))
    matrix = np.zeros((count, size))
    for i in range(count):
        start = centre - extent / 2 + (i + 0.5) * step - 0.5 - gap * (taps - 1) / 2
        first = np.floor(start + 0.5)
        fraction = 0.5 + (start - first) / gap
        weights = np.array([1 - fraction, *[1] * (taps - 2), fraction]) / (taps - 1)
        np.add.at(matrix[i], np.clip(first + gap * np.arange(taps), 0, size - 1).astype(int), weights)
    return matrix


def shared_rows_matrix(centre, extent, count, size):
    edges = centre + np.linspace(-extent / 2, extent / 2, count + 1)
    rows, matrix = np.floor(edges), np.zeros((count, size))
    wanted, inner = (edges[:-1] + edges[1:]) / 2 - 0.5, 0.5 * (extent / count >= 40 and count >= 64)
    middle = np.floor(wanted)
    lower = (wanted - inner * middle - (1 - inner) * rows[:-1]) / np.diff(rows)
    for taken, weights in ((rows[:-1], 1 - inner - lower), (middle, inner), (rows[1:], lower)):
        np.add.at(matrix, (np.arange(count), taken.clip(0, size - 1).astype(int)), weights)
    return matrix


def sample(image, cx, cy, width, height, shape):
    planes, rows, columns = shape
    image = np.atleast_3d(image)[..., :3].astype(float)
    if planes < image.shape[2]:
        image = image @ [[0.114], [0.587], [0.299]]
    down = (resampling_matrix if height / rows < 10 else shared_rows_matrix)(cy, height, rows, image.shape[0])
    across = resampling_matrix(cx, width, columns, image.shape[1])
    return down @ image.transpose(2, 0, 1) @ across.T


def hog(image, cell, noise=1e-4 / 1024):
    gy, gx = np.gradient(image.astype(float) / 255, axis=(1, 2))
    strongest = np.hypot(gx, gy).argmax(axis=0)[None]
    gx, gy = (np.take_along_axis(g, strongest, 0)[0] for g in (gx, gy))
    direction = np.round(np.degrees(np.arctan2(gy, gx)) / 20) % 18
    votes = np.hypot(gx, gy) / cell**2 * (direction == np.arange(18)[:, None, None])

    def sharing(pixels):
        shares = np.clip(1 - abs((np.arange(pixels) + 0.5) / cell - 0.5 - np.arange(pixels // cell)[:, None]), 0, 1)
        shares[[0, -1]] *= 8 / 7
        return shares

    signed = sharing(image.shape[1]) @ votes @ sharing(image.shape[2]).T
    unsigned = signed[:9] + signed[9:]
    blocks = sliding_window_view((unsigned**2).sum(axis=0), (2, 2)).sum(axis=(2, 3))
    blocks = np.pad((blocks + noise) ** -0.5, 1, mode="edge")
    norms = np.array([blocks[1:, 1:], blocks[:-1, 1:], blocks[1:, :-1], blocks[:-1, :-1]])[:, None]
    signed, unsigned = np.minimum(signed * norms, 0.2), np.minimum(unsigned * norms, 0.2)
    return np.concatenate([signed.sum(axis=0) / 2, unsigned.sum(axis=0) / 2, 0.2357 * signed.sum(axis=1)])


def pooled(planes, side):
    *lead, height, width = planes.shape
    return planes.reshape(*lead, height // side, side, width // side, side).mean(axis=(-3, -1))


def colour_codes(image, pool):
    blue, green, red = np.broadcast_to(pooled(image, pool) // 8, (3, *pooled(image[0], pool).shape)).clip(0, 31)
    return (red + 32 * green + 1024 * blue).astype(np.uint16)


def lab_bytes(image):
    to_xyz = [[0.189828, 0.376219, 0.433953], [0.072169, 0.715160, 0.212671], [0.872766, 0.109477, 0.017758]]
    xyz = np.tensordot(to_xyz, np.broadcast_to(image, (3, *image.shape[1:])) / 255, 1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    lightness, a, b = 116 * y - 16, 500 * (x - y), 200 * (y - z)
    return np.round([2.55 * lightness, 255 * (3 * a + 110) / 220, 255 * (3 * b + 110) / 220]).clip(0, 255)


def darker_share(image, window):
    bins = lab_bytes(image)[0] // 8
    padded = np.pad(bins, (window // 2, window - 1 - window // 2), mode="reflect")
    return (sliding_window_view(padded, (window, window)) < bins[..., None, None]).mean(axis=(2, 3))


def step_code(image, window):
    channels = np.concatenate([[255 * darker_share(image, window)], lab_bytes(image)])
    return (channels[:, None] > 51 * np.arange(1, 5)[:, None, None]).reshape(16, *image.shape[1:])


def colour_bins(codes):
    return codes % 32 // 2 + 16 * (codes // 32 % 32 // 2) + 256 * (codes // 2048)
