#!/bin/sh
# Tests the window under Xvfb.
# Usage: scripts/check-window.sh [WHEEL]    Without a wheel of keepsight, it builds this checkout.
set -eu

for program in Xvfb xdotool; do
    command -v "$program" >/dev/null || {
        echo "$program is missing. On Debian: apt-get install xvfb xdotool libgl1 libglib2.0-0 libsm6" >&2
        exit 1
    }
done

scripts=$(cd "$(dirname "$0")" && pwd)
exec "$scripts/test-in-own-venv.sh" tests/cli/test_window.py "${1:-$scripts/..}[gui]"
