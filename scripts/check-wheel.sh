#!/usr/bin/env bash
# Builds a wheel from the sdist, and runs the demo from it in an empty environment outside the checkout.
source "$(dirname "$0")/checks.sh"

install_tools
native_wheel
say "The demo, from $(basename "$wheel")"
new_venv demo
install_in demo "${wheel}[video]"
check_demo "$scratch/demo"
