"""What every front end offers."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import numpy as np

from ...audio.clip import Clip
from ...common.settings import Settings
from ...dataset.survey import Survey
from ...dataset.token import Token

S = TypeVar("S", bound=Settings)

_FIRST_REVISION_WITH_BANDS = 2

FeatureKind = Literal["vector", "frames", "autocorrelations"]
"""What a front end gives for one sound.

- vector: one array shaped (features,), of the same length for every sound.
- frames: an array shaped (frames, features), with more frames for a longer sound.
- autocorrelations: frames of r(0)…r(M), from which LPC models can be made.
"""


class FrontEnd(ABC, Generic[S]):
    """Turns a sound into features. It learns nothing and never changes, so its features can be cached."""

    name: ClassVar[str]
    gives: ClassVar[FeatureKind]
    settings_type: ClassVar[type[Any]]
    """Its settings class, which must have a `rate`."""
    latest_revision: ClassVar[int] = 2
    """Raise it whenever `features` changes. Saved models keep their own `revision`, whose features must not change."""

    def __init__(self, settings: S, revision: int | None = None) -> None:
        self.settings = settings
        self.revision = self.latest_revision if revision is None else revision

    @property
    def rate(self) -> int:
        """The sample rate in Hz at which it analyses sound."""
        return dict(self.settings)["rate"]

    @property
    def cache_key(self) -> str:
        """A text that is equal for any two front ends which give the same features."""
        return f"{self.name} {self.revision} {self.settings.model_dump_json()}"

    @property
    def feature_weights(self) -> np.ndarray | None:
        """How much each feature of a vector should count in a distance, or None if all count equally."""
        return None

    @property
    def is_one_spectrum(self) -> bool:
        """Whether a vector's features are the bins of one spectrum, which should not be scaled one by one."""
        return False

    @property
    def selects_bands(self) -> bool:
        """Whether a sound that has a band should pass through `select_band` first. Revision 1 ignored bands."""
        return self.revision >= _FIRST_REVISION_WITH_BANDS

    def clip_of(self, token: Token) -> Clip:
        """Read the clip from which a token's features are computed."""
        return token.selected_clip() if self.selects_bands else token.clip()

    @abstractmethod
    def settled(self, survey: Survey) -> Self:
        """Return this front end with the settings that depend on the training tokens, such as its rate, filled in."""

    @abstractmethod
    def features(self, clip: Clip) -> np.ndarray:
        """Return the features of one sound. They depend on nothing but the clip, the settings and the revision."""
