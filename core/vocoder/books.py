"""The vocoder's codebooks: training them on tokens, and their file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..common.archive import reading_archive, write_archive
from ..common.arrays import thinned
from ..common.errors import EarmarkError, naming
from ..common.files import as_path
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.settings import Settings
from ..common.skipping import raise_unless_skipping
from ..dataset.cache import FeatureCache
from ..dataset.dataset import Tokens, as_dataset
from ..dataset.survey import survey
from ..dataset.token import Token
from ..dsp.lpc import Lpc, levinson
from ..dsp.lpc_front_end import LpcSettings, sounding_frames
from ..vq.codebook import Codebook, ProductCodebook
from ..vq.lbg import design, design_gains
from .settings import VocoderSettings

FORMAT = 1
SUFFIX = ".codebook"
_DIGEST_BYTES = 12
# These two bound the time that training takes.
_MOST_TOKENS = 1_000
_MOST_FRAMES = 60_000
# With follow_level, loud frames get more codewords: a frame's weight is its share of its token's peak energy,
# raised to this power.
_LOUDNESS_EXPONENT = 0.25
_WEIGHT_FLOOR = 0.01  # added to every frame's weight, so that the quietest frames can still be drawn


@dataclass(frozen=True, eq=False)
class Book:
    """A codebook, together with the vocoder settings that it was trained for."""

    settings: VocoderSettings
    codebook: Codebook | ProductCodebook
    problems: tuple[str, ...] = ()
    """The tokens that training skipped, and why. They are not saved with it."""

    @property
    def digest(self) -> bytes:
        """A hash of the codewords and of every setting but the excitation. A bit stream names its book by it."""
        settings_json = self.settings.model_dump_json(exclude={"excitation"})
        digest = hashlib.sha256(settings_json.encode())
        for array in self.codebook.arrays("").values():
            digest.update(array.astype("<f8").tobytes())
        return digest.digest()[:_DIGEST_BYTES]


class _Header(Settings):
    """The JSON header of a codebook file."""

    format: int
    settings: VocoderSettings


def train_books(
    tokens: Tokens,
    settings: VocoderSettings | None = None,
    cache: FeatureCache | None = None,
    *,
    skip_bad: bool = False,
    progress: Progress = SILENT,
) -> list[Book]:
    """Train a vocoder codebook of each size, from 1 bit up to the size in the settings.

    Parameters
    ----------
    tokens : Dataset or list of Token
        The sounds to train on. They need no labels. At most 1,000 are used, evenly spaced through the sequence.
    settings : VocoderSettings, optional
        The analysis settings, and the kind and size of codebook. The rate is lowered to the tokens' own, if
        that is lower.
    cache : FeatureCache, optional
        Keeps the tokens' LPC frames between calls.
    skip_bad : bool
        Whether to leave out tokens that cannot be analysed, and list them in each book's `problems`.
    progress : Progress, optional
        Receives progress reports, and can cancel the training.

    Returns
    -------
    list of Book
        ``books[n - 1]`` has ``n`` bits, so the last has the size asked for. For a product code, ``n`` is the
        size of the gain codebook, and all the books share one shape codebook.

    Raises
    ------
    EarmarkError
        If there are no tokens, or none can be used; or, unless `skip_bad`, if any is missing, damaged or silent.

    Examples
    --------
    >>> books = em.train_books(em.load("sounds"), em.VocoderSettings(bits=3))
    >>> [len(book.codebook) for book in books]
    [2, 4, 8]
    """
    data = as_dataset(tokens, cache)
    if not data.tokens:
        raise EarmarkError("there are no tokens to train the codebook on")
    settings = (settings or VocoderSettings()).for_rate(survey(data.tokens).rate)
    chosen = thinned(data.tokens, _MOST_TOKENS)
    problems: list[str] = []
    autocorrelations = _autocorrelations(chosen, settings, data.cache, problems, progress.part(0, 0.5))
    raise_unless_skipping(problems, skip_bad)
    frames = _draw_frames(autocorrelations, favour_loud=settings.follow_level)
    if settings.codebook == "standard":
        codebooks = design(frames, "IS", settings.bits, progress.part(0.5, 1)).codebooks
    else:
        shape = design(frames, "GO", settings.shape_bits, progress.part(0.5, 0.8)).codebooks[-1]
        gains = design_gains(shape, frames, settings.gain_bits, progress.part(0.8, 1))
        codebooks = [ProductCodebook(shape, gain) for gain in gains]
    # The codebooks are indexed by their bits. The first has none, and so can encode nothing.
    return [Book(settings.with_size(bits), codebooks[bits], tuple(problems)) for bits in range(1, len(codebooks))]


def _autocorrelations(
    tokens: Sequence[Token],
    settings: VocoderSettings,
    cache: FeatureCache,
    problems: list[str],
    progress: Progress,
) -> list[np.ndarray]:
    """Return an array of shape (frames, order + 1) for each usable token, without the silence at its ends."""
    front_end = settings.model_dump_json(include=set(LpcSettings.model_fields))

    def analyse(token: Token) -> np.ndarray:
        clip = token.clip()
        with naming(token.name):
            return sounding_frames(clip, settings).autocorrelation.copy()

    def fetch(token: Token) -> np.ndarray:
        key = f"vocoder {token.audio_key} {front_end}"
        return cache.fetch(key, lambda: analyse(token), on_disk=False)

    autocorrelations = [array for _, array in map_skipping(fetch, tokens, problems, progress)]
    if not autocorrelations:
        raise EarmarkError("\n".join(["no token could be used to train the codebook", *problems]))
    return autocorrelations


def _draw_frames(autocorrelations: Sequence[np.ndarray], favour_loud: bool) -> Lpc:
    """Draw the training frames from the tokens' frames, by systematic sampling in proportion to their weights."""
    frames = np.concatenate(autocorrelations)
    if favour_loud:
        energies = [array[:, 0] for array in autocorrelations]
        shares_of_peak = np.concatenate([energy / energy.max() for energy in energies])
        weights = shares_of_peak**_LOUDNESS_EXPONENT
    else:
        weights = np.ones(len(frames))
    cumulative = np.cumsum(weights + _WEIGHT_FLOOR)
    positions = np.linspace(cumulative[0], cumulative[-1], min(len(frames), _MOST_FRAMES))
    # The small step back keeps rounding from moving a position on a boundary into the next frame.
    drawn = np.searchsorted(cumulative, positions - 1e-9)
    return levinson(frames[drawn])


def save_book(book: Book, path: Path | str, overwrite: bool = False) -> None:
    """Save a codebook, with its settings, to a file.

    Parameters
    ----------
    book : Book
        A book from `train_books` or `load_book`.
    path : str or Path
        The file to write. The usual suffix is `.codebook`.
    overwrite : bool, default False
        Whether to replace a file that exists.

    Raises
    ------
    EarmarkError
        If the file exists and `overwrite` is false, or if it cannot be written.

    Examples
    --------
    >>> books = em.train_books(em.load("sounds"), em.VocoderSettings(bits=3))
    >>> em.save_book(books[-1], "sounds.codebook")
    """
    header = _Header(format=FORMAT, settings=book.settings).model_dump_json(indent=2)
    arrays = book.codebook.arrays("codebook")
    write_archive(as_path(path), "codebook", header, arrays, overwrite)


def load_book(path: Path | str) -> Book:
    """Load a codebook that `save_book` saved.

    Parameters
    ----------
    path : str or Path
        The codebook file.

    Returns
    -------
    Book
        The codebook, with the settings that it was trained for.

    Raises
    ------
    EarmarkError
        If the file cannot be read, is damaged, or was saved by a newer Earmark.

    Examples
    --------
    >>> books = em.train_books(em.load("sounds"), em.VocoderSettings(bits=3))
    >>> em.save_book(books[-1], "sounds.codebook")
    >>> em.load_book("sounds.codebook").settings.bits
    3
    """
    with reading_archive(as_path(path), "codebook", FORMAT) as (fields, arrays):
        settings = _Header.parse(fields).settings
        if settings.codebook == "product":
            codebook = ProductCodebook.from_arrays(arrays, "codebook")
            _require_codewords(codebook.shape, bits=settings.shape_bits, order=settings.order)
            _require_codewords(codebook.gain, bits=settings.gain_bits, order=0)
        else:
            codebook = Codebook.from_arrays(arrays, "codebook")
            _require_codewords(codebook, bits=settings.bits, order=settings.order)
        return Book(settings, codebook)


def _require_codewords(codebook: Codebook, bits: int, order: int) -> None:
    """Raise ValueError unless the codebook has this size and order, and all its gains are positive."""
    if codebook.filters.shape != (2**bits, order + 1) or codebook.gains.min() <= 0:
        raise ValueError("its codewords do not fit its settings")
