# The only code that reads the caller's frame: any stride, type and channel order, at most 48 taps a sample.

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport INFINITY, floor
from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from numpy import dtype


cdef extern from *:
    void KEEPSIGHT_PREFETCH(const char* address) noexcept nogil  # setup.py defines it for each compiler

cdef enum:
    SAMPLES_AHEAD = 3
    SPARSE_STEP = 10
    HUGE_STEP = 40
    WINDOW_ROWS = 64
    MAX_PATCH = 512
    ROW_TAPS = 4
    MAX_TAPS = 16

cdef enum Kind:
    UINT8, UINT16, INT16, INT32, FLOAT32, FLOAT64

KINDS = {
    dtype("u1"): UINT8, dtype("<u2"): UINT16, dtype("<i2"): INT16, dtype("<i4"): INT32, dtype("<f4"): FLOAT32,
    dtype("<f8"): FLOAT64,
}

ctypedef fused pixel_t:
    uint8_t
    uint16_t
    int16_t
    int32_t
    float
    double

ctypedef fused item_t:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

ctypedef fused word_t:
    uint32_t
    uint64_t

cdef struct Pixels:
    const char* start
    const char* lowest
    const char* end  # just past the highest byte
    Py_ssize_t height, width, planes, itemsize, row_stride, column_stride, word_offset
    Py_ssize_t[3] offsets  # of blue, green and red, in bytes
    bint packed
    Kind kind
    double black, gain

cdef struct Axis:
    int taps
    bint adjacent  # whether each sample's taps are two neighbours
    Py_ssize_t[ROW_TAPS * MAX_PATCH] offsets  # [tap, sample]
    float[ROW_TAPS * MAX_PATCH] weights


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
        p.kind = KINDS[array.dtype]
        PyObject_GetBuffer(array, &self.buffer, PyBUF_RECORDS_RO)
        expect(2 <= self.buffer.ndim <= 3 and self.buffer.len > 0, "a non-empty image of 2 or 3 dimensions")
        self.height = p.height = self.buffer.shape[0]
        self.width = p.width = self.buffer.shape[1]
        self.planes = p.planes = 3 if self.buffer.ndim == 3 and self.buffer.shape[2] >= 3 else 1
        p.start = p.lowest = <const char*>self.buffer.buf
        p.itemsize, p.end = self.buffer.itemsize, p.start + self.buffer.itemsize
        p.row_stride, p.column_stride = self.buffer.strides[0], self.buffer.strides[1]
        self.array, self.rgb, p.black, p.gain = array, rgb, black, gain
        if p.planes == 3:
            channel_stride = self.buffer.strides[2]
        for axis in range(3):
            p.offsets[axis] = (2 - axis if rgb else axis) * channel_stride
        for axis in range(self.buffer.ndim):
            reach = (self.buffer.shape[axis] - 1) * self.buffer.strides[axis]
            p.lowest += min(0, reach)
            p.end += max(0, reach)
        p.packed = p.kind <= UINT16 and abs(channel_stride) == p.itemsize
        p.word_offset = min(0, 2 * channel_stride)

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)

    def brightened(self, double gain):
        return Frame(self.array, self.rgb, self.pixels.black, self.pixels.gain * gain)


cdef inline void place_taps(
    const double* restrict wholes, double shift, double last, Py_ssize_t stride, Py_ssize_t n,
    Py_ssize_t* restrict offsets,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        offsets[i] = <int32_t>min(last, max(0.0, wholes[i] + shift)) * stride


cdef void plan_axis(
    Axis* axis, double centre, double extent, Py_ssize_t count, Py_ssize_t size, Py_ssize_t stride,
) noexcept nogil:
    """Bilinear taps while samples are dense; beyond that a comb over each footprint, with its centroid exact.

    A narrow patch gets a finer comb: the row must be fetched anyway, and fine texture would pass for an occlusion.
    """
    cdef double step = extent / count, position, whole
    cdef int finest = max(4, <int>min(step / 2, MAX_TAPS, MAX_PATCH // count))
    cdef int taps = 2 if step < 4 else 3 if step < SPARSE_STEP else finest, tap
    cdef double gap = max(1.0, floor(step / taps + 0.5)), last = size - 1, per_gap = 1 / gap
    cdef double first = centre - (extent - step) / 2 - 0.5 - gap * (taps - 1) / 2
    cdef float share = <float>(1.0 / (taps - 1)), fraction
    cdef double[MAX_PATCH] wholes
    cdef float* last_weights = &axis.weights[(taps - 1) * count]
    cdef Py_ssize_t k
    cdef int32_t i, n = <int32_t>count  # every build converts 32-bit integers a vector at a time
    axis.taps, axis.adjacent = taps, taps == 2 and gap == 1 and size > 1
    # Adjacent taps stay so at the frame's edges, where one gets all the weight.
    cdef double slack = 0 if axis.adjacent else INFINITY
    for k in range(count, (taps - 1) * count):
        axis.weights[k] = share
    for i in range(n):
        position = first + i * step
        whole = floor(position + 0.5)
        position = min(last - 0.5 + slack, max(-0.5 - slack, position))
        whole = min(last - 1 + slack, max(-slack, whole))
        fraction, wholes[i] = <float>(0.5 + (position - whole) * per_gap), whole
        axis.weights[i] = share * (<float>1 - fraction)
        last_weights[i] = share * fraction
    for tap in range(taps):
        place_taps(wholes, tap * gap, last, stride, count, &axis.offsets[tap * count])


cdef void plan_shared_rows(Axis* axis, double centre, double extent, Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    """Each sample shares the rows at its footprint's two ends with its neighbours: long rows are slow to fetch.

    In a patch as large as a search window, where aliasing matters most, a very high footprint gets its middle row too.
    """
    cdef double step = extent / count, first = centre - extent / 2, last = size - 1
    cdef double upper, middle, lower = floor(first), wanted
    cdef float inner = 0.5 if step >= HUGE_STEP and count >= WINDOW_ROWS else 0
    axis.taps = 3 if inner else 2
    cdef Py_ssize_t i, bottom = (axis.taps - 1) * count
    for i in range(count):
        wanted = first + (i + 0.5) * step - 0.5
        upper, middle, lower = lower, floor(wanted), floor(first + (i + 1) * step)
        axis.offsets[i] = <Py_ssize_t>min(last, max(0.0, upper))
        axis.offsets[count + i] = <Py_ssize_t>min(last, max(0.0, middle))
        axis.offsets[bottom + i] = <Py_ssize_t>min(last, max(0.0, lower))
        axis.weights[count + i] = inner
        axis.weights[bottom + i] = <float>((wanted - upper - inner * (middle - upper)) / (lower - upper))
        axis.weights[i] = 1 - inner - axis.weights[bottom + i]


cdef inline void gather(
    item_t* restrict items, const Pixels* p, const char* row, Py_ssize_t ahead, const Py_ssize_t* restrict offsets,
    Py_ssize_t n,
) noexcept nogil:
    """A frame fresh from a camera is not in the cache, so a later row is asked for, a little at a time."""
    cdef const char* later = row + ahead + offsets[0]
    cdef Py_ssize_t spacing = (offsets[n - 1] - offsets[0]) // (n // 4 + 1) + 1, i, k
    for i in range(n):
        assert p.lowest <= row + offsets[i] and row + offsets[i] + sizeof(item_t) <= p.end
    for i in range(n // 4):
        KEEPSIGHT_PREFETCH(later + i * spacing)
        for k in range(4):
            memcpy(items + 4 * i + k, row + offsets[4 * i + k], sizeof(item_t))
    for i in range(n - n % 4, n):
        memcpy(items + i, row + offsets[i], sizeof(item_t))


cdef inline void add_channel(
    const pixel_t* restrict taken, const Axis* columns, double black, double gain, Py_ssize_t n, float* restrict out,
) noexcept nogil:
    cdef const float* weights
    cdef Py_ssize_t tap, i
    for tap in range(columns.taps):
        weights = &columns.weights[tap * n]
        for i in range(n):
            if pixel_t is double or pixel_t is int32_t or pixel_t is float:
                out[i] += weights[i] * <float>((taken[tap * n + i] - black) * gain)
            else:
                out[i] += weights[i] * ((<float>taken[tap * n + i] - <float>black) * <float>gain)


cdef void filter_row_by_channel(
    const Pixels* p, const char* row, Py_ssize_t ahead, const Axis* columns, Py_ssize_t n, Py_ssize_t planes,
    float* out,
) noexcept nogil:
    cdef uint64_t[ROW_TAPS * MAX_PATCH] taken
    cdef float[3] luma = [0.114, 0.587, 0.299]
    cdef Py_ssize_t channel, count = columns.taps * n
    cdef const Py_ssize_t* offsets = &columns.offsets[0]
    cdef const char* source
    cdef float* plane
    cdef double gain
    memset(out, 0, planes * n * sizeof(float))
    for channel in range(p.planes):
        gain = p.gain if planes == p.planes else p.gain * luma[channel]
        source, plane = row + p.offsets[channel], out + channel * n if planes == 3 else out
        if p.itemsize == 1:
            gather(<uint8_t*>taken, p, source, ahead, offsets, count)
        elif p.itemsize == 2:
            gather(<uint16_t*>taken, p, source, ahead, offsets, count)
        elif p.itemsize == 4:
            gather(<uint32_t*>taken, p, source, ahead, offsets, count)
        else:
            gather(<uint64_t*>taken, p, source, ahead, offsets, count)
        if p.kind == UINT8:
            add_channel(<const uint8_t*>taken, columns, p.black, gain, n, plane)
        elif p.kind == UINT16:
            add_channel(<const uint16_t*>taken, columns, p.black, gain, n, plane)
        elif p.kind == INT16:
            add_channel(<const int16_t*>taken, columns, p.black, gain, n, plane)
        elif p.kind == INT32:
            add_channel(<const int32_t*>taken, columns, p.black, gain, n, plane)
        elif p.kind == FLOAT32:
            add_channel(<const float*>taken, columns, p.black, gain, n, plane)
        else:
            add_channel(<const double*>taken, columns, p.black, gain, n, plane)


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


cdef inline void unpack_pairs(
    const uint32_t* restrict pairs, const float* restrict weights, Py_ssize_t n, float black, float gain,
    int bytes_apart, float* restrict low, float* restrict middle, float* restrict high,
) noexcept nogil:
    """Each two words hold both of a sample's taps."""
    cdef Py_ssize_t i
    cdef uint32_t left, right
    cdef float u, v, bias = -black * gain
    for i in range(n):
        left = pairs[2 * i]
        right = pairs[2 * i + 1] if bytes_apart == 4 else left >> 24 | pairs[2 * i + 1] << 8
        u, v = weights[i] * gain, weights[n + i] * gain
        low[i] = bias + u * field(left, 0) + v * field(right, 0)
        middle[i] = bias + u * field(left, 1) + v * field(right, 1)
        high[i] = bias + u * field(left, 2) + v * field(right, 2)


cdef inline void to_grey(const float* restrict bgr, Py_ssize_t n, float* restrict out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = <float>0.114 * bgr[i] + <float>0.587 * bgr[n + i] + <float>0.299 * bgr[2 * n + i]


cdef inline void filter_packed_row(
    word_t* restrict words, const Pixels* p, const char* row, Py_ssize_t ahead, const Axis* columns, Py_ssize_t n,
    Py_ssize_t planes, float* out,
) noexcept nogil:
    """Adjacent channels are fetched as one word a tap, or for two taps, and taken apart in vector registers."""
    cdef float[3 * MAX_PATCH] colour
    cdef float* blue = out if planes == 3 else &colour[0]
    cdef float* red = blue + 2 * n
    cdef float* low = blue if p.offsets[0] < p.offsets[2] else red
    cdef float* high = red if p.offsets[0] < p.offsets[2] else blue
    cdef const float* weights = &columns.weights[0]
    cdef float black = <float>p.black, gain = <float>p.gain
    cdef Py_ssize_t tap
    if word_t is uint32_t and columns.adjacent and 3 <= p.column_stride <= 4:
        gather(<uint64_t*>words, p, row, ahead, &columns.offsets[0], n)
        unpack_pairs(words, weights, n, black, gain, <int>p.column_stride, low, blue + n, high)
    else:
        gather(words, p, row, ahead, &columns.offsets[0], columns.taps * n)
        unpack_colour(words, weights, n, black, gain, True, low, blue + n, high)
        for tap in range(1, columns.taps):
            unpack_colour(words + tap * n, weights + tap * n, n, black, gain, False, low, blue + n, high)
    if planes == 1:
        to_grey(blue, n, out)


cdef void filter_row(
    const Pixels* p, const char* row, Py_ssize_t ahead, const Axis* columns, Py_ssize_t n, Py_ssize_t planes,
    float* out,
) noexcept nogil:
    cdef uint64_t[ROW_TAPS * MAX_PATCH] words
    cdef Py_ssize_t furthest = max(columns.offsets[0], columns.offsets[columns.taps * n - 1])
    # A word reaches past a three-channel pixel, which the array's last pixel does not allow.
    if not p.packed or row + p.word_offset + furthest + sizeof(uint64_t) > p.end:
        filter_row_by_channel(p, row, ahead, columns, n, planes, out)
    elif p.kind == UINT8:
        filter_packed_row(<uint32_t*>words, p, row + p.word_offset, ahead, columns, n, planes, out)
    else:
        filter_packed_row(<uint64_t*>words, p, row + p.word_offset, ahead, columns, n, planes, out)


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


cdef bint sample_box(
    const Pixels* p, double cx, double cy, double width, double height,
    float* out, Py_ssize_t planes, Py_ssize_t rows, Py_ssize_t n,
) noexcept nogil:
    cdef Axis across, down
    cdef float[ROW_TAPS][3 * MAX_PATCH] lines  # source rows already filtered, which neighbours share
    cdef Py_ssize_t[ROW_TAPS] held = [-1, -1, -1, -1]
    cdef int[ROW_TAPS] slots
    cdef Py_ssize_t y, plane, wanted, ahead
    cdef int tap, slot, taken, found
    cdef float* target
    plan_axis(&across, cx, width, n, p.width, p.column_stride)
    if height / rows < SPARSE_STEP:
        plan_axis(&down, cy, height, rows, p.height, 1)
    else:
        plan_shared_rows(&down, cy, height, rows, p.height)
    for y in range(rows):
        taken = 0
        for tap in range(down.taps):
            # Not set in `slots` first: that becomes a short memset, whose masked store stalls the next load on Intel.
            found = -1
            for slot in range(ROW_TAPS):
                found = slot if held[slot] == down.offsets[tap * rows + y] else found
            slots[tap] = found
            if found >= 0:
                taken |= 1 << found
        for tap in range(down.taps):
            wanted = down.offsets[tap * rows + y]
            if tap and wanted == down.offsets[(tap - 1) * rows + y]:
                slots[tap] = slots[tap - 1]
            elif slots[tap] < 0:
                slot = 0
                while taken >> slot & 1:
                    slot += 1
                slots[tap], held[slot] = slot, wanted
                taken |= 1 << slot
                ahead = down.offsets[tap * rows + min(y + SAMPLES_AHEAD, rows - 1)] - wanted
                filter_row(p, p.start + wanted * p.row_stride, ahead * p.row_stride, &across, n, planes, lines[slot])
        for plane in range(planes):
            target = out + (plane * rows + y) * n
            mix_two(
                target, &lines[slots[0]][plane * n], down.weights[y], &lines[slots[1]][plane * n],
                down.weights[rows + y], n,
            )
            for tap in range(2, down.taps):
                add_scaled(target, &lines[slots[tap]][plane * n], down.weights[tap * rows + y], n)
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
