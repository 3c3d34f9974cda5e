"""The default method's speed on one core. Large sets are overlapping cuts of real recordings."""

import os
import time

from bench_window import peak_megabytes
from earmark.core.dataset.cache import FeatureCache
from earmark.core.dataset.survey import survey
from earmark.core.labelling.guesses import guess_classes
from earmark.core.labelling.learner import Learner
from earmark.core.methods.registry import make_method
from earmark.core.methods.training import train
from earmark.core.project.sources import load_source
from threadpoolctl import threadpool_limits
from timing import DATA, side_by_side

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
threadpool_limits(1)
clips = load_source(DATA / "esc10").tokens
method, cache = make_method().settled(survey(clips)), FeatureCache()
sound = next(token.clip() for token in clips if token.label.lower() == "rain")


def peer():
    from pyAudioAnalysis import MidTermFeatures

    MidTermFeatures.mid_feature_extraction(sound.samples, 44_100, 44_100, 44_100, 2_205, 1_102)


def cuts(count):
    sounding = [token for token in clips if abs(token.clip().samples[::64][-200:]).max() > 0]
    return [
        sounding[n % len(sounding)]._replace(start=n / count * 4.5, end=n / count * 4.5 + 0.25, id=n)
        for n in range(count)
    ]


side_by_side("Features of a 5 s clip", lambda: method.front_end.features(sound), "pyAudioAnalysis", peer)
for labelled in (100, 500, 990):
    tokens, learner, times = cuts(1_000), Learner(), []
    for count in range(labelled, labelled + 6):
        began = time.perf_counter()
        guess_classes(learner.learn(tokens[:count], cache).model, tokens[count:], cache)
        times.append(time.perf_counter() - began)
    print(f"One new label to fresh proposals, {labelled} of 1,000 labelled: {1000 * sorted(times)[3]:.0f} ms")
tokens = cuts(20_000)
train(tokens, method, cache, finder=False, skip_bad=True)
began = time.perf_counter()
train(tokens, method, cache, finder=False, skip_bad=True)
print(f"Training on 20,000 tokens, features cached: {time.perf_counter() - began:.0f} s; {peak_megabytes()} MB")
