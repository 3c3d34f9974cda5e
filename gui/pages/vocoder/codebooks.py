"""Training the codebooks through which the current token is heard."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from ....core.common.progress import Progress
from ....core.dataset.token import Token
from ....core.project.project import Project
from ....core.vocoder.books import Book, train_books
from ....core.vocoder.settings import VocoderSettings
from ...jobs import Lane
from ...state import State

MAX_BITS = 9
"""The size of the largest codebook that the settings allow."""
TRAINING_SETS = [
    ("All tokens", "all"),
    ("All but this one", "others"),
    ("This token's class", "class"),
    ("The other classes", "rest"),
    ("The selected tokens", "selected"),
]
"""The caption and the name of each choice of tokens to train on."""


class _TokenFilter(NamedTuple):
    """A test for the tokens to train on, and a value that changes whenever the test does."""

    includes: Callable[[Token], bool]
    depends_on: object


class Codebooks(QObject):
    """Holds a codebook of every size, and trains them again when their settings or their tokens change."""

    trained = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._lane = Lane(state.jobs, "codebook")
        self.books: list[Book] = []
        """The codebooks of 1 bit, 2 bits and so on. It is empty during training, or with no tokens to train on."""
        self._training_tokens: list[Token] = []
        self._trained_for: object = None

    def train_if_stale(self, settings: VocoderSettings, training_set: str, current: Token) -> None:
        """Start training off the GUI thread, unless the codebooks are for these settings and tokens already."""
        # One training gives every size, and the excitation plays no part in it.
        if settings.codebook == "standard":
            largest = settings.changed(excitation="noise", bits=MAX_BITS)
        else:
            largest = settings.changed(excitation="noise", gain_bits=MAX_BITS)
        contents = self._state.contents
        token_filter = self._token_filter(training_set, current)
        wanted = (largest, contents, training_set, token_filter.depends_on)
        if wanted == self._trained_for:
            return

        def train(project: Project, progress: Progress) -> tuple[list[Token], list[Book]]:
            tokens = [token for token in contents.sound_list() if token_filter.includes(token)]
            books = train_books(tokens, largest, project.cache, skip_bad=True, progress=progress) if tokens else []
            return tokens, books

        self._trained_for = wanted
        self.books = []
        self._state.work(self._lane, train, self._keep, "Training the codebook")

    def book_for(self, settings: VocoderSettings) -> Book | None:
        """Return the codebook of the size in the settings, or None if there is none yet."""
        if not self.books:
            return None
        bits = settings.index_bits[-1]  # in a product code, it is the size of the gain codebook that varies
        return self.books[bits - 1]

    def were_trained_on(self, token: Token) -> bool:
        """Return whether any of a token's audio was in the latest training."""
        return any(_overlap(token, other) for other in self._training_tokens)

    def _token_filter(self, training_set: str, current: Token) -> _TokenFilter:
        if training_set == "all":
            return _TokenFilter(lambda token: True, depends_on=None)
        if training_set == "others":
            return _TokenFilter(lambda token: token.audio_key != current.audio_key, depends_on=current.id)
        if training_set == "class":
            return _TokenFilter(lambda token: token.label == current.label, depends_on=current.label)
        if training_set == "rest":
            return _TokenFilter(lambda token: token.label != current.label, depends_on=current.label)
        selection = frozenset(self._state.selection)
        return _TokenFilter(lambda token: token.id in selection, depends_on=selection)

    def _keep(self, result: tuple[list[Token], list[Book]]) -> None:
        self._training_tokens, self.books = result
        self.trained.emit()


def _overlap(token: Token, other: Token) -> bool:
    """Return whether two tokens share a stretch of the same audio."""
    return other.recording.digest == token.recording.digest and other.start < token.end and token.start < other.end
