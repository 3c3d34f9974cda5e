"""Whether a paper's conclusions held on the tokens of a study."""

from collections.abc import Sequence
from typing import NamedTuple

from ..reports.parts import Grid


class Finding(NamedTuple):
    """One of a paper's conclusions, whether it held, and the figures that decided that."""

    claim: str
    held: bool
    evidence: str


def conclusions_grid(findings: Sequence[Finding], tested_tokens: int, notes: Sequence[str]) -> Grid:
    """Return a table of the findings, with a note on how far one token moves a percentage."""
    caution = (
        f"These are plain comparisons, not tests: one token is {100 / tested_tokens:.1f} points, "
        "so a small gap is chance."
    )
    rows = []
    for finding in findings:
        verdict = "held" if finding.held else "did not hold"
        rows.append((verdict, finding.claim, finding.evidence))
    return Grid(
        "The paper's conclusions, on this data",
        header=["Verdict", "Conclusion", "Evidence"],
        rows=rows,
        note=" ".join([caution, *notes]),
    )
