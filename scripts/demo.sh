#!/usr/bin/env bash
# Installs keepsight in .venv-demo if need be, and runs `keepsight demo` with the given options.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

# Not the tests' environment: that holds another OpenCV wheel, and two in one place break each other.
prepare .venv-demo video
exec "$root/.venv-demo/bin/python" -m keepsight demo "$@"
