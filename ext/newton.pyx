# The peak of a response between its samples: Newton's method on its Fourier series (eqs. 10 and 11).

from libc.math cimport M_PI, fabs
from libc.string cimport memset

cdef struct Surface:
    double value, dy, dx, dyy, dxx, dxy


cdef Surface surface_at(const float* spectrum, Py_ssize_t rows, Py_ssize_t columns, double y, double x) noexcept nogil:
    """The series and its derivatives, with symmetric frequencies: 0 … Q-1 would oscillate between samples."""
    cdef float[2 * MAX_GRID] down, across
    cdef float[3][MAX_GRID + 2] sums  # over rows, weighted by the vertical frequency to the power 0, 1 and 2
    cdef Py_ssize_t bins = columns // 2 + 1, row, k, order
    cdef float re, im, omega
    cdef double[3] real, imag
    cdef double w, weight
    cdef const float* p
    cdef Surface s = Surface(0, 0, 0, 0, 0, 0)
    unit_phases(rows, rows, y, down)
    unit_phases(bins, columns, x, across)
    memset(sums, 0, sizeof(sums))
    for row in range(rows):
        omega = <float>(2 * M_PI * (row if 2 * row <= rows else row - rows) / rows)
        p = spectrum + 2 * row * bins
        for k in range(bins):
            re = p[2 * k] * down[2 * row] - p[2 * k + 1] * down[2 * row + 1]
            im = p[2 * k] * down[2 * row + 1] + p[2 * k + 1] * down[2 * row]
            sums[0][2 * k] += re
            sums[0][2 * k + 1] += im
            sums[1][2 * k] += omega * re
            sums[1][2 * k + 1] += omega * im
            sums[2][2 * k] += omega * omega * re
            sums[2][2 * k + 1] += omega * omega * im
    for k in range(bins):
        w = 2 * M_PI * k / columns
        weight = (1.0 if k == 0 or 2 * k == columns else 2.0) / (rows * columns)
        for order in range(3):
            real[order] = weight * (sums[order][2 * k] * across[2 * k] - sums[order][2 * k + 1] * across[2 * k + 1])
            imag[order] = weight * (sums[order][2 * k] * across[2 * k + 1] + sums[order][2 * k + 1] * across[2 * k])
        s.value += real[0]
        s.dy -= imag[1]
        s.dx -= w * imag[0]
        s.dyy -= real[2]
        s.dxx -= w * w * real[0]
        s.dxy -= w * real[1]
    return s


cdef double climb(
    const float* spectrum, Py_ssize_t rows, Py_ssize_t columns, double* y, double* x, int steps,
) noexcept nogil:
    """Move (y, x) uphill by at most one sample, and return the height there. A step that loses height is halved."""
    cdef Surface here = surface_at(spectrum, rows, columns, y[0], x[0]), there
    cdef double y0 = y[0], x0 = x[0], dyy, determinant, next_y, next_x, reach = 1
    cdef int _step
    for _step in range(steps):
        dyy = here.dyy if rows > 1 else -1
        determinant = dyy * here.dxx - here.dxy * here.dxy
        if not (determinant > 0 and here.dxx < 0):
            break
        next_y = min(y0 + 1, max(y0 - 1, y[0] - reach * (here.dxx * here.dy - here.dxy * here.dx) / determinant))
        next_x = min(x0 + 1, max(x0 - 1, x[0] - reach * (dyy * here.dx - here.dxy * here.dy) / determinant))
        if fabs(next_y - y[0]) + fabs(next_x - x[0]) < 5e-3:
            y[0], x[0] = next_y, next_x
            break
        there = surface_at(spectrum, rows, columns, next_y, next_x)
        if there.value >= here.value:
            here, y[0], x[0], reach = there, next_y, next_x, 1
        else:
            reach /= 2
    return here.value


def newton_peak(const complex_t[:, :, ::1] spectrum, Py_ssize_t columns, double row, double column, int steps):
    """(row, column, height) of the maximum near a sample of the response whose half spectrum is spectrum[0]."""
    cdef double height
    expect_alike(spectrum, spectrum, 1)
    expect(spectrum.shape[2] == columns // 2 + 1 and columns <= MAX_GRID, "columns // 2 + 1 frequencies")
    with nogil:
        height = climb(<const float*>&spectrum[0, 0, 0], spectrum.shape[1], columns, &row, &column, steps)
    return row, column, height


def newton_best(const complex_t[:, :, ::1] spectrum, Py_ssize_t count, int steps):
    """Eq. 11: the signed position of the highest point of a one-row response, refined from its best sample."""
    cdef float[MAX_GRID] phases, heights
    cdef double row = 0, best
    cdef Py_ssize_t i, offset
    expect(spectrum.shape[0] == spectrum.shape[1] == 1 and 2 < count < MAX_GRID, "one row of 3 to 63 samples")
    expect(spectrum.shape[2] == count // 2 + 1, "count // 2 + 1 frequencies")
    cdef const float* series = <const float*>&spectrum[0, 0, 0]
    with nogil:
        for i in range(count):
            unit_phases(count // 2 + 1, count, -i, phases)
            heights[i] = dot(series + 2, &phases[2], 2 * (count // 2))
        offset = argmax(heights, count)
        best = offset if 2 * offset <= count else offset - count
        climb(series, 1, count, &row, &best, steps)
    return best
