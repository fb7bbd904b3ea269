# The only code that reads the caller's frame: any stride, type and channel order, at most 12 taps a sample.

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport floor
from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

cdef extern from *:
    void KEEPSIGHT_PREFETCH(const char* address) noexcept nogil  # setup.py defines it for each compiler

cdef enum:
    CACHE_LINE = 64
    ROWS_AHEAD = 3
    SPARSE_STEP = 10
    HUGE_STEP = 40
    WINDOW_ROWS = 64
    MAX_PATCH = 512
    MAX_TAPS = 4

cdef enum Kind:
    UINT8, UINT16, INT16, INT32, FLOAT32, FLOAT64

KINDS = {"|u1": UINT8, "<u2": UINT16, "<i2": INT16, "<i4": INT32, "<f4": FLOAT32, "<f8": FLOAT64}

ctypedef fused pixel_t:
    uint8_t
    uint16_t
    int16_t
    int32_t
    float
    double

ctypedef fused word_t:
    uint32_t
    uint64_t

cdef struct Pixels:
    const char* start
    const char* lowest
    const char* highest
    const char* last_word  # the highest address at which a whole word of four channels may be read
    Py_ssize_t height, width, planes, row_stride, column_stride, word_offset
    Py_ssize_t[3] offsets  # of blue, green and red, in bytes
    bint packed
    Kind kind
    double black, gain

cdef struct Axis:
    int taps
    Py_ssize_t[MAX_TAPS][MAX_PATCH] offsets
    float[MAX_TAPS][MAX_PATCH] weights


cdef class Frame:
    """A borrowed image, read as (value - black) * gain in blue, green, red order."""

    cdef Py_buffer buffer
    cdef Pixels pixels
    cdef object array
    cdef bint rgb
    cdef readonly Py_ssize_t height, width, planes

    def __cinit__(self, array, bint rgb=False, double black=0, double gain=1):
        cdef Pixels* p = &self.pixels
        cdef Py_ssize_t axis, reach, channel_stride = 0
        p.kind = KINDS[array.dtype.str]
        PyObject_GetBuffer(array, &self.buffer, PyBUF_RECORDS_RO)
        expect(2 <= self.buffer.ndim <= 3 and self.buffer.len > 0, "a non-empty image of 2 or 3 dimensions")
        self.height = p.height = self.buffer.shape[0]
        self.width = p.width = self.buffer.shape[1]
        self.planes = p.planes = 3 if self.buffer.ndim == 3 and self.buffer.shape[2] >= 3 else 1
        p.start = p.lowest = p.highest = <const char*>self.buffer.buf
        p.row_stride, p.column_stride = self.buffer.strides[0], self.buffer.strides[1]
        self.array, self.rgb, p.black, p.gain = array, rgb, black, gain
        if p.planes == 3:
            channel_stride = self.buffer.strides[2]
        for axis in range(3):
            p.offsets[axis] = (2 - axis if rgb else axis) * channel_stride
        for axis in range(self.buffer.ndim):
            reach = (self.buffer.shape[axis] - 1) * self.buffer.strides[axis]
            p.lowest += min(0, reach)
            p.highest += max(0, reach)
        p.packed = p.kind <= UINT16 and abs(channel_stride) == self.buffer.itemsize
        p.word_offset = min(0, 2 * channel_stride)
        p.last_word = p.highest - 3 * self.buffer.itemsize

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)

    def brightened(self, double gain):
        return Frame(self.array, self.rgb, self.pixels.black, self.pixels.gain * gain)


cdef void plan_axis(
    Axis* axis, double centre, double extent, Py_ssize_t count, Py_ssize_t size, Py_ssize_t stride,
) noexcept nogil:
    """Bilinear taps while samples are dense; beyond that a comb over each footprint, with its centroid exact."""
    cdef double step = extent / count, position, whole
    cdef int taps = 2 if step < 4 else 3 if step < SPARSE_STEP else 4, tap
    cdef double gap = max(1.0, floor(step / taps + 0.5)), last = size - 1, per_gap = 1 / gap
    cdef double first = centre - (extent - step) / 2 - 0.5 - gap * (taps - 1) / 2
    cdef float share = <float>(1.0 / (taps - 1)), fraction
    cdef Py_ssize_t i
    axis.taps = taps
    for i in range(count):
        position = first + i * step
        whole = floor(position + 0.5)
        fraction = <float>(0.5 + (position - whole) * per_gap)
        for tap in range(taps):
            axis.offsets[tap][i] = <Py_ssize_t>min(last, max(0.0, whole + tap * gap)) * stride
            axis.weights[tap][i] = share
        axis.weights[0][i] = share * (<float>1 - fraction)
        axis.weights[taps - 1][i] = share * fraction


cdef void plan_shared_rows(Axis* axis, double centre, double extent, Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    """Each sample shares the rows at its footprint's two ends with its neighbours: long rows are slow to fetch.

    In a patch as large as a search window, where aliasing matters most, a very high footprint gets its middle row too.
    """
    cdef double step = extent / count, first = centre - extent / 2, last = size - 1
    cdef double upper, middle, lower = floor(first), wanted
    cdef float inner = 0.5 if step >= HUGE_STEP and count >= WINDOW_ROWS else 0
    cdef int bottom = 2 if inner else 1
    cdef Py_ssize_t i
    axis.taps = bottom + 1
    for i in range(count):
        wanted = first + (i + 0.5) * step - 0.5
        upper, middle, lower = lower, floor(wanted), floor(first + (i + 1) * step)
        axis.offsets[0][i] = <Py_ssize_t>min(last, max(0.0, upper))
        axis.offsets[1][i] = <Py_ssize_t>min(last, max(0.0, middle))
        axis.offsets[bottom][i] = <Py_ssize_t>min(last, max(0.0, lower))
        axis.weights[1][i] = inner
        axis.weights[bottom][i] = <float>((wanted - upper - inner * (middle - upper)) / (lower - upper))
        axis.weights[0][i] = 1 - inner - axis.weights[bottom][i]


cdef inline void add_channel(
    pixel_t* restrict taken, const Pixels* p, const char* row, const Py_ssize_t* restrict offsets,
    const float* restrict weights, float share, Py_ssize_t n, float* restrict out,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double black = p.black, gain = p.gain * share
    for i in range(n):
        assert p.lowest <= row + offsets[i] <= p.highest
        memcpy(taken + i, row + offsets[i], sizeof(pixel_t))
    for i in range(n):
        if pixel_t is double or pixel_t is int32_t or pixel_t is float:
            out[i] += weights[i] * <float>((taken[i] - black) * gain)
        else:
            out[i] += weights[i] * ((<float>taken[i] - <float>black) * <float>gain)


cdef void filter_row_by_channel(
    const Pixels* p, const char* row, const Axis* columns, Py_ssize_t n, Py_ssize_t planes, float* out,
) noexcept nogil:
    cdef double[MAX_PATCH] taken
    cdef float[3] luma = [0.114, 0.587, 0.299]
    cdef Py_ssize_t channel
    cdef int tap
    cdef float share
    cdef float* plane
    cdef const char* source
    cdef const Py_ssize_t* offsets
    cdef const float* weights
    memset(out, 0, planes * n * sizeof(float))
    for channel in range(p.planes):
        share = 1 if planes == p.planes else luma[channel]
        plane = out + channel * n if planes == 3 else out
        source = row + p.offsets[channel]
        for tap in range(columns.taps):
            offsets = columns.offsets[tap]
            weights = columns.weights[tap]
            if p.kind == UINT8:
                add_channel(<uint8_t*>taken, p, source, offsets, weights, share, n, plane)
            elif p.kind == UINT16:
                add_channel(<uint16_t*>taken, p, source, offsets, weights, share, n, plane)
            elif p.kind == INT16:
                add_channel(<int16_t*>taken, p, source, offsets, weights, share, n, plane)
            elif p.kind == INT32:
                add_channel(<int32_t*>taken, p, source, offsets, weights, share, n, plane)
            elif p.kind == FLOAT32:
                add_channel(<float*>taken, p, source, offsets, weights, share, n, plane)
            else:
                add_channel(<double*>taken, p, source, offsets, weights, share, n, plane)


cdef inline float field(word_t word, int index) noexcept nogil:
    if word_t is uint32_t:
        return <float><int32_t>((word >> (8 * index)) & 0xFFU)
    else:
        return <float><int32_t>(<uint32_t>(word >> (16 * index)) & 0xFFFFU)


cdef inline void unpack_colour(
    const word_t* restrict words, const float* restrict weights, Py_ssize_t n, float black, float gain, bint first,
    float* restrict low, float* restrict middle, float* restrict high,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float weight
    for i in range(n):
        weight = weights[i] * gain
        low[i] = (<float>0 if first else low[i]) + weight * (field(words[i], 0) - black)
        middle[i] = (<float>0 if first else middle[i]) + weight * (field(words[i], 1) - black)
        high[i] = (<float>0 if first else high[i]) + weight * (field(words[i], 2) - black)


cdef inline void to_grey(const float* restrict bgr, Py_ssize_t n, float* restrict out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = <float>0.114 * bgr[i] + <float>0.587 * bgr[n + i] + <float>0.299 * bgr[2 * n + i]


cdef inline void filter_packed_row(
    word_t* restrict words, const Pixels* p, const char* row, const Axis* columns, Py_ssize_t n, Py_ssize_t planes,
    float* out,
) noexcept nogil:
    """Adjacent channels are fetched as one word a tap, and taken apart in vector registers."""
    cdef float[3 * MAX_PATCH] colour
    cdef float* blue = out if planes == 3 else &colour[0]
    cdef float* red = blue + 2 * n
    cdef float* low = blue if p.offsets[0] < p.offsets[2] else red
    cdef float* high = red if p.offsets[0] < p.offsets[2] else blue
    cdef float black = <float>p.black, gain = <float>p.gain
    cdef const Py_ssize_t* offsets
    cdef Py_ssize_t i, k
    cdef int tap
    for tap in range(columns.taps):
        offsets = columns.offsets[tap]
        for i in range(n // 4):
            for k in range(4):
                assert p.lowest <= row + offsets[4 * i + k] <= p.last_word
                memcpy(words + 4 * i + k, row + offsets[4 * i + k], sizeof(word_t))
        for i in range(n - n % 4, n):
            memcpy(words + i, row + offsets[i], sizeof(word_t))
        if tap == 0:
            unpack_colour(words, columns.weights[tap], n, black, gain, True, low, blue + n, high)
        else:
            unpack_colour(words, columns.weights[tap], n, black, gain, False, low, blue + n, high)
    if planes == 1:
        to_grey(blue, n, out)


cdef void filter_row(
    const Pixels* p, const char* row, const Axis* columns, Py_ssize_t n, Py_ssize_t planes, float* out,
) noexcept nogil:
    cdef uint64_t[MAX_PATCH] words
    cdef Py_ssize_t furthest = max(columns.offsets[0][0], columns.offsets[columns.taps - 1][n - 1])
    # A word reaches one channel past a three-channel pixel, which the array's last pixel does not allow.
    if not p.packed or row + p.word_offset + furthest > p.last_word:
        filter_row_by_channel(p, row, columns, n, planes, out)
    elif p.kind == UINT8:
        filter_packed_row(<uint32_t*>words, p, row + p.word_offset, columns, n, planes, out)
    else:
        filter_packed_row(<uint64_t*>words, p, row + p.word_offset, columns, n, planes, out)


cdef bint limit_levels(float* values, Py_ssize_t n) noexcept nogil:
    """Clip outliers, so that squares of gradients stay finite. False if a value is NaN or infinite."""
    cdef Py_ssize_t i
    cdef int32_t broken = 0
    cdef float value, low = -1024, high = 1280
    for i in range(n):
        value = values[i]
        broken |= value - value != <float>0
        value = value if value > low else low
        values[i] = value if value < high else high
    return not broken


cdef inline void prefetch_row(const char* row, const Axis* columns, Py_ssize_t n) noexcept nogil:
    """A frame fresh from a camera is not in the cache, and the CPU cannot guess which rows come next."""
    cdef Py_ssize_t first = columns.offsets[0][0], last = columns.offsets[columns.taps - 1][n - 1], line
    cdef Py_ssize_t lines = max(last - first, first - last) // CACHE_LINE + 2
    if lines <= 2 * n:
        for line in range(lines):
            KEEPSIGHT_PREFETCH(row + min(first, last) + line * CACHE_LINE)


cdef bint sample_box(
    const Pixels* p, double cx, double cy, double width, double height,
    float* out, Py_ssize_t planes, Py_ssize_t rows, Py_ssize_t n,
) noexcept nogil:
    cdef Axis across, down
    cdef float[MAX_TAPS][3 * MAX_PATCH] lines  # source rows already filtered, which neighbours share
    cdef Py_ssize_t[MAX_TAPS] held = [-1, -1, -1, -1]
    cdef int[MAX_TAPS] slots
    cdef Py_ssize_t y, plane, wanted, fetched = -1
    cdef int tap, slot, taken
    cdef float* target
    plan_axis(&across, cx, width, n, p.width, p.column_stride)
    if height < SPARSE_STEP * rows:
        plan_axis(&down, cy, height, rows, p.height, 1)
    else:
        plan_shared_rows(&down, cy, height, rows, p.height)
    for y in range(rows):
        for tap in range(down.taps if y + ROWS_AHEAD < rows else 0):
            if down.offsets[tap][y + ROWS_AHEAD] > fetched:
                fetched = down.offsets[tap][y + ROWS_AHEAD]
                prefetch_row(p.start + fetched * p.row_stride, &across, n)
        taken = 0
        for tap in range(down.taps):
            slots[tap] = -1
            for slot in range(down.taps):
                if held[slot] == down.offsets[tap][y]:
                    slots[tap] = slot
                    taken |= 1 << slot
        for tap in range(down.taps):
            wanted = down.offsets[tap][y]
            if tap and wanted == down.offsets[tap - 1][y]:
                slots[tap] = slots[tap - 1]
            elif slots[tap] < 0:
                slot = 0
                while taken >> slot & 1:
                    slot += 1
                slots[tap], held[slot] = slot, wanted
                taken |= 1 << slot
                filter_row(p, p.start + wanted * p.row_stride, &across, n, planes, lines[slot])
        for plane in range(planes):
            target = out + (plane * rows + y) * n
            mix_two(
                target, &lines[slots[0]][plane * n], down.weights[0][y], &lines[slots[1]][plane * n],
                down.weights[1][y], n,
            )
            for tap in range(2, down.taps):
                add_scaled(target, &lines[slots[tap]][plane * n], down.weights[tap][y], n)
    return p.kind == UINT8 or limit_levels(out, planes * rows * n)


cdef int expect_patch(Frame frame, Py_ssize_t planes, Py_ssize_t rows, Py_ssize_t columns) except -1:
    expect(planes == 1 or planes == frame.planes, "one plane, or as many as the frame has")
    return expect(0 < rows <= MAX_PATCH and 0 < columns <= MAX_PATCH, "a patch of 1 to 512 samples a side")


cdef int expect_box(double cx, double cy, double width, double height) except -1:
    return expect(abs(cx) + abs(cy) + width + height < 1e12 and width > 0 and height > 0, "a finite, non-empty box")


cdef int expect_finite(bint finite) except -1:
    if not finite:
        raise ValueError("the frame has NaN or infinite pixels where the tracker reads it")
    return 0


def sample(Frame frame not None, double cx, double cy, double width, double height, float[:, :, ::1] out):
    """Resample the box centred on (cx, cy) into out[plane, row, column], repeating the frame's edges.

    Pixel i covers [i, i + 1). One plane from a colour frame is its luma.
    """
    cdef bint finite
    expect_patch(frame, out.shape[0], out.shape[1], out.shape[2])
    expect_box(cx, cy, width, height)
    with nogil:
        finite = sample_box(
            &frame.pixels, cx, cy, width, height, &out[0, 0, 0], out.shape[0], out.shape[1], out.shape[2]
        )
    expect_finite(finite)
