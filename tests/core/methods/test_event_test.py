import time

import numpy as np
import pytest
from earmark.core.dataset.recording import recording_in_memory
from earmark.core.dataset.token import Token
from earmark.core.dsp.event import Event
from earmark.core.methods.finder import event_test
from earmark.core.methods.finder.matching import Comparison, score_events

RECORDING = recording_in_memory("night", np.zeros((8_000, 1), np.float32), 8_000)


def crowd(seed, true_count, found_count, classes, seconds):
    """Tokens and events that overlap so much that the order of matching matters."""
    random = np.random.default_rng(seed)
    names = tuple(f"class {number:02}" for number in range(classes))

    def span():
        start = random.uniform(0, seconds)
        return start, start + random.uniform(0.5, 2)

    true = [Token(RECORDING, *span(), names[random.integers(classes)]) for _ in range(true_count)]
    found = [Event(*span(), "", names[random.integers(classes)], random.random()) for _ in range(found_count)]
    return event_test.EventTest(names, [event_test.Tested(RECORDING, seconds, true, [], found)])


@pytest.mark.parametrize("seed", range(10))
def test_matching_once_gives_the_best_matching_at_every_threshold(seed):
    test = crowd(seed, 40, 80, 2, 15)
    [stretch] = test.stretches
    for threshold in np.linspace(0, 1, 11):
        own = {"class 01": 1 - threshold}
        passed = [event for event in stretch.events if event.confidence >= own.get(event.best, threshold)]
        found = [event._replace(label=event.best) for event in passed]
        score = test.score(threshold, class_thresholds=own)
        assert score == score_events([Comparison(15, stretch.true, found)])
        missed, false = test.mistakes(threshold, own)
        assert (len(missed), len(false)) == (score.true - score.hits, score.found - score.hits)
        assert sum(each.hits for each in test.class_scores(threshold, own).values()) == score.hits


def test_an_event_at_an_unheard_token_counts_for_nothing():
    true = [Token(RECORDING, 0, 1, "owl")]
    unheard = [Token(RECORDING, 2, 3, "owl", origin="unheard")]
    found = [Event(0, 1, "", "cat", 0.9), Event(2, 3, "", "owl", 0.9), Event(4, 5, "", "owl", 0.6)]
    test = event_test.EventTest(("cat", "owl"), [event_test.Tested(RECORDING, 1_800, true, unheard, found)])
    assert test.score()[:3] == (0, 1, 2) and test.score().false_alarms_an_hour == 4
    missed, false = test.mistakes()
    assert missed == true and [test.labels_at(token) for token, _ in false] == [("owl",), ()]
    assert test.basis() == "1 labelled event in 30.0 min of held-out checked audio"


def test_a_new_threshold_is_quick():
    test = crowd(0, 3_000, 10_000, 50, 3_000)
    began = time.process_time()
    for threshold in np.linspace(0, 1, 20):
        test.score(threshold), test.class_scores(threshold), test.mistakes(threshold)
    assert time.process_time() - began < 1
