# From the frame to a search window's compressed, tapered features in one call.

from libc.stdint cimport uint8_t, uint16_t


cdef inline void centre_and_taper(
    float* restrict plane, const float* restrict window, float mean, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        plane[i] = (plane[i] - mean) * window[i]


def project_window(
    Frame frame not None, double cx, double cy, double width, double height, Py_ssize_t cell, float noise,
    const uint8_t[:, ::1] table, const float[:, ::1] projection, const float[:, ::1] window, float[::1] work,
    uint16_t[:, ::1] codes, float[:, :, ::1] out,
):
    """out = window · (projection @ [HOG, table's columns], less each channel's mean under the window).

    `codes` receives the region's colours, at one or more blocks a cell.
    """
    cdef Py_ssize_t channels = out.shape[0], rows = out.shape[1], columns = out.shape[2], n = rows * columns, k
    cdef Py_ssize_t terms = projection.shape[1], pixels = frame.planes * n * cell * cell
    cdef Py_ssize_t blocks = codes.shape[0] // max(rows, 1)
    cdef float mass = 0
    cdef bint finite
    expect_cells(rows, columns, cell)
    expect_patch(frame, 1, rows * cell, columns * cell)
    expect_box(cx, cy, width, height)
    expect(table.shape[0] == COLOUR_CODES and table.shape[1] == LANES, "a table of 32768×16")
    expect(0 < channels == projection.shape[0] and HOG_CHANNELS < terms <= HOG_CHANNELS + LANES, "32 to 47 features")
    expect(window.shape[0] == rows and window.shape[1] == columns, "a window of out's size")
    expect(blocks > 0 and cell % blocks == 0, "colour blocks that divide a cell")
    expect(codes.shape[0] == blocks * rows and codes.shape[1] == blocks * columns, "codes for every cell")
    expect(work.shape[0] >= pixels + terms * n + hog_work(rows, columns, cell), "more work space")
    cdef float* image = &work[0]
    cdef float* features = image + pixels
    with nogil:
        finite = sample_box(&frame.pixels, cx, cy, width, height, image, frame.planes, rows * cell, columns * cell)
        hog_of(image, frame.planes, rows, columns, cell, noise, features + terms * n, features)
        codes_of(image, frame.planes, blocks * rows, blocks * columns, cell // blocks, &codes[0, 0])
        name_cells(&codes[0, 0], &table[0, 0], rows, columns, blocks, terms - HOG_CHANNELS, features + HOG_CHANNELS * n)
        multiply(&projection[0, 0], features, channels, terms, n, &out[0, 0, 0])
        mass = total_of(&window[0, 0], n)
        for k in range(channels):
            centre_and_taper(&out[k, 0, 0], &window[0, 0], dot(&out[k, 0, 0], &window[0, 0], n) / mass, n)
    expect_finite(finite)
