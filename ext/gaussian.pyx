# The Gaussian-kernel filter (eqs. 1, 3 and 12).

from libc.math cimport fabsf
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset


cdef inline float exp_of_negative(float x) noexcept nogil:
    """exp(x) for -80 ≤ x ≤ 0, to float precision. libm's would keep the loop scalar."""
    cdef int32_t halvings = <int32_t>(x * <float>1.44269504 - <float>0.5), bits = (halvings + 127) << 23
    cdef float r = x - <float>halvings * <float>0.69314718, power
    cdef float series = <float>(1.0 / 24) + r * (<float>(1.0 / 120) + r * <float>(1.0 / 720))
    memcpy(&power, &bits, 4)
    return power * (<float>1 + r * (<float>1 + r * (<float>0.5 + r * (<float>(1.0 / 6) + r * series))))


cdef inline void add_squared_gaps(
    float* restrict out, const float* restrict a, const float* restrict b, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += (a[i] - b[i]) * (a[i] - b[i])


cdef float whole_spectrum_sum(const float* half, Py_ssize_t grid) noexcept nogil:
    """In a half spectrum, all but the first and last columns stand for two."""
    cdef float total = 2 * total_of(half, grid * (grid + 2))
    cdef Py_ssize_t _row
    for _row in range(grid):
        total -= half[0] + half[1] + half[grid] + half[grid + 1]
        half += grid + 2
    return total


def gaussian_kernel(
    const complex_t[:, :, ::1] x, const complex_t[:, :, ::1] z, float falloff, const float[:, ::1] hartley,
    complex_t[:, :, ::1] out,
):
    """Eq. 3: out[0] = the spectrum of exp(-falloff · ‖x - z‖²), over every circular shift of z."""
    cdef Py_ssize_t grid = expect_plane(out, hartley), n = grid * grid, bins = grid * (grid // 2 + 1), channel, i
    cdef float[MAX_GRID * MAX_GRID] plane
    cdef float[2 * MAX_BINS] gaps
    cdef float exponent, unshifted
    expect_alike(x, z, x.shape[0])
    expect_alike(x, out, 1)
    cdef float* spectrum = <float*>&out[0, 0, 0]
    cdef const float* a = <const float*>&x[0, 0, 0]
    cdef const float* b = <const float*>&z[0, 0, 0]
    with nogil:
        memset(spectrum, 0, 2 * bins * sizeof(float))
        memset(gaps, 0, 2 * bins * sizeof(float))
        for channel in range(x.shape[0]):
            add_conjugate_product(spectrum, a + 2 * bins * channel, b + 2 * bins * channel, bins)
            if a != b:
                add_squared_gaps(gaps, a + 2 * bins * channel, b + 2 * bins * channel, 2 * bins)
        inverse_plane(&hartley[0, 0], grid, spectrum, plane)
        # ‖x‖² + ‖z‖² is the distance at no shift plus twice the correlation there.
        unshifted = whole_spectrum_sum(gaps, grid) + 2 * plane[0]
        falloff /= n
        for i in range(n):
            exponent = falloff * (<float>2 * plane[i] - unshifted)
            exponent = exponent if exponent < <float>0 else <float>0
            plane[i] = exponent if exponent > <float>-80 else <float>-80
        for i in range(n):
            plane[i] = exp_of_negative(plane[i])
        forward_plane(&hartley[0, 0], grid, plane, spectrum)


def blend_dual(
    complex_t[:, :, ::1] dual, const complex_t[:, :, ::1] kernel, const complex_t[:, :, ::1] label, float ridge,
    float rate,
):
    """Eqs. 1 and 12: move the dual towards label / (kernel + ridge). An autocorrelation's spectrum is real."""
    cdef Py_ssize_t i, n = dual.shape[1] * dual.shape[2]
    cdef float power
    expect_alike(dual, kernel, 1)
    expect_alike(label, dual, 1)
    expect_alike(dual, label, 1)
    cdef float* a = <float*>&dual[0, 0, 0]
    cdef const float* k = <const float*>&kernel[0, 0, 0]
    cdef const float* y = <const float*>&label[0, 0, 0]
    with nogil:
        for i in range(n):
            power = fabsf(k[2 * i]) + ridge
            a[2 * i] += rate * (y[2 * i] / power - a[2 * i])
            a[2 * i + 1] += rate * (y[2 * i + 1] / power - a[2 * i + 1])
