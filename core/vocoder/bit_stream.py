"""The bit stream: a header, the indices packed most significant bit first, and a CRC-32 of both."""

import struct
import zlib
from pathlib import Path

import numpy as np

from ..audio.clip import Clip
from ..common import limits
from ..common.errors import EarmarkError, naming
from .books import Book
from .coding import Encoded, decode

SUFFIX = ".emvq"
_MAGIC, _FORMAT = b"EMVQ", 1
_HEADER = struct.Struct("<4sH12sIII")  # magic, format, the codebook's digest, source rate, source samples, frames
_CHECK = struct.Struct("<I")


def pack(encoded: Encoded, book: Book) -> bytes:
    bits = np.hstack(
        [
            column[:, None] >> np.arange(width)[::-1] & 1
            for column, width in zip(encoded.indices.T, book.settings.index_bits, strict=True)
        ]
    )
    body = (
        _HEADER.pack(_MAGIC, _FORMAT, book.digest, encoded.rate, encoded.samples, len(bits))
        + np.packbits(bits.astype(np.uint8)).tobytes()
    )
    return body + _CHECK.pack(zlib.crc32(body))


def unpack(data: bytes, book: Book) -> Encoded:
    if not data.startswith(_MAGIC) or len(data) < _HEADER.size + _CHECK.size:
        raise EarmarkError("is not an Earmark bit stream")
    body, (_, version, digest, rate, samples, frames) = data[: -_CHECK.size], _HEADER.unpack_from(data)
    if _CHECK.pack(zlib.crc32(body)) != data[-_CHECK.size :]:
        raise EarmarkError("is damaged or cut short: its checksum is wrong")
    if version > _FORMAT:
        raise EarmarkError(f"was written by a newer Earmark (format {version}; this one reads up to {_FORMAT})")
    if digest != book.digest:
        raise EarmarkError("was encoded with another codebook")
    widths = book.settings.index_bits
    sane = limits.LOWEST_RATE <= rate <= limits.HIGHEST_RATE and 0 < samples <= min(
        limits.TOKEN_SAMPLES, limits.TOKEN_SECONDS * rate
    )
    if not (sane and frames and len(body) - _HEADER.size == -(-frames * sum(widths) // 8)):
        raise EarmarkError("is damaged: its header does not match its payload")
    bits = np.unpackbits(np.frombuffer(body, np.uint8, offset=_HEADER.size), count=frames * sum(widths)).reshape(
        frames, -1
    )
    parts = np.split(bits, np.cumsum(widths)[:-1], axis=1)
    return Encoded(
        np.column_stack([part @ (1 << np.arange(part.shape[1])[::-1]) for part in parts]), rate, samples
    )


def decode_file(path: Path, book: Book) -> Clip:
    with naming(path), path.open("rb") as file:
        return decode(unpack(file.read(limits.TEXT_BYTES), book), book)
