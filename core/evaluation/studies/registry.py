"""Running a study by its name."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from ...common.errors import UsageError
from ...common.progress import SILENT, Progress
from ...common.skipping import raise_unless_skipping
from ...dataset.cache import FeatureCache
from ...dataset.dataset import Tokens, as_dataset
from ...dataset.token import Token
from ..reports.parts import Part, Report
from .cowling import cowling_study
from .woodard import woodard_study

StudyName = Literal["woodard", "cowling"]


class _Study(NamedTuple):
    """A study's title, and the function that yields its parts as they are computed, with the conclusions last."""

    title: str
    run: Callable[[Sequence[Token], int, FeatureCache, list[str], Progress], Iterator[Part]]


_STUDIES = {
    "woodard": _Study("Woodard's study: LPC, VQ and HMMs", woodard_study),
    "cowling": _Study("Cowling and Sitte's study: LVQ and MLP", cowling_study),
}


def run_study(
    name: StudyName,
    tokens: Tokens,
    seed: int = 0,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    so_far: Callable[[Report], object] | None = None,
    *,
    skip_bad: bool = False,
) -> Report:
    """Repeat a paper's experiments on some tokens, and report which of its conclusions hold for them.

    Parameters
    ----------
    name : {"woodard", "cowling"}
        Woodard's study of LPC, VQ and HMMs, or Cowling and Sitte's comparison of LVQ with an MLP.
    tokens : Dataset or list of Token
        Labelled tokens of at least two classes. Unlabelled ones are ignored.
    seed : int
        Decides Woodard's split into halves, or which six tokens of each class Cowling and Sitte's study uses.
    cache : FeatureCache, optional
        Features that are already known. New ones are added to it.
    progress : Progress, optional
        Receives the progress, and can cancel the study.
    so_far : callable, optional
        Called each time that a table or figure is ready, with a report of the parts that are ready.
    skip_bad : bool
        Whether to leave out tokens that cannot be analysed, and list them in the report's `problems`.

    Returns
    -------
    Report
        The table of conclusions, followed by the paper's tables and figures. `save_report` writes them to a folder.

    Raises
    ------
    EarmarkError
        If fewer than two classes have usable tokens, or no token can be held out for testing; or, unless
        `skip_bad`, if a token is missing, damaged or silent.

    Examples
    --------
    >>> report = em.run_study("woodard", em.load("sounds"))
    >>> conclusions = report.parts[0]
    >>> conclusions.header
    ['Verdict', 'Conclusion', 'Evidence']
    """
    if name not in _STUDIES:
        raise UsageError(f"there is no study '{name}'; the studies are: {', '.join(_STUDIES)}")
    study = _STUDIES[name]
    data = as_dataset(tokens, cache)
    title = study.title
    if any(token.recording.synthetic for token in data.tokens):
        title += " (synthetic sounds)"

    problems: list[str] = []
    parts: list[Part] = []
    for part in study.run(data.tokens, seed, data.cache, problems, progress):
        raise_unless_skipping(problems, skip_bad)
        parts.append(part)
        if so_far is not None:
            so_far(Report(title, list(parts)))
    *experiments, conclusions = parts
    return Report(title, [conclusions, *experiments], tuple(dict.fromkeys(problems)))
