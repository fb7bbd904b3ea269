# The online linear SVM: dense scoring, training on a Gram matrix (eqs. 6 and 13) and prototype merging (eq. 14).

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport int16_t, int32_t
from libc.string cimport memset

cdef enum:
    MAX_SAMPLES = 512


cdef inline bint is_uniform(const int16_t* values, Py_ssize_t n) noexcept nogil:
    cdef int16_t lowest = values[0], highest = values[0]
    cdef Py_ssize_t i
    for i in range(n):
        lowest, highest = min(lowest, values[i]), max(highest, values[i])
    return lowest == highest


cdef inline void add_whole(int16_t* restrict out, const int16_t* restrict x, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += x[i]


cdef float weight_unit(const float* weights, Py_ssize_t n) noexcept nogil:
    """A unit in which any sum of the weights, each rounded, fits in 16 bits. √n ‖w‖ bounds their absolute sum."""
    cdef float largest = (sqrtf(n * dot(weights, weights, n)) + fabsf(total_of(weights, n))) / 2
    return largest / (32700 - n // 2) + <float>1e-20


def score_windows(const int16_t[:, :, ::1] code, const float[:, :, ::1] weights, float[::1] work, float[:, ::1] out):
    """out[y, x] = the weights' product with the window of code, all 0 or 1, whose corner is (y, x).

    It is summed in 16 bits, twice as fast as in floats, to a few parts in 10,000 of the highest score possible.
    """
    cdef Py_ssize_t planes = weights.shape[0], rows = weights.shape[1], columns = weights.shape[2]
    cdef Py_ssize_t width = code.shape[2], n = code.shape[1] * width - columns + 1, terms = planes * columns
    cdef Py_ssize_t plane, i, j, y, x
    cdef (const int16_t*)[MAX_TERMS] shifted
    cdef float unit, scaled, constant = 0
    expect(code.shape[0] == planes and 0 < rows <= 32 and 0 < terms <= MAX_TERMS, "small weights for each plane")
    expect(0 < out.shape[0] == code.shape[1] - rows + 1 and 0 < out.shape[1] == width - columns + 1, "a score a window")
    expect(2 * work.shape[0] >= rows * (terms + n), "more work space")
    cdef int16_t* partial = <int16_t*>&work[0]
    cdef int16_t* by_row = partial + rows * n
    with nogil:
        unit = weight_unit(&weights[0, 0, 0], rows * terms)
        memset(by_row, 0, rows * terms * sizeof(int16_t))
        # Each row of the weights is correlated with the flattened code, which makes one matrix product.
        for plane in range(planes):
            for j in range(columns):
                shifted[plane * columns + j] = &code[plane, 0, j]
            if is_uniform(&code[plane, 0, 0], code.shape[1] * width):  # as those of strong colours mostly are
                constant += code[plane, 0, 0] * total_of(&weights[plane, 0, 0], rows * columns)
                continue
            for i in range(rows):
                for j in range(columns):
                    scaled = weights[plane, i, j] / unit + <float>32768.5  # made positive, so that the cast rounds
                    by_row[i * terms + plane * columns + j] = <int16_t>(<int32_t>scaled - 32768)
        combine_rows[int16_t](by_row, rows, terms, shifted, n, partial)
        for i in range(1, rows):
            add_whole(partial, partial + i * (n + width), n - (rows - 1) * width)
        for y in range(out.shape[0]):
            for x in range(out.shape[1]):
                out[y, x] = constant + unit * partial[y * width + x]


def cut_windows(
    const int16_t[:, :, ::1] code, const int32_t[:, ::1] corners, Py_ssize_t rows, Py_ssize_t columns,
    float[:, ::1] out,
):
    """out[k] = the flattened window of code whose corner is corners[k] = (y, x)."""
    cdef Py_ssize_t k, plane, y, x
    cdef const int16_t* source
    cdef float* target
    expect(corners.shape[0] == out.shape[0] and corners.shape[1] == 2, "a corner for each row of out")
    expect(rows > 0 and columns > 0 and out.shape[1] == code.shape[0] * rows * columns, "rows as long as a window")
    for k in range(corners.shape[0]):
        expect(0 <= corners[k, 0] <= code.shape[1] - rows and 0 <= corners[k, 1] <= code.shape[2] - columns, "room")
    with nogil:
        for k in range(corners.shape[0]):
            for plane in range(code.shape[0]):
                for y in range(rows):
                    source = &code[plane, corners[k, 0] + y, corners[k, 1]]
                    target = &out[k, (plane * rows + y) * columns]
                    for x in range(columns):
                        target[x] = source[x]


cdef void make_feasible(float* duals, const float* low, const float* high, Py_ssize_t n) noexcept nogil:
    """Clip a warm start to its bounds, then shrink the heavier class until the two balance."""
    cdef float up = 0, down = 0
    cdef Py_ssize_t i
    for i in range(n):
        duals[i] = min(max(duals[i], low[i]), high[i])
        up += max(duals[i], <float>0)
        down -= min(duals[i], <float>0)
    for i in range(n):
        if duals[i] != 0:
            duals[i] *= min(up, down) / (up if duals[i] > 0 else down)


cdef float optimise_pairs(
    const float* gram, Py_ssize_t stride, const float* limits, float* duals, float* errors, Py_ssize_t n,
    float tolerance, int steps,
) noexcept nogil:
    """SMO with second-order choice of pair. errors[i] = label - w·x; returns the bias."""
    cdef float[MAX_SAMPLES] low, high, own, merit
    cdef float gap, curvature, change, top = 0, bottom = 0, never = -3e38
    cdef Py_ssize_t i, rising, falling
    cdef int _step
    for i in range(n):
        low[i], high[i] = min(limits[i], <float>0), max(limits[i], <float>0)
        own[i], errors[i] = gram[i * stride + i], 1 if limits[i] > 0 else -1
    make_feasible(duals, low, high, n)
    for i in range(n):
        if duals[i] != 0:
            add_scaled(errors, gram + i * stride, -duals[i], n)
    for _step in range(steps):
        for i in range(n):
            gap = errors[i]
            merit[i] = gap if duals[i] < high[i] else never
        rising = argmax(merit, n)
        for i in range(n):
            gap = -errors[i]
            merit[i] = gap if duals[i] > low[i] else never
        top, bottom = errors[rising], errors[argmax(merit, n)]
        if not top - bottom > tolerance:
            break
        for i in range(n):
            gap = top + merit[i]
            gap = gap if gap > <float>0 else <float>0
            merit[i] = gap * gap / (fabsf(own[rising] + own[i] - <float>2 * gram[rising * stride + i]) + <float>1e-3)
        falling = argmax(merit, n)
        curvature = fabsf(own[rising] + own[falling] - 2 * gram[rising * stride + falling]) + <float>1e-3
        change = min((top - errors[falling]) / curvature, high[rising] - duals[rising], duals[falling] - low[falling])
        duals[rising] = min(duals[rising] + change, high[rising])
        duals[falling] = max(duals[falling] - change, low[falling])
        add_scaled(errors, gram + rising * stride, -change, n)
        add_scaled(errors, gram + falling * stride, change, n)
    return (top + bottom) / 2


cdef void share_cost(const float* counts, Py_ssize_t n, float cost, float* limits) noexcept nogil:
    cdef float positives = 0, negatives = 0, least = 0.001
    cdef Py_ssize_t i
    for i in range(n):
        positives += max(counts[i], <float>0)
        negatives -= min(counts[i], <float>0)
    for i in range(n):
        if counts[i] > 0:
            limits[i] = max(cost * counts[i] / positives, least)
        else:
            limits[i] = min(cost * counts[i] / negatives, -least)


def train_svm(
    const float[:, ::1] samples, const float[:, ::1] gram, const float[::1] counts, float cost, float[::1] duals,
    float[::1] scores, float[::1] weights, float tolerance, int steps,
):
    """Fit weights and return the bias. Each class shares `cost` by its samples' counts, whose signs are the labels.

    `duals` (label times α) is a warm start, and is updated. `scores` receives each sample's w·x + b.
    """
    cdef Py_ssize_t i, n = samples.shape[0], d = samples.shape[1]
    cdef float[MAX_SAMPLES] limits
    cdef float bias
    expect(0 < n <= min(gram.shape[0], gram.shape[1], <Py_ssize_t>MAX_SAMPLES), "1 to 512 samples, all in gram")
    expect(counts.shape[0] == duals.shape[0] == scores.shape[0] == n and 0 < d == weights.shape[0], "equal lengths")
    with nogil:
        share_cost(&counts[0], n, cost, limits)
        bias = optimise_pairs(&gram[0, 0], gram.shape[1], limits, &duals[0], &scores[0], n, tolerance, steps)
        memset(&weights[0], 0, d * sizeof(float))
        for i in range(n):
            scores[i] = (1 if limits[i] > 0 else -1) - scores[i] + bias
            if duals[i] != 0:
                add_scaled(&weights[0], &samples[i, 0], duals[i], d)
    return bias


def drop_idle(
    float[::1] counts, const float[::1] duals, const float[::1] scores, Py_ssize_t old, Py_ssize_t budget, float far,
):
    """Zero the counts of samples whose dual is 0: all after the `old`, then, if over budget, any that score `far`."""
    cdef Py_ssize_t i, kept = 0
    expect(counts.shape[0] == duals.shape[0] == scores.shape[0], "equal lengths")
    for i in range(counts.shape[0]):
        if i >= old and duals[i] == 0:
            counts[i] = 0
        kept += counts[i] != 0
    if kept > budget:
        for i in range(counts.shape[0]):
            if duals[i] == 0 and fabsf(scores[i]) >= far:
                counts[i] = 0


cdef struct Pool:
    float* samples
    float* gram
    float* counts
    float* duals
    Py_ssize_t size, length, stride


cdef void fold(Pool* pool, Py_ssize_t target, Py_ssize_t source, float share) noexcept nogil:
    """Move one prototype towards another. Products are linear, so the Gram matrix follows without new ones."""
    cdef Py_ssize_t i, stride = pool.stride
    cdef float* row = pool.gram + target * stride
    move_towards(pool.samples + target * pool.length, pool.samples + source * pool.length, share, pool.length)
    move_towards(row, pool.gram + source * stride, share, pool.size)
    row[target] += share * (row[source] - row[target])
    for i in range(pool.size):
        pool.gram[i * stride + target] = row[i]


cdef void discard(Pool* pool, Py_ssize_t index) noexcept nogil:
    cdef Py_ssize_t last = pool.size - 1
    if index != last:
        fold(pool, index, last, 1)
        pool.counts[index], pool.duals[index] = pool.counts[last], pool.duals[last]
    pool.size = last


cdef bint merge_closest(Pool* pool, Py_ssize_t fewest_positives) noexcept nogil:
    cdef float[MAX_SAMPLES] own, nearness
    cdef float best = -3e38, sign, value
    cdef Py_ssize_t i, j, first = -1, second = -1, positives = 0
    cdef const float* row
    for i in range(pool.size):
        own[i] = pool.gram[i * pool.stride + i]
        positives += pool.counts[i] > 0
    for i in range(1, pool.size):
        sign, row = pool.counts[i], pool.gram + i * pool.stride
        if sign > 0 and positives <= fewest_positives:
            continue
        for j in range(i):
            value = <float>2 * row[j] - own[j]
            nearness[j] = value if sign * pool.counts[j] > <float>0 else <float>-3e38
        j = argmax(nearness, i)
        if sign * pool.counts[j] > 0 and nearness[j] - own[i] > best:
            best, first, second = nearness[j] - own[i], j, i
    if first < 0:
        return False
    fold(pool, first, second, pool.counts[second] / (pool.counts[first] + pool.counts[second]))
    pool.counts[first] += pool.counts[second]
    pool.duals[first] += pool.duals[second]
    discard(pool, second)
    return True


def merge_prototypes(
    float[:, ::1] samples, float[:, ::1] gram, float[::1] counts, float[::1] duals, Py_ssize_t budget,
    Py_ssize_t fewest_positives,
):
    """Drop samples whose count is 0, then merge the closest of one class (eq. 14) down to the budget.

    A count's sign is its label. All four arrays are compacted in place; returns how many prototypes remain.
    """
    cdef Py_ssize_t i, n = samples.shape[0]
    expect(0 < n <= min(gram.shape[0], gram.shape[1], <Py_ssize_t>MAX_SAMPLES), "1 to 512 samples, all in gram")
    expect(counts.shape[0] == duals.shape[0] == n and samples.shape[1] > 0, "equal lengths")
    cdef Pool pool = Pool(&samples[0, 0], &gram[0, 0], &counts[0], &duals[0], n, samples.shape[1], gram.shape[1])
    with nogil:
        for i in range(n - 1, -1, -1):
            if counts[i] == 0:
                discard(&pool, i)
        while pool.size > budget and merge_closest(&pool, fewest_positives):
            pass
    return pool.size
