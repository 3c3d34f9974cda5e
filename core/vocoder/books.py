"""The vocoder's codebooks: training them on tokens, and their file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..common.archive import reading_archive, write_archive
from ..common.errors import EarmarkError, naming
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.settings import Settings
from ..dataset.cache import FeatureCache
from ..dataset.survey import survey
from ..dataset.token import Token
from ..dsp.lpc import Lpc, levinson
from ..dsp.lpc_front_end import LpcSettings, sounding_frames
from ..vq.codebook import Codebook, ProductCodebook
from ..vq.lbg import design, design_gains
from .settings import VocoderSettings

FORMAT = 1
SUFFIX = ".codebook"
_MOST_TOKENS, _MOST_FRAMES = 1_000, 60_000
# With follow_level, loud frames get more codewords: each is drawn by this power of its share of the peak.
_LOUD_FRAMES = 0.25


@dataclass(frozen=True, eq=False)
class Book:
    """A codebook with the settings under which it means something."""

    settings: VocoderSettings
    codebook: Codebook | ProductCodebook

    @property
    def digest(self) -> bytes:
        digest = hashlib.sha256(self.settings.model_dump_json(exclude={"excitation"}).encode())
        for array in self.codebook.arrays("").values():
            digest.update(array.astype("<f8").tobytes())
        return digest.digest()[:12]


class _Header(Settings):
    format: int
    settings: VocoderSettings


def train_books(
    tokens: Sequence[Token],
    settings: VocoderSettings,
    cache: FeatureCache | None = None,
    problems: list[str] | None = None,
    progress: Progress = SILENT,
) -> list[Book]:
    """A book for each size up to the settings', which comes last. For a product code, the size is the gain's."""
    if not tokens:
        raise EarmarkError("there are no tokens to train the codebook on")
    settings = settings.for_rate(survey(tokens).rate)
    frames = _training_frames(
        tokens[:: -(-len(tokens) // _MOST_TOKENS)],
        settings,
        cache or FeatureCache(),
        [] if problems is None else problems,
        progress.part(0, 0.5),
    )
    if settings.codebook == "standard":
        sizes = design(frames, "IS", settings.bits, progress.part(0.5, 1)).codebooks
        return [Book(settings.changed(bits=bits), sizes[bits]) for bits in range(1, len(sizes))]
    shape = design(frames, "GO", settings.shape_bits, progress.part(0.5, 0.8)).codebooks[-1]
    sizes = design_gains(shape, frames, settings.gain_bits, progress.part(0.8, 1))
    return [
        Book(settings.changed(gain_bits=bits), ProductCodebook(shape, sizes[bits]))
        for bits in range(1, len(sizes))
    ]


def _training_frames(
    tokens: Sequence[Token],
    settings: VocoderSettings,
    cache: FeatureCache,
    problems: list[str],
    progress: Progress,
) -> Lpc:
    front_end = settings.model_dump_json(include=set(LpcSettings.model_fields))

    def frames(token: Token) -> np.ndarray:
        def compute() -> np.ndarray:
            clip = token.clip()
            with naming(token.name):
                return sounding_frames(clip, settings).autocorrelation.copy()

        return cache.fetch(f"vocoder {token.audio_key} {front_end}", compute, lasting=False)

    found = [rows for _, rows in map_skipping(frames, tokens, problems, progress)]
    if not found:
        raise EarmarkError("\n".join(["no token could be used to train the codebook", *problems]))
    weights = np.concatenate(
        [(rows[:, 0] / rows[:, 0].max()) ** (_LOUD_FRAMES * settings.follow_level) for rows in found]
    )
    reach = np.cumsum(weights + 0.01)
    drawn = np.searchsorted(reach, np.linspace(reach[0], reach[-1], min(len(reach), _MOST_FRAMES)) - 1e-9)
    return levinson(np.concatenate(found)[drawn])


def save_book(book: Book, path: Path, overwrite: bool = False) -> None:
    header = _Header(format=FORMAT, settings=book.settings)
    write_archive(path, "codebook", header.model_dump_json(indent=2), book.codebook.arrays("codebook"), overwrite)


def load_book(path: Path) -> Book:
    with reading_archive(path, "codebook", FORMAT) as (fields, arrays):
        settings = _Header.parse(fields).settings
        codebook = (ProductCodebook if settings.codebook == "product" else Codebook).from_arrays(
            arrays, "codebook"
        )
        parts = [codebook.shape, codebook.gain] if isinstance(codebook, ProductCodebook) else [codebook]
        for part, bits, taps in zip(parts, settings.index_bits, (settings.order + 1, 1), strict=False):
            if part.filters.shape != (2**bits, taps) or part.gains.min() <= 0:
                raise ValueError("its codewords do not fit its settings")
        return Book(settings, codebook)
