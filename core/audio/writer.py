"""Writing finished audio files."""

import io
from pathlib import Path

import numpy as np
import soundfile

from ..common.errors import UsageError
from ..common.files import as_path, write_bytes
from .clip import Clip
from .sound import as_clip

_HIGHEST_FLAC_RATE = 655_350  # Hz


def write_audio(path: Path | str, clip: Clip, overwrite: bool = False) -> None:
    """Write a clip as a mono WAV or FLAC file.

    WAV loses nothing: it is 16-bit or 24-bit if that holds the samples exactly, and otherwise 32-bit float. FLAC is
    24-bit, and is turned down if it would clip. A failed write leaves any existing file as it was.

    Parameters
    ----------
    path : str or Path
        The file to write. The suffix ``.flac`` gives FLAC, and ``.wav`` or no suffix gives WAV. Missing folders are
        created.
    clip : Clip
        The samples, with full scale at ±1, and their rate in Hz. FLAC allows rates up to 655,350 Hz.
    overwrite : bool, default False
        Whether to replace a file that already exists.

    Raises
    ------
    EarmarkError
        If the format is not one of these, the file exists and `overwrite` is false, or the write fails.

    Examples
    --------
    >>> clip = em.read_clip("door.wav")
    >>> em.write_audio("door.flac", clip.resampled(16_000))
    >>> em.read_clip("door.flac").rate
    16000
    """
    path = as_path(path)
    clip = as_clip(clip)
    suffix = path.suffix.lower()
    if suffix == ".flac":
        if clip.rate > _HIGHEST_FLAC_RATE:
            raise UsageError(f"{path}: FLAC allows rates up to {_HIGHEST_FLAC_RATE:,} Hz; use .wav")
        _write_flac(path, clip, overwrite)
    elif suffix in (".wav", ""):
        write_wav(path, clip, overwrite)
    else:
        raise UsageError(f"{path}: Earmark writes .wav and .flac")


def write_wav(path: Path, clip: Clip, overwrite: bool = False, comment: str = "") -> None:
    """Write a mono WAV file at the least depth that holds the samples exactly: 16-bit, 24-bit or float."""
    samples, subtype = _exact_encoding(clip.samples)
    encoded = io.BytesIO()
    with soundfile.SoundFile(
        encoded, "w", samplerate=clip.rate, channels=1, subtype=subtype, format="WAV"
    ) as file:
        if comment:
            file.comment = comment
        file.write(samples)
    write_bytes(path, encoded.getvalue(), overwrite)


def _write_flac(path: Path, clip: Clip, overwrite: bool) -> None:
    peak = np.abs(clip.samples).max()
    samples = clip.samples / max(1, peak)
    encoded = io.BytesIO()
    soundfile.write(encoded, samples, clip.rate, subtype="PCM_24", format="FLAC")
    write_bytes(path, encoded.getvalue(), overwrite)


def _exact_encoding(samples: np.ndarray) -> tuple[np.ndarray, str]:
    """Return the array to give to libsndfile, and the name of the smallest subtype that loses nothing."""
    fits_integer_range = np.all((samples >= -1) & (samples < 1))
    if fits_integer_range:
        for bits in (16, 24):
            scaled = samples * np.float32(2 ** (bits - 1))
            if np.all(scaled == np.rint(scaled)):
                # libsndfile keeps the top bits of a 32-bit integer.
                return scaled.astype(np.int32) << (32 - bits), f"PCM_{bits}"
    return samples, "FLOAT"
