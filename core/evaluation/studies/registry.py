"""The studies by name."""

from collections.abc import Callable, Sequence
from typing import Literal

from ...common.progress import SILENT, Progress
from ...dataset.cache import FeatureCache
from ...dataset.token import Token
from ..reports.parts import Report
from .cowling import cowling_study
from .woodard import woodard_study

StudyName = Literal["woodard", "cowling"]
_STUDIES = {
    "woodard": ("Woodard's study: LPC, VQ and HMMs", woodard_study),
    "cowling": ("Cowling and Sitte's study: LVQ and MLP", cowling_study),
}


def run_study(
    name: StudyName,
    tokens: Sequence[Token],
    seed: int = 0,
    cache: FeatureCache | None = None,
    problems: list[str] | None = None,
    progress: Progress = SILENT,
    so_far: Callable[[Report], object] = lambda report: None,
) -> Report:
    """`so_far` is called as each part is ready. The conclusions come last, and are then put first."""
    (title, study), parts = _STUDIES[name], []
    title += " (synthetic sounds)" * any(token.recording.synthetic for token in tokens)
    for part in study(tokens, seed, cache or FeatureCache(), [] if problems is None else problems, progress):
        parts.append(part)
        so_far(Report(title, list(parts)))
    return Report(title, [parts[-1], *parts[:-1]])
