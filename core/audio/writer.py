"""Writing finished audio files."""

import io
from pathlib import Path

import numpy as np
import soundfile

from ..common.errors import UsageError
from ..common.files import write_bytes
from .clip import Clip


def write_audio(path: Path, clip: Clip, overwrite: bool = False) -> None:
    """FLAC, at 24 bits and turned down if it would clip; or WAV."""
    if path.suffix.lower() == ".flac" and clip.rate <= 655_350:
        encoded = io.BytesIO()
        soundfile.write(
            encoded, clip.samples / max(1, np.abs(clip.samples).max()), clip.rate, "PCM_24", format="FLAC"
        )
        write_bytes(path, encoded.getvalue(), overwrite)
    elif path.suffix.lower() in (".wav", ""):
        write_wav(path, clip, overwrite)
    else:
        raise UsageError(f"{path}: Earmark writes .wav and .flac")


def write_wav(path: Path, clip: Clip, overwrite: bool = False, comment: str = "") -> None:
    """Write at the least depth that holds the samples exactly: 16-bit, 24-bit or float."""
    samples, subtype = clip.samples, "FLOAT"
    for bits in (16, 24):
        steps = clip.samples * np.float32(2 ** (bits - 1))
        if np.all((steps == np.rint(steps)) & (clip.samples < 1) & (clip.samples >= -1)):
            samples, subtype = steps.astype(np.int32) << (32 - bits), f"PCM_{bits}"
            break
    encoded = io.BytesIO()
    with soundfile.SoundFile(encoded, "w", clip.rate, 1, subtype, format="WAV") as file:
        if comment:
            file.comment = comment
        file.write(samples)
    write_bytes(path, encoded.getvalue(), overwrite)
