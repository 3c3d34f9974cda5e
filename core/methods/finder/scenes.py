"""Scenes: the stretches of real audio that a finder is taught from, each with all that is known about it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...audio.channels import channel_with_sound
from ...audio.clip import Clip
from ...dataset.checked import CheckedStretch
from ...dataset.recording import Recording
from ...dataset.token import Token
from .design import Design

_CONTEXT_FRAMES = 64  # read on each side of a token, for the networks to see it in its place
_EDGE_FRAMES = 8  # a scene is not cut nearer than this to a token, if there is room

# Scenes are short enough that even a little checked audio makes several, which can be held out in turn.
_WANTED_SCENES = 16
_SCENE_FRAMES = (256, 1_500)
_SCENE_LENGTHS = 8  # typical tokens that fit in a scene, at least

# These bound the time and memory that training takes, however much has been labelled.
_MOST_SAMPLED = (70_000, 1_200)  # frames and tokens, in the even sample of the checked audio
_MOST_IN_ALL = (130_000, 1_600)
_MOST_TOKENS_OF_A_CLASS = 300  # beyond that sample

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Scene:
    """A stretch of one channel of a recording. Its times are in the recording's seconds."""

    recording: Recording
    channel: int | None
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
    """Whether it belongs to the even sample of the checked audio, on which the finder is tested."""

    @property
    def duration(self) -> float:
        return self.end - self.start

    def knows(self, start: float, end: float) -> bool:
        """Whether the middle of a span lies in this scene, where all is known."""
        middle = (start + end) / 2
        return any(first <= middle < last for first, last in self.known)

    def read(self, rate: int) -> np.ndarray:
        """Return its samples at a rate."""
        frames = Token(self.recording, self.start, self.end).frames()
        channel = channel_with_sound(frames, self.recording.rate) if self.channel is None else self.channel
        return Clip(frames[:, channel], self.recording.rate).resampled(rate).samples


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
    scene_seconds = max(float(scene_seconds), min(_SCENE_LENGTHS * design.typical_seconds, design.longest_seconds))
    scenes = []
    for contents in by_digest.values():
        scenes += _scenes_of(contents, scene_seconds, frame_seconds)
    for token in loose:
        end = min(token.end, token.start + design.longest_seconds)
        scenes.append(
            Scene(token.recording, token.channel, token.start, end, [token._replace(end=end)], [], [], True)
        )
    return _within_budget(scenes, frame_seconds)


def _scenes_of(contents: _Contents, scene_seconds: float, frame_seconds: float) -> Iterator[Scene]:
    recording = contents.recording
    tokens = sorted(contents.tokens, key=lambda token: token.start)
    starts = [token.start for token in tokens]
    latest_ends = list(accumulate((token.end for token in tokens), max))
    context = _CONTEXT_FRAMES * frame_seconds
    around_tokens = [(token.start - context, token.end + context) for token in tokens]
    wanted = _clipped(_merged([*around_tokens, *contents.checked]), 0, recording.duration)
    edge = _EDGE_FRAMES * frame_seconds
    uncuttable = [(token.start, token.start if token.is_instant else token.end) for token in tokens if token.label]

    for start, end in _cut(wanted, _merged(uncuttable), scene_seconds, edge):
        nearby = tokens[bisect_left(latest_ends, start) : bisect_left(starts, end)]
        inside = [token for token in nearby if token.end > start]
        checked = _clipped(contents.checked, start, end)
        channels = sorted({token.channel for token in inside if token.channel is not None})
        for channel in channels or [None]:
            own = [token for token in inside if token.channel in (None, channel)]
            rejected = [token for token in own if token.is_background]
            known = _merged([*checked, *((token.start, token.end) for token in rejected)])
            # A sound on another channel may be heard on this one too.
            elsewhere = [(token.start, token.end) for token in inside if token.label and token not in own]
            known = _clipped(_without(known, _merged(elsewhere)), start, end)
            labelled = [token for token in own if token.label]
            if labelled or known:
                yield Scene(recording, channel, start, end, labelled, rejected, known, is_tested=bool(checked))


def _cut(spans: list[Span], uncuttable: list[Span], seconds: float, edge: float) -> Iterator[Span]:
    """Cut spans into pieces of about so many seconds. A cut that is near a token moves to the pause after it."""
    ends = [end + edge for _, end in uncuttable]
    for start, end in spans:
        while end - start > 1.5 * seconds:
            cut = start + seconds
            index = bisect_left(ends, cut)
            if index < len(uncuttable) and uncuttable[index][0] - edge < cut:
                token_end = uncuttable[index][1]
                next_start = uncuttable[index + 1][0] if index + 1 < len(uncuttable) else end
                cut = min(token_end + edge, (token_end + next_start) / 2, cut + seconds)
            if cut >= end - edge:
                break
            yield start, cut
            start = cut
        yield start, end


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def _clipped(spans: Iterable[Span], first: float, last: float) -> list[Span]:
    return [(max(start, first), min(end, last)) for start, end in spans if start < last and end > first]


def _without(spans: list[Span], holes: list[Span]) -> list[Span]:
    """Return the parts of some spans that lie outside all the holes, which are in order and do not overlap."""
    edges = [-np.inf, *(edge for hole in holes for edge in hole), np.inf]
    parts = []
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        parts += _clipped(spans, first, last)
    return parts


def _within_budget(scenes: list[Scene], frame_seconds: float) -> list[Scene]:
    """Choose an even sample of the checked scenes, and then others from each class and from the background in turn."""
    shuffled = [scenes[index] for index in np.random.default_rng(0).permutation(len(scenes))]
    spent = np.zeros(2)
    token_counts: Counter[str] = Counter()
    chosen = []

    def choose(scene: Scene) -> None:
        chosen.append(scene)
        spent[:] += (scene.duration / frame_seconds, len(scene.tokens))
        token_counts.update(token.label for token in scene.tokens)

    waiting: dict[str, list[Scene]] = defaultdict(list)
    for scene in shuffled:
        if scene.is_tested and np.all(spent < _MOST_SAMPLED):
            choose(scene)
        else:
            for label in {token.label for token in scene.tokens + scene.rejected}:
                waiting[label].append(scene)

    seen: set[Scene] = set()
    while waiting:
        label = min(waiting, key=lambda label: (token_counts[label], label))
        has_enough = token_counts[label] >= _MOST_TOKENS_OF_A_CLASS or np.any(spent >= _MOST_IN_ALL)
        if not waiting[label] or (has_enough and token_counts[label] > 0):
            del waiting[label]
            continue
        scene = waiting[label].pop()
        if scene not in seen:
            seen.add(scene)
            choose(replace(scene, is_tested=False))
            token_counts[""] += len(scene.rejected)
    return chosen
