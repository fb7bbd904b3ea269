# Operations on vectors, which the other kernels are made of.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy, memset

cdef enum:
    LANES = 16


cdef inline int expect(bint condition, str what) except -1:
    if not condition:
        raise ValueError(f"kernel arguments do not fit: expected {what}")
    return 0


cdef inline int expect_planes(Py_ssize_t planes) except -1:
    return expect(planes == 1 or planes == 3, "one plane or three")


cdef inline Py_ssize_t whole_vectors(Py_ssize_t n) noexcept nogil:
    """Rounded up, so that what follows in the work space is as well aligned as what came before."""
    return (n + LANES - 1) // LANES * LANES


cdef inline float dot(const float* a, const float* b, Py_ssize_t n) noexcept nogil:
    # Separate partial sums let the compiler vectorise without reordering additions.
    cdef float[2 * LANES] partial
    cdef Py_ssize_t i, _block, lane
    cdef float total = 0
    if n >= 2 * LANES:
        for lane in range(2 * LANES):
            partial[lane] = 0
        for _block in range(n // (2 * LANES)):
            for lane in range(2 * LANES):
                partial[lane] += a[lane] * b[lane]
            a += 2 * LANES
            b += 2 * LANES
        for lane in range(8):
            partial[lane] += partial[lane + 8] + (partial[lane + 16] + partial[lane + 24])
        for lane in range(4):
            total += partial[lane] + partial[lane + 4]
    for i in range(n % (2 * LANES)):
        total += a[i] * b[i]
    return total


cdef inline void add_scaled(float* restrict out, const float* restrict x, float weight, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += weight * x[i]


cdef inline float total_of(const float* values, Py_ssize_t n) noexcept nogil:
    cdef float[LANES] partial
    cdef Py_ssize_t i
    cdef float total = 0
    memset(partial, 0, sizeof(partial))
    for i in range(n // LANES):
        add_scaled(partial, values + i * LANES, 1, LANES)
    add_scaled(partial, values + n - n % LANES, 1, n % LANES)
    for i in range(LANES):
        total += partial[i]
    return total


cdef inline void mix_two(
    float* restrict out, const float* restrict a, float wa, const float* restrict b, float wb, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = wa * a[i] + wb * b[i]


cdef inline void move_towards(float* restrict out, const float* restrict x, float rate, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += rate * (x[i] - out[i])


cdef inline void copy_short(float* restrict out, const float* restrict source, Py_ssize_t n) noexcept nogil:
    """For a few values, where a call to memcpy costs more than the copy."""
    cdef Py_ssize_t block, i
    if n < 4:
        for i in range(n):
            out[i] = source[i]
    elif n < LANES:
        for block in range((n + 3) // 4):
            i = min(4 * block, n - 4)
            memcpy(out + i, source + i, 4 * sizeof(float))
    else:
        for block in range((n + LANES - 1) // LANES):
            i = min(LANES * block, n - LANES)
            memcpy(out + i, source + i, LANES * sizeof(float))


cdef inline void transpose(const void* source, Py_ssize_t rows, Py_ssize_t columns, void* out) noexcept nogil:
    """Of values four bytes long. Four rows at a time make one vector store."""
    cdef const uint32_t* words = <const uint32_t*>source
    cdef uint32_t[4] quad
    cdef Py_ssize_t i, j, k
    for i in range(rows // 4):
        for j in range(columns):
            for k in range(4):
                quad[k] = words[(4 * i + k) * columns + j]
            memcpy(<uint32_t*>out + j * rows + 4 * i, quad, sizeof(quad))
    for i in range(rows - rows % 4, rows):
        for j in range(columns):
            (<uint32_t*>out)[j * rows + i] = words[i * columns + j]


cdef inline int32_t ordered_bits(const float* value) noexcept nogil:
    """An integer that sorts as the float does: integer maxima vectorise, float maxima do not."""
    cdef int32_t bits
    memcpy(&bits, value, 4)
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)


cdef inline Py_ssize_t argmax(const float* values, Py_ssize_t n) noexcept nogil:
    cdef int32_t best = ordered_bits(values), first = <int32_t>n, index = 0, candidate
    cdef Py_ssize_t i
    for i in range(n):
        best = max(best, ordered_bits(values + i))
    for i in range(n):
        candidate = index | (<int32_t>(ordered_bits(values + i) != best) << 30)
        first = min(first, candidate)
        index += 1
    return first
