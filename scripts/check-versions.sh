#!/usr/bin/env bash
# Runs the core's tests on the oldest Python and packages that pyproject.toml allows, and on the newest Python.
source "$(dirname "$0")/checks.sh"

check_environment() {
    check_demo "$scratch/$1"
    run_tests "$scratch/$1/bin/python" "${TESTS:-${core_tests[*]}}"
}

install_tools

say "Python 3.10, with every dependency at its lower bound"
conda_install "$work/oldest" linux-64 python=3.10
quietly "$tools/uv" venv --python "$work/oldest/bin/python" oldest
install_in oldest --resolution lowest-direct -r source/pyproject.toml --extra video --extra fftw --extra eval --extra sparse
"$tools/uv" pip freeze --quiet --python oldest/bin/python >floors.txt
grep -i -E "^(numpy|scipy|opencv|pyfftw|numba|matplotlib)" floors.txt
install_in oldest --constraint floors.txt ./source "${test_packages[@]}"
check_environment oldest

conda_install "$work/newest" linux-64 python
say "$("$work/newest/bin/python" --version)"
quietly "$tools/uv" venv --python "$work/newest/bin/python" newest
install_in newest "./source[video,eval,sparse]" "${test_packages[@]}"
check_environment newest

stable_abi_wheel
say "The same Python, with $(basename "$wheel")"
install_in newest --reinstall-package keepsight "$wheel"
check_environment newest
