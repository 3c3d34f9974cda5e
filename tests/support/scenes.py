"""Long test scenes made from real clips and synthetic noise, and the scoring of what is found in them."""

import numpy as np
import soundfile
from earmark.core.audio.clip import Clip
from earmark.core.audio.reader import read_clip
from earmark.core.dataset.demo import RATE, demo_clip
from earmark.core.dsp.detector import detect
from earmark.core.dsp.event import Event
from earmark.core.dsp.noise import power, shaped_noise
from earmark.core.methods.finder.matching import Comparison, match_events, score_events
from earmark.core.methods.registry import make_method
from earmark.core.methods.training import train
from earmark.core.project.formats.labels import read_labels
from earmark.core.stream.listener import Listener


def scene(tokens, snr_db, seed=0, every=4.0, rate=None):
    """One clip every 4 s in shuffled order, in pink noise. Returns it, and each clip's (start, end, label)."""
    random, rate = np.random.default_rng(seed), rate or tokens[0].recording.rate
    samples, truth = 0.002 * shaped_noise(random, int((len(tokens) * every + 2) * rate), rate), []
    for place, index in enumerate(random.permutation(len(tokens))):
        clip, start = tokens[index].clip().without_padding().resampled(rate), 1 + place * every
        room = samples[int(start * rate) :][: len(clip.samples)]
        room += clip.samples[: len(room)] * 0.002 * np.sqrt(10 ** (snr_db / 10) / power(clip.samples))
        truth.append((start, start + clip.duration, tokens[index].label))
    return Clip(samples, rate), truth


def demo_scene(labels, first=200):
    """Synthetic sounds that are in no demo set, from 3.5 s on and 3 s apart."""
    samples = np.random.default_rng(first).normal(0, 5e-4, int((3 + 3 * len(labels)) * RATE))
    for place, label in enumerate(labels):
        sound = demo_clip(label, first + place).samples
        samples[int((3.5 + 3 * place) * RATE) :][: len(sound)] += sound
    return Clip(samples, RATE)


def drifting_noise(seconds, rate=16_000, seed=0):
    """Pink noise and mains hum whose levels wander by about ±6 dB, over tens of seconds."""
    random, times = np.random.default_rng(seed), np.arange(int(seconds * rate)) / rate

    def wander():
        knots = np.arange(0, seconds + 8, 8)
        return 10 ** (np.interp(times, knots, random.uniform(-6, 6, len(knots))) / 20)

    phase = 2 * np.pi * (50 * times + 0.5 * np.sin(times / 7))
    hum = sum(np.sin(harmonic * phase) / harmonic for harmonic in (1, 2, 3, 5, 7))
    return Clip(0.003 * (shaped_noise(random, len(times), rate) * wander() + hum * wander()), rate)


def rooms(data, rate):
    """Each real ambience, by name."""
    paths = [path for path in sorted((data / "ambience").iterdir()) if path.suffix in (".mp3", ".ogg")]
    return {path.stem: read_clip(path).resampled(rate) for path in paths}


def in_room(clips, room, snr_db, pause):
    """The clips in turn over a looped room, with `pause` seconds between them. Returns it, and each clip's span."""
    starts = 4 + np.cumsum([0, *(clip.duration + pause for clip in clips)])
    samples = np.resize(room.samples, round((starts[-1] + 1) * room.rate))
    wanted_power = power(room.samples) * 10 ** (snr_db / 10)
    spans = []
    for clip, start in zip(clips, starts, strict=False):
        sound = clip.resampled(room.rate).samples
        samples[round(start * room.rate) :][: len(sound)] += sound * np.sqrt(wanted_power / power(sound))
        spans.append(Event(start, start + clip.duration))
    return Clip(samples, room.rate), spans


def in_quick_succession(tokens, every):
    """The tokens in shuffled order, starting `every` seconds apart in faint noise. Returns it, and each one's span."""
    random = np.random.default_rng(0)
    rate = tokens[0].recording.rate
    samples = random.normal(0, 1e-4, round((6 + every * len(tokens)) * rate))
    spans = []
    for place, index in enumerate(random.permutation(len(tokens))):
        clip = tokens[index].clip()
        start = 4 + every * place
        samples[round(start * rate) :][: len(clip.samples)] += clip.samples
        spans.append(Event(start, start + clip.duration, tokens[index].label))
    return Clip(samples, rate), spans


def named_events(model, clip):
    return [event for event in Listener(clip.rate, 1, model).push(clip.samples, last=True) if event.label]


def share_on_their_own(true, found):
    """The share of true sounds that are matched by an event which holds the middle of no other."""
    middles = np.array([(sound.start + sound.end) / 2 for sound in true])
    single = [event for event in found if np.sum((event.start < middles) & (middles < event.end)) <= 1]
    return len(match_events(true, single, by_class=False)) / len(true)


def onset_counts(true_onsets, found_onsets, tolerance):
    """Hits, true onsets and found onsets. Sound for onsets that are further apart than twice the tolerance."""
    hits = sum(any(abs(found - onset) <= tolerance for found in found_onsets) for onset in true_onsets)
    return np.array([hits, len(true_onsets), len(found_onsets)])


def f1(counts):
    return 2 * counts[0] / (counts[1] + counts[2])


def held_out_scene_score(source, snr_db, folds=None):
    """For each fold, a model of the others listens to a scene of it."""
    recordings = []
    for fold in folds or sorted({token.fold for token in source.tokens}):
        model = train([token for token in source.tokens if token.fold != fold], make_method(), source.cache)
        clip, truth = scene([token for token in source.tokens if token.fold == fold], snr_db)
        named = named_events(model, clip)
        recordings.append(Comparison(clip.duration, [Event(*event) for event in truth], named))
    return score_events(recordings)


def delayed_pair(clip, degrees, spacing, snr_db, random):
    """The clip as two microphones in air would catch it, each in pink noise of its own."""
    samples = np.pad(clip.without_padding().samples, 256)
    delay = spacing / 343 * np.sin(np.radians(degrees)) * clip.rate
    later = np.fft.irfft(
        np.fft.rfft(samples) * np.exp(-2j * np.pi * np.fft.rfftfreq(len(samples)) * delay), len(samples)
    )
    level = np.sqrt(power(samples) / 10 ** (snr_db / 10))
    return np.column_stack(
        [each + level * shaped_noise(random, len(samples), clip.rate) for each in (later, samples)]
    )


def taps_f1(data, settings):
    counts = 0
    for path in (data / "taps").glob("*/*.flac"):
        truth = [entry.start for entry in read_labels(path.with_suffix(".txt")).entries]
        counts += onset_counts(truth, [span.start for span in detect(read_clip(path), settings)], 0.05)
    return f1(counts)


def write_checked_scenes(folder, classes=("door", "tool"), recordings=3, each=4, first=300):
    """Write recordings of the demo sounds, each with a label file that lists all of them."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(recordings):
        labels = [classes[place % len(classes)] for place in range(each)]
        seed = first + each * number
        soundfile.write(folder / f"{seed}.wav", demo_scene(labels, seed).samples, RATE)
        lines = []
        for place, label in enumerate(labels):
            sound = np.abs(demo_clip(label, seed + place).samples)
            loud = np.flatnonzero(sound > sound.max() / 20) / RATE + 3.5 + 3 * place
            lines.append(f"{loud[0]:.3f}\t{loud[-1]:.3f}\t{label}\n")
        (folder / f"{seed}.txt").write_text("".join(lines))
    return folder
