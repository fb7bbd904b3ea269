#!/usr/bin/env bash
# Runs the kernel and property tests on a build with bounds checks and assertions.
source "$(dirname "$0")/checks.sh"

install_tools
find_test_python
special_wheel bounds-checks KEEPSIGHT_CHECKED=1 KEEPSIGHT_BUILDS=baseline
unpack_wheel site

# A check that fails where the GIL is released cannot raise, and pytest would only warn of it.
PYTHONPATH=$scratch/site run_tests "$test_python" -W error::pytest.PytestUnraisableExceptionWarning \
    tests/kernels tests/test_properties.py
