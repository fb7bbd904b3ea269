# The scale filter of DSST: one row of features per size, correlated along the sizes.
# Its transform is a small matrix, applied to all features at once; rows 2k and 2k + 1 are frequency k's two parts.

from libc.math cimport M_PI, cos, sin


def hog_pyramid(
    Frame frame not None, double cx, double cy, double width, double height, const float[:, ::1] factors,
    Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t cell, float[::1] work, float[:, ::1] out,
    float noise=1e-4 / 1024,
):
    """out[k] = the flattened grey HOG of the box whose width and height are multiplied by factors[k]."""
    cdef Py_ssize_t k, pixels = rows * columns * cell * cell
    cdef bint finite = True
    expect_cells(rows, columns, cell)
    expect_patch(frame, 1, rows * cell, columns * cell)
    expect(factors.shape[0] == out.shape[0] and factors.shape[1] == 2, "two factors for each row of out")
    expect(out.shape[1] == HOG_CHANNELS * rows * columns, "rows of 31 channels a cell")
    expect(work.shape[0] >= pixels + hog_work(rows, columns, cell), "more work space")
    for k in range(out.shape[0]):
        expect_box(cx, cy, width * factors[k, 0], height * factors[k, 1])
    with nogil:
        for k in range(out.shape[0]):
            finite &= sample_box(
                &frame.pixels, cx, cy, width * factors[k, 0], height * factors[k, 1], &work[0], 1, rows * cell,
                columns * cell,
            )
            hog_of(&work[0], 1, rows, columns, cell, noise, &work[pixels], &out[k, 0])
    expect_finite(finite)


cdef int expect_scale_model(const float[:, ::1] model, const float[::1] power, const float[:, ::1] sample) except -1:
    expect(model.shape[0] == sample.shape[0] and 0 < model.shape[1] == sample.shape[1], "spectra of one shape")
    return expect(2 < model.shape[0] == 2 * power.shape[0] <= MAX_GRID + 2, "2 to 33 frequencies, two rows for each")


def scale_response(
    const float[:, ::1] model, const float[::1] power, const float[:, ::1] sample, const float[::1] label,
    float ridge, complex_t[:, :, ::1] out,
):
    """out[0, 0, k] = label[k] · Σ conj(model) sample / (power[k] + ridge), the sum being over features."""
    cdef Py_ssize_t k, n = model.shape[1]
    cdef float gain
    expect_scale_model(model, power, sample)
    expect(label.shape[0] == power.shape[0] <= out.shape[2] and out.shape[0] == out.shape[1] == 1, "one row out")
    cdef float* response = <float*>&out[0, 0, 0]
    with nogil:
        for k in range(power.shape[0]):
            gain = label[k] / (power[k] + ridge)
            response[2 * k] = gain * dot(&model[2 * k, 0], &sample[2 * k, 0], 2 * n)
            response[2 * k + 1] = gain * (
                dot(&model[2 * k, 0], &sample[2 * k + 1, 0], n) - dot(&model[2 * k + 1, 0], &sample[2 * k, 0], n)
            )


cdef inline void blend_rotated(
    float* restrict model_re, float* restrict model_im, const float* restrict re, const float* restrict im,
    float cosine, float sine, float keep, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        model_re[i] = keep * model_re[i] + cosine * re[i] - sine * im[i]
        model_im[i] = keep * model_im[i] + sine * re[i] + cosine * im[i]


def blend_scale(float[:, ::1] model, float[::1] power, const float[:, ::1] sample, double turns, float rate):
    """Move the model and its power towards the sample's, whose target lay `turns` of a period from the origin."""
    cdef Py_ssize_t k, n = model.shape[1]
    expect_scale_model(model, power, sample)
    with nogil:
        for k in range(power.shape[0]):
            power[k] += rate * (dot(&sample[2 * k, 0], &sample[2 * k, 0], 2 * n) - power[k])
            blend_rotated(
                &model[2 * k, 0], &model[2 * k + 1, 0], &sample[2 * k, 0], &sample[2 * k + 1, 0],
                <float>(rate * cos(2 * M_PI * k * turns)), <float>(rate * sin(2 * M_PI * k * turns)), 1 - rate, n,
            )
