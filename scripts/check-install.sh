#!/usr/bin/env bash
# Installs keepsight with pip in the ways that users do, each in an empty environment outside the checkout.
source "$(dirname "$0")/checks.sh"

need git "apt install git"
install_tools
native_wheel

# with_pip FOLDER REQUIREMENT...
with_pip() { quietly "$tools/python" -m pip --python "$1/bin/python" install --no-compile "${@:2}"; }

# tracks FOLDER: the API must follow the start of the demo scene.
tracks() {
    "$1/bin/python" - <<'END'
import itertools, platform
import numpy, scipy
import keepsight, keepsight.scenes

scene = itertools.islice(keepsight.scenes.demo(), 60)
tracker = keepsight.Tracker()
tracker.init(*next(scene))
for frame, truth in scene:
    ok, box = tracker.update(frame)
    assert ok and numpy.allclose(box, truth, atol=10), (ok, box, truth)
print(f"Tracks on Python {platform.python_version()}, NumPy {numpy.__version__}, SciPy {scipy.__version__}")
END
}

say "With no extras"
new_venv bare
with_pip bare "$wheel"
bare/bin/python -c "from importlib.util import find_spec; assert not any(map(find_spec, ['cv2', 'numba', 'pyfftw']))"
tracks bare

say "With no extras, beside opencv-contrib-python"
new_venv beside
with_pip beside opencv-contrib-python
opencv_state() { find beside/lib/*/site-packages/{cv2,opencv*,numpy} -type f ! -name "*.pyc" -exec cksum {} + | sort; }
before=$(opencv_state)
with_pip beside "$wheel"
[[ $(opencv_state) == "$before" ]] || fail "installing keepsight changed OpenCV or NumPy"
"$tools/python" -m pip --python beside/bin/python check
beside/bin/python -c "import keepsight, cv2; cv2.legacy.TrackerMOSSE_create()" ||
    fail "OpenCV does not work. If it lacks a system library: apt install libgl1 libglib2.0-0"
check_demo "$scratch/beside"

say "With the video extra, from the wheel"
new_venv video
with_pip video "${wheel}[video]"
check_demo "$scratch/video"

say "With the video extra, from a git URL (the last commit)"
new_venv from-git
with_pip from-git "keepsight[video] @ git+file://localhost$root"
check_demo "$scratch/from-git"
