#!/usr/bin/env bash
# Runs the kernel and property tests under AddressSanitizer, on every instruction set that this CPU has.
source "$(dirname "$0")/checks.sh"

need g++ "apt install g++"
install_tools
find_test_python
special_wheel sanitizer CC=gcc CFLAGS="-g1 -fwrapv -fsanitize=address -fno-omit-frame-pointer" LDFLAGS=-fsanitize=address
unpack_wheel site
for module in site/keepsight/kernels/*.so; do
    grep -q __asan_report "$module" || fail "$module is not instrumented"
done

# Python is not instrumented, so the runtime is preloaded, with the C++ library whose exceptions it intercepts.
# Python frees little at exit, and its own allocator would hide small overruns.
cat >python <<END
#!/bin/sh
export LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)"
export ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc PYTHONPATH="$scratch/site"
exec "$test_python" "\$@"
END
chmod +x python

say "The kernel tests, which cover every build themselves"
run_tests "$scratch/python" --capture=sys tests/kernels
builds=$(./python -c "from keepsight import kernels; print(*kernels.available())")
for build in $builds; do
    say "The property tests, on $build"
    KEEPSIGHT_SIMD=$build run_tests "$scratch/python" --capture=sys tests/test_properties.py
done
