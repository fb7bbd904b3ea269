"""Hold something in the middle of a webcam's view, and print where it goes. Ctrl-C stops.

Needs OpenCV: pip install ".[video]". Run: python examples/webcam.py [CAMERA_INDEX or VIDEO]
"""

import sys
from contextlib import suppress

import cv2

import keepsight

source = sys.argv[1] if len(sys.argv) > 1 else "0"
camera = cv2.VideoCapture(int(source) if source.isdecimal() else source)
for _ in range(10):  # a camera's first frames are dark while its exposure settles
    got_frame, frame = camera.read()
if not got_frame:
    sys.exit("The camera gives no frames.")

height, width = frame.shape[:2]
side = height / 4
tracker = keepsight.Tracker()
tracker.init(frame, ((width - side) / 2, (height - side) / 2, side, side))

with suppress(KeyboardInterrupt):
    while (frame := camera.read()[1]) is not None:
        result = tracker.update(frame)
        x, y, w, h = result.box
        print(f"{result.status} x={x:.0f} y={y:.0f} w={w:.0f} h={h:.0f} confidence={result.confidence:.2f}")
camera.release()
