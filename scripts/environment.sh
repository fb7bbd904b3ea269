# shellcheck shell=bash
# Sourced by demo.sh, test.sh and .ci/run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# prepare FOLDER EXTRA: a virtual environment in the checkout, with keepsight installed editable and up to date.
prepare() {
    local venv=$root/$1 extra=$2 state
    if ! "$venv/bin/python" -c "import pip" 2>/dev/null; then
        "${PYTHON:-python3}" -m venv --clear "$venv"
    fi
    state="$root ${KEEPSIGHT_BUILDS:-} ${KEEPSIGHT_CHECKED:-} $(cat "$root"/{pyproject.toml,setup.py,ext/*.pyx} | cksum)"
    # The compiled kernels lie in src/, where a clean-up may have removed them.
    if [[ $(cat "$venv/installed" 2>/dev/null) != "$state $(compiled_kernels)" ]]; then
        echo "Installing keepsight[$extra] in $venv and compiling its kernels..." >&2
        "$venv/bin/python" -m pip install --quiet --no-compile --editable "${root}[$extra]" >&2
        echo "$state $(compiled_kernels)" >"$venv/installed"
    fi
}

compiled_kernels() {
    find "$root/src" -name "*.so" | sort
}
