# The Fourier transform of one small, square plane, for which a call to an FFT library costs more than the arithmetic.
# T = H x H, with H[j, k] = cos + sin of 2πjk / grid, is its own inverse, and its mirror images add up to the spectrum.


cdef Py_ssize_t expect_plane(const complex_t[:, :, ::1] spectrum, const float[:, ::1] hartley) except -1:
    cdef Py_ssize_t grid = hartley.shape[0]
    expect_alike(spectrum, spectrum, 1)
    expect(hartley.shape[1] == spectrum.shape[1] == 2 * (spectrum.shape[2] - 1) == grid, "one even, square grid")
    return grid


cdef void multiply_both_sides(const float* hartley, Py_ssize_t grid, const float* plane, float* out) noexcept nogil:
    cdef float[MAX_GRID * MAX_GRID] half
    multiply(hartley, plane, grid, grid, grid, half)
    multiply(half, hartley, grid, grid, grid, out)


cdef inline void spectrum_row(
    const float* restrict own, const float* restrict mirror, Py_ssize_t grid, float* restrict out,
) noexcept nogil:
    cdef Py_ssize_t k
    cdef float half = 0.5
    out[0], out[1] = half * (own[0] + mirror[0]), half * (mirror[0] - own[0])
    for k in range(1, grid // 2 + 1):
        out[2 * k], out[2 * k + 1] = half * (own[grid - k] + mirror[k]), half * (mirror[grid - k] - own[k])


cdef void forward_plane(const float* hartley, Py_ssize_t grid, const float* plane, float* spectrum) noexcept nogil:
    cdef float[MAX_GRID * MAX_GRID] t
    cdef Py_ssize_t y
    multiply_both_sides(hartley, grid, plane, t)
    for y in range(grid):
        spectrum_row(t + y * grid, t + (grid - y if y else 0) * grid, grid, spectrum + y * (grid + 2))


cdef inline void hartley_row(
    const float* restrict own, const float* restrict mirror, Py_ssize_t grid, float* restrict out,
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(1, grid // 2 + 1):
        out[grid - k] = own[2 * k] + mirror[2 * k + 1]
    for k in range(grid // 2):
        out[k] = mirror[2 * k] - own[2 * k + 1]


cdef void inverse_plane(const float* hartley, Py_ssize_t grid, const float* spectrum, float* plane) noexcept nogil:
    """Not divided by the number of cells: callers fold that into their own factors."""
    cdef float[MAX_GRID * MAX_GRID] t
    cdef Py_ssize_t y
    for y in range(grid):
        hartley_row(spectrum + y * (grid + 2), spectrum + (grid - y if y else 0) * (grid + 2), grid, t + y * grid)
    multiply_both_sides(hartley, grid, t, plane)


def highest_cell(const complex_t[:, :, ::1] spectrum, const float[:, ::1] hartley):
    """The row and column of the highest value of the plane whose spectrum is spectrum[0]."""
    cdef Py_ssize_t grid = expect_plane(spectrum, hartley), best
    cdef float[MAX_GRID * MAX_GRID] plane
    with nogil:
        inverse_plane(&hartley[0, 0], grid, <const float*>&spectrum[0, 0, 0], plane)
        best = argmax(plane, grid * grid)
    return best // grid, best % grid
