# Small matrix products. BLAS would take every core for arrays of this size.

from libc.stdint cimport int16_t, uint64_t
from libc.string cimport memcpy, memset

cdef enum:
    COLUMN_BLOCK = 512
    MAX_TERMS = 1024

ctypedef fused number_t:
    float
    int16_t


cdef inline void add_four_by_four(
    const number_t* restrict w, Py_ssize_t stride, const number_t* restrict a, const number_t* restrict b,
    const number_t* restrict c, const number_t* restrict d, number_t* restrict o0, number_t* restrict o1,
    number_t* restrict o2, number_t* restrict o3, Py_ssize_t n,
) noexcept nogil:
    cdef const number_t* x = w + stride
    cdef const number_t* y = x + stride
    cdef const number_t* z = y + stride
    cdef Py_ssize_t i
    for i in range(n):
        o0[i] = o0[i] + w[0] * a[i] + w[1] * b[i] + w[2] * c[i] + w[3] * d[i]
        o1[i] = o1[i] + x[0] * a[i] + x[1] * b[i] + x[2] * c[i] + x[3] * d[i]
        o2[i] = o2[i] + y[0] * a[i] + y[1] * b[i] + y[2] * c[i] + y[3] * d[i]
        o3[i] = o3[i] + z[0] * a[i] + z[1] * b[i] + z[2] * c[i] + z[3] * d[i]


cdef inline void add_one_by_four(
    const number_t* restrict w, const number_t* restrict a, const number_t* restrict b, const number_t* restrict c,
    const number_t* restrict d, number_t* restrict out, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += (w[0] * a[i] + w[1] * b[i]) + (w[2] * c[i] + w[3] * d[i])


cdef inline bint any_weight(const number_t* w, Py_ssize_t rows, Py_ssize_t stride) noexcept nogil:
    """In rows of four."""
    cdef uint64_t bits, found = 0
    cdef Py_ssize_t i, word
    for i in range(rows):
        for word in range(<Py_ssize_t>sizeof(number_t) // 2):
            memcpy(&bits, w + i * stride + 2 * word, sizeof(bits))
            found |= bits
    return found != 0


cdef inline void add_rows(
    const number_t* weights, Py_ssize_t outputs, Py_ssize_t terms, const number_t** rows, Py_ssize_t start,
    Py_ssize_t length, number_t* out, Py_ssize_t n,
) noexcept nogil:
    """Four outputs or one. Weights that are zero are skipped: most of a matrix that resizes is."""
    cdef number_t[16] padded
    cdef const number_t* w
    cdef const number_t* a
    cdef const number_t* b
    cdef const number_t* c
    cdef const number_t* d
    cdef Py_ssize_t quad, i, k, stride, last = terms - 1
    for quad in range((terms + 3) // 4):
        k = 4 * quad
        w, stride = weights + k, terms
        if k + 4 > terms:
            for i in range(4 * outputs):
                padded[i] = w[i // 4 * terms + i % 4] if k + i % 4 < terms else 0
            w, stride = padded, 4
        if not any_weight(w, outputs, stride):
            continue
        a, b = rows[k] + start, rows[min(k + 1, last)] + start
        c, d = rows[min(k + 2, last)] + start, rows[min(k + 3, last)] + start
        if outputs == 4:
            add_four_by_four(w, stride, a, b, c, d, out, out + n, out + 2 * n, out + 3 * n, length)
        else:
            add_one_by_four(w, a, b, c, d, out, length)


cdef void combine_rows(
    const number_t* weights, Py_ssize_t outputs, Py_ssize_t terms, const number_t** rows, Py_ssize_t n, number_t* out,
) noexcept nogil:
    """out[outputs, n] = weights[outputs, terms] @ rows, where the rows may lie anywhere and overlap."""
    cdef Py_ssize_t block, start, length, i
    memset(out, 0, outputs * n * sizeof(number_t))
    for block in range((n + COLUMN_BLOCK - 1) // COLUMN_BLOCK):
        start = block * COLUMN_BLOCK
        length = min(<Py_ssize_t>COLUMN_BLOCK, n - start)
        for i in range(outputs // 4):
            add_rows(weights + 4 * i * terms, 4, terms, rows, start, length, out + 4 * i * n + start, n)
        for i in range(outputs - outputs % 4, outputs):
            add_rows(weights + i * terms, 1, terms, rows, start, length, out + i * n + start, n)


cdef void multiply(
    const float* left, const float* right, Py_ssize_t outputs, Py_ssize_t terms, Py_ssize_t n, float* out,
) noexcept nogil:
    cdef (const float*)[MAX_TERMS] rows
    cdef Py_ssize_t k
    for k in range(terms):
        rows[k] = right + k * n
    combine_rows[float](left, outputs, terms, rows, n, out)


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
