"""The open project, the jobs that work on it, and the selection."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Signal

from ...core.common.files import safe_name, unused_path
from ...core.common.progress import Progress
from ...core.dataset.cache import FeatureCache
from ...core.dataset.token import Token
from ...core.project.contents import Contents
from ...core.project.project import Project
from ..jobs import JobRunner, Lane
from ..theme import theme

T = TypeVar("T")

_MOST_RECENT_PROJECTS = 8
_MOST_NAME_BYTES = 60


class Workspace(QObject):
    project_closing = Signal()
    """The project is about to be replaced. It is emitted even if none is open."""
    project_changed = Signal()
    contents_changed = Signal()
    selection_changed = Signal()
    told = Signal(str, list, bool)
    """A message for the operator, its details, and whether it is about a problem."""
    page_wanted = Signal(str)
    recording_wanted = Signal()
    stretch_wanted = Signal(object)
    """The Label page should show and select the span and band of a token that is not in the project."""

    def __init__(self, preferences: QSettings) -> None:
        super().__init__()
        self.preferences = preferences
        self.jobs = JobRunner()
        # Any page may queue work in these, which keeps each kind of work in order.
        self.edit_lane = Lane(self.jobs, "edits", outlives_project=True)
        self.import_lane = Lane(self.jobs, "import")
        self.copy_lane = Lane(self.jobs, "copy")
        self.export_lane = Lane(self.jobs, "export")
        self._project: Project | None = None
        self._contents = Contents()
        self._colours: dict[str, str] = {}
        self._selection: Sequence[int] = ()
        self._current_id: int | None = None
        self._open_requests = 0  # counts them, so that only the latest takes effect
        self.jobs.changed.connect(self.refresh)  # a job that was cancelled at its very end may have committed

    # The project

    @property
    def project(self) -> Project | None:
        return self._project

    @property
    def contents(self) -> Contents:
        """The snapshot that the window shows. It is empty if no project is open."""
        return self._contents

    @property
    def cache(self) -> FeatureCache:
        return self._project.cache if self._project else FeatureCache()

    def recent_projects(self) -> list[Path]:
        stored: Any = self.preferences.value("recent", [], list)
        return [Path(folder) for folder in stored]

    def projects_folder(self) -> Path:
        """Return where new projects are made."""
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        default = Path(documents, "Earmark")
        return Path(str(self.preferences.value("projects_folder", str(default))))

    def open_project(self, folder: Path, create: bool = False, then: Callable[[], object] | None = None) -> None:
        """Open a project in the background, and then call `then`. If that fails, the open project stays open."""
        if self._project and self._project.folder == folder.absolute():
            self.page_wanted.emit("Label")
            return
        self._open_requests += 1
        request = self._open_requests

        def use(project: Project) -> None:
            if request != self._open_requests:
                self._close_after_edits(project)
                return
            self._switch_to(project)
            self._remember(project.folder)
            self.page_wanted.emit("Label")
            if then:
                then()

        self.edit_lane.run(lambda _: Project(folder, create), use, replace=False)

    def with_project(self, name: str, then: Callable[[], object]) -> None:
        """Call `then` with a project open, first making one of this name if none is."""
        if self._project:
            then()
        else:
            self.new_project(name, then)

    def new_project(self, name: str, then: Callable[[], object]) -> None:
        """Make and open a project in the projects folder, and then call `then`."""
        folder_name = safe_name(name, _MOST_NAME_BYTES).replace(".", " ")
        self.open_project(unused_path(self.projects_folder() / folder_name), create=True, then=then)

    def close_project(self) -> None:
        self._open_requests += 1
        self._switch_to(None)

    def _switch_to(self, project: Project | None) -> None:
        self.project_closing.emit()
        self.jobs.cancel_where(lambda job: not job.lane.outlives_project)
        if self._project:
            self._close_after_edits(self._project)
        self._project = project
        self._selection = ()
        self._current_id = None
        self._set_contents(project.contents if project else Contents())
        self.project_changed.emit()
        self.contents_changed.emit()
        self.selection_changed.emit()

    def _close_after_edits(self, project: Project) -> None:
        self.edit_lane.run(lambda _: project.close(), replace=False)

    def _remember(self, folder: Path) -> None:
        others = [other for other in self.recent_projects() if other != folder]
        recent = [folder, *others][:_MOST_RECENT_PROJECTS]
        self.preferences.setValue("recent", [str(path) for path in recent])

    # Work on the project

    def edit(self, change: Callable[[Project], T], then: Callable[[T], object] | None = None) -> None:
        """Queue an edit. Edits run in order, off the GUI thread, and show once they are on the disk."""
        self.work(self.edit_lane, lambda project, _: change(project), then, replace=False)

    def work(
        self,
        lane: Lane,
        work: Callable[[Project, Progress], T],
        then: Callable[[T], object] | None = None,
        title: str = "",
        replace: bool = True,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run a job on the open project, if there is one. Its result is dropped if that project has been closed."""
        project = self._project
        if project is None:
            return

        def done(result: T) -> None:
            if project is not self._project:
                return
            self.refresh()
            if then:
                then(result)

        lane.run(lambda progress: work(project, progress), done, failed, title, replace)

    def refresh(self) -> None:
        """Show the project's latest snapshot, if a job has changed it."""
        if self._project and self._project.contents is not self._contents:
            self._set_contents(self._project.contents)
            self.contents_changed.emit()

    def _set_contents(self, contents: Contents) -> None:
        self._contents = contents
        self._colours = {sound_class.name: sound_class.colour for sound_class in contents.classes.values()}

    def undo(self) -> None:
        self.edit(Project.undo, self._select_first_touched)

    def redo(self) -> None:
        self.edit(Project.redo, self._select_first_touched)

    def _select_first_touched(self, ids: list[int]) -> None:
        if ids and ids[0] in self._contents.sounds:
            self.select(ids[:1])

    def colour(self, label: str) -> str:
        """Return a class's colour, or a neutral one for a name that is no class."""
        return self._colours.get(label, theme.colours.muted)

    # The selection

    @property
    def selection(self) -> Sequence[int]:
        """The ids of the selected tokens and proposed spans."""
        return self._selection

    @property
    def token(self) -> Token | None:
        """The current token or proposed span. It follows the operator from page to page."""
        return self._contents.sounds.get(self._current_id or 0)

    def select(self, ids: Sequence[int], current: int | None = None) -> None:
        """Select some ids. The current one is `current`, or else the first."""
        if current is None and ids:
            current = ids[0]
        if ids != self._selection or current != self._current_id:
            self._selection = ids
            self._current_id = current
            self.selection_changed.emit()

    def step(self, direction: int) -> None:
        """Select the next (1) or the previous (−1) token by id, for pages that list none."""
        ids = sorted(self._contents.sounds)
        if not ids:
            return
        position = bisect_left(ids, self._current_id or 0)
        if self.token:  # if it has been deleted, the position is its successor's already
            position += direction
        position = min(max(position, 0), len(ids) - 1)
        self.select([ids[position]])

    # Telling the operator

    def write_out(self, path: Path, write: Callable[[], object]) -> None:
        """Call `write` off the GUI thread, and then say where the file is."""
        self.export_lane.run(lambda _: write(), lambda _: self.tell(f"Wrote {path}."), replace=False)

    def tell(self, message: str, details: Sequence[str] = (), problem: bool = False) -> None:
        self.told.emit(message, list(details), problem)
