#!/bin/sh
# Runs tests that need OpenCV's GUI wheel, which breaks the headless one, in a venv that is then thrown away.
# Usage: scripts/test-in-own-venv.sh TESTS REQUIREMENT...
set -eu

tests=$(dirname "$0")/../$1
shift
venv=$(mktemp -d)
trap 'rm -rf "$venv"' EXIT
"${PYTHON:-python3}" -m venv "$venv"
"$venv/bin/pip" install --quiet "$@" hypothesis pillow pytest
"$venv/bin/python" -c "import cv2"  # names a missing system library, where the tests might only skip
"$venv/bin/python" -m pytest -rs "$tests"
