"""However a run ends, what was written is kept, and the message is plain."""

import os
import signal
import sys

import pytest

from tests.cli.commands import assert_on_target, rows, start_track, track
from tests.footage import box_text, cut, read_video, scene, write_images, write_video

BOX = ["--box", box_text(), "--tracker", "fast"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, limits and terminals")


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    """Its JSON rows are more than a pipe holds, so a run cannot finish while they are unread."""
    return write_video(tmp_path_factory.mktemp("clip") / "long.mp4", scene(800))


def limit_files_to(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_truncated_video(tmp_path, capsys):
    video = cut(write_video(tmp_path / "cut.avi", scene(40)), 0.5)
    assert track(video, *BOX, "--out", tmp_path / "a.csv", "--video", tmp_path / "a.mp4") == 1
    table = rows((tmp_path / "a.csv").read_text())
    assert f"truncated after {len(table)} of 40 frames" in capsys.readouterr().err
    assert len(read_video(tmp_path / "a.mp4")[0]) == len(table) > 10
    assert_on_target(table[:-1])  # the last may be half a frame


@pytest.mark.parametrize("fault", ["unreadable", "smaller"])
def test_a_bad_image_among_good_ones(tmp_path, capsys, fault):
    frames = list(scene(8))
    frames[5] = frames[5][:100]
    write_images(tmp_path, frames)
    if fault == "unreadable":
        cut(tmp_path / "6.png", 0)
    assert track(tmp_path, *BOX) == 1
    out, err = capsys.readouterr()
    assert len(rows(out)) == 5
    assert ("6.png" if fault == "unreadable" else "frame 5") in err


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt(long_clip, tmp_path, name):
    def hear_ctrl_c():  # a shell starts background jobs deaf to it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    words = [long_clip, *BOX, "--format", "jsonl", "--video", tmp_path / "a.mp4"]
    with start_track(*words, preexec_fn=hear_ctrl_c) as process:
        lines = [process.stdout.readline() for _ in range(20)]
        process.send_signal(getattr(signal, name))
        lines += process.stdout.readlines()
        assert process.stderr.read().endswith("keepsight: interrupted\n")
    assert process.returncode == 130
    assert lines[-1].endswith("}\n")
    assert 20 <= len(lines) <= len(read_video(tmp_path / "a.mp4")[0]) <= len(lines) + 1 < 800


@posix
def test_a_reader_that_has_seen_enough(long_clip):
    with start_track(long_clip, *BOX, "--format", "jsonl") as process:
        assert process.stdout.readline().startswith('{"frame": 0')
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 141


@posix
def test_no_room_for_more_rows(long_clip, tmp_path):
    process = start_track(long_clip, *BOX, "--out", tmp_path / "a.csv", preexec_fn=limit_files_to(1000))
    assert process.communicate()[1].endswith("a.csv: File too large\n")
    assert process.returncode == 1
    text = (tmp_path / "a.csv").read_text()
    assert len(text) > 950
    assert text.endswith("\n")
    assert_on_target(rows(text))


@posix
def test_no_room_for_more_video(long_clip, tmp_path):
    process = start_track(long_clip, *BOX, "--video", tmp_path / "a.mp4", preexec_fn=limit_files_to(500_000))
    assert process.communicate()[1].endswith("a.mp4: File too large\n")
    assert process.returncode == 1
    assert 20 < len(read_video(tmp_path / "a.mp4")[0]) < 800


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_device_that_is_full_from_the_start(long_clip, tmp_path, capsys):
    (tmp_path / "a.mp4").symlink_to("/dev/full")
    assert track(long_clip, *BOX, "--end", 3, "--video", tmp_path / "a.mp4") == 1
    assert "a.mp4: a video cannot be written to a pipe or a device" in capsys.readouterr().err
    with (tmp_path / "a.mp4").open("w") as full:
        process = start_track(long_clip, *BOX, stdout=full)
    assert process.communicate()[1] == "keepsight: No space left on device\n"
    assert process.returncode == 1


@posix
def test_a_terminal_gets_a_progress_bar(long_clip, tmp_path):
    import fcntl
    import struct
    import termios

    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    assert (
        start_track(long_clip, *BOX, "--end", 29, "--out", tmp_path / "a.csv", stdout=None, stderr=terminal).wait() == 0
    )
    shown = os.read(screen, 65536).decode(errors="replace")
    os.close(screen)
    os.close(terminal)
    assert "0/30" in shown
