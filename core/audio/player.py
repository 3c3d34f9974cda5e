"""Playback. The stream stays open between sounds, so that the next one starts at once."""

from collections.abc import Sequence

import numpy as np

from .clip import Clip
from .devices import Device, Stream, find_device

_FADE_SECONDS = 0.01


class Voice:
    """Tracks of one length, of which one is heard. `track` and `loop` may be set from any thread."""

    def __init__(self, tracks: Sequence[Clip], rate: int, track: int = 0, loop: bool = False) -> None:
        resampled = [clip.resampled(rate).samples for clip in tracks]
        length = min(map(len, resampled))
        self._tracks = np.stack([samples[:length] for samples in resampled])
        self._tracks /= max(1.0, np.abs(self._tracks).max())  # turned down rather than clipped
        self._gains = np.eye(len(tracks), dtype=np.float32)[track]
        self._fade = _FADE_SECONDS * rate
        self._position = 0
        self.track: int | None = track
        """None fades the voice out for good."""
        self.loop = loop

    @property
    def fraction(self) -> float:
        return self._position / self._tracks.shape[1]

    @property
    def finished(self) -> bool:
        return (self.fraction >= 1 and not self.loop) or not self._gains.any()

    def mix_into(self, output: np.ndarray) -> None:
        """Add the next block. A change of track is a cross-fade, so it makes no click."""
        length, track = self._tracks.shape[1], self.track
        count = len(output) if self.loop else min(len(output), length - self._position)
        if count <= 0:
            return
        block = self._tracks.take(np.arange(self._position, self._position + count), axis=1, mode="wrap")
        steps = np.arange(1, count + 1, dtype=np.float32) / self._fade
        towards = np.where(np.arange(len(block)) == (-1 if track is None else track), 1, -1)
        gains = np.clip(self._gains[:, None] + towards[:, None] * steps, 0, 1)
        output[:count] += (gains * block).sum(axis=0)
        self._gains = gains[:, -1]
        self._position = (self._position + count) % length if self.loop else self._position + count


class Player:
    """`play` and `close` may block on the device; `stop` never does."""

    def __init__(self) -> None:
        self._stream: Stream | None = None
        self._device: Device | None = None
        self._voices: tuple[Voice, ...] = ()

    @property
    def is_running(self) -> bool:
        """False once the device has gone."""
        return bool((stream := self._stream) and stream.running)

    def play(self, tracks: Sequence[Clip], device: str = "", track: int = 0, loop: bool = False) -> Voice:
        if self._device is None or not self.is_running or device not in ("", self._device.name):
            self.close()
            self._device = found = find_device("output", device)
            options = {"samplerate": found.rate, "channels": min(found.channels, 2), "latency": 0.03}
            self._stream = Stream("output", found, self._is_idle, callback=self._fill, **options)
        voice = Voice(tracks, self._device.rate, track, loop)
        self.stop()
        self._voices = (*(fading for fading in self._voices[-2:] if not fading.finished), voice)
        return voice

    def stop(self) -> None:
        for voice in self._voices:
            voice.track = None

    def close(self) -> None:
        stream, self._stream, self._voices = self._stream, None, ()
        if stream:
            stream.close()

    def _is_idle(self) -> bool:
        return not self.is_running or all(voice.finished for voice in self._voices)

    def _fill(self, output: np.ndarray, frames: int, *_: object) -> None:
        mixed = np.zeros(frames, np.float32)
        for voice in self._voices:
            if not voice.finished:
                voice.mix_into(mixed)
        output[:] = mixed[:, None]
