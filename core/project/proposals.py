"""Spans that a detector or a model proposes, on their way into a project."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.detection import find_spans
from ..dataset.recording import Recording
from ..dataset.token import Token, fitted_band
from ..dsp.detector import DetectorSettings
from .project import Project


def propose(project: Project, found: Mapping[int, Sequence[Token]]) -> list[int]:
    """Replace the proposed spans of some recordings, by id. A sound that is a token already is not proposed."""
    with project.edit("Find sounds") as edit:
        settled: dict[int, list[tuple[float, float]]] = defaultdict(list)
        takes: dict[int, str] = {}
        for token in edit.contents.tokens.values():
            if token.recording.id in found and token.status == "proposed" and not (token.note or token.group):
                edit.remove(token)
                if token.proposal and token.confidence is None:
                    takes[token.recording.id] = token.proposal
            elif token.recording.id in found and (
                token.label or token.status or token.span != (0, token.recording.frames)
            ):
                settled[token.recording.id].append((token.start, token.end))
        added = []
        for recording_id, tokens in found.items():
            recording = edit.contents.recordings.get(recording_id)
            if recording is None or recording.storage == "removed":
                continue
            spans = sorted(settled[recording_id])
            reach = [0.0, *accumulate((end for _, end in spans), max)]
            for token in tokens:
                margin = min(token.duration / 4, 0.05)
                if reach[bisect_left(spans, (token.end - margin,))] <= token.start + margin:
                    proposal = token.proposal or takes.get(recording_id, "") * (token.confidence is None)
                    added.append(
                        edit.add(token._replace(recording=recording, status="proposed", proposal=proposal)).id
                    )
        return added


def propose_detected(
    project: Project,
    recordings: Sequence[Recording],
    settings: DetectorSettings,
    problems: list[str],
    progress: Progress = SILENT,
) -> list[int]:
    def detected(recording: Recording) -> list[Token]:
        low, high = fitted_band(settings.low, settings.high, recording.rate)
        spans = find_spans(
            recording, settings, project.cache, progress if len(recordings) == 1 else progress.quiet()
        )
        return [Token(recording, *span, low=low, high=high) for span in spans]

    found = {recording.id: tokens for recording, tokens in map_skipping(detected, recordings, problems, progress)}
    return propose(project, found)
