"""What the pages share. Each piece has one writer, is read-only to everyone else, and announces its changes."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSettings

from ...core.dataset.recording import Recording
from ...core.dataset.token import Token
from ...core.dsp.audition import Audition
from ...core.dsp.detector import DetectorSettings
from ...core.labelling.proposals import ProposedClass, proposed_class
from ...core.methods.model import Model
from ..playback import Playback
from .current_model import CurrentModel
from .learning import Learning
from .shared import Shared
from .workspace import Workspace


class State(Workspace):
    """The open project and the selection, with the other things that more than one page needs."""

    def __init__(self, preferences: QSettings) -> None:
        super().__init__(preferences)
        self.playback = Playback(self.jobs)
        self.current_model = CurrentModel(self)
        self.learning = Learning(self)
        self.audition = Shared(Audition())
        """How tokens are prepared for the ear. The Label page's toolbar writes it."""
        self.detector = Shared(DetectorSettings())
        """How sounds are found without a model. The Label page's Find bar writes it."""
        self.shown_recording: Shared[Recording | None] = Shared(None)
        """The recording in view. The Label page's viewer writes it."""
        self.test_tokens: Shared[Mapping[int, Token]] = Shared({})
        """A separate test set's tokens by id, which can be played but are not in the project. The Train page writes it."""

        self.project_closing.connect(self.playback.stop)
        self.audition.changed.connect(self._play_again)

    @property
    def model(self) -> Model | None:
        return self.current_model.model

    @property
    def is_saving(self) -> bool:
        """Whether an edit, or a change to the model, is still on its way to the disk."""
        return self.edit_lane.is_running or self.current_model.is_saving

    def proposed_class(self, token: Token) -> ProposedClass:
        return proposed_class(self.contents, token, self.learning.guesses)

    def select(self, ids: Sequence[int], current: int | None = None, play: bool = False) -> None:
        """Select some tokens, and play the current one if asked."""
        super().select(ids, current)
        if play and self.token:
            self.play(self.token)

    def play(self, token: Token) -> None:
        audition = self.audition.value
        self.playback.play(token, lambda: [audition.prepare(token.clip(), token.low, token.high)])

    def _play_again(self) -> None:
        """Restart the token that is playing, so that a change of speed or band is heard at once."""
        if isinstance(self.playback.subject, Token):
            self.play(self.playback.subject)
