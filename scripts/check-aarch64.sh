#!/usr/bin/env bash
# Cross-compiles for 64-bit ARM Linux, checks for NEON, and runs the core's tests under QEMU.
source "$(dirname "$0")/checks.sh"

need aarch64-linux-gnu-gcc "apt install gcc-aarch64-linux-gnu"
need qemu-aarch64 "apt install qemu-user"
install_tools
prefix=$work/aarch64
conda_install "$prefix" linux-aarch64 python=3.11
install_in "$work/tools" --target "$prefix/lib/python3.11/site-packages" --python-version 3.11 \
    --python-platform aarch64-manylinux_2_28 -r source/pyproject.toml --extra video --extra fftw --extra eval \
    --extra sparse "${test_packages[@]}"

cross_wheel linux-aarch64 aarch64-linux-gnu "-I$prefix/include/python3.11"
unpack_wheel site

# The Cortex-A53 (Raspberry Pi 3) is plain ARMv8.0. With -0, child processes start through this file too.
python=$prefix/bin/emulated-python
cat >"$python" <<END
#!/bin/sh
unset OPENBLAS_CORETYPE
exec qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu -0 "$python" "$prefix/bin/python3.11" "\$@"
END
chmod +x "$python"

export PYTHONPATH=$scratch/site
compare_with_x86 "$python"
say "Tests under QEMU"
run_tests "$python" "${TESTS:-${core_tests[*]}}"

say "NEON"
"$tools/python" source/scripts/vectorisation.py linux-aarch64
