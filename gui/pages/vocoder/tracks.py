"""Preparing versions of a sound for playback, so that the listener can compare them."""

from ....core.audio.clip import Clip
from ....core.dsp.audition import audible_speed


def at_audible_speed(versions: list[Clip]) -> list[Clip]:
    """Return versions of one sound, all sped up or slowed down by the factor that makes the first audible."""
    speed = audible_speed(versions[0])
    return [Clip(clip.samples, round(clip.rate * speed)) for clip in versions]
