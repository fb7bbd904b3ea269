# Small dense linear algebra. BLAS would take every core for arrays of this size.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy, memset

cdef enum:
    LANES = 16
    COLUMN_BLOCK = 512
    MAX_TERMS = 1024


cdef inline int expect(bint condition, str what) except -1:
    if not condition:
        raise ValueError(f"kernel arguments do not fit: expected {what}")
    return 0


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
    cdef Py_ssize_t quad, i
    if n < 4:
        for i in range(n):
            out[i] = source[i]
        return
    for quad in range((n + 3) // 4):
        i = min(4 * quad, n - 4)
        memcpy(out + i, source + i, 4 * sizeof(float))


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


cdef inline void add_four_by_four(
    const float* restrict w, const float* restrict a, const float* restrict b, const float* restrict c,
    const float* restrict d, float* restrict o0, float* restrict o1, float* restrict o2, float* restrict o3,
    Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        o0[i] = o0[i] + w[0] * a[i] + w[1] * b[i] + w[2] * c[i] + w[3] * d[i]
        o1[i] = o1[i] + w[4] * a[i] + w[5] * b[i] + w[6] * c[i] + w[7] * d[i]
        o2[i] = o2[i] + w[8] * a[i] + w[9] * b[i] + w[10] * c[i] + w[11] * d[i]
        o3[i] = o3[i] + w[12] * a[i] + w[13] * b[i] + w[14] * c[i] + w[15] * d[i]


cdef void combine_rows(
    const float* weights, Py_ssize_t outputs, Py_ssize_t terms, const float** rows, Py_ssize_t n, float* out,
) noexcept nogil:
    """out[outputs, n] = weights[outputs, terms] @ rows, where the rows may lie anywhere and overlap."""
    cdef float[16] w
    cdef float[4][COLUMN_BLOCK] spare
    cdef (float*)[4] targets
    cdef Py_ssize_t block, start, length, group, quad, i, k, a, b, last = terms - 1
    for block in range((n + COLUMN_BLOCK - 1) // COLUMN_BLOCK):
        start = block * COLUMN_BLOCK
        length = min(<Py_ssize_t>COLUMN_BLOCK, n - start)
        for group in range((outputs + 3) // 4):
            i = 4 * group
            for a in range(4):
                targets[a] = out + (i + a) * n + start if i + a < outputs else &spare[a][0]
                memset(targets[a], 0, length * sizeof(float))
            for quad in range((terms + 3) // 4):
                k = 4 * quad
                if i + 4 <= outputs and k + 4 <= terms:
                    for a in range(4):
                        memcpy(w + 4 * a, weights + (i + a) * terms + k, 4 * sizeof(float))
                else:
                    for a in range(4):
                        for b in range(4):
                            w[4 * a + b] = weights[(i + a) * terms + k + b] if i + a < outputs and k + b < terms else 0
                add_four_by_four(
                    w, rows[k] + start, rows[min(k + 1, last)] + start, rows[min(k + 2, last)] + start,
                    rows[min(k + 3, last)] + start, targets[0], targets[1], targets[2], targets[3], length,
                )


cdef void multiply(
    const float* left, const float* right, Py_ssize_t outputs, Py_ssize_t terms, Py_ssize_t n, float* out,
) noexcept nogil:
    cdef (const float*)[MAX_TERMS] rows
    cdef Py_ssize_t k
    for k in range(terms):
        rows[k] = right + k * n
    combine_rows(left, outputs, terms, rows, n, out)


def matmul(const float[:, ::1] left, const float[:, ::1] right, float[:, ::1] out):
    """out = left @ right."""
    expect(0 < left.shape[1] == right.shape[0] <= MAX_TERMS, "equal inner sizes of at most 1024")
    expect(out.shape[0] == left.shape[0] > 0 and out.shape[1] == right.shape[1] > 0, "out of the product's shape")
    with nogil:
        multiply(&left[0, 0], &right[0, 0], out.shape[0], right.shape[0], out.shape[1], &out[0, 0])


def extend_gram(const float[:, ::1] rows, Py_ssize_t known, float[:, ::1] gram):
    """Complete gram[:n, :n] = rows @ rows.T, given its first `known` rows and columns."""
    cdef Py_ssize_t i, j
    expect(0 < rows.shape[0] <= gram.shape[0] == gram.shape[1] and rows.shape[1] > 0, "room for every row in gram")
    with nogil:
        for i in range(rows.shape[0]):
            for j in range(max(i, known), rows.shape[0]):
                gram[i, j] = gram[j, i] = dot(&rows[i, 0], &rows[j, 0], rows.shape[1])
