"""Loading the SOURCE argument of a command."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..common.progress import Progress
from .console import say

if TYPE_CHECKING:
    from ..dataset.dataset import Dataset


def load_with_notes(path: Path, problems: list[str], progress: Progress) -> "Dataset":
    """Load a source, print its notes, and add the inputs that it skipped to `problems`."""
    from ..project.sources import load_source

    source = load_source(path, progress)
    problems += source.problems
    say(*source.notes)
    return source
