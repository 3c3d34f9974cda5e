"""Playback. The stream stays open between sounds, so that the next one starts at once."""

from collections.abc import Sequence

import numpy as np

from .clip import Clip
from .devices import Device, Stream, find_device

_FADE_SECONDS = 0.01
_LATENCY_SECONDS = 0.03  # asked of PortAudio
_MOST_CHANNELS = 2
_MOST_FADING_VOICES = 2  # earlier sounds that may still be fading out when a new one starts


class Voice:
    """A sound being played. It has one or more tracks that run in step, and only one of them is heard.

    The tracks are cut to the length of the shortest. `track` and `loop` may be set from any thread.
    """

    def __init__(self, tracks: Sequence[Clip], rate: int, track: int = 0, loop: bool = False) -> None:
        self.track: int | None = track
        """The index of the track to be heard. None fades the voice out, which finishes it."""
        self.loop = loop

        resampled = [clip.resampled(rate).samples for clip in tracks]
        self._length = min(len(samples) for samples in resampled)
        self._tracks = np.stack([samples[: self._length] for samples in resampled])
        self._tracks /= max(1.0, np.abs(self._tracks).max())  # turned down rather than clipped
        self._gains = np.zeros(len(tracks), np.float32)
        self._gains[track] = 1
        self._fade_frames = _FADE_SECONDS * rate
        self._position = 0

    @property
    def fraction(self) -> float:
        """How far playback has got, from 0 to 1."""
        return self._position / self._length

    @property
    def finished(self) -> bool:
        """Whether the voice has played to its end, or has faded out."""
        reached_end = self.fraction >= 1 and not self.loop
        faded_out = not self._gains.any()
        return reached_end or faded_out

    def mix_into(self, output: np.ndarray) -> None:
        """Add the next samples to the one-dimensional `output`. A change of track is cross-faded to avoid a click."""
        count = len(output)
        if not self.loop:
            count = min(count, self._length - self._position)
        if count <= 0:
            return
        end = self._position + count
        block = self._tracks.take(np.arange(self._position, end), axis=1, mode="wrap")
        gains = self._next_gains(count)
        output[:count] += (gains * block).sum(axis=0)
        self._gains = gains[:, -1]
        self._position = end % self._length if self.loop else end

    def _next_gains(self, count: int) -> np.ndarray:
        """Return gains shaped (tracks, count), which ramp up to 1 for the chosen track and down to 0 for the rest."""
        chosen = self.track  # read once, because another thread may change it
        directions = np.array([1 if index == chosen else -1 for index in range(len(self._tracks))])
        ramp = np.arange(1, count + 1, dtype=np.float32) / self._fade_frames
        return np.clip(self._gains[:, None] + directions[:, None] * ramp, 0, 1)


class Player:
    """Plays one sound at a time on an output device. `play` and `close` may block on the device; `stop` never does."""

    def __init__(self) -> None:
        self._stream: Stream | None = None
        self._device: Device | None = None
        self._voices: tuple[Voice, ...] = ()  # replaced whole, because PortAudio's thread reads it

    @property
    def is_running(self) -> bool:
        """Whether a stream is open and its device is still there."""
        stream = self._stream  # read once, because another thread may close it
        return stream is not None and stream.running

    def play(self, tracks: Sequence[Clip], device: str = "", track: int = 0, loop: bool = False) -> Voice:
        """Fade out whatever is playing, start a new voice and return it.

        An empty `device` means the one that is already open, or else the system's default.
        """
        output = self._open_device(device)
        voice = Voice(tracks, output.rate, track, loop)
        self.stop()
        fading = [earlier for earlier in self._voices[-_MOST_FADING_VOICES:] if not earlier.finished]
        self._voices = (*fading, voice)
        return voice

    def stop(self) -> None:
        """Fade out whatever is playing, and leave the stream open."""
        for voice in self._voices:
            voice.track = None

    def close(self) -> None:
        """Stop at once and release the device."""
        stream = self._stream
        self._stream = None
        self._voices = ()
        if stream is not None:
            stream.close()

    def _open_device(self, name: str) -> Device:
        """Return the output device of this name, after opening a stream on it unless one is already running."""
        if self._device is not None and self.is_running and name in ("", self._device.name):
            return self._device
        self.close()
        device = find_device("output", name)
        self._device = device
        self._stream = Stream(
            "output",
            device,
            self._is_idle,
            callback=self._fill_output,
            samplerate=device.rate,
            channels=min(device.channels, _MOST_CHANNELS),
            latency=_LATENCY_SECONDS,
        )
        return device

    def _is_idle(self) -> bool:
        return not self.is_running or all(voice.finished for voice in self._voices)

    def _fill_output(self, output: np.ndarray, frames: int, _time: object, _status: object) -> None:
        """Write the mix of the voices to every channel of `output`. PortAudio calls this on its own thread."""
        mixed = np.zeros(frames, np.float32)
        for voice in self._voices:
            if not voice.finished:
                voice.mix_into(mixed)
        output[:] = mixed[:, None]
