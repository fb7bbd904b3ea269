# Lab as MEEM stores it, the illumination-invariant feature, and the detector's step code of both.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t
from libc.string cimport memcpy, memset

cdef enum:
    MAX_RANK_WINDOW = 15

cdef float LAB_KNEE = 0.008856


cdef inline float lab_curve(float t, float knee) noexcept nogil:
    """The cube root, with CIE's linear toe. Newton's method from a guess made on the exponent's bits."""
    cdef float safe = t if t > knee else knee, inverse
    cdef int32_t bits, _step
    memcpy(&bits, &safe, 4)
    bits = 0x54A23000 - <int32_t>(<float>bits * <float>(1.0 / 3))
    memcpy(&inverse, &bits, 4)
    for _step in range(2):
        inverse *= <float>(4.0 / 3) - <float>(1.0 / 3) * safe * inverse * inverse * inverse
    return safe * inverse * inverse + <float>7.787 * (t - safe)


cdef inline uint8_t to_byte(float value) noexcept nogil:
    return <uint8_t>min(max(<int32_t>(value + <float>0.5), <int32_t>0), <int32_t>255)


cdef inline float lab_y(float b, float g, float r, float knee) noexcept nogil:
    return lab_curve(<float>(0.072169 / 255) * b + <float>(0.715160 / 255) * g + <float>(0.212671 / 255) * r, knee)


cdef void lightness_of(const float* restrict bgr, Py_ssize_t gap, Py_ssize_t n, uint8_t* restrict out) noexcept nogil:
    """`gap` is the distance between planes: 0 reads one plane as grey."""
    cdef Py_ssize_t i
    cdef float knee = LAB_KNEE
    for i in range(n):
        out[i] = to_byte(<float>295.8 * lab_y(bgr[i], bgr[gap + i], bgr[2 * gap + i], knee) - <float>40.8)


cdef void opponents_of(
    const float* restrict bgr, Py_ssize_t gap, Py_ssize_t n, uint8_t* restrict out_a, uint8_t* restrict out_b,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float b, g, r, x, y, z, knee = LAB_KNEE
    for i in range(n):
        b, g, r = bgr[i], bgr[gap + i], bgr[2 * gap + i]
        x = lab_curve(<float>(0.189828 / 255) * b + <float>(0.376219 / 255) * g + <float>(0.433953 / 255) * r, knee)
        y = lab_y(b, g, r, knee)
        z = lab_curve(<float>(0.872766 / 255) * b + <float>(0.109477 / 255) * g + <float>(0.017758 / 255) * r, knee)
        out_a[i] = to_byte(<float>(1500 * 255.0 / 220) * (x - y) + <float>127.5)
        out_b[i] = to_byte(<float>(600 * 255.0 / 220) * (y - z) + <float>127.5)


cdef inline Py_ssize_t reflect(Py_ssize_t i, Py_ssize_t n) noexcept nogil:
    return -i if i < 0 else 2 * n - 2 - i if i >= n else i


cdef inline void count_darker(
    uint8_t* restrict counts, const uint8_t* restrict centre, const uint8_t* restrict neighbour, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        counts[i] += neighbour[i] < centre[i]


cdef uint8_t* rank_of(
    const uint8_t* restrict lightness, Py_ssize_t height, Py_ssize_t width, Py_ssize_t window, uint8_t* restrict work,
) noexcept nogil:
    """How many pixels of each pixel's window lie in a darker one of 32 bins. Rows are `width + window` apart."""
    cdef Py_ssize_t stride = width + window, before = window // 2, y, x, n = height * stride
    cdef uint8_t* counts = work + (height + window) * stride
    cdef uint8_t* row
    cdef const uint8_t* source
    for y in range(height + window):
        source, row = lightness + reflect(y - before, height) * width, work + y * stride + before
        for x in range(width):
            row[x] = source[x] & 0xF8
        for x in range(before):
            row[-1 - x] = row[1 + x]
        for x in range(window - before):
            row[width + x] = row[width - 2 - x]
    memset(counts, 0, n)
    for y in range(window):
        for x in range(window):
            count_darker(counts, work + before * stride + before, work + y * stride + x, n)
    return counts


cdef int expect_rank(const float[:, :, ::1] image, Py_ssize_t window, Py_ssize_t bytes_left) except -1:
    expect_planes(image.shape[0])
    expect(1 < window <= MAX_RANK_WINDOW and window < min(image.shape[1], image.shape[2]), "a window inside the image")
    return expect(bytes_left >= 2 * (image.shape[1] + window) * (image.shape[2] + window), "more work space")


def iif(const float[:, :, ::1] image, Py_ssize_t window, float[::1] work, float[:, ::1] out):
    """The share of darker pixels in the window around each pixel, less a half, averaged over each cell of out."""
    cdef Py_ssize_t height = image.shape[1], width = image.shape[2], n = height * width, y, x, k
    cdef Py_ssize_t cell = height // max(out.shape[0], 1)
    cdef uint16_t[MAX_PATCH] sums
    cdef int32_t total
    cdef const uint8_t* counts
    expect_rank(image, window, 4 * work.shape[0] - n)
    expect(0 < cell <= 16 and height == out.shape[0] * cell and width == out.shape[1] * cell, "whole, square cells")
    expect(width <= MAX_PATCH, "at most 512 columns")
    cdef uint8_t* lightness = <uint8_t*>&work[0]
    cdef float unit = <float>(1.0 / (window * window * cell * cell))
    with nogil:
        lightness_of(&image[0, 0, 0], n if image.shape[0] == 3 else 0, n, lightness)
        counts = rank_of(lightness, height, width, window, lightness + n)
        for y in range(out.shape[0]):
            memset(sums, 0, width * sizeof(uint16_t))
            for k in range(cell):
                for x in range(width):
                    sums[x] += counts[(y * cell + k) * (width + window) + x]
            for x in range(out.shape[1]):
                total = 0
                for k in range(cell):
                    total += sums[x * cell + k]
                out[y, x] = unit * <float>total - <float>0.5


cdef inline void exceeds(
    const uint8_t* restrict row, uint8_t level, Py_ssize_t n, int16_t* restrict out,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = row[i] > level


def step_code(const float[:, :, ::1] image, Py_ssize_t window, float[::1] work, int16_t[:, :, ::1] out):
    """out[4 c + k] = channel c > 51 (k + 1), as 0 or 1, for the byte channels IIF, L, a and b."""
    cdef Py_ssize_t height = image.shape[1], width = image.shape[2], n = height * width, y, level, channel
    cdef Py_ssize_t gap = n if image.shape[0] == 3 else 0
    cdef const uint8_t* counts
    expect_rank(image, window, 4 * work.shape[0] - 4 * n)
    expect(out.shape[0] == 16 and out.shape[1] == height and out.shape[2] == width, "16 planes of the image's size")
    cdef uint8_t* channels = <uint8_t*>&work[0]
    with nogil:
        lightness_of(&image[0, 0, 0], gap, n, channels + n)
        opponents_of(&image[0, 0, 0], gap, n, channels + 2 * n, channels + 3 * n)
        counts = rank_of(channels + n, height, width, window, channels + 4 * n)
        for y in range(height):
            memcpy(channels + y * width, counts + y * (width + window), width)
        for channel in range(4):
            for level in range(4):
                exceeds(
                    channels + channel * n, <uint8_t>((level + 1) * (255 if channel else window * window) // 5), n,
                    &out[4 * channel + level, 0, 0],
                )
