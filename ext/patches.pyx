# The occlusion test (eqs. 4 and 5): patches of the target, each coded on the dictionary of its own region.

from libc.math cimport sqrtf
from libc.stdint cimport int32_t
from libc.string cimport memcpy


cdef inline void make_unit(float* vector, Py_ssize_t n) noexcept nogil:
    cdef float norm = sqrtf(dot(vector, vector, n))
    cdef float factor = 1 / norm if norm > 0 else 0
    cdef Py_ssize_t i
    for i in range(n):
        vector[i] *= factor


def cut_patches(const float[:, :, ::1] image, Py_ssize_t side, Py_ssize_t stride, float flatness, float[:, ::1] out):
    """Each row of out is one unit patch of image[0], in reading order, and then one more value.

    With `flatness` > 0 the patch loses its mean and the last value is that many grey levels a pixel, so that flat
    patches resemble each other and nothing else. With 0 the patch is raw.
    """
    cdef Py_ssize_t across, down, i, y, d = side * side
    cdef float[MAX_TERMS] ones
    expect(image.shape[0] == 1 and 0 < side <= min(image.shape[1], image.shape[2], 31) and stride > 0, "small patches")
    down, across = (image.shape[1] - side) // stride + 1, (image.shape[2] - side) // stride + 1
    expect(out.shape[0] == down * across and out.shape[1] == d + 1, "a row of side² + 1 for each patch")
    with nogil:
        for i in range(d):
            ones[i] = 1
        for i in range(down * across):
            for y in range(side):
                copy_short(&out[i, y * side], &image[0, i // across * stride + y, i % across * stride], side)
            out[i, d] = flatness * side
        if flatness > 0:
            for i in range(down * across):
                add_scaled(&out[i, 0], ones, -dot(&out[i, 0], ones, d) / d, d)
        for i in range(down * across):
            make_unit(&out[i, 0], d + 1)


cdef int expect_regions(
    const float[:, ::1] patches, const int32_t[:, ::1] members, const float[:, :, ::1] columns,
    const float[:, :, ::1] grams,
) except -1:
    cdef Py_ssize_t region, i
    expect(members.shape[0] == columns.shape[0] == grams.shape[0] and members.shape[1] > 0, "one of each a region")
    expect(0 < patches.shape[1] == columns.shape[1] <= MAX_TERMS, "atoms as long as patches")
    expect(0 < columns.shape[2] == grams.shape[1] == grams.shape[2] <= MAX_ATOMS, "a Gram matrix for the atoms")
    for region in range(members.shape[0]):
        for i in range(members.shape[1]):
            expect(0 <= members[region, i] < patches.shape[0], "members that are patches")
    return 0


cdef inline void gather_rows(
    const float* rows, Py_ssize_t d, const int32_t* chosen, Py_ssize_t n, float* out,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        memcpy(out + i * d, rows + chosen[i] * d, d * sizeof(float))


def patch_residuals(
    const float[:, ::1] patches, const int32_t[:, ::1] members, const float[:, :, ::1] columns,
    const float[:, :, ::1] grams, float penalty, float good_enough, float[::1] work, float[::1] out,
):
    """out[i] = ‖y - Db‖² of patch i, with b ≥ 0 and D = columns[r] for the region r that lists it.

    Coding stops as soon as a residual is under `good_enough`. Returns how many stay over it.
    """
    cdef Support support
    cdef Py_ssize_t region, i, n = members.shape[1], d = patches.shape[1], k = columns.shape[2], failed = 0
    cdef float norm
    expect_regions(patches, members, columns, grams)
    expect(out.shape[0] == patches.shape[0] and work.shape[0] >= n * (d + k), "a residual a patch, and work space")
    cdef float* chosen = &work[0]
    cdef float* correlations = chosen + n * d
    with nogil:
        for region in range(members.shape[0]):
            gather_rows(&patches[0, 0], d, &members[region, 0], n, chosen)
            multiply(chosen, &columns[region, 0, 0], n, d, k, correlations)
            for i in range(n):
                norm = dot(chosen + i * d, chosen + i * d, d)
                out[members[region, i]] = norm - solve_lasso(
                    &support, &grams[region, 0, 0], k, correlations + i * k, penalty, 0, True, norm - good_enough, 4 * k
                )
        for i in range(out.shape[0]):  # regions may list a patch twice
            failed += out[i] >= good_enough
    return failed


def cluster_patches(
    const float[:, ::1] patches, const int32_t[:, ::1] members, float[:, :, ::1] columns, float[:, :, ::1] grams,
    float inertia, int rounds, float[::1] work,
):
    """§2.4: k-means on each region's patches, seeded with its atoms; then unit atoms and their Gram matrix."""
    cdef Py_ssize_t region, j, n = members.shape[1], d = patches.shape[1], k = columns.shape[2]
    expect_regions(patches, members, columns, grams)
    expect(work.shape[0] >= (n + k) * d + kmeans_work(n, k, d), "more work space")
    cdef float* chosen = &work[0]
    cdef float* atoms = chosen + n * d
    with nogil:
        for region in range(members.shape[0]):
            gather_rows(&patches[0, 0], d, &members[region, 0], n, chosen)
            transpose(&columns[region, 0, 0], d, k, atoms)
            lloyd(chosen, n, d, atoms, k, inertia, rounds, atoms + k * d)
            for j in range(k):
                make_unit(atoms + j * d, d)
            transpose(atoms, k, d, &columns[region, 0, 0])
            multiply(atoms, &columns[region, 0, 0], k, d, k, &grams[region, 0, 0])
