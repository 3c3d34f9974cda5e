"""The room test: five classes of office, taught from eight clips each, and their other clips laid over real rooms."""

import earmark.core as em
import numpy as np
from earmark.core.dsp.noise import power
from support.scenes import rooms
from timing import DATA

CLASSES = ["doorslam", "drawer", "keysDrop", "knock", "pageturn"]
RATE = 16_000
SAMPLE_SECONDS = 30


def taught_and_tested():
    office = [token for token in em.load(DATA / "office").tokens if token.label in CLASSES]
    sounds = [token.clip().resampled(RATE).samples for token in office]
    resampled = em.Dataset.from_arrays(sounds, RATE, [token.label for token in office]).tokens
    is_taught = [token.fold in ("1", "2") for token in office]
    taught = [token for token, chosen in zip(resampled, is_taught, strict=True) if chosen]
    return taught, [token for token in resampled if token not in taught]


def samples_and_rests():
    """For each room by name, its first 30 s as a background token, and the rest as a clip."""
    parts = {}
    for name, room in rooms(DATA, RATE).items():
        sample, rest = np.split(room.samples, [SAMPLE_SECONDS * RATE])
        [token] = em.Dataset.from_arrays([sample], RATE).tokens
        parts[name] = token._replace(is_background=True), em.Clip(rest, RATE)
    return parts


def room_scene(tokens, room, snr_db):
    """The first 3 s of each clip, shuffled and one every 4 s, over the looped room."""
    samples = np.resize(room.samples, (4 * len(tokens) + 4) * room.rate)
    true = []
    for place, index in enumerate(np.random.default_rng(0).permutation(len(tokens))):
        sound = tokens[index].clip().samples[: 3 * room.rate]
        start = 4 + 4 * place
        gain = np.sqrt(power(room.samples) * 10 ** (snr_db / 10) / power(sound))
        samples[start * room.rate :][: len(sound)] += gain * sound
        true.append(em.Event(start, start + len(sound) / room.rate, tokens[index].label))
    return em.Clip(samples, room.rate), true
