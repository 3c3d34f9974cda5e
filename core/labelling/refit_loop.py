"""When the running model is refitted, and which sounds it guesses at first."""

from operator import attrgetter
from typing import NamedTuple

from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dataset.token import Token
from ..methods.method import Method
from ..project.project import Project
from .guesses import Guess, guess_classes
from .learner import Learner, RunningModel

# The parts of a token that a fit depends on. Changing only a note, say, needs no refit.
_taught_by = attrgetter(
    "id", "recording", "start", "end", "channel", "band", "label", "is_background", "origin", "group"
)


class Round(NamedTuple):
    running_model: RunningModel | None
    """None until two classes have two readable tokens each."""
    guesses: dict[int, Guess]
    remaining: list[Token]
    """The unlabelled sounds that were left for later."""


class RefitLoop:
    """The loop of the Label page: refit if the labels have changed, then guess at what is still unlabelled.

    Keep one for as long as a project is open. After a few new labels, a round takes a fraction of a second.

    Parameters
    ----------
    settled_method : Method, optional
        A trained model's `method`. By default it is modulation, settled on the project's sounds at the first fit.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     ids = em.import_paths(project, "sounds").tokens
    ...     em.set_label(project, ids[:1], "")
    ...     result = em.RefitLoop().run_round(project)
    >>> result.guesses[ids[0]].prediction.best
    'door'
    """

    def __init__(self, settled_method: Method | None = None) -> None:
        self.learner = Learner(settled_method)
        self._taught: list[tuple[object, ...]] | None = None
        self._running_model: RunningModel | None = None

    def run_round(
        self, project: Project, current_id: int = 0, most_guesses: int | None = None, progress: Progress = SILENT
    ) -> Round:
        """Bring the running model up to date, and guess at the unlabelled sounds. Nothing is written.

        Parameters
        ----------
        project : Project
        current_id : int
            The sound that the operator is at. It and those after it are guessed at first.
        most_guesses : int, optional
            How many sounds to guess at. By default, all.
        progress : Progress, optional
            For following or cancelling the work.

        Returns
        -------
        Round
            With the `running_model`, the `guesses` by id, and the sounds `remaining` beyond `most_guesses`.
        """
        sounds = project.contents.sound_list()
        self._refit_if_changed(project, sounds, progress.part(0, 0.7))
        if self._running_model is None:
            return Round(None, {}, [])
        undecided = [sound for sound in sounds if not sound.is_decided]
        ahead = [sound for sound in undecided if sound.id >= current_id]
        behind = [sound for sound in undecided if sound.id < current_id]
        waiting = ahead + behind
        count = len(waiting) if most_guesses is None else most_guesses
        guesses = guess_classes(self._running_model.model, waiting[:count], project.cache, progress.part(0.7, 1))
        return Round(self._running_model, guesses, waiting[count:])

    def _refit_if_changed(self, project: Project, sounds: list[Token], progress: Progress) -> None:
        taught = [_taught_by(sound) for sound in sounds if sound.is_decided]
        if taught == self._taught:
            return
        try:
            self._running_model = self.learner.learn(sounds, project.cache, progress)
        except EarmarkError:
            self._running_model = None  # too few tokens can be read; training a model names them
        self._taught = taught
