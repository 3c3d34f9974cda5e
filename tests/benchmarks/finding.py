"""Event F1 in real continuous recordings, beside template matching, and in real rooms. Arguments choose the parts."""

import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import earmark.core as em
import numpy as np
from earmark.core.common.parallel import serial_blas
from earmark.core.methods.finder.matching import Comparison, score_events
from room_test import room_scene, samples_and_rests, taught_and_tested
from support.scenes import in_quick_succession, named_events
from template_matching import TemplateMatcher
from timing import DATA

SETS = ["finch", "cough", "drums", "bats", "birds"]


def tested_recordings(name):
    paths = sorted((DATA / "scenes" / name / "test").glob("*.flac"))
    return [(em.read_clip(path), [token for token in em.load(path).tokens if token.label]) for path in paths]


def f1(tested, found):
    pairs = zip(tested, found, strict=True)
    return score_events(Comparison(clip.duration, true, events) for (clip, true), events in pairs).f1


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def scene_set_rows(name):
    training = em.load(DATA / "scenes" / name / "train", complete=True)
    tested = tested_recordings(name)
    model, training_seconds = timed(lambda: em.train(training))
    with serial_blas():
        found, seconds = timed(lambda: [named_events(model, clip) for clip, _ in tested])

    labelled = [token for token in training.tokens if token.label]
    matcher = TemplateMatcher(labelled)
    with serial_blas():
        matches, peer_seconds = timed(lambda: [matcher.find(clip, labelled[0].is_instant) for clip, _ in tested])
    # The peer is given the threshold that is best on the test files, which flatters it.
    peer = max(
        f1(tested, [[event for event in events if event.confidence >= threshold] for events in matches])
        for threshold in np.arange(0.2, 1, 0.02)
    )
    audio_seconds = sum(clip.duration for clip, _ in tested)
    yield (
        f"| {name} | {peer:.2f} | {f1(tested, found):.3f} | {model.event_test.score().f1:.2f} | {training_seconds:.0f} s "
        f"| {audio_seconds / seconds:.0f}× / {audio_seconds / peer_seconds:.0f}× |"
    )


def first_five_rows():
    counts = Counter()
    first_five = []
    for token in sorted(em.load(DATA / "scenes/finch/train").tokens, key=lambda t: (t.recording.name, t.start)):
        counts[token.label] += 1
        if counts[token.label] <= 5:
            first_five.append(token)
    model = em.train(first_five)
    tested = tested_recordings("finch")
    found = [named_events(model, clip) for clip, _ in tested]
    yield f"| finch, five tokens a class and nothing checked | | {f1(tested, found):.3f} |"


def taps_rows():
    model = em.train(em.load(DATA / "taps/train"))
    clip, true = in_quick_succession(em.load(DATA / "taps/test").tokens, 0.15)
    score = score_events([Comparison(clip.duration, true, named_events(model, clip))], by_class=False)
    yield f"| Taps 0.15 s apart, whatever their class | | {score.f1:.3f} |"


def room_rows():
    taught, tested = taught_and_tested()
    new_room_model = em.train(taught)

    scores = {("sampled", 12): [], ("sampled", 3): [], ("new", 12): []}
    false_alarms = {"sampled": 0, "new": 0}
    for sample, rest in samples_and_rests().values():
        models = {"sampled": em.train([*taught, sample]), "new": new_room_model}
        for (kind, snr_db), of_each_room in scores.items():
            clip, true = room_scene(tested, rest, snr_db)
            of_each_room.append(
                score_events([Comparison(clip.duration, true, named_events(models[kind], clip))]).f1
            )
        for kind, model in models.items():
            false_alarms[kind] += len(named_events(model, rest))
    for (kind, snr_db), of_each_room in scores.items():
        yield f"| {kind.title()} room, {snr_db} dB | | {np.mean(of_each_room):.3f} |"
    yield f"| False alarms in the rooms alone: sampled / new | | {false_alarms['sampled']} / {false_alarms['new']} |"


OTHER_PARTS = {"five": first_five_rows, "taps": taps_rows, "rooms": room_rows}

print(
    "| | Template matching | Earmark | Held out | Training | Speed: Earmark / templates |\n|---|---|---|---|---|---|"
)
for name in sys.argv[1:] or [*SETS, *OTHER_PARTS]:
    print(*(OTHER_PARTS[name]() if name in OTHER_PARTS else scene_set_rows(name)), sep="\n", flush=True)
