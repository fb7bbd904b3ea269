import pytest

from keepsight.io.urls import without_secrets


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("rtsp://admin:secret@camera:554/main", "rtsp://camera:554/..."),
        ("rtsp://admin:se@cret@camera", "rtsp://camera"),
        ("rtsp://admin:se/cr#et@camera/main", "rtsp://..."),
        ("http://camera/video?user=admin&password=secret", "http://camera/..."),
        ("rtsp://camera/user=admin_password=se@cret", "rtsp://..."),
        ("rtsp:/admin:secret@camera/main", "...@camera/main"),
        ("admin:secret@camera/main", "...@camera/main"),
        ("clips/take@2x.mp4", "clips/take@2x.mp4"),
        (r"C:\clips\take@2x.mp4", r"C:\clips\take@2x.mp4"),
    ],
)
def test_only_the_host_is_shown(text, shown):
    assert without_secrets(text) == shown
