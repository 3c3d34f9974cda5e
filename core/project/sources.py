"""Tokens from any SOURCE: a project, a folder or a manifest. Nothing is written."""

from dataclasses import dataclass, field
from pathlib import Path

from ..common.errors import EarmarkError, naming
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.recording import Recording, describe, identify
from ..dataset.token import Token
from .arrivals import arrival_tokens
from .gathering import Arrival, gather
from .project import Project, is_project


@dataclass
class Source:
    tokens: list[Token] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Inputs that were skipped, and why."""
    cache: FeatureCache = field(default_factory=FeatureCache)


def load_source(path: Path | str, progress: Progress = SILENT) -> Source:
    path = Path(path)
    with naming(path):
        path.stat()
    if is_project(path):
        with Project(path, read_only=True) as project:
            return Source(project.contents.token_list(), cache=FeatureCache(project.cache_file))
    gathered = gather([path])
    source = Source(notes=gathered.notes, problems=gathered.problems)

    def read(arrival: Arrival) -> tuple[Recording, str]:
        recording, repair = describe(arrival.path)
        return identify(recording, progress.quiet()), repair

    arrivals = list(gathered.arrivals.values())
    for arrival, (recording, repair) in map_skipping(
        read, arrivals, source.problems, progress.part(0, 1, "Reading")
    ):
        source.notes += [f"{recording.name}: {repair}"] * bool(repair)
        source.tokens += arrival_tokens(arrival, recording, source.problems)
    if source.problems and not source.tokens:
        raise EarmarkError("\n".join(source.problems))
    return source
