#!/usr/bin/env bash
# Cross-compiles for 64-bit Windows with mingw-w64, and runs the tests under Wine.
source "$(dirname "$0")/checks.sh"

need x86_64-w64-mingw32-gcc "apt install gcc-mingw-w64-x86-64"
need wine "apt install wine"
install_tools
prefix=$work/win64
conda_install "$prefix" win-64 python=3.11
install_in "$work/tools" --target "$prefix/Lib/site-packages" --python-version 3.11 \
    --python-platform x86_64-pc-windows-msvc -r source/pyproject.toml --extra dev

printf '[build_ext]\nlibraries = python3\nlibrary_dirs = %s\n' "$prefix/libs" >link.cfg
# The two errors are for GCC's extensions that Cython source can ask for, and that MSVC would refuse.
cross_wheel win-amd64 x86_64-w64-mingw32 "-I$prefix/include -DMS_WIN64 -Werror=vla -Werror=pointer-arith" \
    DIST_EXTRA_CONFIG="$scratch/link.cfg" LDFLAGS=-static-libgcc
unpack_wheel site
for module in site/keepsight/kernels/*.abi3.so; do # setuptools names them as this machine would
    mv "$module" "${module%.abi3.so}.pyd"
done

# Wine's C runtime lacks functions that NumPy calls, so Microsoft's, which comes with this Python, takes its place.
# So does its OpenMP library, since Wine's reports the number of cores whatever limit is set.
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase,vcomp140=n,b;winedbg.exe=d" WINEPATH=Z:$prefix/Library/bin
quietly wine winecfg -v win10

# Python needs valid standard streams, which Wine gives it for pipes.
cat >python <<END
#!/usr/bin/env bash
set -o pipefail
: | PYTHONPATH="Z:$scratch/site" wine "$prefix/python.exe" "\$@" 2>&1 | cat
END
chmod +x python

PYTHONPATH="" compare_with_x86 "$scratch/python"
say "Tests under Wine"
# Dask's local cluster hangs under Wine 8.
run_tests "$scratch/python" --deselect tests/evaluation/test_runner.py::test_a_local_dask_cluster "${TESTS:-tests}"
