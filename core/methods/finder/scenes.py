"""Scenes: the stretches of real audio that a finder is taught from, each with all that is known about it."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...dataset.checked import CheckedStretch, merged_spans
from ...dataset.recording import Recording
from ...dataset.token import Token, class_names
from .design import Design

_CONTEXT_FRAMES = 64  # read on each side of a token, for the networks to see it in its place
_EDGE_FRAMES = 8  # a scene is not cut nearer than this to a token, if there is room

# Scenes are short enough that even a little checked audio makes several, which can be held out in turn.
_WANTED_SCENES = 16
_SCENE_FRAMES = (256, 1_500)
_SPARSE_SCENE_FRAMES = 384  # if there is too much checked audio to read, so that little is read with each token
_SCENE_LENGTHS = 8  # typical tokens that fit in a scene, at least

# These bound the time and memory that training takes, however much has been labelled.
_MOST_FRAMES = 130_000
_MOST_SAMPLES = 100_000_000
_MOST_TOKENS = 1_600
_MOST_SHARE_WITH_TOKENS = 0.7  # of the frames, if there is also audio without any

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Scene:
    """A stretch of a recording. Its times are in the recording's seconds."""

    recording: Recording
    channel: int | None
    """None until one has been chosen."""
    start: float
    end: float
    tokens: list[Token]
    """The labelled ones that reach into it."""
    rejected: list[Token]
    """Those marked as background."""
    known: list[Span]
    """Where anything that no token covers is none of the classes. Elsewhere, it may be one."""
    is_loose: bool = False
    """Whether it is one clip that was labelled as a whole, and so says nothing of how such a sound starts and ends."""
    is_tested: bool = False
    """Whether it holds checked audio, on which the finder can be tested."""
    weight: float = 1.0
    """In a test, how much checked audio each of its seconds stands for, against a scene that has tokens."""
    channels_taken: int = 1
    """How many scenes there are of the same time, on different channels."""

    @property
    def duration(self) -> float:
        return self.end - self.start


class _Contents(NamedTuple):
    """What is known of one recording."""

    recording: Recording
    tokens: list[Token]
    checked: list[Span]


def is_loose(token: Token, checked_digests: set[str]) -> bool:
    """Whether a token is a clip that was labelled as a whole."""
    return token.is_whole_recording and not token.is_instant and token.recording.digest not in checked_digests


def choose_scenes(
    in_recordings: Sequence[Token], loose: Sequence[Token], checked: Sequence[CheckedStretch], design: Design
) -> list[Scene]:
    """Return scenes for some labelled and background tokens, some loose clips, and the checked stretches."""
    by_digest: dict[str, _Contents] = {}
    for item in [*in_recordings, *checked]:
        contents = by_digest.setdefault(item.recording.digest, _Contents(item.recording, [], []))
        if isinstance(item, Token):
            contents.tokens.append(item)
        else:
            contents.checked.append((item.start, item.end))

    frame_seconds = design.framing.frame_seconds
    checked_seconds = sum(stretch.duration for stretch in checked)
    scene_seconds = frame_seconds * np.clip(checked_seconds / frame_seconds / _WANTED_SCENES, *_SCENE_FRAMES)
    most_seconds = min(_MOST_FRAMES * frame_seconds, _MOST_SAMPLES / design.framing.rate)
    if checked_seconds > most_seconds:
        scene_seconds = _SPARSE_SCENE_FRAMES * frame_seconds
    scene_seconds = max(float(scene_seconds), min(_SCENE_LENGTHS * design.typical_seconds, design.longest_seconds))
    scenes = []
    for contents in by_digest.values():
        scenes += _scenes_of(contents, scene_seconds, design)
    for token in loose:
        end = min(token.end, token.start + design.longest_seconds)
        scenes.append(
            Scene(token.recording, token.channel, token.start, end, [token._replace(end=end)], [], [], True)
        )
    return _within_budget(scenes, most_seconds)


def _scenes_of(contents: _Contents, scene_seconds: float, design: Design) -> Iterator[Scene]:
    frame_seconds = design.framing.frame_seconds
    recording = contents.recording
    tokens = sorted(contents.tokens, key=lambda token: token.start)
    starts = [token.start for token in tokens]
    latest_ends = list(accumulate((token.end for token in tokens), max))
    context = _CONTEXT_FRAMES * frame_seconds
    around_tokens = [(token.start - context, token.end + context) for token in tokens]
    wanted = _clipped(merged_spans([*around_tokens, *contents.checked]), 0, recording.duration)
    edge = _EDGE_FRAMES * frame_seconds
    uncuttable = [(token.start, token.start if token.is_instant else token.end) for token in tokens if token.label]

    for start, end in _cut(wanted, merged_spans(uncuttable), scene_seconds, edge, design.longest_seconds):
        nearby = tokens[bisect_left(latest_ends, start) : bisect_left(starts, end)]
        inside = [token for token in nearby if token.end > start]
        checked = _clipped(contents.checked, start, end)
        labelled = [token for token in inside if token.label]
        rejected = [token for token in inside if token.is_background]
        known = _clipped(merged_spans([*checked, *((token.start, token.end) for token in rejected)]), start, end)
        if labelled or known:
            yield Scene(recording, None, start, end, labelled, rejected, known, is_tested=bool(checked))


def on_channel(scene: Scene, channel: int, own: list[Token], channels_taken: int) -> Scene:
    """Return one channel of a scene, with its `own` tokens. The others may be faintly heard there, or may not."""
    elsewhere = [(token.start, token.end) for token in scene.tokens if token not in own]
    known = _without(scene.known, merged_spans(elsewhere))
    return replace(scene, channel=channel, tokens=own, known=known, channels_taken=channels_taken)


def _cut(spans: list[Span], uncuttable: list[Span], seconds: float, edge: float, longest: float) -> Iterator[Span]:
    """Cut spans into pieces of about so many seconds. A cut that is near a token moves to the pause after it.

    It moves no further than the `longest` that an event may last.
    """
    ends = [end + edge for _, end in uncuttable]
    for start, end in spans:
        while end - start > 1.5 * seconds:
            cut = start + seconds
            index = bisect_left(ends, cut)
            if index < len(uncuttable) and uncuttable[index][0] - edge < cut:
                token_end = uncuttable[index][1]
                next_start = uncuttable[index + 1][0] if index + 1 < len(uncuttable) else end
                cut = min(token_end + edge, (token_end + next_start) / 2, cut + longest)
            if cut >= end - edge:
                break
            yield start, cut
            start = cut
        yield start, end


def _clipped(spans: Iterable[Span], first: float, last: float) -> list[Span]:
    return [(max(start, first), min(end, last)) for start, end in spans if start < last and end > first]


def _without(spans: list[Span], holes: list[Span]) -> list[Span]:
    """Return the parts of some spans that lie outside all the holes, which are in order and do not overlap."""
    edges = [-np.inf, *(edge for hole in holes for edge in hole), np.inf]
    parts = []
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        parts += _clipped(spans, first, last)
    return parts


def _within_budget(scenes: list[Scene], most_seconds: float) -> list[Scene]:
    """Choose scenes with tokens from each class in turn, and fill up with a random sample of the others."""
    shuffled = [scenes[index] for index in np.random.default_rng(0).permutation(len(scenes))]
    with_tokens = [scene for scene in shuffled if scene.tokens]
    empty = [scene for scene in shuffled if not scene.tokens]
    seconds_for_empty = min(_seconds_of(empty), (1 - _MOST_SHARE_WITH_TOKENS) * most_seconds)
    chosen = _from_each_class(with_tokens, most_seconds - seconds_for_empty)

    # What the operator marked as background comes before the rest of the checked audio.
    empty.sort(key=lambda scene: not scene.rejected)
    ends = list(accumulate(scene.duration for scene in empty))
    chosen_empty = empty[: bisect_left(ends, most_seconds - _seconds_of(chosen)) + 1]

    sampled = [scene for scene in chosen_empty if not scene.rejected]
    share_with_tokens = _tested_share(chosen, with_tokens)
    sampled_weight = share_with_tokens / _tested_share(sampled, [scene for scene in empty if not scene.rejected])
    for scene in chosen_empty:
        chosen.append(replace(scene, weight=share_with_tokens if scene.rejected else sampled_weight))
    return chosen


def _from_each_class(scenes: list[Scene], most_seconds: float) -> list[Scene]:
    """Keep taking a scene of the class that has fewest tokens so far. Every class gets at least one."""
    waiting: dict[str, list[Scene]] = defaultdict(list)
    for scene in scenes:
        for label in class_names(scene.tokens):
            waiting[label].append(scene)
    chosen: dict[Scene, None] = {}
    counts: Counter[str] = Counter()
    seconds = 0.0
    while waiting:
        label = min(waiting, key=lambda label: (counts[label], label))
        is_full = seconds >= most_seconds or counts.total() >= _MOST_TOKENS
        if not waiting[label] or (is_full and counts[label] > 0):
            del waiting[label]
            continue
        scene = waiting[label].pop()
        if scene not in chosen:
            chosen[scene] = None
            counts.update(token.label for token in scene.tokens)
            seconds += scene.duration
    return list(chosen)


def _tested_share(chosen: list[Scene], everything: list[Scene]) -> float:
    """Return the share of some scenes' checked audio that was chosen, or 1 if none was."""
    chosen_seconds = _seconds_of(scene for scene in chosen if scene.is_tested)
    all_seconds = _seconds_of(scene for scene in everything if scene.is_tested)
    return chosen_seconds / all_seconds if chosen_seconds else 1.0


def _seconds_of(scenes: Iterable[Scene]) -> float:
    return math.fsum(scene.duration for scene in scenes)
