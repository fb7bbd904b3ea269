#!/usr/bin/env bash
# Cross-compiles for 32-bit ARM Linux against Debian's Python, and checks for NEON. It runs nothing.
source "$(dirname "$0")/checks.sh"

need arm-linux-gnueabihf-gcc "apt install gcc-arm-linux-gnueabihf"
need apt-get "it takes Python's headers from Debian"
install_tools

# APT with a state of its own, so that this machine's packages and architectures stay as they are.
prefix=$work/armhf
if [[ ! -d $prefix ]]; then
    mkdir -p apt/lists/partial
    apt=(apt-get -o APT::Architecture=armhf -o APT::Architectures=armhf -o Dir::State="$scratch/apt"
        -o Dir::State::status=/dev/null -o Dir::Cache="$scratch/apt")
    quietly "${apt[@]}" update
    quietly "${apt[@]}" download "^libpython3\.[0-9]+-dev$"
    for package in *.deb; do dpkg-deb --extract "$package" "$prefix"; done
fi

headers=("$prefix"/usr/include/python3.*)
cross_wheel linux-armv7l arm-linux-gnueabihf "-I${headers[0]} -I$prefix/usr/include"
unpack_wheel site
arm-linux-gnueabihf-nm site/keepsight/kernels/_baseline.abi3.so >symbols
if grep -q set_fast_math symbols; then
    fail "an unsafe-math flag reached the linker: importing the kernels would change the whole process's arithmetic"
fi
# 32-bit NEON has no square root or division.
"$tools/python" source/scripts/vectorisation.py linux-armv7l --allow to_polar block_norms blend_rotated \
    tabulate_likelihood weigh_channel weigh_features
