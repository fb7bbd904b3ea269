# Where the target ends: what stands out from the border of a square picture round it, and has its colours.

from libc.math cimport expf
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

cdef enum:
    MAX_OUTLINE = 64
    MATCHED = 3  # samples on either side of an edge that are compared with the first frame's


cdef inline void pack_opponents(
    const float* restrict b, const float* restrict g, const float* restrict r, Py_ssize_t n, uint32_t* restrict out,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float third = 1.0 / 3, gain = 0.75, half = 0.5, grey = 128
    for i in range(n):
        out[i] = (
            to_byte(third * (b[i] + g[i] + r[i])) | <uint32_t>to_byte(grey + gain * (r[i] - g[i])) << 8
            | <uint32_t>to_byte(grey + gain * (b[i] - half * (r[i] + g[i]))) << 16
        )


cdef inline int32_t barrier(uint32_t high, uint32_t low) noexcept nogil:
    cdef uint32_t ranges = high - low  # no byte borrows
    return <int32_t>((ranges & 0xFFU) + (ranges >> 8 & 0xFFU) + (ranges >> 16))


cdef inline void extend_paths(
    const uint8_t* restrict colours, const uint8_t* restrict high, const uint8_t* restrict low, Py_ssize_t n,
    uint8_t* restrict new_high, uint8_t* restrict new_low,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        new_high[i], new_low[i] = max(high[i], colours[i]), min(low[i], colours[i])


cdef inline void keep_lower_barriers(
    const uint32_t* restrict new_high, const uint32_t* restrict new_low, Py_ssize_t n, uint32_t* restrict high,
    uint32_t* restrict low,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint32_t better
    for i in range(n):
        better = -<uint32_t>(barrier(new_high[i], new_low[i]) < barrier(high[i], low[i]))
        high[i] ^= better & (high[i] ^ new_high[i])
        low[i] ^= better & (low[i] ^ new_low[i])


cdef void sweep_rows(const uint32_t* colours, uint32_t* high, uint32_t* low, Py_ssize_t side) noexcept nogil:
    """Start paths in the first and last rows. Offer each row those of the one above, then those of the one below."""
    cdef uint32_t[MAX_OUTLINE] new_high, new_low
    cdef Py_ssize_t step, row, before, i, last = side - 1
    for step in range(2):
        for i in range(step * last * side, (step * last + 1) * side):
            high[i] = low[i] = colours[i]
    for step in range(1, 2 * last):
        row = side * min(step, 2 * last - step)
        before = row - side if step <= last else row + side
        extend_paths(
            <const uint8_t*>(colours + row), <const uint8_t*>(high + before), <const uint8_t*>(low + before),
            4 * side, <uint8_t*>new_high, <uint8_t*>new_low,
        )
        keep_lower_barriers(new_high, new_low, side, high + row, low + row)


def barrier_distance(const float[:, :, ::1] image, float[:, ::1] out):
    """The minimum barrier distance from the border (Strand et al. 2013), in brightness and two opponent colours.

    A path's barrier is the sum of the three ranges along it. Paths are sought by sweeps, as in Zhang et al. 2015, but
    a whole row at a time: down and up, right and left, down and up.
    """
    cdef Py_ssize_t side = out.shape[0], n = side * side, gap = n if image.shape[0] == 3 else 0, i
    cdef uint32_t[2][MAX_OUTLINE * MAX_OUTLINE] colours, high, low
    expect_planes(image.shape[0])
    expect(image.shape[1] == image.shape[2] == out.shape[1] == side, "squares of one size")
    expect(0 < side <= MAX_OUTLINE, "a side of at most 64")
    cdef const float* planes = &image[0, 0, 0]
    cdef float* distances = &out[0, 0]
    with nogil:
        pack_opponents(planes, planes + gap, planes + 2 * gap, n, colours[0])
        for i in range(n):
            high[0][i], low[0][i] = 0xFFFFFFU, 0
        sweep_rows(colours[0], high[0], low[0], side)
        transpose(colours[0], side, side, colours[1])
        transpose(high[0], side, side, high[1])
        transpose(low[0], side, side, low[1])
        sweep_rows(colours[1], high[1], low[1], side)
        transpose(high[1], side, side, high[0])
        transpose(low[1], side, side, low[0])
        sweep_rows(colours[0], high[0], low[0], side)
        for i in range(n):
            distances[i] = <float>barrier(high[0][i], low[0][i])


cdef float central_sum(const float* values, Py_ssize_t side, Py_ssize_t reach) noexcept nogil:
    cdef float[MAX_OUTLINE] columns
    cdef Py_ssize_t i, start = side // 2 - reach
    memset(columns, 0, sizeof(columns))
    for i in range(2 * reach):
        add_scaled(columns, values + (start + i) * side, 1, side)
    return total_of(columns + start, 2 * reach)


def ring_mean(const float[:, ::1] values, Py_ssize_t inner, Py_ssize_t outer):
    """The mean between the two squares that reach so far from the middle."""
    cdef Py_ssize_t side = values.shape[0]
    expect(0 <= inner < outer and 2 * outer <= side == values.shape[1] <= MAX_OUTLINE, "a ring in a small square")
    cdef float total = central_sum(&values[0, 0], side, outer) - central_sum(&values[0, 0], side, inner)
    return total / (4 * (outer * outer - inner * inner))


cdef inline void raise_to_triples(
    float* restrict highest, const float* restrict values, Py_ssize_t gap, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float mean
    for i in range(n):
        mean = <float>(1.0 / 3) * (values[i - gap] + values[i] + values[i + gap])
        highest[i] = mean if mean > highest[i] else highest[i]


cdef inline void mix_evidence(
    float* restrict evidence, const float* restrict distances, float gain, Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float salience, one = 1
    for i in range(n):
        salience = gain * distances[i]
        evidence[i] = <float>0.5 * (evidence[i] + (salience if salience < one else one))


def edge_profiles(
    const float[:, ::1] distances, float ceiling, const uint16_t[:, ::1] codes, const float[::1] likelihood,
    Py_ssize_t reach, float[:, ::1] out,
):
    """out[4, side / 2] = the strongest evidence on each line, going left, right, up and down from the middle.

    Evidence is the mean of the colour's likelihood and min(1, distance / ceiling). A line counts for `reach` samples
    either way, in means of three, so that a limb shows and a speck does not.
    """
    cdef Py_ssize_t side = distances.shape[0], half = side // 2, i, axis
    cdef float[2][MAX_OUTLINE * MAX_OUTLINE] evidence
    cdef float[MAX_OUTLINE] highest
    expect_bins(likelihood)
    expect(distances.shape[1] == codes.shape[0] == codes.shape[1] == side, "squares of one size")
    expect(0 < reach < half and side <= MAX_OUTLINE and side % 2 == 0, "a reach inside an even side of at most 64")
    expect(out.shape[0] == 4 and out.shape[1] == half and ceiling > 0, "four profiles of half a side, and a ceiling")
    cdef const uint16_t* colours = &codes[0, 0]
    with nogil:
        for i in range(side * side):
            evidence[0][i] = likelihood[colour_bin(colours[i])]
        mix_evidence(evidence[0], &distances[0, 0], 1 / ceiling, side * side)
        transpose(evidence[0], side, side, evidence[1])
        for axis in range(2):
            memset(highest, 0, sizeof(highest))
            for i in range(half - reach, half + reach):
                raise_to_triples(highest, &evidence[axis][i * side], side, side)
            for i in range(half):
                out[2 * axis, i], out[2 * axis + 1, i] = highest[half - 1 - i], highest[half + i]


cdef float place_edge(
    const float* profile, const float* first, Py_ssize_t length, Py_ssize_t edge, float threshold, float mass,
    float stay, float cut, float match,
) noexcept nogil:
    cdef float[MAX_OUTLINE] scores
    cdef Py_ssize_t i, k, at, away, count = length - 2 * MATCHED
    cdef float inside = 0, mismatch, gap, top, weight, total = 0, moment = 0
    for i in range(count):
        at, mismatch = i + MATCHED, 0
        away = max(at - edge, edge - at)
        inside += profile[at - 1] - threshold
        for k in range(-MATCHED, MATCHED + 1):
            gap = profile[at + k] - first[edge + k]
            mismatch += gap * gap
        scores[i] = mass * inside - stay * away - cut * (profile[at - 1] + profile[at]) - match * mismatch
    top = scores[argmax(scores, count)]
    for i in range(count):
        weight = expf(max(scores[i] - top, <float>-30))
        total += weight
        moment += weight * (i + MATCHED - edge)
    return moment / total


def place_edges(
    const float[:, ::1] profiles, const float[:, ::1] first, Py_ssize_t edge, float threshold, float mass, float stay,
    float cut, float match,
):
    """How many samples beyond `edge` each profile ends: the mean under a softmax of each place's score.

    A place gains by the evidence over the threshold within it, and loses by its distance from `edge`, by the evidence
    that it cuts through, and by how unlike it is to `edge` in the first frame's profile.
    """
    cdef Py_ssize_t k, length = profiles.shape[1]
    cdef float[4] moves
    expect(profiles.shape[0] == first.shape[0] == 4 and first.shape[1] == length <= MAX_OUTLINE, "four profiles each")
    expect(MATCHED <= edge < length - MATCHED, "an edge well inside them")
    for k in range(4):
        moves[k] = place_edge(&profiles[k, 0], &first[k, 0], length, edge, threshold, mass, stay, cut, match)
    return moves[0], moves[1], moves[2], moves[3]
