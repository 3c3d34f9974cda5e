"""The bit stream: a header, the indices packed most significant bit first, and a CRC-32 of both."""

import math
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from ..common import limits
from ..common.errors import EarmarkError, naming
from ..common.files import as_path
from .books import Book
from .coding import Encoded, decode

SUFFIX = ".emvq"
_MAGIC = b"EMVQ"
_FORMAT = 1
_HEADER = struct.Struct("<4sH12sIII")  # the fields of _Header
_CHECKSUM = struct.Struct("<I")


class _Header(NamedTuple):
    """The fields at the start of a bit stream. The rate and the number of samples are the source's."""

    magic: bytes
    format: int
    book_digest: bytes
    rate: int
    samples: int
    frames: int


def pack(encoded: Encoded, book: Book) -> bytes:
    """Return the bit stream of a sound that was encoded with `book`."""
    header = _Header(
        magic=_MAGIC,
        format=_FORMAT,
        book_digest=book.digest,
        rate=encoded.rate,
        samples=encoded.samples,
        frames=len(encoded.indices),
    )
    body = _HEADER.pack(*header) + _pack_indices(encoded.indices, book.settings.index_bits)
    return body + _checksum(body)


def unpack(data: bytes, book: Book) -> Encoded:
    """Return the encoded sound in a bit stream, or raise if it is damaged or was not encoded with `book`."""
    if not data.startswith(_MAGIC) or len(data) < _HEADER.size + _CHECKSUM.size:
        raise EarmarkError("is not an Earmark bit stream")
    body = data[: -_CHECKSUM.size]
    if not data.endswith(_checksum(body)):
        raise EarmarkError("is damaged or cut short: its checksum is wrong")
    header = _Header(*_HEADER.unpack_from(body))
    if header.format > _FORMAT:
        raise EarmarkError(
            f"was written by a newer Earmark (format {header.format}; this one reads up to {_FORMAT})"
        )
    if header.book_digest != book.digest:
        raise EarmarkError("was encoded with another codebook")
    widths = book.settings.index_bits
    payload = body[_HEADER.size :]
    expected_bytes = math.ceil(header.frames * sum(widths) / 8)
    if not _is_within_limits(header) or len(payload) != expected_bytes:
        raise EarmarkError("is damaged: its header does not match its payload")
    indices = _unpack_indices(payload, header.frames, widths)
    return Encoded(indices, header.rate, header.samples)


def decode_file(path: Path | str, book: Book) -> Clip:
    """Decode a bit stream file to sound.

    Parameters
    ----------
    path : str or Path
        A `.emvq` file, as written by ``earmark-cli vocode --bit-stream`` or the Vocoder page.
    book : Book
        The codebook with which the sound was encoded.

    Returns
    -------
    Clip
        The sound, synthesised from noise, with the sample rate and length of its source.

    Raises
    ------
    EarmarkError
        If the file cannot be read, is damaged, or was encoded with another codebook.

    Examples
    --------
    >>> from pathlib import Path
    >>> from earmark.core.vocoder.bit_stream import pack
    >>> book = em.train_books(em.load("sounds").tokens, em.VocoderSettings(bits=3))[-1]
    >>> clip = em.read_clip("door.wav")
    >>> encoded = em.vocode(clip, book=book).encoded
    >>> size = Path("door.emvq").write_bytes(pack(encoded, book))
    >>> em.decode_file("door.emvq", book).duration == clip.duration
    True
    """
    path = as_path(path)
    with naming(path), path.open("rb") as file:
        data = file.read(limits.TEXT_BYTES)
        return decode(unpack(data, book), book)


def _checksum(body: bytes) -> bytes:
    return _CHECKSUM.pack(zlib.crc32(body))


def _is_within_limits(header: _Header) -> bool:
    """Return whether the header describes a sound whose rate and length a token may have."""
    if not limits.LOWEST_RATE <= header.rate <= limits.HIGHEST_RATE:
        return False
    most_samples = min(limits.TOKEN_SAMPLES, limits.TOKEN_SECONDS * header.rate)
    return 0 < header.samples <= most_samples and header.frames > 0


def _bit_positions(width: int) -> np.ndarray:
    """Return the positions of the bits of a `width`-bit number, the most significant first."""
    return np.arange(width)[::-1]


def _pack_indices(indices: np.ndarray, widths: Sequence[int]) -> bytes:
    """Pack indices of shape (frames, columns) frame by frame, with `widths` bits for the columns."""
    fields = []
    for column, width in zip(indices.T, widths, strict=True):
        fields.append((column[:, None] >> _bit_positions(width)) & 1)
    bits = np.hstack(fields).astype(np.uint8)
    return np.packbits(bits).tobytes()


def _unpack_indices(payload: bytes, frames: int, widths: Sequence[int]) -> np.ndarray:
    """Return the indices that `_pack_indices` packed, with shape (frames, columns)."""
    bits = np.unpackbits(np.frombuffer(payload, np.uint8), count=frames * sum(widths))
    field_ends = np.cumsum(widths)
    fields = np.split(bits.reshape(frames, -1), field_ends[:-1], axis=1)
    columns = [field @ 2 ** _bit_positions(width) for field, width in zip(fields, widths, strict=True)]
    return np.column_stack(columns)
