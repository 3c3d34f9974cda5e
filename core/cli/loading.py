"""Loading the SOURCE argument of a command."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..common.progress import Progress
from .console import say

if TYPE_CHECKING:
    from ..dataset.dataset import Dataset


def load_with_notes(
    path: Path,
    problems: list[str],
    progress: Progress,
    background: list[Path] | None = None,
    complete: bool = False,
) -> "Dataset":
    """Load a source and any `background` audio, print the notes, and add the skipped inputs to `problems`."""
    from ..project.backgrounds import with_background
    from ..project.sources import load_source

    source = load_source(path, progress, complete=complete)
    if background:
        source = with_background(source, background, skip_bad=True, progress=progress.quiet())
    problems += source.problems
    say(*source.notes)
    return source
