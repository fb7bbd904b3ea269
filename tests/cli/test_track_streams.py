"""Streams, from a network camera of our own on this machine."""

import base64
import signal
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest

from tests.cli.commands import assert_on_target, rows, start_track
from tests.footage import box_text, read_video, scene, write_video

BOX = ["--box", box_text()]


class Camera(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"admin:swordfish").decode():
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        self.send_response(200)
        with suppress(ConnectionError):
            if self.path.endswith(".mkv"):
                self.end_headers()
                video = self.server.video
                self.wfile.write(video[: len(video) // 2] if "half" in self.path else video)
                return
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for number, frame in enumerate(scene(40)):
                jpeg = cv2.imencode(".jpg", frame)[1].tobytes()
                if self.path == "/glitches" and number == 20:
                    jpeg = bytes(100)
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
            if self.path == "/stalls":
                self.server.finished.wait(60)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.video = write_video(tmp_path_factory.mktemp("served") / "a.mkv", scene(40)).read_bytes()
        server.finished = threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.finished.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "words", "status", "message"),
    [
        ("live", ["--end", 9], 0, "Tracked 10 frames"),
        ("live?key=swordfish", [], 1, "the stream stopped after 40 frames"),
        ("glitches", ["--end", 29], 0, "Tracked 30 frames"),
        ("whole.mkv", [], 0, "Tracked 40 frames"),
        ("half.mkv", [], 1, "of 40 frames"),
    ],
)
def test_a_stream_is_tracked_until_it_ends(host, path, words, status, message):
    process = start_track(f"http://admin:swordfish@{host}/{path}", *BOX, *words)
    out, err = process.communicate()
    assert process.returncode == status
    assert message in err
    assert "swordfish" not in out + err
    assert_on_target(rows(out))


@pytest.mark.parametrize("words", [["{url}"], ["a.mp4", "{url}"], ["a.mp4", "--end", "1", "{url}"]])
def test_no_error_repeats_a_password(host, words):
    process = start_track(*[word.format(url=f"http://admin:marlin@{host}/live") for word in words], *BOX)
    out, err = process.communicate()
    assert process.returncode in (1, 2)
    assert host in err
    assert "marlin" not in out + err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_rows_arrive_while_a_stream_is_open_and_a_stalled_one_can_be_interrupted(host, tmp_path):
    with start_track(f"http://admin:swordfish@{host}/stalls", *BOX, "--video", tmp_path / "a.mp4") as process:
        table = rows("".join(process.stdout.readline() for _ in range(31)))
        process.send_signal(signal.SIGTERM)
        assert process.communicate()[1].endswith("keepsight: interrupted\n")
    assert process.returncode == 130
    assert len(read_video(tmp_path / "a.mp4")[0]) >= len(table) == 30
