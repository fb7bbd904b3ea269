# Lloyd's k-means, from given seeds.


cdef inline Py_ssize_t kmeans_work(Py_ssize_t n, Py_ssize_t k, Py_ssize_t d) noexcept nogil:
    return k * (d + n + 2) + n


cdef void lloyd(
    const float* points, Py_ssize_t n, Py_ssize_t d, float* centres, Py_ssize_t k, float inertia, int rounds,
    float* work,
) noexcept nogil:
    cdef float* columns = work
    cdef float* closeness = columns + k * d
    cdef float* norms = closeness + n * k
    cdef float* mass = norms + k
    cdef float* owners = mass + k
    cdef Py_ssize_t i, j
    cdef int turn
    cdef bint moved
    for turn in range(rounds):
        transpose(centres, k, d, columns)
        multiply(points, columns, n, d, k, closeness)
        for j in range(k):
            norms[j] = dot(centres + j * d, centres + j * d, d)
            mass[j] = inertia
        moved = turn == 0
        for i in range(n):
            add_scaled(closeness + i * k, norms, -0.5, k)
            j = argmax(closeness + i * k, k)
            moved = moved or owners[i] != j
            owners[i] = j
        if not moved:
            break
        for i in range(n):
            j = <Py_ssize_t>owners[i]
            mass[j] += 1
            move_towards(centres + j * d, points + i * d, 1 / mass[j], d)


def kmeans(const float[:, ::1] points, float[:, ::1] centres, int rounds, float[::1] work, float inertia=0):
    """Refine the centres in place. Each also counts as `inertia` points of its own; one with no points stays."""
    cdef Py_ssize_t n = points.shape[0], d = points.shape[1], k = centres.shape[0]
    expect(n > 0 and k > 0 and 0 < d == centres.shape[1] <= MAX_TERMS, "points and centres of 1 to 1024 dimensions")
    expect(work.shape[0] >= kmeans_work(n, k, d), "more work space")
    with nogil:
        lloyd(&points[0, 0], n, d, &centres[0, 0], k, inertia, rounds, &work[0])
