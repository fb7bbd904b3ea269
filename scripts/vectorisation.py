"""Lists, for each kernel file, whether its hot loops use vector arithmetic, and fails if one does not.

It reads the assembly in a source folder that GCC built with CFLAGS="-g1 -save-temps=obj".
"""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

# The functions in which a frame's time goes, and how many of each one's loops must be vectorised.
# The Lasso and k-means spend theirs in vectors.pyx and products.pyx.
HOT_LOOPS = {
    "admm.pyx": {"blend_channel": 1, "weigh_channel": 1, "correct_channel": 1},
    "histograms.pyx": {"blend_histogram": 1, "tabulate_likelihood": 1, "likelihood_plane": 1,
                       "colour_presence": 1, "add_contrast": 1},
    "products.pyx": {"add_four_by_four": 1, "add_one_by_four": 1},
    "projection.pyx": {"centre_and_taper": 1},
    "colour_names.pyx": {"add_levels": 1, "add_names": 1},
    "correlation.pyx": {"apply_window": 1, "add_conjugate_product": 1, "blend_product": 1},
    "gaussian.pyx": {"add_squared_gaps": 1, "gaussian_kernel": 1},
    "hog.pyx": {"line_slopes": 2, "to_polar": 1, "vote": 1, "close_band": 1, "add_energy": 1, "block_norms": 1,
                "normalise_pair": 1},
    "iif.pyx": {"lightness_of": 1, "opponents_of": 1, "count_darker": 1, "exceeds": 1},
    "newton.pyx": {"surface_at": 1},
    "outline.pyx": {"pack_opponents": 1, "extend_paths": 1, "keep_lower_barriers": 1, "mix_evidence": 1,
                    "raise_to_triples": 1},
    "patches.pyx": {"make_unit": 1},
    "sampling.pyx": {"add_channel": 1, "unpack_colour": 1, "unpack_pairs": 1, "to_grey": 1, "limit_levels": 1},
    "scale.pyx": {"blend_rotated": 1, "weigh_features": 1},
    "svm.pyx": {"is_uniform": 1, "add_whole": 1, "optimise_pairs": 3, "merge_closest": 1},
    "vectors.pyx": {"dot": 1, "add_scaled": 1, "mix_two": 1, "move_towards": 1, "argmax": 1},
    "warping.pyx": {"warp_row": 3},
}  # fmt: skip

# Moves and bit operations do not count: scalar code uses them on vector registers too.
VECTOR_ARITHMETIC = re.compile(
    r"""\s+(?:
        v?(?:add|sub|mul|div|sqrt|min|max|cmp|fn?madd|fn?msub)\w*p[sd]\s | v?p(?:add|sub|mul|min|max|cmp)  # x86
        | (?:f?(?:add|sub|mul|mla|mls|cm)|f(?:div|sqrt|abs)|[su](?:add|min|max))\w*\s+v\d+\.(?:16b|8h|4s|2d)  # aarch64
        | v(?:add|sub|mul|mla|mls|min|max|cg[te]|ceq|abs)\w*\.\w+\s+q\d  # 32-bit ARM
    )""",
    re.VERBOSE,
)


def lines_of(path):
    return path.read_text(encoding="utf-8").split("\n")


def loops_by_line(pyx_file):
    """{(file, line): (file, function, first line of the innermost loop)} for the lines inside loops."""
    function, open_loops, loops = None, [], {}
    for number, line in enumerate(lines_of(pyx_file), 1):
        if not line.strip():
            continue
        indent = len(line) - len(line.lstrip())
        open_loops = [(depth, start) for depth, start in open_loops if depth < indent]
        if definition := re.match(r"\s*(?:cp?)?def [^=]*?(\w+)\(", line):
            function = definition[1]
        if line.lstrip().startswith("for "):
            open_loops.append((indent, number))
        if open_loops:
            loops[pyx_file.name, number] = pyx_file.name, function, open_loops[-1][1]
    return loops


def pyx_places(c_file):
    """The .pyx file and line behind each line of generated C, from Cython's comments."""
    place, places = None, {}
    for number, line in enumerate(lines_of(c_file), 1):
        if comment := re.match(r'\s*/\* "(.+)":(\d+)$', line):
            place = Path(comment[1]).name, int(comment[2])
        places[number] = place
    return places


def vector_lines(assembly):
    """The lines of C to which the assembly attributes vector arithmetic."""
    c_files, number = set(), None
    for line in lines_of(assembly):
        if file := re.match(r'\s+\.file (\d+) .*\.c"', line):
            c_files.add(file[1])
        elif location := re.match(r"\s+\.loc (\d+) (\d+)", line):
            number = int(location[2]) if location[1] in c_files else None
        elif number and VECTOR_ARITHMETIC.match(line):
            yield number


def scalar_functions(pyx_files, c_file, assembly):
    """Prints a line for each kernel file, and returns the hot functions that have too few vectorised loops."""
    loops = {place: loop for path in pyx_files for place, loop in loops_by_line(path).items()}
    places, vectorised, scalar = pyx_places(c_file), defaultdict(set), []
    for place in {places[number] for number in vector_lines(assembly)} & loops.keys():
        file, function, start = loops[place]
        vectorised[file, function].add(start)
    print(f"{c_file.stem.lstrip('_')}:")
    for file in sorted({file for file, _ in loops} | HOT_LOOPS.keys()):
        hot = HOT_LOOPS.get(file, {})
        short = [function for function, count in hot.items() if len(vectorised[file, function]) < count]
        verdict = f"SCALAR: {', '.join(short)}" if short else f"vectorised: {', '.join(hot)}"
        print(f"  {file:18}{verdict if hot else 'no hot loop of its own'}")
        scalar += short
    return scalar


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--allow", nargs="*", default=[], metavar="FUNCTION", help="hot functions that may be scalar")
    args = parser.parse_args()
    assemblies = sorted(args.folder.glob("build/*/temp*/**/_*.s"))
    if not assemblies:
        sys.exit(f"{args.folder} has no assembly; see --help")
    scalar = set()
    for assembly in assemblies:
        c_file = next(args.folder.glob(f"build/*/ext/{assembly.stem}.c"))
        scalar.update(scalar_functions(args.folder.glob("ext/*.pyx"), c_file, assembly))
    if unexpected := sorted(scalar - set(args.allow)):
        sys.exit(f"Not vectorised, or renamed since HOT_LOOPS was written: {', '.join(unexpected)}")


if __name__ == "__main__":
    main()
