"""A trained finder: networks that point at likely spans, and a verifier that names or rejects each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field
from scipy.special import expit, logit

from ...common.settings import Settings
from ...dsp.event import Event
from ...network.network import Network
from .candidates import Candidate, band_of
from .design import Design
from .verifier import Excerpt, Verifier, describe

THRESHOLD = 0.5
"""A finder's confidence is scaled so that this is the threshold that training chose."""
USUAL_MIDPOINT = 0.5
"""The score at that threshold, unless held-out audio shows that another is better."""

_SAY_IN_FINDING = 0.6  # the verifier's, against the networks', in whether a candidate is a taught sound
_MOST_LENIENT_SCORE = 0.6  # the benefit of the doubt may name a sound, but never makes it look certain
_DOUBT_POWER = (
    0.5  # a score is multiplied by this power of its class's share, since doubt between classes is common
)
_LEAST_SHARE = 1e-3
_SHARPNESS = 2  # shares are of this power of the scores, or the small scores of many classes would add up to doubt
_STEEPNESS = 2  # of the confidence against the score, in log odds
_DECIMALS = 4  # of a confidence; further ones vary with how a stream was cut into blocks


class FinderHeader(Settings):
    """What a model file holds of its finder, beside the arrays."""

    design: Design
    networks: int = Field(ge=1, le=16)
    midpoint: float = Field(gt=0, lt=1)


@dataclass(frozen=True, eq=False)
class Finder:
    classes: tuple[str, ...]
    design: Design
    networks: Sequence[Network]
    """Their outputs are averaged."""
    verifier: Verifier | None
    """None if every class is of instants, which the networks find alone."""
    midpoint: float = USUAL_MIDPOINT
    """The score whose confidence is `THRESHOLD`."""

    def outputs(self, images: np.ndarray) -> np.ndarray:
        """From images shaped (channels, frames, BANDS, 2), return outputs shaped (channels, frames, outputs)."""
        of_each = np.array([network.outputs(images) for network in self.networks])
        beliefs = of_each[..., : self.design.belief_columns]
        expit(beliefs, out=beliefs)
        return of_each.mean(axis=0)

    def is_instant(self, candidate: Candidate) -> bool:
        """Whether a candidate is only an onset, in which the verifier has no say."""
        return candidate.label is not None and self.design.is_instant[candidate.label]

    def scores(self, candidate: Candidate, excerpt: Excerpt, features: np.ndarray | None = None) -> np.ndarray:
        """Return a candidate's score for each class, from 0 to 1. `features` are its own, if they are at hand."""
        classes = len(self.classes)
        own_class = np.arange(classes) == candidate.label
        if self.verifier is None or self.is_instant(candidate):
            return candidate.belief * own_class
        if features is None:
            features = describe(self.design, excerpt, candidate.start, candidate.end)
        verdict = self.verifier.scores(features)
        belief = candidate.belief + _SAY_IN_FINDING * (1 - verdict[classes] - candidate.belief)
        shares = _shares(verdict[:classes], self.design) if candidate.label is None else own_class
        scores = np.minimum(belief * shares**_DOUBT_POWER, 1)
        best = float(scores.max())
        lenient = min(expit(logit(best) + excerpt.leniency(candidate, self.design.framing)), _MOST_LENIENT_SCORE)
        return scores * max(lenient / best, 1)

    def event_of(self, candidate: Candidate, scores: np.ndarray) -> Event:
        """Return a candidate as an event with its best class. Its label is left for a threshold to decide."""
        best = int(scores.argmax())
        low, high = band_of(candidate, best, self.design)
        confidence = confidence_of(float(scores[best]), self.midpoint)
        return Event(
            candidate.start, candidate.end, "", self.classes[best], confidence, candidate.channel, low, high
        )

    def header(self) -> FinderHeader:
        return FinderHeader(
            design=self.design,
            networks=len(self.networks),
            midpoint=self.midpoint,
        )

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = self.verifier.arrays("finder.verifier") if self.verifier else {}
        for number, network in enumerate(self.networks):
            arrays |= network.arrays(f"finder.network{number}")
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], header: FinderHeader, classes: tuple[str, ...]) -> Self:
        design = header.design
        if len(design.traits) != len(classes):
            raise ValueError("its finder has other classes")
        prefixes = [f"finder.network{number}" for number in range(header.networks)]
        networks = [Network.from_arrays(arrays, prefix, design.layer_shapes) for prefix in prefixes]
        verifier = None if all(design.is_instant) else Verifier.from_arrays(arrays, "finder.verifier", design)
        return cls(classes, design, networks, verifier, header.midpoint)


def confidence_of(score: float, midpoint: float) -> float:
    """Return a confidence that rises with a score, and is `THRESHOLD` at the `midpoint`."""
    return round(float(expit(_STEEPNESS * (logit(min(score, 1)) - logit(midpoint)))), _DECIMALS)


def _shares(values: np.ndarray, design: Design) -> np.ndarray:
    """Return a value for each class as its share among the classes of spans."""
    shares = np.where(design.is_instant, 0, np.maximum(values, _LEAST_SHARE) ** _SHARPNESS)
    return shares / (shares.sum() or 1)
