"""Find more like these: training a finder on the labels so far, and searching the project with it."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from numbers import Integral
from operator import attrgetter
from typing import NamedTuple

from ..common.errors import EarmarkError, UsageError
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..dataset.dataset import Dataset
from ..dataset.recording import Recording
from ..dataset.token import class_names
from ..methods.finder.finder import Finder
from ..methods.finder.training import TrainedFinder, train_finder
from ..methods.finder.whole_recording import search_recording
from ..project.contents import Contents
from ..project.project import Project
from .finds import Find, Settled, Shortlist, best_of_each_class, offer

FINDS_IN_A_ROUND = 40
"""About two minutes of listening."""

_SPARE_FACTOR = 5  # a search keeps more than are offered, since the operator goes on deciding while it runs
_REPORT_SECONDS = (1, 15)  # the first and the longest wait between a search's early shortlists

# The parts of a token that a finder depends on. Changing only a note, say, needs no refit.
_taught_by = attrgetter(
    "recording.digest", "start", "end", "channel", "low", "high", "label", "is_background", "is_instant", "origin", "group"
)  # fmt: skip


class Found(NamedTuple):
    ids: list[int]
    """Of the proposals, the most confident first."""
    problems: list[str]


def find_more(
    project: Project,
    label: str | None = None,
    *,
    most: int = FINDS_IN_A_ROUND,
    skip_bad: bool = False,
    progress: Progress = SILENT,
) -> Found:
    """Propose the sounds in a project that are most like its labelled tokens. One token is enough.

    The best are proposed even if their confidence is low. Accept them with `set_label`, reject them with `reject`,
    and call this again: each round learns from those answers, and replaces the proposals that the last one left.
    Nothing is proposed in a checked stretch, or at a sound that was rejected or already has the class. A round does
    not enter the undo history.

    Parameters
    ----------
    project : Project
    label : str, optional
        The class to look for. By default the classes share the proposals equally.
    most : int
        How many to propose, at most.
    skip_bad : bool
        Whether to pass over recordings that cannot be read, and list them in the result's `problems`.
    progress : Progress, optional
        For following or cancelling the work.

    Returns
    -------
    Found
        With the `ids` of the proposals, the most confident first, and the `problems`.

    Raises
    ------
    EarmarkError
        If no token has a label, or none has `label`; or, unless `skip_bad`, if a recording cannot be read.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     report = em.import_paths(project, ["sounds", em.write_demo_scene("scene.wav")])
    ...     found = em.find_more(project, "door", most=2)
    ...     [project.contents.proposals[each].event.label for each in found.ids]
    ['door', 'door']
    """
    if isinstance(most, bool) or not isinstance(most, Integral) or most < 1:
        raise UsageError(f"`most` is a whole number from 1 up, and not {most!r}")
    if project.read_only:
        raise EarmarkError(f"{project.folder}: is open for reading only")
    if label is not None and label not in class_names(project.contents.tokens.values()):
        raise EarmarkError(f"no token is labelled '{label}'")
    problems: list[str] = []
    trained = FinderLoop().refit(project, problems, progress.part(0, 0.5))
    if trained is None:
        raise EarmarkError("label at least one sound first")
    raise_unless_skipping(problems, skip_bad)
    shortlist = Search(trained.finder, project.contents, label, most).run(problems, progress.part(0.5, 1))
    problems = list(dict.fromkeys(problems))
    raise_unless_skipping(problems, skip_bad)
    return Found(offer(project, shortlist, most), problems)


class FinderLoop:
    """Keeps a project's finder, and trains it again only when what it is taught from has changed."""

    def __init__(self) -> None:
        self._taught: object = None
        self._trained: TrainedFinder | None = None

    def refit(self, project: Project, problems: list[str], progress: Progress = SILENT) -> TrainedFinder | None:
        """Return the finder of the labels as they are now, or None if there are none. Use one thread at a time."""
        contents = project.contents
        # The finds in a stretch that has since been checked are about to be withdrawn, so they are not undecided.
        withdrawn = {each.id: None for each in contents.proposals.values() if each.proposer == "finder"}
        checked = contents.with_changes({"proposals": withdrawn}).decided_stretches()
        tokens = contents.token_list()
        if not any(token.label for token in tokens):
            return None
        taught = [_taught_by(token) for token in tokens if token.is_decided], checked
        if taught != self._taught:
            self._trained = train_finder(Dataset(tokens, cache=project.cache, checked=checked), problems, progress)
            self._taught = taught
        return self._trained


def teaches_the_same(before: Contents, after: Contents) -> bool:
    """A quick test that no label or checked stretch has changed. It may say no when none has."""
    return before.tokens is after.tokens and before.checked is after.checked


def recordings_to_search(contents: Contents) -> list[Recording]:
    """Return the recordings, less those that are checked throughout and the clips that are labelled as a whole."""
    done = {recording_id for recording_id, share in contents.checked_shares().items() if share >= 1}
    for token in contents.tokens.values():
        if token.is_decided and not token.is_instant and token.is_whole_recording:
            done.add(token.recording.id)
    return [recording for recording in contents.recording_list() if recording.id not in done]


class Search:
    """One pass of a finder over a project. It holds only the best finds, however much audio there is."""

    def __init__(self, finder: Finder, contents: Contents, label: str | None, most: int) -> None:
        self._finder = finder
        self._recordings = recordings_to_search(contents)
        self._classes: Collection[str] = finder.classes if label is None else [label]
        instants = zip(finder.classes, finder.design.is_instant, strict=True)
        self._instant_classes = {name for name, is_instant in instants if is_instant}
        self._settled = Settled(contents, self._instant_classes)
        self._most_held = _SPARE_FACTOR * most
        self._lock = threading.Lock()  # recordings are searched side by side
        self._finds: list[Find] = []
        self._searched: dict[int, float] = {}
        self._seconds_done = 0.0
        self._report_wait: float = _REPORT_SECONDS[0]
        self._reported_at = time.monotonic()

    def run(
        self, problems: list[str], progress: Progress = SILENT, report: Callable[[Shortlist], object] | None = None
    ) -> Shortlist:
        """Return the best finds. `report` is given the best so far now and then, on any thread.

        A recording that cannot be read to its end is named in `problems`.
        """
        total_seconds = sum(recording.duration for recording in self._recordings) or 1

        def search(recording: Recording) -> None:
            for events, seconds in search_recording(self._finder, recording):
                finds = [Find(recording.id, event._replace(label=event.best)) for event in events]
                with self._lock:
                    self._add(finds, recording.id, seconds)
                    progress.update(min(self._seconds_done / total_seconds, 1), "Looking for more")
                    if report and self._is_time_to_report():
                        report(self._shortlist())

        list(map_skipping(search, self._recordings, problems, progress.quiet()))
        return self._shortlist()

    def _add(self, finds: Sequence[Find], recording_id: int, seconds: float) -> None:
        for find in finds:
            if find.event.label in self._classes and not self._settled.covers(find):
                self._finds.append(find)
        if len(self._finds) > 2 * self._most_held:
            self._finds = best_of_each_class(self._finds, self._most_held)
        self._seconds_done += seconds - self._searched.get(recording_id, 0)
        self._searched[recording_id] = seconds

    def _is_time_to_report(self) -> bool:
        """The first finds are wanted at once, but a list that changes every second is hard to work through."""
        if not self._finds or time.monotonic() - self._reported_at < self._report_wait:
            return False
        self._reported_at = time.monotonic()
        self._report_wait = min(3 * self._report_wait, _REPORT_SECONDS[1])
        return True

    def _shortlist(self) -> Shortlist:
        finds = best_of_each_class(self._finds, self._most_held)
        return Shortlist(finds, dict(self._searched), self._classes, self._instant_classes)
