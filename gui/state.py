"""What the pages share: the project, the selection and the model. Widgets subscribe to it."""

import dataclasses
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Signal

from ..core.common.files import safe_name, unused_path
from ..core.common.progress import Progress
from ..core.dataset.cache import FeatureCache
from ..core.dataset.recording import Recording
from ..core.dataset.token import Token
from ..core.dsp.audition import Audition
from ..core.dsp.detector import DetectorSettings
from ..core.methods.learner import Learner, Lesson, Suggestion
from ..core.methods.model import Model
from ..core.methods.model_file import load_model, save_model
from ..core.project.contents import Contents
from ..core.project.models import saved_models
from ..core.project.project import Project
from .jobs import JobRunner
from .playback import LANE, Playback
from .theme import theme

T = TypeVar("T")
EDITS = "edits"
_SAVING = "saving the model"
_LASTING_LANES = {EDITS, _SAVING, LANE, "devices", "warm-up"}  # the others' work is about one project


class State(QObject):
    project_closing = Signal()
    project_changed = Signal()
    contents_changed = Signal()
    selection_changed = Signal()
    suggestions_changed = Signal()
    lesson_changed = Signal()
    model_changed = Signal()
    told = Signal(str, list, bool)
    """A message, its details, and whether it is about a problem."""
    page_wanted = Signal(str)
    recording_wanted = Signal()

    def __init__(self, preferences: QSettings) -> None:
        super().__init__()
        self.preferences = preferences
        self.jobs = JobRunner()
        self.playback = Playback(self.jobs)
        self.project: Project | None = None
        self.contents = Contents()
        self.selection: Sequence[int] = ()
        self._current: int | None = None
        self.model: Model | None = None
        self.audition, self.detector = Audition(), DetectorSettings()
        self.shown: Recording | None = None
        """The recording in view on the Label page."""
        self.model_path: Path | None = None
        """Where the project keeps the model, if it does."""
        self.guests: Mapping[int, Token] = {}
        """Tokens of a separate test set, which can be heard but are not in the project."""
        self.learner = Learner()
        self.lesson: Lesson | None = None
        self.suggestions: Mapping[int, Suggestion] = {}
        """What the model makes of unlabelled tokens, by id. They are not stored, and cannot be undone."""
        self._colours: dict[str, str] = {}
        self._opening = 0

    # The project

    @property
    def cache(self) -> FeatureCache:
        return self.project.cache if self.project else FeatureCache()

    def recent_projects(self) -> list[Path]:
        stored: Any = self.preferences.value("recent", [], list)
        return [Path(folder) for folder in stored]

    def projects_folder(self) -> Path:
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        return Path(str(self.preferences.value("projects_folder", str(Path(documents, "Earmark")))))

    def open_project(self, folder: Path, create: bool = False, then: Callable[[], object] | None = None) -> None:
        """The open project stays open if this one cannot be opened."""
        if self.project and self.project.folder == folder.absolute():
            self.page_wanted.emit("Label")
            return
        self._opening += 1
        attempt = self._opening

        def opened(project: Project) -> None:
            if attempt != self._opening:
                self.jobs.run(EDITS, lambda _: project.close(), replace=False)
                return
            self._switch_to(project)
            recent = [project.folder, *(other for other in self.recent_projects() if other != project.folder)]
            self.preferences.setValue("recent", [str(other) for other in recent[:8]])
            for path in saved_models(project)[:1]:
                self.open_model(path)
            self.page_wanted.emit("Label")
            if then:
                then()

        self.jobs.run(EDITS, lambda _: Project(folder, create), opened, replace=False)

    def with_project(self, name: str, then: Callable[[], object]) -> None:
        """Call `then` with a project open, making one of this name if none is."""
        if self.project:
            then()
        else:
            self.new_project(name, then)

    def new_project(self, name: str, then: Callable[[], object]) -> None:
        self.open_project(unused_path(self.projects_folder() / safe_name(name, 60).replace(".", " ")), True, then)

    def close_project(self) -> None:
        self._opening += 1
        self._switch_to(None)

    def _switch_to(self, project: Project | None) -> None:
        self.project_closing.emit()
        self.playback.stop()
        self.jobs.cancel_where(lambda job: job.lane not in _LASTING_LANES)
        if old := self.project:
            self.jobs.run(EDITS, lambda _: old.close(), replace=False)  # after its last edits
        self.project, self.selection, self._current, self.model = project, (), None, None
        self.learner, self.lesson, self.suggestions, self.model_path = Learner(), None, {}, None
        self._adopt(project.contents if project else Contents())
        for signal in (
            self.project_changed,
            self.contents_changed,
            self.selection_changed,
            self.model_changed,
            self.lesson_changed,
        ):
            signal.emit()

    # Edits

    def edit(self, change: Callable[[Project], T], then: Callable[[T], object] | None = None) -> None:
        """Edits run in order, off the GUI thread, and show once they are on the disk."""
        if project := self.project:
            self.work(EDITS, lambda *_: change(project), then, replace=False)

    def work(
        self,
        lane: str,
        work: Callable[[Project, Progress], T],
        then: Callable[[T], object] | None = None,
        title: str = "",
        replace: bool = True,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run a job on the open project. Its result is dropped if another project has been opened since."""
        project = self.project
        if project is None:
            return

        def done(result: T) -> None:
            if project is self.project:
                self.refresh()
                if then:
                    then(result)

        self.jobs.run(lane, lambda progress: work(project, progress), done, failed, title, replace)

    def refresh(self) -> None:
        if self.project and self.project.contents is not self.contents:
            self._adopt(self.project.contents)
            self.contents_changed.emit()

    def _adopt(self, contents: Contents) -> None:
        self.contents = contents
        self._colours = {sound_class.name: sound_class.colour for sound_class in contents.classes.values()}

    def undo(self) -> None:
        self._step(Project.undo)

    def redo(self) -> None:
        self._step(Project.redo)

    def _step(self, step: Callable[[Project], list[int]]) -> None:
        def show(ids: list[int]) -> None:
            if present := [token_id for token_id in ids[:1] if token_id in self.contents.tokens]:
                self.select(present)

        self.edit(step, show)

    def colour(self, label: str) -> str:
        return self._colours.get(label, theme.colours.muted)

    def proposal(self, token: Token) -> tuple[str, float | None]:
        """The class proposed for a token, if any, and the confidence in it."""
        if token.label or token.status == "background":
            return "", None
        suggestion = None if token.proposal else self.suggestions.get(token.id)
        if suggestion is None:
            return token.proposal, token.confidence
        label, _, confidence = suggestion.prediction
        return label * (label in self._colours), confidence  # its class may have been renamed since

    # The selection

    @property
    def token(self) -> Token | None:
        """The current token. It follows the operator from page to page."""
        return self.contents.tokens.get(self._current or 0)

    def select(self, ids: Sequence[int], current: int | None = None, play: bool = False) -> None:
        current = current or next(iter(ids), None)
        if (ids, current) != (self.selection, self._current):
            self.selection, self._current = ids, current
            self.selection_changed.emit()
        if play and self.token:
            self.play(self.token)

    def step(self, direction: int) -> None:
        """Select the next or the previous token, on pages that list none."""
        ids = sorted(self.contents.tokens)
        if ids:
            at = bisect_left(ids, self._current or 0) + (direction if self.token else 0)
            self.select([ids[min(max(at, 0), len(ids) - 1)]])

    def play(self, token: Token) -> None:
        audition = self.audition
        self.playback.play(token, lambda: [audition.prepare(token.clip(), token.low, token.high)])

    # The rest

    def open_model(self, path: Path) -> None:
        own = self.project and path.parent == self.project.folder / "models"
        self.jobs.run(
            "model", lambda _: load_model(path), lambda model: self.set_model(model, path if own else None)
        )

    def set_model(self, model: Model, path: Path | None) -> None:
        self.jobs.cancel("model")
        self.model, self.model_path = model, path
        self.model_changed.emit()

    def adjust_model(self, **changes: Any) -> None:
        """Change its thresholds or its detector's limits, in the project's copy too."""
        if self.model:
            model, path = dataclasses.replace(self.model, **changes), self.model_path
            self.set_model(model, path)
            if path:
                self.jobs.run(_SAVING, lambda _: save_model(model, path, overwrite=True))

    def write_out(self, path: Path, write: Callable[[], object]) -> None:
        """Write a file off the GUI thread, and say where it is."""
        self.jobs.run("export", lambda _: write(), lambda _: self.tell(f"Wrote {path}."), replace=False)

    def tell(self, message: str, details: Sequence[str] = (), problem: bool = False) -> None:
        self.told.emit(message, list(details), problem)
