"""Telling whether a video file has lost its end.

OpenCV ends a truncated video as it ends a whole one, and the header's frame count is no evidence: it is an
estimate for Matroska, and includes trimmed frames for MP4. The containers' own sizes in bytes are exact.
"""

import struct
from pathlib import Path
from typing import BinaryIO

_MATROSKA = b"\x1a\x45\xdf\xa3"
_MP4_FIRST_BOXES = {b"ftyp", b"moov", b"mdat", b"wide"}
_MP4_VIDEO_BOXES = {b"moov", b"moof", b"mdat"}
_TS_PACKET = 188


def is_truncated(path: Path) -> bool:
    """For MP4, MOV, AVI, Matroska, WebM and MPEG-TS. False for other formats, and for what is not a regular file."""
    if not path.is_file():
        return False
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(2 * _TS_PACKET + 1)
        if head[4:8] in _MP4_FIRST_BOXES:
            return _mp4_overruns(file, size)
        if head.startswith(b"RIFF"):
            return _avi_overruns(file, size)
        if head.startswith(_MATROSKA):
            return _matroska_size(head) > size
        return head[::_TS_PACKET] == b"GGG" and size % _TS_PACKET != 0


def _mp4_overruns(file: BinaryIO, size: int) -> bool:
    """ISO 14496-12: a run of boxes, each headed by its length and type."""
    position = 0
    while position + 16 <= size:
        file.seek(position)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16))
        length = long_length if length == 1 else length
        if length < 8:  # zero means "to the end of the file"
            return False
        position += length
        if position > size:
            return kind in _MP4_VIDEO_BOXES  # phones append data of their own that is no box
    return False


def _avi_overruns(file: BinaryIO, size: int) -> bool:
    """One RIFF chunk for each gigabyte."""
    position = 0
    while position + 8 <= size:
        file.seek(position)
        kind, length = struct.unpack("<4sI", file.read(8))
        if kind != b"RIFF" or length == 0xFFFFFFFF:  # written to a pipe, so never filled in
            break
        position += 8 + length + length % 2
    return position > size + 1


def _matroska_size(head: bytes) -> int:
    """RFC 8794: where the second element, the segment, ends. Zero if the writer left that open."""
    position = 0
    for _ in range(2):
        position += 4  # the element's ID
        if position >= len(head) or not head[position]:
            return 0
        width = 9 - head[position].bit_length()
        all_ones = (1 << 7 * width) - 1
        length = int.from_bytes(head[position : position + width], "big") & all_ones
        if length == all_ones:
            return 0
        position += width + length
    return position
