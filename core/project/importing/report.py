"""What an import did."""

from dataclasses import dataclass, field
from pathlib import Path

from ...common.words import counted
from ...dataset.recording import Recording


@dataclass
class ImportReport:
    recordings: list[Recording] = field(default_factory=list)
    """Those that were added."""
    tokens: list[int] = field(default_factory=list)
    """The ids of the tokens that were added or given a label."""
    proposals: list[int] = field(default_factory=list)
    """The ids of the spans that were added as proposals."""
    recording_ids: dict[Path, int] = field(default_factory=dict)
    """For each audio file, the id of its recording, whether that is new or not."""
    known: int = 0
    """How many tokens were passed over because they had been imported before."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Each input that was skipped, and why."""
    checked: list[int] = field(default_factory=list)
    """The ids of the recordings that were marked as checked."""

    def summary(self) -> str:
        text = f"Imported {counted(len(self.recordings), 'recording')} and {counted(len(self.tokens), 'token')}"
        if self.proposals:
            text += f", with {counted(len(self.proposals), 'proposal')}"
        if self.checked:
            text += f"; {counted(len(self.checked), 'recording')} marked as checked"
        if self.known:
            text += f"; {counted(self.known, 'token')} had been imported before"
        if self.problems:
            text += f"; {len(self.problems):,} skipped"
        return text + "."
