# The arithmetic around the FFT. A spectrum is [channel, row, column // 2 + 1], as a real 2-D transform leaves it.
# Complex numbers are handled as pairs of floats, which every compiler accepts.

from libc.math cimport M_PI, cos, sin
from libc.string cimport memset

ctypedef float complex complex_t

cdef enum:
    MAX_GRID = 64
    MAX_BINS = 64 * 33


cdef int expect_alike(const complex_t[:, :, ::1] a, const complex_t[:, :, ::1] b, Py_ssize_t channels) except -1:
    expect(0 < a.shape[1] <= MAX_GRID and 1 < a.shape[2] <= MAX_GRID // 2 + 1, "a grid of 2 to 64 cells a side")
    return expect(
        0 < b.shape[0] == channels and a.shape[1] == b.shape[1] and a.shape[2] == b.shape[2], "spectra of one shape"
    )


cdef inline void apply_window(float* restrict plane, const float* restrict window, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        plane[i] *= window[i]


def taper(float[:, :, ::1] features, const float[:, ::1] window):
    """Multiply every channel by the window."""
    cdef Py_ssize_t channel, n = window.shape[0] * window.shape[1]
    expect(n > 0 and features.shape[1] == window.shape[0] and features.shape[2] == window.shape[1], "one grid")
    with nogil:
        for channel in range(features.shape[0]):
            apply_window(&features[channel, 0, 0], &window[0, 0], n)


cdef inline void add_conjugate_product(
    float* restrict out, const float* restrict a, const float* restrict b, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[2 * i] += a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1]
        out[2 * i + 1] += a[2 * i] * b[2 * i + 1] - a[2 * i + 1] * b[2 * i]


def cross_power(const complex_t[:, :, ::1] a, const complex_t[:, :, ::1] b, complex_t[:, :, ::1] out):
    """out[0] = Σ over channels of conj(a) b: the spectrum of a's correlation with b."""
    expect_alike(a, b, a.shape[0])
    expect_alike(a, out, 1)
    cdef Py_ssize_t n = a.shape[1] * a.shape[2], channel
    cdef float* total = <float*>&out[0, 0, 0]
    with nogil:
        memset(total, 0, 2 * n * sizeof(float))
        for channel in range(a.shape[0]):
            add_conjugate_product(total, <const float*>&a[channel, 0, 0], <const float*>&b[channel, 0, 0], n)


cdef void unit_phases(Py_ssize_t count, Py_ssize_t period, double position, float* out) noexcept nogil:
    """exp(2πi k · position / period) for the first `count` frequencies k, in FFT order."""
    cdef double angle = 2 * M_PI * position / period, step_re = cos(angle), step_im = sin(angle), re = 1, im = 0
    cdef Py_ssize_t k
    for k in range(period // 2 + 1):
        out[2 * k], out[2 * k + 1] = <float>re, <float>im
        if 0 < k and k < period - k < count:
            out[2 * (period - k)], out[2 * (period - k) + 1] = <float>re, <float>-im
        re, im = re * step_re - im * step_im, re * step_im + im * step_re


cdef inline void blend_product(
    float* restrict model, const float* restrict x, const float* restrict phase, float keep, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        model[2 * i] = keep * model[2 * i] + (x[2 * i] * phase[2 * i] - x[2 * i + 1] * phase[2 * i + 1])
        model[2 * i + 1] = keep * model[2 * i + 1] + (x[2 * i] * phase[2 * i + 1] + x[2 * i + 1] * phase[2 * i])


cdef void shift_phases(
    Py_ssize_t rows, Py_ssize_t bins, double row, double column, float gain, float* out,
) noexcept nogil:
    """What a spectrum is multiplied by, for what lay at (row, column) to lie at the origin."""
    cdef float[2 * MAX_GRID] down, across
    cdef Py_ssize_t y, k
    cdef float re, im
    unit_phases(rows, rows, row, down)
    unit_phases(bins, 2 * (bins - 1), column, across)
    for y in range(rows):
        re, im = gain * down[2 * y], gain * down[2 * y + 1]
        for k in range(bins):
            out[2 * (y * bins + k)] = re * across[2 * k] - im * across[2 * k + 1]
            out[2 * (y * bins + k) + 1] = re * across[2 * k + 1] + im * across[2 * k]


def blend_shifted(complex_t[:, :, ::1] model, const complex_t[:, :, ::1] sample, double row, double column, float rate):
    """Eq. 12: move the model towards the sample, shifted so that what lay at (row, column) lies at the origin."""
    cdef Py_ssize_t rows = model.shape[1], bins = model.shape[2], channel
    cdef float[2 * MAX_BINS] phases
    expect_alike(model, sample, model.shape[0])
    with nogil:
        shift_phases(rows, bins, row, column, rate, phases)
        for channel in range(model.shape[0]):
            blend_product(
                <float*>&model[channel, 0, 0], <const float*>&sample[channel, 0, 0], phases, 1 - rate, rows * bins
            )
