# The background-aware filter g, confined to the target, fitted to all past samples x at once:
#
#     min  E |y - xᴴh|²  =  |y - meanᴴh|² + Σ variance·|h|²,    h = g
#
# at each frequency, taking channels as uncorrelated. ADMM alternates this with the confinement, which is done in
# space; u is its scaled multiplier.

from libc.string cimport memcpy


cdef inline void blend_channel(
    float* restrict mean, float* restrict variance, const float* restrict x, const float* restrict phase, float rate,
    Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float re, im, keep = 1 - rate, least = 1e-12  # a variance left to decay would turn denormal, and slow
    for i in range(n):
        re = x[2 * i] * phase[2 * i] - x[2 * i + 1] * phase[2 * i + 1] - mean[2 * i]
        im = x[2 * i] * phase[2 * i + 1] + x[2 * i + 1] * phase[2 * i] - mean[2 * i + 1]
        mean[2 * i] += rate * re
        mean[2 * i + 1] += rate * im
        variance[i] = keep * (variance[i] + rate * (re * re + im * im)) + least


cdef int expect_moments(const complex_t[:, :, ::1] mean, const float[:, :, ::1] variance) except -1:
    expect(mean.shape[0] == variance.shape[0], "a variance for each channel")
    return expect(mean.shape[1] == variance.shape[1] and mean.shape[2] == variance.shape[2], "one for each frequency")


def blend_moments(
    complex_t[:, :, ::1] mean, float[:, :, ::1] variance, const complex_t[:, :, ::1] sample, double row, double column,
    float rate,
):
    """Add the sample, shifted as in `blend_shifted`, to an exponentially weighted mean and variance."""
    cdef Py_ssize_t rows = mean.shape[1], bins = mean.shape[2], c
    cdef float[2 * MAX_BINS] phases
    expect_alike(mean, sample, mean.shape[0])
    expect_moments(mean, variance)
    with nogil:
        shift_phases(rows, bins, row, column, 1, phases)
        for c in range(mean.shape[0]):
            blend_channel(
                <float*>&mean[c, 0, 0], &variance[c, 0, 0], <const float*>&sample[c, 0, 0], phases, rate, rows * bins
            )


cdef inline void weigh_channel(
    const float* restrict x, const float* restrict variance, const float* restrict g, float* restrict u, float spread,
    float penalty, float* restrict scaled, float* restrict miss_re, float* restrict miss_im, float* restrict power,
    Py_ssize_t n,
) noexcept nogil:
    """With d = spread·variance + penalty and p = penalty (g - u) / d: adds p to u, and leaves x / d in `scaled`."""
    cdef Py_ssize_t i
    cdef float inverse, re, im, x_re, x_im
    for i in range(n):
        inverse = <float>1 / (spread * variance[i] + penalty)
        re, im = penalty * inverse * (g[2 * i] - u[2 * i]), penalty * inverse * (g[2 * i + 1] - u[2 * i + 1])
        x_re, x_im = x[2 * i], x[2 * i + 1]
        u[2 * i] += re
        u[2 * i + 1] += im
        scaled[2 * i], scaled[2 * i + 1] = inverse * x_re, inverse * x_im
        miss_re[i] -= x_re * re + x_im * im
        miss_im[i] -= x_re * im - x_im * re
        power[i] += inverse * (x_re * x_re + x_im * x_im)


cdef inline void correct_channel(
    float* restrict u, float* restrict scaled, const float* restrict miss_re, const float* restrict miss_im,
    Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float re, im
    for i in range(n):
        re = u[2 * i] + scaled[2 * i] * miss_re[i] - scaled[2 * i + 1] * miss_im[i]
        im = u[2 * i + 1] + scaled[2 * i] * miss_im[i] + scaled[2 * i + 1] * miss_re[i]
        u[2 * i], u[2 * i + 1] = re, im
        scaled[2 * i], scaled[2 * i + 1] = re, im


def fit_moments(
    const complex_t[:, :, ::1] mean, const float[:, :, ::1] variance, const complex_t[:, :, ::1] label,
    const complex_t[:, :, ::1] confined, complex_t[:, :, ::1] multiplier, float spread, float penalty,
    complex_t[:, :, ::1] out,
):
    """ADMM's step in h, by Sherman-Morrison. Leaves h + u in both `out` and `multiplier`."""
    cdef Py_ssize_t channels = mean.shape[0], n = mean.shape[1] * mean.shape[2], c, i
    cdef float[MAX_BINS] miss_re, miss_im, power
    expect_alike(mean, label, 1)
    expect_alike(mean, confined, channels)
    expect_alike(mean, multiplier, channels)
    expect_alike(mean, out, channels)
    expect_moments(mean, variance)
    cdef const float* y = <const float*>&label[0, 0, 0]
    with nogil:
        for i in range(n):
            miss_re[i], miss_im[i], power[i] = y[2 * i], -y[2 * i + 1], 1
        for c in range(channels):
            weigh_channel(
                <const float*>&mean[c, 0, 0], &variance[c, 0, 0], <const float*>&confined[c, 0, 0],
                <float*>&multiplier[c, 0, 0], spread, penalty, <float*>&out[c, 0, 0], miss_re, miss_im, power, n,
            )
        for i in range(n):
            miss_re[i] /= power[i]
            miss_im[i] /= power[i]
        for c in range(channels):
            correct_channel(<float*>&multiplier[c, 0, 0], <float*>&out[c, 0, 0], miss_re, miss_im, n)


def settle(const complex_t[:, :, ::1] result, complex_t[:, :, ::1] confined, complex_t[:, :, ::1] multiplier):
    """The end of an ADMM round: g = result, and u = (h + u) - g."""
    cdef Py_ssize_t n = 2 * result.shape[0] * result.shape[1] * result.shape[2]
    expect_alike(result, confined, result.shape[0])
    expect_alike(result, multiplier, result.shape[0])
    with nogil:
        memcpy(&confined[0, 0, 0], &result[0, 0, 0], n * sizeof(float))
        add_scaled(<float*>&multiplier[0, 0, 0], <const float*>&result[0, 0, 0], -1, n)
