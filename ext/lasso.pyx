# min ½‖y - Db‖² + penalty·‖b‖₁ + ½ ridge·‖b‖², optionally with b ≥ 0, from G = DᵀD and c = Dᵀy alone.
# An active-set method: image patches make nearly parallel atoms, on which coordinate descent crawls.

from libc.math cimport fabsf, sqrt
from libc.string cimport memcpy, memset

cdef enum:
    MAX_ATOMS = 1024
    MAX_SUPPORT = 96

cdef struct Support:
    Py_ssize_t size
    Py_ssize_t[MAX_SUPPORT] atoms
    double[MAX_SUPPORT] signs, values, target, forward, inverse_diagonal
    double[MAX_SUPPORT][MAX_SUPPORT] factor  # the lower Cholesky factor of the support's Gram matrix


cdef inline void factor_row(
    Support* s, Py_ssize_t row, const float* gram, Py_ssize_t k, const float* c, double penalty, double ridge,
) noexcept nogil:
    cdef const float* products = gram + s.atoms[row] * k
    cdef double* line = s.factor[row]
    cdef double own = products[s.atoms[row]], total
    cdef double pivot = own + ridge, right = c[s.atoms[row]] - penalty * s.signs[row]
    cdef Py_ssize_t i, j
    for i in range(row):
        total = products[s.atoms[i]]
        for j in range(i):
            total -= line[j] * s.factor[i][j]
        total *= s.inverse_diagonal[i]
        line[i] = total
        pivot -= total * total
        right -= total * s.forward[i]
    # A dependent atom gets a long step along the null direction, which ends where another atom leaves.
    s.inverse_diagonal[row] = 1 / sqrt(max(pivot, 1e-7 * own + 1e-30))
    s.forward[row] = right * s.inverse_diagonal[row]


cdef inline Py_ssize_t step_to_optimum(Support* s) noexcept nogil:
    """Move towards the optimum on the support. Returns the place of a value that reached zero on the way, or -1."""
    cdef Py_ssize_t i, j, n = s.size, leaving = -1
    cdef double reach = 1, share, value
    for i in range(n - 1, -1, -1):
        value = s.forward[i]
        for j in range(n - 1, i, -1):
            value -= s.target[j] * s.factor[j][i]
        value *= s.inverse_diagonal[i]
        s.target[i] = value
        if value * s.signs[i] <= 0:
            share = s.values[i] / (s.values[i] - value) if s.values[i] != 0 else 0
            if share <= reach:
                reach, leaving = share, i
    for i in range(n):
        s.values[i] += reach * (s.target[i] - s.values[i])
    return leaving


cdef float solve_lasso(
    Support* s, const float* gram, Py_ssize_t k, const float* c, float penalty, float ridge, bint positive,
    float enough, Py_ssize_t steps,
) noexcept nogil:
    """Leaves the code in `s` and returns ‖y‖² - ‖y - Db‖², stopping early once that exceeds `enough`."""
    cdef float[MAX_ATOMS] slope, pull
    cdef Py_ssize_t _step, i, entering, leaving
    cdef double explained = 0
    s.size = 0
    for _step in range(steps):
        memcpy(slope, c, k * sizeof(float))
        for i in range(s.size):
            add_scaled(slope, gram + s.atoms[i] * k, <float>-s.values[i], k)
        for i in range(k):
            pull[i] = slope[i] if positive else fabsf(slope[i])
        for i in range(s.size):
            pull[s.atoms[i]] = 0
        entering = argmax(pull, k)
        if not pull[entering] > penalty * <float>1.0001 + <float>1e-6 or s.size == MAX_SUPPORT:
            break
        s.atoms[s.size], s.signs[s.size], s.values[s.size] = entering, 1 if slope[entering] > 0 else -1, 0
        factor_row(s, s.size, gram, k, c, penalty, ridge)
        s.size += 1
        leaving = step_to_optimum(s)
        while leaving >= 0:
            s.size -= 1
            for i in range(leaving, s.size):
                s.atoms[i], s.signs[i], s.values[i] = s.atoms[i + 1], s.signs[i + 1], s.values[i + 1]
                factor_row(s, i, gram, k, c, penalty, ridge)
            leaving = step_to_optimum(s)
        explained = 0
        for i in range(s.size):
            explained += s.values[i] * (c[s.atoms[i]] + penalty * s.signs[i] + ridge * s.values[i])
        if explained > enough:
            break
    return <float>explained


def lasso(
    const float[:, ::1] gram, const float[:, ::1] correlations, float[:, ::1] codes, float[::1] explained,
    float penalty, bint positive=False, float ridge=0, Py_ssize_t steps=400,
):
    """Code each row of correlations = YD. explained = ‖y‖² - ‖y - Db‖².

    Each step admits one atom. The result is exact unless `steps` runs out or 96 atoms are in use.
    """
    cdef Support support
    cdef Py_ssize_t row, i, n = correlations.shape[0], k = gram.shape[0]
    expect(0 < k == gram.shape[1] == correlations.shape[1] <= MAX_ATOMS, "a square Gram matrix of 1 to 1024 atoms")
    expect(codes.shape[0] == explained.shape[0] == n and codes.shape[1] == k, "a code for each row")
    with nogil:
        for row in range(n):
            explained[row] = solve_lasso(
                &support, &gram[0, 0], k, &correlations[row, 0], penalty, ridge, positive, 3e38, steps
            )
            memset(&codes[row, 0], 0, k * sizeof(float))
            for i in range(support.size):
                codes[row, support.atoms[i]] = <float>support.values[i]
