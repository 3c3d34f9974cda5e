"""`classify` on real clips as ordinary files hold them, and the detector on clear sounds in real rooms."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import earmark.core as em
import numpy as np
from earmark.core.dsp.noise import power, shaped_noise
from support.scenes import in_room, rooms, share_on_their_own
from timing import DATA

ROOMS = list(rooms(DATA, 44_100).values())
random = np.random.default_rng(0)


def pink(count, rate):
    return shaped_noise(random, count, rate)


def real_room(count, rate):
    room = ROOMS[random.integers(len(ROOMS))]
    first = random.integers(60 * room.rate)
    samples = em.Clip(room.samples[first : first + 20 * room.rate], room.rate).resampled(rate).samples[:count]
    return samples / np.sqrt(power(samples))


def padded(make_tone, snr_db):
    def pad(clip):
        samples = np.pad(clip.samples, 3 * clip.rate)
        level = np.sqrt(power(clip.without_padding().samples) / 10 ** (snr_db / 10))
        return samples + level * make_tone(len(samples), clip.rate)

    return pad


def beside_noise(clip):
    noise = shaped_noise(random, len(clip.samples), clip.rate, slope=random.choice([0, -1]))
    return np.column_stack([2 * clip.samples.std() * noise, clip.samples])


FORMS = {
    "Clean": lambda clip: clip.samples,
    "Pink, 40 dB": padded(pink, 40),
    "Room, 40 dB": padded(real_room, 40),
    "Room, 25 dB": padded(real_room, 25),
    "Beside noise": beside_noise,
}

print(f"| Set | {' | '.join(FORMS)} |\n|{'---|' * (len(FORMS) + 1)}")
for name in sys.argv[1:] or ["office", "impacts", "household"]:
    data = em.load(DATA / name)
    right = dict.fromkeys(FORMS, 0)
    for fold in sorted({token.fold for token in data.tokens}):
        model = em.train([token for token in data.tokens if token.fold != fold], cache=data.cache, finder=False)
        for token in (token for token in data.tokens if token.fold == fold):
            clip = token.clip()
            for form, make in FORMS.items():
                right[form] += model.classify(make(clip), clip.rate).best == token.label
    print(f"| {name} | {' | '.join(f'{100 * count / len(data):.1f}' for count in right.values())} |", flush=True)

slams = [token.clip() for token in em.load(DATA / "office").tokens if token.label == "doorslam"]
scenes = [in_room(slams, room, snr_db=20, pause=0.6) for room in ROOMS]
shares = [share_on_their_own(spans, em.detect(clip)) for clip, spans in scenes]
print(f"Door slams 0.6 s apart that are events of their own: {np.mean(shares):.1%}; worst room {min(shares):.0%}")
