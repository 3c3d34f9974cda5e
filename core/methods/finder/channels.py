"""Reading a scene, and choosing which of its channels to teach from."""

from dataclasses import replace

import numpy as np

from ...audio.channels import channel_with_sound, step_powers
from ...audio.clip import Clip
from ...dataset.token import Token
from ...dsp.images import Framing
from .scenes import Scene, on_channel

_LEAST_SHARE_ON_MAIN = 0.1  # of a token's power on its best channel; with that, it is taught from the main one
_QUIET_PERCENTILE = 20
_ALIKE_CORRELATION = 0.5  # of two channels' levels over time; above it, they hold the same sounds
_MOST_TOKENLESS_CHANNELS = 3


def read_channels(scene: Scene, framing: Framing) -> list[tuple[Scene, np.ndarray]]:
    """Return a scene for each channel that has tokens or, if it is checked, other sounds; each with its samples."""
    rate = scene.recording.rate
    frames = Token(scene.recording, scene.start, scene.end).frames()
    main = channel_with_sound(frames, rate) if scene.channel is None else scene.channel
    scenes = [replace(scene, channel=main)]
    if frames.shape[1] > 1 and not scene.is_loose:
        scenes = _by_channel(scene, frames, main, min(max(round(framing.frame_seconds * rate), 2), len(frames)))
    return [(each, Clip(frames[:, each.channel], rate).resampled(framing.rate).samples) for each in scenes]


def _by_channel(scene: Scene, frames: np.ndarray, main: int, step: int) -> list[Scene]:
    powers = np.array([step_powers(samples, step) for samples in frames.T])
    rises = powers - np.percentile(powers, _QUIET_PERCENTILE, axis=1, keepdims=True)
    steps_a_second = scene.recording.rate / step

    def channel_of(token: Token) -> int:
        if token.channel is not None:
            return token.channel
        first = max(int((token.start - scene.start) * steps_a_second), 0)
        energies = rises[:, first : int((token.end - scene.start) * steps_a_second) + 1].sum(axis=1)
        return main if energies[main] >= _LEAST_SHARE_ON_MAIN * energies.max() else int(energies.argmax())

    tokens: dict[int, list[Token]] = {}
    for token in scene.tokens:
        tokens.setdefault(channel_of(token), []).append(token)
    for token in scene.rejected:
        tokens.setdefault(channel_of(token), [])
    tokens = tokens or {main: []}

    if scene.is_tested:
        levels = np.log(powers + 1e-20)
        others = [channel for channel in range(len(powers)) if channel not in tokens and powers[channel].any()]
        for channel in others[:_MOST_TOKENLESS_CHANNELS]:
            if not any(_are_alike(levels[channel], levels[taken]) for taken in tokens):
                tokens[channel] = []
    return [on_channel(scene, channel, own, len(tokens)) for channel, own in sorted(tokens.items())]


def _are_alike(one: np.ndarray, other: np.ndarray) -> bool:
    covariance = np.mean((one - one.mean()) * (other - other.mean()))
    return bool(covariance > _ALIKE_CORRELATION * one.std() * other.std())
