#!/usr/bin/env bash
# Audits the x86-64 Linux wheel, runs it on an emulated CPU without AVX, and lists what GCC vectorises.
source "$(dirname "$0")/checks.sh"

need qemu-x86_64 "apt install qemu-user"
install_tools
install_in "$work/tools" abi3audit auditwheel twine
conda_install "$work/patchelf" linux-64 patchelf # Debian 12's is too old for auditwheel
native_wheel

say "Auditing"
"$tools/twine" check --strict "$(dirname "$wheel")"/*
PATH=$work/patchelf/bin:$PATH quietly "$tools/auditwheel" repair --wheel-dir audited "$wheel"
wheel=$(echo "$scratch"/audited/*.whl)
size=$(stat --format %s "$wheel")
echo "$(basename "$wheel"): $size bytes"
((size < 5000000)) || fail "the wheel is over 5 MB"
unpack_wheel site
for file in py.typed kernels/_baseline.pyi kernels/_{baseline,avx2,avx512}.cpython-"*".so; do
    compgen -G "site/keepsight/$file" >/dev/null || fail "the wheel lacks $file"
done

say "On a Nehalem, which has no AVX"
new_venv nehalem
install_in nehalem "$wheel" pytest hypothesis
cat >python <<END
#!/bin/sh
unset OPENBLAS_CORETYPE
exec qemu-x86_64 -cpu Nehalem "$scratch/nehalem/bin/python" "\$@"
END
chmod +x python
./python -c "from keepsight import kernels; assert kernels.available() == ['baseline'], kernels.available()"
run_tests "$scratch/python" tests/kernels
PYTHONPATH="" compare_with_x86 "$scratch/python"

stable_abi_wheel
"$tools/abi3audit" --strict --summary "$wheel"

special_wheel vectorisation CC=gcc CFLAGS="$reporting_flags"
"$tools/python" source/scripts/vectorisation.py vectorisation
