"""Lock on to the middle of a Raspberry Pi camera's view, and print how far to pan and tilt. Ctrl-C stops.

Needs Picamera2 (sudo apt install python3-picamera2, and a venv made with --system-site-packages), but not OpenCV.
"""

import time
from contextlib import suppress

from picamera2 import Picamera2

import keepsight

WIDTH, HEIGHT, SIDE = 640, 480, 120

with Picamera2() as camera, suppress(KeyboardInterrupt):
    # XRGB8888 arrives as blue, green, red and a spare byte, which the tracker reads in place.
    camera.configure(camera.create_video_configuration(main={"size": (WIDTH, HEIGHT), "format": "XRGB8888"}))
    camera.start()
    time.sleep(1)  # for the exposure to settle

    tracker = keepsight.Tracker("fast")
    tracker.init(camera.capture_array(), ((WIDTH - SIDE) / 2, (HEIGHT - SIDE) / 2, SIDE, SIDE))
    while True:
        ok, (x, y, w, h) = tracker.update(camera.capture_array())
        print(f"pan {x + w / 2 - WIDTH / 2:+.0f} tilt {y + h / 2 - HEIGHT / 2:+.0f}" if ok else "hold still")
