# shellcheck shell=bash disable=SC2034
# Sourced by the check-*.sh scripts, which run on x86-64 Linux and leave the checkout untouched.
#
# Each takes one optional argument: a folder in which to keep environments and wheels for the next run.
# Without it, a check starts from nothing in a temporary folder.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if (($#)); then
    work=$(mkdir -p "$1" && cd "$1" && pwd)
else
    work=$(mktemp -d)
fi
scratch=$(mktemp -d "$work/run.XXXXXX")
if (($#)); then removed=$scratch; else removed=$work; fi
trap 'rm -rf "$removed"' EXIT

tools=$work/tools/bin
source_copy=$scratch/source
unset PYTHONPATH KEEPSIGHT_BUILDS KEEPSIGHT_CHECKED KEEPSIGHT_SIMD KEEPSIGHT_STABLE_ABI
export OPENBLAS_NUM_THREADS=1

mkdir "$source_copy"
(cd "$root" && tar -c --exclude={build,dist,wheelhouse,__pycache__,"*.egg-info","*.so"} -- *) | tar -x -C "$source_copy"
cd "$scratch"

say() { printf '\n== %s\n' "$*"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# need PROGRAM WHERE_FROM
need() { command -v "$1" >/dev/null || fail "this check needs $1: $2"; }

# quietly COMMAND...: shows the output only on failure.
quietly() {
    "$@" >"$scratch/log" 2>&1 || {
        cat "$scratch/log" >&2
        fail "$*"
    }
}

# uv, which can resolve for another platform, and the build tools.
install_tools() {
    if [[ ! -x $tools/uv ]]; then
        "${PYTHON:-python3}" -c "import sys; sys.exit(sys.version_info < (3, 11))" ||
            fail "the checks need Python 3.11 or newer: name one in PYTHON"
        "${PYTHON:-python3}" -m venv "$work/tools"
        quietly "$tools/python" -m pip install uv
    fi
    install_in "$work/tools" --upgrade build Cython setuptools
}

# new_venv FOLDER: an empty environment.
new_venv() { quietly "$tools/uv" venv --clear --python "$tools/python" "$1"; }

# install_in FOLDER REQUIREMENT...
install_in() { quietly "$tools/uv" pip install --python "$1/bin/python" "${@:2}"; }

# conda_install FOLDER PLATFORM SPECIFICATION
conda_install() {
    need micromamba "see the install page of the Mamba project"
    [[ -d $1/conda-meta ]] || quietly micromamba create --yes --prefix "$1" --platform "$2" --override-channels -c conda-forge "$3"
}

# Sets $wheel to this machine's wheel, built from the sdist as a release is, unless these sources already have one.
native_wheel() {
    local dist
    dist=$work/dist-$(cd "$source_copy" && find src ext setup.py pyproject.toml MANIFEST.in -type f | sort |
        xargs sha256sum | sha256sum | cut -c-12)
    if ! compgen -G "$dist/*.whl" >/dev/null; then
        say "Building the sdist, and a wheel from it"
        cp -R "$source_copy" "$scratch/release"
        quietly "$tools/python" -m build --outdir "$dist" "$scratch/release"
    fi
    wheel=$(echo "$dist"/*.whl)
}

# special_wheel NAME [VARIABLE=VALUE...]: sets $wheel to one built in $scratch/NAME with those variables.
special_wheel() {
    say "Building for $1"
    cp -R "$source_copy" "$scratch/$1"
    quietly env "${@:2}" "$tools/python" -m build --wheel --no-isolation "$scratch/$1"
    cp "$scratch/log" "$scratch/$1/build.log"
    wheel=$(echo "$scratch/$1"/dist/*.whl)
}

# Sets $wheel to one for this machine on the stable ABI.
stable_abi_wheel() {
    special_wheel stable-abi KEEPSIGHT_STABLE_ABI=1
    [[ $wheel == *-abi3-* ]] || fail "KEEPSIGHT_STABLE_ABI=1 made $(basename "$wheel")"
}

# What CPython passes to the compiler, and assembly with line numbers for vectorisation.py.
reporting_flags="-DNDEBUG -fwrapv -Wall -g1 -save-temps=obj"

# cross_wheel PLATFORM TRIPLET CFLAGS [VARIABLE=VALUE...]: the stable ABI lets this machine's Python drive the build.
cross_wheel() {
    special_wheel "$1" KEEPSIGHT_STABLE_ABI=1 _PYTHON_HOST_PLATFORM="$1" CC="$2-gcc" LDSHARED="$2-gcc -shared" \
        CFLAGS="$reporting_flags $3" "${@:4}"
}

# unpack_wheel FOLDER: puts $wheel where PYTHONPATH can name it, whatever its platform.
unpack_wheel() { "$tools/python" -m zipfile --extract "$wheel" "$1"; }

# Sets $test_python to a Python that has the dev extra's packages: TEST_PYTHON, or else one made here.
find_test_python() {
    test_python=${TEST_PYTHON:-$work/dev/bin/python}
    if [[ -z ${TEST_PYTHON:-} ]]; then
        [[ -x $test_python ]] || new_venv "$work/dev"
        install_in "$work/dev" -r "$source_copy/pyproject.toml" --extra dev
    fi
}

# run_tests PYTHON PYTEST_ARGUMENT...: on whichever keepsight that Python imports. Patterns expand in the source copy.
run_tests() (
    cd "$source_copy"
    # shellcheck disable=SC2068
    "$1" -m pytest -q -p no:cacheprovider ${@:2}
)

test_packages=(got10k hypothesis pillow pytest)
core_tests=(tests/kernels tests/parts "tests/test_*.py" --deselect tests/test_examples.py)

# check_demo FOLDER: that environment's `keepsight demo` must write a video, from an empty folder.
check_demo() (
    cd "$(mktemp -d "$scratch/demo.XXXXXX")"
    "$1/bin/keepsight" demo
    [[ -s keepsight-demo.mp4 ]] || fail "the demo wrote no video"
)

# compare_with_x86 PYTHON: that Python's keepsight must follow a scene as this machine's wheel does.
compare_with_x86() (
    local other=$PYTHONPATH
    unset PYTHONPATH
    native_wheel
    new_venv reference
    install_in reference "$wheel"
    say "Comparing boxes with x86-64 Linux"
    reference/bin/python source/scripts/compare_boxes.py record reference.npz
    PYTHONPATH=$other "$1" source/scripts/compare_boxes.py compare reference.npz
)
