# Colours as 15-bit codes, and the 11 colour names looked up from them.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

cdef enum:
    COLOUR_CODES = 32768


cdef inline void add_levels(
    const float* restrict sums, Py_ssize_t pool, int shift, Py_ssize_t n, uint16_t* restrict codes,
) noexcept nogil:
    cdef Py_ssize_t i, k
    cdef float total, unit = <float>(0.125 / (pool * pool))
    cdef int32_t low = 0, high = 31
    for i in range(n):
        total = 0
        for k in range(pool):
            total += sums[pool * i + k]
        codes[i] |= <uint16_t>(min(max(<int32_t>(total * unit + <float>0.001), low), high) << shift)


cdef void codes_of(
    const float* image, Py_ssize_t planes, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t pool, uint16_t* codes,
) noexcept nogil:
    cdef float[MAX_PATCH] sums
    cdef Py_ssize_t y, k, plane, width = columns * pool
    cdef const float* source
    memset(codes, 0, rows * columns * sizeof(uint16_t))
    for plane in range(planes):
        for y in range(rows):
            source = image + (plane * rows + y) * pool * width
            if pool > 1:
                mix_two(sums, source, 1, source + width, 1, width)
                for k in range(2, pool):
                    add_scaled(sums, source + k * width, 1, width)
                source = sums
            # A constant pool is what lets the inner loop vectorise.
            if pool == 1:
                add_levels(source, 1, 10 - 5 * <int>plane, columns, codes + y * columns)
            elif pool == 2:
                add_levels(source, 2, 10 - 5 * <int>plane, columns, codes + y * columns)
            else:
                add_levels(source, pool, 10 - 5 * <int>plane, columns, codes + y * columns)
    if planes == 1:
        for k in range(rows * columns):
            codes[k] |= codes[k] >> 5 | codes[k] >> 10


def colour_codes(const float[:, :, ::1] image, uint16_t[:, ::1] out):
    """R // 8 + 32 (G // 8) + 1024 (B // 8) of the mean of each block of pixels; out's shape sets the block size."""
    cdef Py_ssize_t rows = out.shape[0], columns = out.shape[1], pool = image.shape[1] // max(rows, 1)
    expect_planes(image.shape[0])
    expect(pool > 0 and image.shape[1] == rows * pool and 0 < image.shape[2] == columns * pool, "whole, square blocks")
    expect(image.shape[2] <= MAX_PATCH, "at most 512 columns")
    with nogil:
        codes_of(&image[0, 0, 0], image.shape[0], rows, columns, pool, &out[0, 0])


cdef inline void add_names(
    uint32_t* restrict even, uint32_t* restrict odd, const uint32_t* restrict rows, Py_ssize_t n,
) noexcept nogil:
    """Table rows are four words of four names. Alternate bytes are summed in the two halves of a word."""
    cdef Py_ssize_t x, word
    for x in range(n):
        for word in range(4):
            even[word * MAX_PATCH + x] += rows[4 * x + word] & 0x00FF00FFU
            odd[word * MAX_PATCH + x] += rows[4 * x + word] >> 8 & 0x00FF00FFU


cdef void name_cells(
    const uint16_t* restrict codes, const uint8_t* restrict table, Py_ssize_t rows, Py_ssize_t columns,
    Py_ssize_t pool, Py_ssize_t names, float* restrict out,
) noexcept nogil:
    cdef uint32_t[4 * MAX_PATCH] fetched, even, odd
    cdef const uint32_t* totals
    cdef Py_ssize_t y, x, i, j, name
    cdef int shift
    cdef float unit = <float>(1.0 / (255 * pool * pool))
    for y in range(rows):
        for j in range(4):
            memset(even + j * MAX_PATCH, 0, columns * sizeof(uint32_t))
            memset(odd + j * MAX_PATCH, 0, columns * sizeof(uint32_t))
        for i in range(y * pool, (y + 1) * pool):
            for j in range(pool):
                for x in range(columns):
                    memcpy(fetched + 4 * x, table + LANES * (codes[(i * columns + x) * pool + j] & 0x7FFF), LANES)
                add_names(even, odd, fetched, columns)
        for name in range(names):
            totals = (&odd[0] if name % 2 else &even[0]) + name // 4 * MAX_PATCH
            shift = 16 if name % 4 >= 2 else 0
            for x in range(columns):
                out[(name * rows + y) * columns + x] = unit * <float><int32_t>(totals[x] >> shift & 0xFFFFU)


def colour_names(const uint16_t[:, ::1] codes, const uint8_t[:, ::1] table, float[:, :, ::1] out):
    """The mean probability of each name in each cell; table[code, name] holds probabilities times 255."""
    cdef Py_ssize_t rows = out.shape[1], columns = out.shape[2], pool = codes.shape[0] // max(rows, 1)
    expect(table.shape[0] == COLOUR_CODES and table.shape[1] == LANES, "a table of 32768×16")
    expect(0 < out.shape[0] <= LANES and 0 < columns <= MAX_PATCH, "1 to 16 channels of at most 512 columns")
    expect(0 < pool <= 16 and codes.shape[0] == rows * pool and codes.shape[1] == columns * pool, "whole, square cells")
    with nogil:
        name_cells(&codes[0, 0], &table[0, 0], rows, columns, pool, out.shape[0], &out[0, 0, 0])
