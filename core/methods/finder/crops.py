"""An endless supply of varied examples for a network, mixed from mel frames.

A crop is a short stretch of a real scene or of a place that holds no taught sound. It is sped up or slowed, moved in
pitch and coloured. Another place may be heard through it, and tokens may be laid on top.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from ...dsp.images import BANDS, BackgroundTracker, image_of
from ...dsp.strangers import random_curve
from .design import Design
from .material import Mark, Material
from .targets import Targets, targets_for

CROP_FRAMES = 128

# How a crop is chosen.
_REAL_SHARE = 0.7  # the rest are places with tokens laid on them
_AT_TOKEN_SHARE = 0.6  # of the real crops; the rest are anywhere in the checked audio
_REAL_PLACE_SHARE = 0.5  # of the places, if any were recorded; the rest are synthetic
_MIXED_SHARE = 0.5  # of all crops, which have a second one under them
_LAID_ON_REAL_SHARE = 0.3
_LAGGING_SHARE = 0.5  # of the places, whose noise has just swelled, so that the tracked background is too low
_MOST_LAG_DB = 15
_RARITY_POWER = 0.5  # a rare class's tokens are drawn more often, by this power of its rarity

# How it is varied. These are standard deviations.
_LOG_SPEED_SPREAD = 0.2
_SHIFT_SPREAD_BANDS = 0.9
_SHIFT_SHARE_OF_CLASS = 0.5  # of the spread in pitch among a class's own tokens, which adds to that
_COLOUR_SPREAD = 0.7  # in the natural logarithm of power
_COLOURS = 256

# How tokens are laid.
_SNR_DB = (-5, 26)
_QUIET_SNR_DB = (30, 55)
_QUIET_SHARE = 0.15
_CLEAREST_BANDS = 6
_LEAST_CLEARNESS_DB = 7  # a laid token is at least this far above the place, in the bands in which it is clearest
_SNR_SPREAD_DB = 4  # among the tokens of one crop
# The time from one start to the next, in lengths of the earlier token.
_USUAL_SPACING = (1.3, 5.0)
_QUICK_SPACING = (0.8, 1.5)
_OVERLAPPING_SPACING = (-0.2, 0.7)
_QUICK_SHARE = 0.3  # of the crops
_OVERLAPPING_SHARE = 0.25  # of the tokens, which get one of another class laid over them
_LEAST_FRAMES_LEFT = 8
_UNDER_TOKENS_DB = (5, 35)  # how far a second place lies under a scene's tokens
_UNDER_PLACE_DB = (0, 15)
_NOISE_LEFT = 0.05  # of its recording's background, under a token that is cut out
_SILENCE_SHARE = 0.01  # of the faintest band's background, which fills a crop beyond a short scene's end


class _Cutout(NamedTuple):
    """A sound without its background, ready to be laid elsewhere."""

    power: np.ndarray
    mean_power: np.ndarray
    mark: Mark
    marks: list[Mark]
    """The taught sounds in it, which may include neighbours."""
    source: Material
    place: float
    """The frame of its middle in the source."""
    pitch: float
    """The band around which it stands out."""


class _Crop(NamedTuple):
    power: np.ndarray
    background: np.ndarray
    """At its first frame."""
    marks: list[Mark]
    is_known: np.ndarray


def is_place(material: Material) -> bool:
    """Whether some audio is known to hold no taught sound, and is long enough to lay some on."""
    return not material.marks and len(material.power) >= CROP_FRAMES and bool(material.is_known.all())


def laying_gain(sound: np.ndarray, place: np.ndarray, snr_db: float) -> float:
    """Return the gain in power that lays a sound into a place at an SNR, or higher if it could not be heard there.

    Both are mean powers for each band. To teach a sound that cannot be heard is to teach that noise is that sound.
    """
    wanted = place.sum() / sound.sum() * 10 ** (snr_db / 10)
    clearest_bands = np.sort(sound / place)[-_CLEAREST_BANDS:]
    least = 10 ** (_LEAST_CLEARNESS_DB / 10) / np.exp(np.log(clearest_bands).mean())
    return float(max(wanted, least))


class Crops:
    """Makes batches from real material and from synthetic places. It is for one thread."""

    def __init__(self, design: Design, real: Sequence[Material], synthetic: Sequence[Material], seed: int) -> None:
        self._design = design
        self._random = np.random.default_rng(seed)
        self._synthetic_places = synthetic
        self._real_places = [material for material in real if is_place(material)]
        self._checked = [material for material in real if material.is_known.any() and not is_place(material)]
        has_checked_tokens = any(material.marks for material in self._checked)
        if has_checked_tokens:
            self._checked += self._real_places
        self._checked_ends = np.cumsum([material.is_known.sum() for material in self._checked])
        self._cutouts = [cutout for material in real for cutout in _cutouts_of(material, design)]

        labels = np.array([cutout.mark.label for cutout in self._cutouts])
        self._cutout_ends = np.cumsum(np.bincount(labels)[labels] ** -_RARITY_POWER)
        self._shift_spreads = {label: self._shift_spread(label) for label in set(labels.tolist())}
        self._usual_shift_spread = float(np.mean(list(self._shift_spreads.values())))
        self._colours = [self._new_colour() for _ in range(_COLOURS)]

    def batch(self, size: int) -> tuple[np.ndarray, Targets]:
        """Return images shaped (size, CROP_FRAMES, BANDS, 2), and their targets."""
        crops = [self._crop() for _ in range(size)]
        power = np.array([crop.power for crop in crops])
        background = np.array([BackgroundTracker(crop.background).follow(crop.power) for crop in crops])
        targets = [targets_for(crop.marks, crop.is_known, self._design) for crop in crops]
        values, weights = zip(*targets, strict=True)
        return image_of(power, background), Targets(np.array(values), np.array(weights))

    def _crop(self) -> _Crop:
        real = self._real_crop() if self._happens(_REAL_SHARE) else None
        crop = real or self._varied(self._place())
        is_all_known = bool(crop.is_known.all())
        if self._happens(_MIXED_SHARE):
            crop = self._mixed(crop, may_add_tokens=real is not None and is_all_known)
        if real is None:
            if self._happens(_LAGGING_SHARE):
                lag = 10 ** (-self._random.uniform(0, _MOST_LAG_DB) / 10)
                crop.background[:] *= lag * self._colours[self._random.integers(_COLOURS)] ** 0.5
            self._lay_tokens(crop, crop.power.mean(axis=0), most=CROP_FRAMES)
        elif is_all_known and self._happens(_LAID_ON_REAL_SHARE):
            self._lay_tokens(crop, 3 * crop.background, most=int(self._random.integers(1, 4)))
        crop.power[:] += _SILENCE_SHARE * crop.background.min()
        return crop

    def _real_crop(self) -> _Crop | None:
        """Return a crop at a token or in the checked audio, or None if the token that was drawn is a loose clip."""
        if self._checked and not self._happens(_AT_TOKEN_SHARE):
            return self._varied(self._checked[self._draw(self._checked_ends)])
        cutout = self._any_cutout()
        return None if cutout.source.is_loose else self._varied(cutout.source, cutout)

    def _place(self) -> Material:
        is_real = self._real_places and self._happens(_REAL_PLACE_SHARE)
        places = self._real_places if is_real else self._synthetic_places
        return places[int(self._random.integers(len(places)))]

    def _varied(self, material: Material, around: _Cutout | None = None) -> _Crop:
        speed, shift, colour = self._variation(around)
        length = CROP_FRAMES * speed
        frames = len(material.power)
        if around is None:
            origin = self._random.uniform(0, frames) - length / 2
        else:
            origin = around.place - self._random.uniform(0.15, 0.9) * length
        origin = max(min(origin, frames - 1 - length), 0.0)

        power = np.zeros((CROP_FRAMES, BANDS), np.float32)
        _add_warped(material.power, origin, speed, shift, colour, power)
        background = np.zeros((1, BANDS), np.float32)
        _add_warped(material.background, origin, speed, shift, colour, background)
        marks = [mark for mark in material.marks if mark.end > origin and mark.start < origin + length]
        source_frames = (origin + speed * np.arange(CROP_FRAMES) + 0.5).astype(int)
        is_known = material.is_known.take(source_frames, mode="clip")
        return _Crop(power, background[0], [mark.moved(origin, speed, shift) for mark in marks], is_known)

    def _mixed(self, crop: _Crop, may_add_tokens: bool) -> _Crop:
        """Return a crop with another under it: checked audio at about the same level, or else a fainter place."""
        other = None
        if may_add_tokens and not any(self._design.is_instant) and self._checked and self._happens(0.5):
            other = self._varied(self._checked[self._draw(self._checked_ends)])
        if other is not None and other.is_known.all():
            gain = np.exp(np.log(crop.background / other.background).mean() + self._random.normal(0, 0.5))
        else:
            other = self._varied(self._place())
            under_db = self._random.uniform(*(_UNDER_TOKENS_DB if crop.marks else _UNDER_PLACE_DB))
            gain = crop.power.mean() / other.power.mean() * 10 ** (-under_db / 10)
        gain = np.float32(gain)
        power = crop.power + gain * other.power
        return _Crop(power, crop.background + gain * other.background, crop.marks + other.marks, crop.is_known)

    def _lay_tokens(self, crop: _Crop, place_power: np.ndarray, most: int) -> None:
        """Add up to `most` tokens to a crop, one after another, above a background of this power in each band."""
        random = self._random
        snr_db = random.uniform(*(_QUIET_SNR_DB if self._happens(_QUIET_SHARE) else _SNR_DB))
        spacing = _QUICK_SPACING if self._happens(_QUICK_SHARE) else _USUAL_SPACING
        start = random.uniform(-0.1, 0.6) * CROP_FRAMES
        for count in range(most):
            cutout = self._any_cutout()
            if count == 0 and len(cutout.power) > CROP_FRAMES / 2:
                start -= random.uniform(0, len(cutout.power) - CROP_FRAMES / 2)  # so that its end is seen too
            length = self._lay(cutout, crop, start, place_power, snr_db)
            other = self._any_cutout()
            if self._happens(_OVERLAPPING_SHARE) and other.mark.label != cutout.mark.label:
                self._lay(other, crop, start + length * random.uniform(*_OVERLAPPING_SPACING), place_power, snr_db)
            start += length * random.uniform(*spacing) + 2
            if start > CROP_FRAMES - _LEAST_FRAMES_LEFT:
                return

    def _lay(self, cutout: _Cutout, crop: _Crop, start: float, place_power: np.ndarray, snr_db: float) -> float:
        """Add a varied token to a crop from some frame on, at about an SNR. Return how many frames it lasts."""
        speed, shift, colour = self._variation(cutout)
        snr_db = max(self._random.normal(snr_db, _SNR_SPREAD_DB), _SNR_DB[0])
        gain = laying_gain(cutout.mean_power * colour, place_power, snr_db)
        origin = -start * speed
        _add_warped(cutout.power, origin, speed, shift, colour * np.float32(gain), crop.power)
        crop.marks.extend(mark.moved(origin, speed, shift) for mark in cutout.marks)
        return cutout.mark.end / speed

    def _any_cutout(self) -> _Cutout:
        return self._cutouts[self._draw(self._cutout_ends)]

    def _variation(self, cutout: _Cutout | None) -> tuple[float, float, np.ndarray]:
        """Return a random speed, a shift in bands, and a gain for each band."""
        spread = self._shift_spreads[cutout.mark.label] if cutout else self._usual_shift_spread
        speed = float(np.exp(self._random.normal(0, _LOG_SPEED_SPREAD)))
        return speed, self._random.normal(0, spread), self._colours[self._random.integers(_COLOURS)]

    def _shift_spread(self, label: int) -> float:
        pitches = [each.pitch for each in self._cutouts if each.mark.label == label and not each.source.is_loose]
        own_spread = np.std(pitches) if pitches else 0
        return float(np.hypot(_SHIFT_SPREAD_BANDS, _SHIFT_SHARE_OF_CLASS * own_spread))

    def _new_colour(self) -> np.ndarray:
        tilt = np.linspace(-1, 1, BANDS) * self._random.normal()
        bumps = random_curve(self._random, BANDS, self._random.integers(2, 9))
        return np.exp(_COLOUR_SPREAD * (tilt + bumps)).astype(np.float32)

    def _happens(self, probability: float) -> bool:
        return self._random.random() < probability

    def _draw(self, cumulative_weights: np.ndarray) -> int:
        return int(cumulative_weights.searchsorted(self._random.random() * cumulative_weights[-1]))


def _cutouts_of(material: Material, design: Design) -> list[_Cutout]:
    """Cut out each token, and each brief sound that was marked as background."""
    brief_rejected = [mark for mark in material.rejected if mark.end - mark.start < CROP_FRAMES]
    cutouts = []
    for mark in material.marks + brief_rejected:
        first = min(max(int(mark.start) - 1, 0), len(material.power) - 1)
        power = material.power[first : max(int(mark.end) + 3, first + 1)]
        background = material.background[first]
        if not material.is_loose:
            power = np.maximum(power - 2 * background, 0) + _NOISE_LEFT * np.minimum(power, background)
        heard = [other for other in material.marks if _is_heard_with(other, mark, design)]
        if not np.isnan(mark.low):
            # Only its own band is taken, and the sounds that lie mostly in that.
            bands = np.arange(BANDS)
            is_outside = (bands < mark.low - 1) | (bands > mark.high + 1)
            power = np.where(is_outside, _NOISE_LEFT * np.minimum(power, background), power)
            heard = [
                other
                for other in heard
                if not abs(other.low + other.high - mark.low - mark.high) > mark.high - mark.low
            ]
        prominence = (power / background).sum(axis=0, dtype=float) ** 2
        cutouts.append(
            _Cutout(
                power=power,
                mean_power=power.mean(axis=0),
                mark=mark.moved(first),
                marks=[other.moved(first) for other in heard],
                source=material,
                place=(mark.start + mark.end) / 2,
                pitch=float(prominence @ np.arange(BANDS) / prominence.sum()),
            )
        )
    return cutouts


def _is_heard_with(other: Mark, mark: Mark, design: Design) -> bool:
    """Whether enough of another sound lies within a mark's span to be found there."""
    if design.is_instant[other.label]:
        return mark.start - 1 < other.start < mark.end + 1
    overlap = min(other.end, mark.end) - max(other.start, mark.start)
    return overlap > (other.end - other.start) / 2


@njit(nogil=True, cache=True, fastmath=True)
def _add_warped(
    source: np.ndarray, origin: float, speed: float, shift: float, gains: np.ndarray, target: np.ndarray
) -> None:
    """Add to `target` the `source` as played from frame `origin` at some speed, moved up `shift` bands and coloured.

    source: (source frames, bands). Beyond its ends it is silent, and beyond its bands it is like the outermost.
    gains: (bands,).
    target: (frames, bands), added to.
    """
    frames, bands = target.shape
    whole_shift = int(np.floor(shift))
    band_fraction = np.float32(shift - whole_shift)
    spectrum = np.empty(bands, np.float32)
    for frame in range(frames):
        position = origin + frame * speed
        if position < 0 or position > len(source) - 1:
            continue
        before = source[int(position)]
        after = source[min(int(position) + 1, len(source) - 1)]
        fraction = np.float32(position - int(position))
        for band in range(bands):
            spectrum[band] = before[band] * (1 - fraction) + after[band] * fraction
        for band in range(bands):
            upper = spectrum[min(max(band - whole_shift, 0), bands - 1)]
            lower = spectrum[min(max(band - whole_shift - 1, 0), bands - 1)]
            target[frame, band] += gains[band] * (upper * (1 - band_fraction) + lower * band_fraction)
