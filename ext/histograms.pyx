# Colour evidence: histograms of the target and of its surroundings, on 16 levels a channel.
# Positions are in blocks of the search window; `visible` is the part of it that lies inside the frame.

from libc.math cimport sqrtf
from libc.stdint cimport uint16_t
from libc.string cimport memset

cdef enum:
    COLOUR_BINS = 4096
    MAX_BLOCKS = 128
    RIM = 3

ctypedef (double, double, double, double) Edges  # left, right, top, bottom

cdef struct Span:
    Py_ssize_t start, stop


cdef inline uint16_t colour_bin(uint16_t code) noexcept nogil:
    return (code >> 1 & 0xF) | (code >> 2 & 0xF0) | (code >> 3 & 0xF00)


cdef inline Py_ssize_t nearest_edge(double position, Py_ssize_t size) noexcept nogil:
    return <Py_ssize_t>(position + 0.5) if 0 < position < size else size if position >= size else 0


cdef inline Span span_of(double start, double stop, double low, double high, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t first = nearest_edge(max(start, low), size)
    return Span(first, max(first, nearest_edge(min(stop, high), size)))


cdef int expect_bins(const float[::1] table) except -1:
    return expect(table.shape[0] == COLOUR_BINS, "4096 bins")


cdef int expect_histograms(const float[::1] a, const float[::1] b, float unseen) except -1:
    expect_bins(a)
    expect_bins(b)
    return expect(unseen > 0, "a share for unseen colours")


cdef struct Ring:
    Span xs, ys, gap_x, gap_y
    Py_ssize_t area


cdef Ring ring_of(const uint16_t[:, ::1] codes, Edges visible, Edges box, Edges hole) noexcept:
    cdef Ring r
    r.xs = span_of(box[0], box[1], visible[0], visible[1], codes.shape[1])
    r.ys = span_of(box[2], box[3], visible[2], visible[3], codes.shape[0])
    r.gap_x = span_of(min(hole[0], r.xs.stop), hole[1], r.xs.start, r.xs.stop, codes.shape[1])
    r.gap_y = span_of(hole[2], hole[3], r.ys.start, r.ys.stop, codes.shape[0])
    r.area = (r.xs.stop - r.xs.start) * (r.ys.stop - r.ys.start)
    r.area -= (r.gap_x.stop - r.gap_x.start) * (r.gap_y.stop - r.gap_y.start)
    return r


cdef inline void count_colours(const uint16_t* codes, Py_ssize_t n, float weight, float* histogram) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        histogram[colour_bin(codes[i])] += weight


cdef void count_ring(const uint16_t* codes, Py_ssize_t width, Ring ring, float total, float* histogram) noexcept nogil:
    cdef float weight = total / max(ring.area, 1)
    cdef const uint16_t* row
    cdef Py_ssize_t y
    for y in range(ring.ys.start, ring.ys.stop):
        row = codes + y * width
        if ring.gap_y.start <= y < ring.gap_y.stop:
            count_colours(row + ring.xs.start, ring.gap_x.start - ring.xs.start, weight, histogram)
            count_colours(row + ring.gap_x.stop, ring.xs.stop - ring.gap_x.stop, weight, histogram)
        else:
            count_colours(row + ring.xs.start, ring.xs.stop - ring.xs.start, weight, histogram)


def blend_histogram(
    float[::1] histogram, const uint16_t[:, ::1] codes, Edges visible, Edges box, Edges hole, float rate,
):
    """Move the histogram towards the share of each colour inside the box and outside the hole."""
    cdef Ring ring = ring_of(codes, visible, box, hole)
    cdef float keep = 1 - rate, least = 1e-12  # a share left to decay would turn denormal, and slow
    cdef Py_ssize_t i
    expect_bins(histogram)
    if ring.area <= 0:
        return
    cdef float* bins = &histogram[0]
    with nogil:
        for i in range(COLOUR_BINS):
            bins[i] = keep * bins[i] + least
        count_ring(&codes[0, 0], codes.shape[1], ring, rate, bins)


def tabulate_likelihood(
    const float[::1] target, const float[::1] surroundings, float doubt, float unseen, float[::1] out,
):
    """out = (t + unseen) / (t + unseen + doubt · (s + unseen)), for each colour's shares t and s."""
    cdef Py_ssize_t i
    expect_histograms(target, surroundings, unseen)
    expect_bins(out)
    for i in range(COLOUR_BINS):
        out[i] = (target[i] + unseen) / (target[i] + unseen + doubt * (surroundings[i] + unseen))


def colour_presence(
    const uint16_t[:, ::1] codes, Edges visible, Edges box, const float[::1] target, const float[::1] likelihood,
    float unseen,
):
    """Σ min(the box's histogram, own) / Σ own, where own = target · likelihood: the target's telling colours."""
    cdef float[COLOUR_BINS] own, common
    cdef Py_ssize_t i
    expect_histograms(target, likelihood, unseen)
    expect(codes.shape[0] * codes.shape[1] > 0, "some codes")
    memset(common, 0, sizeof(common))
    count_ring(&codes[0, 0], codes.shape[1], ring_of(codes, visible, box, (0, 0, 0, 0)), 1, common)
    for i in range(COLOUR_BINS):
        own[i] = target[i] * likelihood[i]
        common[i] = common[i] if common[i] < own[i] else own[i]
    return total_of(common, COLOUR_BINS) / (total_of(own, COLOUR_BINS) + unseen)


cdef inline void sum_two_rows(
    const uint16_t* restrict bins, const float* restrict likelihood, Span xs, Py_ssize_t width, float* restrict lines,
) noexcept nogil:
    """Running sums. Each addition waits for the last, so two rows take the time of one."""
    cdef float upper = 0, lower = 0
    cdef Py_ssize_t i
    for i in range(xs.start, xs.stop):
        upper += likelihood[bins[i]]
        lower += likelihood[bins[width + i]]
        lines[i], lines[width + i] = upper, lower
    for i in range(xs.stop, width):
        lines[i], lines[width + i] = upper, lower


def sum_likelihood(const uint16_t[:, ::1] codes, Edges visible, const float[::1] likelihood, float[:, ::1] sums):
    """sums = the integral image of each colour's likelihood, which is 0 outside `visible`."""
    cdef Py_ssize_t height = codes.shape[0], width = codes.shape[1], i, y, row
    cdef Span xs = span_of(0, width, visible[0], visible[1], width)
    cdef Span ys = span_of(0, height, visible[2], visible[3], height)
    cdef uint16_t[2 * MAX_BLOCKS] bins
    cdef float[2 * MAX_BLOCKS] lines
    cdef const uint16_t* pair
    expect_bins(likelihood)
    expect(0 < width <= MAX_BLOCKS and sums.shape[0] == height + 1 and sums.shape[1] == width + 1, "one more a side")
    with nogil:
        memset(&sums[0, 0], 0, (height + 1) * (width + 1) * sizeof(float))
        memset(bins, 0, sizeof(bins))
        memset(lines, 0, sizeof(lines))
        for y in range(ys.start, ys.stop):
            row = (y - ys.start) % 2
            if row == 0:
                pair = &codes[y, 0]
                for i in range(min(2, ys.stop - y) * width):
                    bins[i] = colour_bin(pair[i])
                sum_two_rows(bins, &likelihood[0], xs, width, lines)
            mix_two(&sums[y + 1, 1], &sums[y, 1], 1, lines + row * width, 1, width)
        for y in range(ys.stop, height):
            add_scaled(&sums[y + 1, 1], &sums[y, 1], 1, width)


def likelihood_plane(const float[:, ::1] sums, const float[:, ::1] window, float gain, float floor, float[:, ::1] out):
    """out = gain · p / (|p| + floor), where p = window · (each cell's likelihood - their mean under the window)."""
    cdef Py_ssize_t rows = out.shape[0], columns = out.shape[1], n = rows * columns, y, x
    cdef Py_ssize_t blocks = (sums.shape[0] - 1) // max(rows, 1)
    cdef float[MAX_BLOCKS + 1] band
    expect(window.shape[0] == rows and 0 < window.shape[1] == columns, "a window of out's size")
    expect(blocks > 0 and sums.shape[0] == blocks * rows + 1, "whole blocks down a cell")
    expect(sums.shape[1] == blocks * columns + 1 <= MAX_BLOCKS + 1, "as many across it, and at most 128 in a row")
    cdef float unit = <float>1 / (blocks * blocks)
    cdef float* plane = &out[0, 0]
    with nogil:
        for y in range(rows):
            mix_two(band, &sums[blocks * (y + 1), 0], unit, &sums[blocks * y, 0], -unit, sums.shape[1])
            for x in range(columns):
                plane[y * columns + x] = band[blocks * (x + 1)] - band[blocks * x]
        centre_and_taper(plane, &window[0, 0], dot(plane, &window[0, 0], n) / total_of(&window[0, 0], n), n)
        gain /= sqrtf(dot(plane, plane, n)) + floor
        for x in range(n):
            plane[x] *= gain


cdef inline double sum_to(const float* sums, Py_ssize_t height, Py_ssize_t width, double x, double y) noexcept nogil:
    x, y = min(x, <double>width) if x > 0 else 0, min(y, <double>height) if y > 0 else 0
    cdef Py_ssize_t column = min(<Py_ssize_t>x, width - 1), row = min(<Py_ssize_t>y, height - 1)
    cdef const float* upper = sums + row * (width + 1) + column
    cdef const float* lower = upper + width + 1
    x, y = x - column, y - row
    return (1 - y) * (upper[0] + x * (upper[1] - upper[0])) + y * (lower[0] + x * (lower[1] - lower[0]))


def box_mean(const float[:, ::1] sums, double x, double y, double width, double height):
    """The mean over the box centred on (x, y), from an integral image, taking what lies outside it as 0."""
    cdef Py_ssize_t rows = sums.shape[0] - 1, columns = sums.shape[1] - 1
    cdef double left = x - width / 2, right = x + width / 2, top = y - height / 2, bottom = y + height / 2
    expect(rows > 0 and columns > 0 and width > 0 and height > 0, "an integral image, and a box")
    cdef const float* p = &sums[0, 0]
    return (
        sum_to(p, rows, columns, right, bottom) - sum_to(p, rows, columns, left, bottom)
        - sum_to(p, rows, columns, right, top) + sum_to(p, rows, columns, left, top)
    ) / (width * height)


def fuse_response(
    const complex_t[:, :, ::1] response, const float[:, ::1] hartley, const float[:, ::1] sums, Py_ssize_t half_width,
    Py_ssize_t half_height, float weight, const float[:, ::1] prior, complex_t[:, :, ::1] out,
):
    """out = response + weight · the mean likelihood of the box at each shift. Both are spectra.

    Returns the row and column where that sum times the prior is highest, and the share of this which the best shift
    outside the box there reaches.
    """
    cdef Py_ssize_t grid = expect_plane(response, hartley), side = sums.shape[0] - 1, y, x, centre, best
    cdef Py_ssize_t[MAX_GRID] lefts, rights
    cdef float[MAX_BLOCKS + 1] band
    cdef float[MAX_GRID * MAX_GRID] plane
    expect_alike(response, out, 1)
    expect(0 < side == sums.shape[1] - 1 <= MAX_BLOCKS, "a square of at most 128 blocks a side")
    expect(prior.shape[0] == prior.shape[1] == grid and half_width > 0 and half_height > 0, "one grid, and a box")
    cdef float top, second, unit = weight / (4 * half_width * half_height), per_cell = <float>1 / (grid * grid)
    cdef Py_ssize_t reach_down = min(half_height * grid // side + 1, grid // 2)
    cdef Py_ssize_t reach_across = min(half_width * grid // side + 1, grid // 2)
    with nogil:
        inverse_plane(&hartley[0, 0], grid, <const float*>&response[0, 0, 0], plane)
        for x in range(grid):
            centre = (x + grid // 2) % grid * side // grid
            lefts[x], rights[x] = max(centre - half_width, 0), min(centre + half_width, side)
        for y in range(grid):
            centre = (y + grid // 2) % grid * side // grid
            mix_two(
                band, &sums[min(centre + half_height, side), 0], unit, &sums[max(centre - half_height, 0), 0], -unit,
                side + 1,
            )
            for x in range(grid):
                plane[y * grid + x] = per_cell * plane[y * grid + x] + band[rights[x]] - band[lefts[x]]
        forward_plane(&hartley[0, 0], grid, plane, <float*>&out[0, 0, 0])
        apply_window(plane, &prior[0, 0], grid * grid)
        best = argmax(plane, grid * grid)
        top = plane[best]
        for y in range(-reach_down, reach_down + 1):
            for x in range(-reach_across, reach_across + 1):
                plane[(best // grid + y + grid) % grid * grid + (best + x + grid) % grid] = 0
        second = plane[argmax(plane, grid * grid)]
    return best // grid, best % grid, second / top if top > 0 else 1.0


def add_contrast(const float[:, ::1] sums, Py_ssize_t rows, Py_ssize_t columns, float weight, float[:, ::1] scores):
    """scores[y, x] += weight · (the mean likelihood in the window with that corner - the mean in a rim round it)."""
    cdef Py_ssize_t y, x, height = sums.shape[0] - 1, width = sums.shape[1] - 1
    cdef float[MAX_BLOCKS + 1] inner
    cdef float[MAX_BLOCKS + 1 + 2 * RIM] outer
    expect(rows > 0 and columns > 0 and width <= MAX_BLOCKS, "a window, and at most 128 columns")
    expect(0 < scores.shape[0] == height - rows + 1 and 0 < scores.shape[1] == width - columns + 1, "a score a window")
    cdef float per_rim = weight / ((rows + 2 * RIM) * (columns + 2 * RIM) - rows * columns)
    cdef float per_window = weight / (rows * columns) + per_rim
    with nogil:
        for y in range(scores.shape[0]):
            mix_two(inner, &sums[y + rows, 0], per_window, &sums[y, 0], -per_window, width + 1)
            mix_two(
                &outer[RIM], &sums[min(y + rows + RIM, height), 0], per_rim, &sums[max(y - RIM, 0), 0], -per_rim,
                width + 1,
            )
            for x in range(RIM):
                outer[x], outer[RIM + width + 1 + x] = 0, outer[RIM + width]
            for x in range(scores.shape[1]):
                scores[y, x] += inner[x + columns] - inner[x] - (outer[x + columns + 2 * RIM] - outer[x])
