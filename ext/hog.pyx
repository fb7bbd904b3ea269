# Felzenszwalb's 31-channel histogram of oriented gradients, with Dollár's conventions.

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport int32_t
from libc.string cimport memset

cdef enum:
    DIRECTIONS = 18
    HOG_CHANNELS = 31
    MAX_CELL = 8

cdef struct Stencil:
    Py_ssize_t left, right, up, down, plane  # how far away each neighbour lies; 0 at an edge
    float across, upright  # 2 where a difference is one-sided


cdef inline void line_slopes(
    const float* restrict p, Py_ssize_t planes, Stencil s, Py_ssize_t n, Py_ssize_t step, float* restrict gx,
    float* restrict gy,
) noexcept nogil:
    """Of whichever plane is steepest."""
    cdef Py_ssize_t k, i, plane
    cdef float x, y, u, v, steeper
    for k in range(n):
        i = k * step
        x, y = s.across * (p[i + s.right] - p[i - s.left]), s.upright * (p[i + s.down] - p[i - s.up])
        for plane in range(1, planes):
            i = k * step + plane * s.plane
            u, v = s.across * (p[i + s.right] - p[i - s.left]), s.upright * (p[i + s.down] - p[i - s.up])
            # Arithmetic, because a choice becomes a masked operation, which the baseline lacks.
            steeper = <float>1 if u * u + v * v > x * x + y * y else <float>0
            x, y = x + steeper * (u - x), y + steeper * (v - y)
        gx[k * step], gy[k * step] = x, y


cdef inline void row_slopes(
    const float* p, Py_ssize_t planes, Stencil s, Py_ssize_t rows, Py_ssize_t width, float* gx, float* gy,
) noexcept nogil:
    cdef Py_ssize_t end = width - 1, start = 0 if s.up else 1, stop = rows * width - (0 if s.down else 1)
    # The rows run as one line, which spoils each row's two ends; they are mended next.
    if planes == 3:  # a constant is what lets the loop vectorise
        line_slopes(p + start, 3, s, stop - start, 1, gx + start, gy + start)
    else:
        line_slopes(p + start, 1, s, stop - start, 1, gx + start, gy + start)
    s.across, s.left = 2, 0
    line_slopes(p, planes, s, rows, width, gx, gy)
    s.left, s.right = 1, 0
    line_slopes(p + end, planes, s, rows, width, gx + end, gy + end)


cdef inline void slopes(
    const float* image, Py_ssize_t planes, Py_ssize_t height, Py_ssize_t width, Py_ssize_t first, Py_ssize_t last,
    float* gx, float* gy,
) noexcept nogil:
    """Central differences, not yet halved, of the rows from `first` up to `last`; one-sided at the image's edges."""
    cdef Py_ssize_t y = first, rows, at, up, down
    cdef Stencil s
    while y < last:
        up, down, at = width if y > 0 else 0, width if y < height - 1 else 0, (y - first) * width
        s = Stencil(1, 1, up, down, height * width, 1, 1 if up and down else 2)
        rows = min(last, height - 1) - y if up and down else 1
        row_slopes(image + y * width, planes, s, rows, width, gx + at, gy + at)
        y += rows


cdef inline void to_polar(
    const float* restrict gx, const float* restrict gy, Py_ssize_t n, int32_t stride, float* restrict magnitude,
    int32_t* restrict slot,
) noexcept nogil:
    """The nearest multiple of 20° is found by comparing with the tangents of 10°, 30°, 50° and 70°."""
    cdef Py_ssize_t i
    cdef float x, y, run, rise
    cdef int32_t offset, zero = 0, half_turn = 9 * stride, turn = 18 * stride
    for i in range(n):
        x, y = gx[i], gy[i]
        run, rise = fabsf(x), fabsf(y)
        offset = (
            (stride if rise > <float>0.17632698 * run else zero) + (stride if rise > <float>0.57735027 * run else zero)
            + (stride if rise > <float>1.1917536 * run else zero) + (stride if rise > <float>2.7474774 * run else zero)
        )
        offset = half_turn - offset if x < <float>0 else offset
        offset = turn - offset if y < <float>0 else offset
        magnitude[i] = sqrtf(x * x + y * y)
        slot[i] = zero if offset == turn else offset


cdef inline void vote(
    const float* restrict magnitude, const int32_t* restrict slot, Py_ssize_t cells, Py_ssize_t cell,
    const float* restrict shares, float* restrict corners,
) noexcept nogil:
    """One pixel of each cell in a row votes for its four nearest cells, in one four-wide addition."""
    cdef float w0 = shares[0], w1 = shares[1], w2 = shares[2], w3 = shares[3], m
    cdef float* target
    cdef Py_ssize_t _c
    for _c in range(cells):
        target, m = corners + slot[0], magnitude[0]
        corners, slot, magnitude = corners + 4, slot + cell, magnitude + cell
        target[0] += m * w0
        target[1] += m * w1
        target[2] += m * w2
        target[3] += m * w3


cdef inline void close_band(
    const float* restrict corners, float* restrict finished, float* restrict carried, Py_ssize_t n,
) noexcept nogil:
    """A band lies between two rows of cell centres: it finishes the upper row and starts the lower."""
    cdef Py_ssize_t i
    for i in range(n):
        finished[i] = carried[i] + corners[4 * i] + corners[4 * i + 2]
        carried[i] = corners[4 * i + 1] + corners[4 * i + 3]


cdef void direction_histograms(
    const float* image, Py_ssize_t planes, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t cell, float* work,
    float* out,
) noexcept nogil:
    cdef Py_ssize_t height = rows * cell, width = columns * cell, line = DIRECTIONS * (columns + 1)
    cdef Py_ssize_t band, first, count, y, phase, direction, strip = cell * width, half = cell // 2
    cdef float* gx = work
    cdef float* gy = gx + strip
    cdef float* magnitude = gy + strip
    cdef int32_t* slot = <int32_t*>(magnitude + strip)
    cdef float* corners = magnitude + 2 * strip
    cdef float* finished = corners + whole_vectors(4 * line + 8)
    cdef float* carried = finished + whole_vectors(line)
    cdef float[MAX_CELL][MAX_CELL][4] shares
    cdef float right, lower, unit = <float>(0.5 / 255 / (cell * cell))
    for y in range(cell):
        lower = <float>((half + y + 0.5) / cell - 0.5)
        for phase in range(cell):
            right = <float>((phase + 0.5) / cell + (0.5 if phase < half else -0.5))
            shares[y][phase][0] = unit * (1 - lower) * (1 - right)
            shares[y][phase][1] = unit * lower * (1 - right)
            shares[y][phase][2] = unit * (1 - lower) * right
            shares[y][phase][3] = unit * lower * right
    memset(carried, 0, line * sizeof(float))
    for band in range(rows + 1):
        first = max(0, (band - 1) * cell + half)
        count = min(height, band * cell + half) - first
        slopes(image, planes, height, width, first, first + count, gx, gy)
        to_polar(gx, gy, count * width, <int32_t>(4 * (columns + 1)), magnitude, slot)
        memset(corners, 0, (4 * line + 8) * sizeof(float))
        for y in range(count):
            for phase in range(cell):
                vote(
                    magnitude + y * width + phase, slot + y * width + phase, columns, cell,
                    shares[y + (cell - half if band == 0 else 0)][phase], corners + (4 if phase >= half else 0),
                )
        close_band(corners + 2, finished, carried, line)
        if band:
            for direction in range(DIRECTIONS):
                copy_short(out + (direction * rows + band - 1) * columns, finished + direction * (columns + 1), columns)


cdef inline void add_energy(
    float* restrict energy, const float* restrict a, const float* restrict b, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        energy[i] += (a[i] + b[i]) * (a[i] + b[i])


cdef inline void block_norms(
    const float* restrict energy, Py_ssize_t columns, Py_ssize_t n, float noise, float* restrict out,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = <float>1 / sqrtf(energy[i] + energy[i + 1] + energy[i + columns] + energy[i + columns + 1] + noise)


cdef void cell_norms(
    const float* histograms, Py_ssize_t rows, Py_ssize_t columns, float noise, float* work, float* norms,
) noexcept nogil:
    """norms[j, cell]: the factor from the cell's j-th 2×2 block, times the make-up for votes lost at the border."""
    cdef Py_ssize_t n = rows * columns, direction, i, j, y, row
    cdef float* energy = work
    cdef float* blocks = work + n
    cdef float* border = blocks + n
    cdef float* target
    memset(energy, 0, n * sizeof(float))
    for direction in range(9):
        add_energy(energy, histograms + direction * n, histograms + (direction + 9) * n, n)
    for i in range(n):
        border[i] = 1
    for i in range(columns):
        border[i] = border[n - 1 - i] = <float>(8.0 / 7)
    for y in range(rows):
        border[y * columns] *= <float>(8.0 / 7)
        border[y * columns + columns - 1] *= <float>(8.0 / 7)
    for i in range(n):
        energy[i] *= border[i] * border[i]
    block_norms(energy, columns, n - columns - 1, noise, blocks)
    for j in range(4):
        for y in range(rows):
            row = min(max(y - j % 2, 0), rows - 2) * columns
            target = norms + j * n + y * columns
            copy_short(target + j // 2, blocks + row, columns - 1)
            target[0], target[columns - 1] = blocks[row], blocks[row + columns - 2]
        for i in range(n):
            norms[j * n + i] *= border[i]


cdef inline float truncated(float value, float most) noexcept nogil:
    return value if value < most else most


cdef inline void normalise_pair(
    float* restrict forward, float* restrict backward, float* restrict either, const float* restrict norms,
    float* restrict t0, float* restrict t1, float* restrict t2, float* restrict t3, Py_ssize_t n, float most,
) noexcept nogil:
    """Two opposite directions, their sum, and their part of the four texture channels."""
    cdef Py_ssize_t i
    cdef float a, b, n0, n1, n2, n3, a0, a1, a2, a3, b0, b1, b2, b3, half = 0.5, texture = 0.2357
    for i in range(n):
        a, b = forward[i], backward[i]
        n0, n1, n2, n3 = norms[i], norms[n + i], norms[2 * n + i], norms[3 * n + i]
        a0, a1 = truncated(a * n0, most), truncated(a * n1, most)
        a2, a3 = truncated(a * n2, most), truncated(a * n3, most)
        b0, b1 = truncated(b * n0, most), truncated(b * n1, most)
        b2, b3 = truncated(b * n2, most), truncated(b * n3, most)
        forward[i] = half * (a0 + a1 + a2 + a3)
        backward[i] = half * (b0 + b1 + b2 + b3)
        either[i] = half * (
            truncated(a0 + b0, most) + truncated(a1 + b1, most) + truncated(a2 + b2, most) + truncated(a3 + b3, most)
        )
        t0[i] += texture * (a0 + b0)
        t1[i] += texture * (a1 + b1)
        t2[i] += texture * (a2 + b2)
        t3[i] += texture * (a3 + b3)


# Not a constant: knowing it, GCC splits the loop at each truncation and no longer vectorises well.
cdef float TRUNCATION = 0.2


cdef inline Py_ssize_t hog_work(Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t cell) noexcept nogil:
    return max(7 * rows * columns, 4 * cell * cell * columns + 6 * DIRECTIONS * (columns + 1) + 8 + 2 * LANES)


cdef void hog_of(
    const float* image, Py_ssize_t planes, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t cell, float noise,
    float* work, float* out,
) noexcept nogil:
    cdef Py_ssize_t n = rows * columns, direction
    cdef float* texture = out + 27 * n
    direction_histograms(image, planes, rows, columns, cell, work, out)
    cell_norms(out, rows, columns, noise, work + 4 * n, work)
    memset(texture, 0, 4 * n * sizeof(float))
    for direction in range(9):
        normalise_pair(
            out + direction * n, out + (direction + 9) * n, out + (direction + 18) * n, work,
            texture, texture + n, texture + 2 * n, texture + 3 * n, n, TRUNCATION,
        )


cdef int expect_cells(Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t cell) except -1:
    return expect(rows >= 2 and columns >= 2 and 2 <= cell <= MAX_CELL, "2×2 cells or more, of 2 to 8 pixels")


def hog(const float[:, :, ::1] image, float[::1] work, float[:, :, ::1] out, float noise=1e-4 / 1024):
    """HOG of image[plane, row, column] (0..255) into out[31, rows, columns], whose shape sets the cell size.

    `noise` is added to each block's energy; raising it keeps flat regions from being amplified.
    """
    cdef Py_ssize_t rows = out.shape[1], columns = out.shape[2], cell = image.shape[1] // max(rows, 1)
    expect_cells(rows, columns, cell)
    expect_planes(image.shape[0])
    expect(out.shape[0] == HOG_CHANNELS, "31 channels out")
    expect(image.shape[1] == rows * cell and image.shape[2] == columns * cell, "an image of whole, square cells")
    expect(work.shape[0] >= hog_work(rows, columns, cell), "more work space")
    with nogil:
        hog_of(&image[0, 0, 0], image.shape[0], rows, columns, cell, noise, &work[0], &out[0, 0, 0])
