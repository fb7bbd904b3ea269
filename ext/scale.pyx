# The scale filter of DSST: one row of features per size, correlated along the sizes.
# Its transform is a small matrix, applied to all features at once; rows 2k and 2k + 1 are frequency k's two parts.

from libc.math cimport M_PI, cos, sin, sqrtf
from libc.string cimport memset


cdef int expect_levels(
    const float[:, :, ::1] image, Py_ssize_t pool, const float[:, :, ::1] down, const float[:, :, ::1] across,
    const float[:, ::1] out,
) except -1:
    expect_planes(image.shape[0])
    expect(0 < image.shape[1] == pool * down.shape[2] <= MAX_TERMS and down.shape[1] > 0, "an image that fits `down`")
    expect(0 < image.shape[2] == pool * across.shape[2] <= MAX_TERMS and across.shape[1] > 0, "one that fits `across`")
    return expect(down.shape[0] == across.shape[0] == out.shape[0], "two matrices for each row of out")


cdef void resize_planes(
    const float* image, Py_ssize_t rows, Py_ssize_t planes, Py_ssize_t columns, const float* down, Py_ssize_t height,
    const float* across, Py_ssize_t width, float* work, float* out,
) noexcept nogil:
    """Of image[row, plane, column]. Both matrices multiply from the left, where their zeros are skipped."""
    cdef float* other = work + height * planes * max(columns, width)
    multiply(down, image, height, rows, planes * columns, work)
    transpose(work, height * planes, columns, other)
    multiply(across, other, width, columns, height * planes, work)
    transpose(work, width, height * planes, out)


def hog_pyramid(
    const float[:, :, ::1] image, const float[:, :, ::1] down, const float[:, :, ::1] across, Py_ssize_t cell,
    float noise, float[::1] work, float[:, ::1] out,
):
    """out[k] starts with the flattened HOG of down[k] @ grey image @ across[k].T; the matrices crop and resize."""
    cdef Py_ssize_t k, height = down.shape[1], width = across.shape[1], source = image.shape[2]
    cdef Py_ssize_t rows = height // max(cell, 1), columns = width // max(cell, 1), pixels = image.shape[1] * source
    expect_cells(rows, columns, cell)
    expect_levels(image, 1, down, across, out)
    expect(height == rows * cell and width == columns * cell, "levels of whole, square cells")
    expect(out.shape[1] >= HOG_CHANNELS * rows * columns, "rows of 31 channels a cell")
    cdef Py_ssize_t spare = max(2 * height * max(source, width), hog_work(rows, columns, cell))
    expect(work.shape[0] >= pixels + height * width + spare, "more work space")
    cdef const float* grey = &image[0, 0, 0]
    cdef float* level = &work[pixels]
    cdef float* rest = level + height * width
    with nogil:
        if image.shape[0] == 3:
            to_grey(grey, pixels, &work[0])
            grey = &work[0]
        for k in range(out.shape[0]):
            resize_planes(grey, image.shape[1], 1, source, &down[k, 0, 0], height, &across[k, 0, 0], width, rest, level)
            hog_of(level, 1, rows, columns, cell, noise, rest, &out[k, 0])


cdef inline float block_mean(const float* corner, Py_ssize_t stride) noexcept nogil:
    return <float>0.25 * (corner[0] + corner[1] + corner[stride] + corner[stride + 1])


cdef void opponent_planes(
    const float* restrict image, Py_ssize_t gap, Py_ssize_t rows, Py_ssize_t columns, float gain, float* restrict out,
) noexcept nogil:
    """Brightness, red - green and blue - yellow at half size, as out[row, plane, column], standardised together."""
    cdef float[MAX_TERMS] totals
    cdef Py_ssize_t y, x, plane, n = 3 * rows * columns
    cdef const float* source
    cdef float b, g, r, mean
    for y in range(rows):
        source = image + 4 * y * columns
        for x in range(columns):
            b = block_mean(source + 2 * x, 2 * columns)
            g = block_mean(source + gap + 2 * x, 2 * columns)
            r = block_mean(source + 2 * gap + 2 * x, 2 * columns)
            out[3 * y * columns + x] = <float>0.25 * (b + g + r)
            out[(3 * y + 1) * columns + x] = r - g
            out[(3 * y + 2) * columns + x] = b - <float>0.5 * (r + g)
    for plane in range(3):
        memset(totals, 0, columns * sizeof(float))
        for y in range(rows):
            add_scaled(totals, out + (3 * y + plane) * columns, 1, columns)
        mean = 0
        for x in range(columns):
            mean += totals[x] / (rows * columns)
        for y in range(rows):
            for x in range(columns):
                out[(3 * y + plane) * columns + x] -= mean
    gain /= sqrtf(dot(out, out, n) / n) + 5  # grey levels, so that a flat image stays flat
    for x in range(n):
        out[x] *= gain


def colour_pyramid(
    const float[:, :, ::1] image, const float[:, :, ::1] down, const float[:, :, ::1] across, float gain,
    float[::1] work, float[:, ::1] out,
):
    """out[k] ends with down[k] @ plane @ across[k].T of the three opponent colours of the image at half size."""
    cdef Py_ssize_t k, rows = down.shape[2], columns = across.shape[2], height = down.shape[1], width = across.shape[1]
    cdef Py_ssize_t start = out.shape[1] - 3 * height * width
    expect_levels(image, 2, down, across, out)
    expect(start >= 0 and work.shape[0] >= 3 * (rows + 2 * height) * max(columns, width), "room in out, and work space")
    cdef float* planes = &work[0]
    cdef float* rest = planes + 3 * rows * columns
    with nogil:
        opponent_planes(&image[0, 0, 0], 4 * rows * columns if image.shape[0] == 3 else 0, rows, columns, gain, planes)
        for k in range(out.shape[0]):
            resize_planes(
                planes, rows, 3, columns, &down[k, 0, 0], height, &across[k, 0, 0], width, rest, &out[k, start]
            )


cdef int expect_scale_spectra(const float[:, ::1] a, const float[:, ::1] b, Py_ssize_t frequencies) except -1:
    expect(a.shape[0] == b.shape[0] and 0 < a.shape[1] == b.shape[1], "spectra of one shape")
    return expect(a.shape[0] == 2 * frequencies, "two rows for each frequency")


def scale_response(
    const float[:, ::1] weights, const float[:, ::1] sample, const float[::1] label, complex_t[:, :, ::1] out,
):
    """out[0, 0, k] = label[k] · Σ conj(weights) sample, the sum being over features."""
    cdef Py_ssize_t k, n = weights.shape[1]
    expect_scale_spectra(weights, sample, label.shape[0])
    expect(0 < label.shape[0] <= out.shape[2] and out.shape[0] == out.shape[1] == 1, "one row out")
    cdef float* response = <float*>&out[0, 0, 0]
    with nogil:
        for k in range(label.shape[0]):
            response[2 * k] = label[k] * dot(&weights[2 * k, 0], &sample[2 * k, 0], 2 * n)
            response[2 * k + 1] = label[k] * (
                dot(&weights[2 * k, 0], &sample[2 * k + 1, 0], n) - dot(&weights[2 * k + 1, 0], &sample[2 * k, 0], n)
            )


cdef inline void blend_rotated(
    float* restrict mean_re, float* restrict mean_im, float* restrict spread, const float* restrict sample,
    float cosine, float sine, float rate, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float re, im, keep = 1 - rate, least = 1e-7  # a spread left to decay would turn denormal, and slow
    for i in range(n):
        re = cosine * sample[i] - sine * sample[n + i] - mean_re[i]
        im = sine * sample[i] + cosine * sample[n + i] - mean_im[i]
        mean_re[i] += rate * re
        mean_im[i] += rate * im
        spread[i] = sqrtf(keep * (spread[i] * spread[i] + rate * (re * re + im * im))) + least


cdef inline void weigh_features(
    const float* restrict mean, const float* restrict spread, float distrust, float* restrict weights_re,
    float* restrict weights_im, float* restrict weighted_spread, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float trust
    for i in range(n):
        trust = <float>1 / (<float>1 + distrust * spread[i] * spread[i])
        weights_re[i], weights_im[i], weighted_spread[i] = trust * mean[i], trust * mean[n + i], trust * spread[i]


def learn_scale(
    float[:, ::1] mean, float[:, ::1] spread, const float[:, ::1] sample, double turns, float rate, float distrust,
    float ridge, float[::1] work, float[:, ::1] weights,
):
    """Add the sample, whose target lay `turns` of a period from the origin, to a running mean and deviation; refit.

    weights = t·mean / (Σ t (|mean|² + spread²) + ridge), where t = 1 / (1 + distrust · spread² / its mean) turns
    down the features that keep changing. With no distrust this is DSST's filter.
    """
    cdef Py_ssize_t k, i, n = mean.shape[1]
    cdef float usual, gain
    cdef float* row
    expect_scale_spectra(mean, sample, spread.shape[0])
    expect_scale_spectra(mean, weights, spread.shape[0])
    expect(spread.shape[1] == n <= work.shape[0], "a spread for each mean, and work space")
    with nogil:
        for k in range(spread.shape[0]):
            row = &weights[2 * k, 0]
            blend_rotated(
                &mean[2 * k, 0], &mean[2 * k + 1, 0], &spread[k, 0], &sample[2 * k, 0],
                <float>cos(2 * M_PI * k * turns), <float>sin(2 * M_PI * k * turns), rate, n,
            )
            usual = dot(&spread[k, 0], &spread[k, 0], n) + <float>1e-3 * dot(&mean[2 * k, 0], &mean[2 * k, 0], 2 * n)
            weigh_features(&mean[2 * k, 0], &spread[k, 0], distrust * n / usual, row, row + n, &work[0], n)
            gain = 1 / (dot(row, &mean[2 * k, 0], 2 * n) + dot(&work[0], &spread[k, 0], n) + ridge)
            for i in range(2 * n):
                row[i] *= gain
