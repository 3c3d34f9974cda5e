"""Writing finished audio files."""

import io
from pathlib import Path

import numpy as np
import soundfile

from ..common.files import write_bytes
from .clip import Clip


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
