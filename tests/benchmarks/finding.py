"""Event F1 in real continuous recordings, beside template matching, and in real rooms."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import earmark.core as em
import numpy as np
from earmark.core.dsp.noise import power
from earmark.core.methods.finder.matching import Comparison, score_events
from support.scenes import rooms
from template_matching import TemplateMatcher
from timing import DATA

SETS = ["finch", "cough", "drums", "bats", "birds"]
ROOM_CLASSES = ["doorslam", "drawer", "keysDrop", "knock", "pageturn"]
ROOM_RATE = 16_000
SAMPLE_SECONDS = 30


def named_events(model, clip):
    events = em.Listener(clip.rate, 1, model).push(clip.samples, last=True)
    return [event for event in events if event.label]


def scene_set_row(name):
    training = em.load(DATA / "scenes" / name / "train")
    paths = sorted((DATA / "scenes" / name / "test").glob("*.flac"))
    tested = [(em.read_clip(path), [token for token in em.load(path).tokens if token.label]) for path in paths]

    def f1(found):
        pairs = zip(tested, found, strict=True)
        return score_events(Comparison(clip.duration, true, events) for (clip, true), events in pairs).f1

    ours = "needs two classes"
    if len(training.classes) > 1:
        model = em.train(training)
        ours = f"{f1([named_events(model, clip) for clip, _ in tested]):.2f}"

    labelled = [token for token in training.tokens if token.label]
    matcher = TemplateMatcher(labelled)
    matches = [matcher.find(clip, may_coincide=labelled[0].is_instant) for clip, _ in tested]
    # The peer is given the threshold that is best on the test files, which flatters it.
    peer = max(
        f1([[event for event in events if event.confidence >= threshold] for events in matches])
        for threshold in np.arange(0.2, 1, 0.02)
    )
    return f"| {name} | {peer:.2f} | {ours} |"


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


def room_rows():
    office = [token for token in em.load(DATA / "office").tokens if token.label in ROOM_CLASSES]
    sounds = [token.clip().resampled(ROOM_RATE).samples for token in office]
    resampled = em.Dataset.from_arrays(sounds, ROOM_RATE, [token.label for token in office])
    is_taught = [token.fold in ("1", "2") for token in office]
    taught = [token for token, chosen in zip(resampled.tokens, is_taught, strict=True) if chosen]
    tested = [token for token, chosen in zip(resampled.tokens, is_taught, strict=True) if not chosen]
    new_room_model = em.train(taught, cache=resampled.cache)

    scores = {("sampled", 12): [], ("sampled", 3): [], ("new", 12): []}
    false_alarms = {"sampled": 0, "new": 0}
    for room in rooms(DATA, ROOM_RATE).values():
        sample, rest = np.split(room.samples, [SAMPLE_SECONDS * ROOM_RATE])
        rest = em.Clip(rest, ROOM_RATE)
        [background] = em.Dataset.from_arrays([sample], ROOM_RATE).tokens
        sampled_room_model = em.train([*taught, background._replace(is_background=True)], cache=resampled.cache)
        models = {"sampled": sampled_room_model, "new": new_room_model}
        for (kind, snr_db), of_each_room in scores.items():
            clip, true = room_scene(tested, rest, snr_db)
            of_each_room.append(
                score_events([Comparison(clip.duration, true, named_events(models[kind], clip))]).f1
            )
        for kind, model in models.items():
            false_alarms[kind] += len(named_events(model, rest))
    for (kind, snr_db), of_each_room in scores.items():
        yield f"| {kind.title()} room, {snr_db} dB | | {np.mean(of_each_room):.2f} |"
    yield f"| False alarms in the rooms alone: sampled / new | | {false_alarms['sampled']} / {false_alarms['new']} |"


print("| | Template matching | Earmark |\n|---|---|---|")
for name in sys.argv[1:] or [*SETS, "rooms"]:
    print(*(room_rows() if name == "rooms" else [scene_set_row(name)]), sep="\n", flush=True)
