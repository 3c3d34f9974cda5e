"""The chunks of a WAV file: what libsndfile does not tell about unfinished headers and start times."""

import io
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal

_CHUNK_NAME = re.compile(rb"[A-Za-z_][ -~]{3}")
_MOST_CHUNKS = 1_000
_UNSET = 0xFFFFFFFF


@dataclass
class Layout:
    byte_order: Literal["little", "big"]
    data_offset: int = 0
    declared_bytes: int = 0
    available_bytes: int = 0
    """From the first sample to the end of the file."""
    unfinished: bool = False
    """Samples go on past the declared length, as when a recorder lost power."""
    chunks: dict[bytes, bytes] = field(default_factory=dict)
    """The first kilobyte of each chunk before the samples."""

    @property
    def truncated(self) -> bool:
        return self.available_bytes < self.declared_bytes != _UNSET


def read_layout(path: Path) -> Layout | None:
    """None unless the file is a WAV with a data chunk."""
    with path.open("rb") as file:
        head = file.read(12)
        if head[:4] not in (b"RIFF", b"RIFX", b"RF64") or head[8:] != b"WAVE":
            return None
        layout = Layout("big" if head[:4] == b"RIFX" else "little")
        for _ in range(_MOST_CHUNKS):
            header = file.read(8)
            if len(header) < 8:
                break
            size, start = int.from_bytes(header[4:], layout.byte_order), file.tell()
            if header[:4] == b"data":
                if b"ds64" in layout.chunks:
                    size = int.from_bytes(layout.chunks[b"ds64"][8:16], "little")
                layout.data_offset, layout.declared_bytes = start, size
                layout.available_bytes = os.fstat(file.fileno()).st_size - start
                layout.unfinished = _samples_follow(file, layout)
                return layout
            layout.chunks[header[:4]] = file.read(min(size, 1024))
            file.seek(start + size + size % 2)
    return None


def _samples_follow(file: BinaryIO, layout: Layout) -> bool:
    left = layout.available_bytes - layout.declared_bytes
    if left <= layout.declared_bytes % 2:
        return False
    file.seek(layout.data_offset + layout.declared_bytes)
    tail = file.read(4096)
    if left < 4096 and layout.declared_bytes and not tail.strip(b"\0"):
        return False  # padding up to a disk block
    for padding in {0, layout.declared_bytes % 2}:  # not every writer pads an odd chunk
        name, size = tail[padding : padding + 4], tail[padding + 4 : padding + 8]
        fits = int.from_bytes(size, layout.byte_order) <= left
        tagged = name[:3] == b"ID3" or (name[:3] == b"TAG" and left - padding == 128)
        if (_CHUNK_NAME.fullmatch(name) and fits) or name == b"LIST" or tagged:
            return False
    return True


class Tail(io.FileIO):
    """A file seen from `offset` on, so that its samples can be read as raw audio."""

    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(path)
        self._offset = offset
        self.seek(0)

    def seek(self, position: Any, whence: int = os.SEEK_SET, /) -> int:
        return super().seek(position + self._offset * (whence == os.SEEK_SET), whence) - self._offset

    def tell(self) -> int:
        return super().tell() - self._offset
