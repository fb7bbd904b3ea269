#!/usr/bin/env bash
# Installs keepsight and its development tools in .venv if need be, and runs pytest with the given options.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

prepare .venv dev
cd "$root"
export OPENBLAS_NUM_THREADS=1 # or each worker would start a thread for every core
exec .venv/bin/python -m pytest --numprocesses 2 "$@"
