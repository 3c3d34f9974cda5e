"""Reading the chunks of a WAV file, to learn what libsndfile does not report: unfinished headers and start times."""

import io
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal

ByteOrder = Literal["little", "big"]

_BYTE_ORDERS: dict[bytes, ByteOrder] = {b"RIFF": "little", b"RF64": "little", b"RIFX": "big"}
_FILE_HEADER_BYTES = 12  # a signature, a size and "WAVE", of four bytes each
_CHUNK_HEADER_BYTES = 8  # a name and a size, of four bytes each
_CHUNK_NAME = re.compile(rb"[A-Za-z_][ -~]{3}")
_DS64_DATA_SIZE = slice(8, 16)  # where an RF64 file's ds64 chunk gives the 64-bit size of the data chunk
_UNKNOWN_SIZE = 0xFFFFFFFF  # declared by a writer that did not know the length
_MOST_CHUNKS = 1_000
_KEPT_CHUNK_BYTES = 1024
_DISK_BLOCK_BYTES = 4096
_ID3V1_TAG_BYTES = 128


@dataclass(frozen=True)
class Layout:
    """Where the samples of a WAV file are, and how their length compares with what the header declares."""

    byte_order: ByteOrder
    data_offset: int
    """The position of the first sample, in bytes."""
    truncated: bool
    """Whether the file ends before the declared length."""
    unfinished: bool
    """Whether samples go on past the declared length, as when a recorder lost power."""
    chunks: dict[bytes, bytes]
    """The first kilobyte of each chunk that comes before the samples, by name."""


def read_layout(path: Path) -> Layout | None:
    """Return the layout of a WAV file, or None if the file is not a WAV or has no data chunk."""
    with path.open("rb") as file:
        file_header = file.read(_FILE_HEADER_BYTES)
        byte_order = _BYTE_ORDERS.get(file_header[:4])
        if byte_order is None or file_header[8:] != b"WAVE":
            return None
        chunks: dict[bytes, bytes] = {}
        for _ in range(_MOST_CHUNKS):
            header = file.read(_CHUNK_HEADER_BYTES)
            if len(header) < _CHUNK_HEADER_BYTES:
                break
            name = header[:4]
            size = int.from_bytes(header[4:], byte_order)
            if name == b"data":
                return _layout_at_data(file, size, byte_order, chunks)
            start = file.tell()
            chunks[name] = file.read(min(size, _KEPT_CHUNK_BYTES))
            file.seek(start + size + size % 2)  # a chunk is padded to an even length
    return None


def _layout_at_data(
    file: BinaryIO, declared_bytes: int, byte_order: ByteOrder, chunks: dict[bytes, bytes]
) -> Layout:
    """Return the layout of a file that has been read up to its first sample."""
    if b"ds64" in chunks:
        declared_bytes = int.from_bytes(chunks[b"ds64"][_DS64_DATA_SIZE], "little")
    data_offset = file.tell()
    available_bytes = os.fstat(file.fileno()).st_size - data_offset
    truncated = available_bytes < declared_bytes and declared_bytes != _UNKNOWN_SIZE

    extra_bytes = available_bytes - declared_bytes
    padding = declared_bytes % 2
    unfinished = False
    if extra_bytes > padding:
        file.seek(data_offset + declared_bytes)
        extra = file.read(_DISK_BLOCK_BYTES)
        fills_disk_block = declared_bytes > 0 and extra_bytes < _DISK_BLOCK_BYTES and not any(extra)
        # Not every writer pads a chunk of odd length, so metadata may start at either place.
        has_metadata = any(_starts_metadata(extra, offset, extra_bytes, byte_order) for offset in (0, padding))
        unfinished = not fills_disk_block and not has_metadata
    return Layout(byte_order, data_offset, truncated, unfinished, chunks)


def _starts_metadata(extra: bytes, offset: int, extra_bytes: int, byte_order: ByteOrder) -> bool:
    """Return whether a chunk or an ID3 tag starts at `offset` in `extra`.

    `extra` is the start of what follows the declared samples, and `extra_bytes` is the full length of that.
    """
    header = extra[offset : offset + _CHUNK_HEADER_BYTES]
    name = header[:4]
    size = int.from_bytes(header[4:], byte_order)
    is_chunk = _CHUNK_NAME.fullmatch(name) is not None and size <= extra_bytes
    is_id3v2_tag = name.startswith(b"ID3")
    is_id3v1_tag = name.startswith(b"TAG") and extra_bytes - offset == _ID3V1_TAG_BYTES
    return is_chunk or name == b"LIST" or is_id3v2_tag or is_id3v1_tag


class OffsetFile(io.FileIO):
    """A file that appears to begin at byte `offset`, so that the samples after a header can be read as raw audio."""

    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(path)
        self._offset = offset
        self.seek(0)

    def seek(self, position: Any, whence: int = os.SEEK_SET, /) -> int:
        if whence == os.SEEK_SET:
            position += self._offset
        return super().seek(position, whence) - self._offset

    def tell(self) -> int:
        return super().tell() - self._offset
