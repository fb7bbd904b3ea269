# Affine patches of an image that the sampler has already made grey.

from libc.stdint cimport int32_t
from libc.string cimport memcpy


cdef void warp_row(
    const float* restrict image, int32_t height, int32_t width, float x, float dx, float y, float dy, bint nearest,
    float outside, int32_t n, float* restrict out,
) noexcept nogil:
    # Coordinates, fetches and blending are separate loops, so that the first and last vectorise.
    cdef int32_t[MAX_PATCH] corners, inside
    cdef float[MAX_PATCH] across, down
    cdef float[2 * MAX_PATCH] upper, lower
    cdef float u, v, near_u, near_v, top, bottom, value, right = width - 1, base = height - 1, half = 0.5
    cdef int32_t index = 0, column, row
    cdef Py_ssize_t i
    for i in range(n):
        u, v = x + <float>index * dx, y + <float>index * dy
        index += 1
        near_u = u if u > <float>0 else <float>0
        near_v = v if v > <float>0 else <float>0
        across[i] = near_u if near_u < right else right
        down[i] = near_v if near_v < base else base
        inside[i] = (u >= -half) & (u < right + half) & (v >= -half) & (v < base + half)
    if nearest:
        for i in range(n):
            across[i], down[i] = <int32_t>(across[i] + half), <int32_t>(down[i] + half)
    for i in range(n):
        column, row = min(<int32_t>across[i], <int32_t>(width - 2)), min(<int32_t>down[i], <int32_t>(height - 2))
        corners[i] = row * width + column
        across[i] -= <float>column
        down[i] -= <float>row
    for i in range(n):
        assert 0 <= corners[i] < (height - 1) * width - 1
        memcpy(upper + 2 * i, image + corners[i], 2 * sizeof(float))
        memcpy(lower + 2 * i, image + corners[i] + width, 2 * sizeof(float))
    for i in range(n):
        top = upper[2 * i] + across[i] * (upper[2 * i + 1] - upper[2 * i])
        bottom = lower[2 * i] + across[i] * (lower[2 * i + 1] - lower[2 * i])
        value = top + down[i] * (bottom - top)
        out[i] = value if inside[i] else outside


def warp(const float[:, ::1] image, const float[:, :, ::1] maps, bint nearest, float outside, float[:, :, ::1] out):
    """out[k, row, column] = image at (x, y) = maps[k] @ (column, row, 1), with pixel centres on whole numbers."""
    cdef Py_ssize_t k, row
    expect(2 <= image.shape[0] <= 16384 and 2 <= image.shape[1] <= 16384, "an image of 2 to 16384 pixels a side")
    expect(maps.shape[0] == out.shape[0] and maps.shape[1] == 2 and maps.shape[2] == 3, "a 2×3 map for each patch")
    expect(0 < out.shape[2] <= MAX_PATCH, "patches of 1 to 512 columns")
    with nogil:
        for k in range(out.shape[0]):
            for row in range(out.shape[1]):
                warp_row(
                    &image[0, 0], <int32_t>image.shape[0], <int32_t>image.shape[1],
                    maps[k, 0, 1] * row + maps[k, 0, 2], maps[k, 0, 0], maps[k, 1, 1] * row + maps[k, 1, 2],
                    maps[k, 1, 0], nearest, outside, <int32_t>out.shape[2], &out[k, row, 0],
                )
