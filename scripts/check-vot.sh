#!/bin/sh
# Tests the TraX adapter with the VOT toolkit.
# Usage: scripts/check-vot.sh [WHEEL]    Without a wheel of keepsight, it builds this checkout.
# VOT_TOOLKIT=vot-toolkit==0.7.4 chooses a version.
set -eu

scripts=$(cd "$(dirname "$0")" && pwd)
# attributee 0.1.10, which the toolkit needs, does not import on Python 3.11.
exec "$scripts/test-in-own-venv.sh" tests/adapters/test_vot.py "${1:-$scripts/..}[vot]" \
    "${VOT_TOOLKIT:-vot-toolkit}" "attributee!=0.1.10"
