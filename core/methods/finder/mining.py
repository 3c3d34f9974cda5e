"""Choosing the spans that the verifier learns from: what the networks pointed at, rightly or wrongly, and more."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from .candidates import Candidate, Decoder
from .finder import Finder
from .material import Mark, Material
from .verifier import Excerpt, describe

# A candidate is a token's if their overlap is more than the first share of their union, and no token's under the second.
_MATCHING_OVERLAP = 0.35
_STRAY_OVERLAP = 0.2

# The spread of a token's start, and the range of its end, in shares of its length. A tail is often lost in noise.
_START_JITTER = 0.06
_END_JITTER = (-0.3, 0.1)

_LOUDNESS_PREFERENCE = 3  # spans are drawn at frames in proportion to exp(this · the mean contrast)
_LENGTHS_PER_DRAWN_SPAN = 2
_MISTAKES_SHARE = 2 / 3  # of the negative examples, at most

# Which examples are kept first. A random part of 1 is added to each.
_REAL_TOKEN_PRIORITY = 2
_CANDIDATE_PRIORITY = 1
_REJECTED_PRIORITY = 2


class Searched:
    """Some material, and the candidates that a finder's networks gave in it."""

    def __init__(self, material: Material, finder: Finder) -> None:
        self.material = material
        self._design = finder.design
        image = material.image()
        self.excerpt = Excerpt(material.samples, image[..., 0].copy())
        self._features: dict[tuple[float, float], np.ndarray] = {}
        self.candidates: list[Candidate] = []
        if not material.is_loose:
            self.candidates = Decoder(finder.design, 1).push(finder.outputs(image[None]), last=True)

    @cached_property
    def loudness(self) -> np.ndarray:
        """The mean contrast of each frame."""
        return self.excerpt.contrast.mean(axis=1)

    def features(self, start: float, end: float) -> np.ndarray:
        """Return the verifier's features of a span in seconds. They are computed only once."""
        if (start, end) not in self._features:
            self._features[start, end] = describe(self._design, self.excerpt, start, end)
        return self._features[start, end]


class Example(NamedTuple):
    searched: Searched
    start: float
    end: float
    """Seconds into the material."""
    label: int
    """The number of classes stands for none of them."""
    kind: Literal["token", "mistake", "drawn"]
    priority: float

    def features(self) -> np.ndarray:
        return self.searched.features(self.start, self.end)


def choose_examples(searched: Sequence[Searched], finder: Finder, each_side: int) -> list[Example]:
    """Return up to `each_side` examples of the classes, and as many that are none of them."""
    design = finder.design
    random = np.random.default_rng(0)
    lengths = [mark.end - mark.start for each in searched for mark in each.material.marks]
    examples = []
    for each in searched:
        examples += _Miner(each, finder, random).examples(lengths)
    examples.sort(key=lambda example: -example.priority)

    # The classes take turns, so that a rare one is not crowded out.
    turns = np.zeros(design.belief_columns, int)
    ranked = []
    for example in examples:
        if example.kind == "token":
            ranked.append((turns[example.label], len(ranked), example))
            turns[example.label] += 1
    positives = [example for _, _, example in sorted(ranked)[:each_side]]
    mistakes = [example for example in examples if example.kind == "mistake"][: int(_MISTAKES_SHARE * each_side)]
    drawn = [example for example in examples if example.kind == "drawn"][: each_side - len(mistakes)]
    return positives + mistakes + drawn


class _Miner:
    """Gives every example that one piece of material offers. It counts in frames."""

    def __init__(self, searched: Searched, finder: Finder, random: np.random.Generator) -> None:
        self._searched = searched
        self._material = searched.material
        self._finder = finder
        self._random = random
        self._frame_seconds = finder.design.framing.frame_seconds
        self._none = len(finder.classes)
        self._marks = [mark for mark in self._material.marks if not finder.design.is_instant[mark.label]]
        self._edges = np.array([(mark.start, mark.end) for mark in self._marks]).reshape(-1, 2)

    def examples(self, lengths: Sequence[float]) -> list[Example]:
        examples, found = self._from_candidates()
        is_real = self._material.scene is not None
        for index, mark in enumerate(self._marks):
            priority = 0 if index in found else _REAL_TOKEN_PRIORITY if is_real else _CANDIDATE_PRIORITY
            examples.append(self._example(self._jittered(mark), "token", priority + self._random.random()))
        for mark in self._material.rejected:
            if mark.end - mark.start < 2 * max(lengths) and self._is_stray(mark):
                examples.append(self._example(mark, "mistake", _REJECTED_PRIORITY))
        return examples + self._drawn(lengths)

    def _from_candidates(self) -> tuple[list[Example], set[int]]:
        """Return the examples among the candidates, and the indices of the marks that have one."""
        examples = []
        found = set()
        for candidate in self._searched.candidates:
            if self._finder.is_instant(candidate):
                continue
            span = Mark(candidate.start, candidate.end, self._none).moved(0, self._frame_seconds)
            example = Example(
                self._searched, candidate.start, candidate.end, self._none, "mistake", candidate.belief
            )
            overlaps = self._overlaps(span)
            if overlaps.max(initial=0) > _MATCHING_OVERLAP:
                index = int(overlaps.argmax())
                found.add(index)
                priority = _CANDIDATE_PRIORITY + self._random.random()
                examples.append(example._replace(label=self._marks[index].label, kind="token", priority=priority))
            elif self._is_stray(span):
                examples.append(example)
        return examples, found

    def _drawn(self, lengths: Sequence[float]) -> list[Example]:
        """Return spans as long as tokens, drawn mostly at loud moments that are known to be none of the classes."""
        is_known = self._material.is_known
        if not is_known.any():
            return []
        weights = np.exp(_LOUDNESS_PREFERENCE * self._searched.loudness.astype(float)) * is_known
        typical_frames = self._finder.design.typical_seconds / self._frame_seconds
        count = int(is_known.sum() / typical_frames / _LENGTHS_PER_DRAWN_SPAN)
        examples = []
        for frame in self._random.choice(len(weights), count, p=weights / weights.sum()).tolist():
            length = lengths[int(self._random.integers(len(lengths)))]
            start = max(frame - length * self._random.uniform(0, 0.5), 0)
            span = Mark(start, start + length, self._none)
            if span.end < len(is_known) and self._is_stray(span, _STRAY_OVERLAP / 2):
                examples.append(self._example(span, "drawn", self._random.random()))
        return examples

    def _jittered(self, mark: Mark) -> Mark:
        length = mark.end - mark.start
        start = mark.start + length * self._random.normal(0, _START_JITTER)
        return mark._replace(start=max(start, 0), end=mark.end + length * self._random.uniform(*_END_JITTER))

    def _is_stray(self, span: Mark, most_overlap: float = _STRAY_OVERLAP) -> bool:
        """Whether a span is known to be no token."""
        middle = min(round((span.start + span.end) / 2), len(self._material.is_known) - 1)
        return bool(self._material.is_known[max(middle, 0)] and self._overlaps(span).max(initial=0) < most_overlap)

    def _overlaps(self, span: Mark) -> np.ndarray:
        """Return a span's overlap with each mark, as a share of their union."""
        starts, ends = self._edges.T
        shared = np.minimum(ends, span.end) - np.maximum(starts, span.start)
        return shared / (np.maximum(ends, span.end) - np.minimum(starts, span.start))

    def _example(self, span: Mark, kind: Literal["token", "mistake", "drawn"], priority: float) -> Example:
        start = span.start * self._frame_seconds
        return Example(self._searched, start, span.end * self._frame_seconds, span.label, kind, priority)
