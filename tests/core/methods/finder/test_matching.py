import numpy as np
import pytest
import sed_eval
from earmark.core.dsp.event import Event
from earmark.core.methods.finder.matching import Comparison, match_events, score_events
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from support.sounds import paper_token


def random_events(random):
    starts = random.uniform(0, 2, random.integers(1, 25))
    return [Event(start, start + random.exponential(0.3), str(random.choice(["a", "b"]))) for start in starts]


def as_token(event, is_instant):
    return paper_token("night", event.label, event.start, event.end, is_instant=is_instant)


def can_match(token, event, by_class):
    if by_class and token.label != event.label:
        return False
    if token.is_instant:
        return abs(token.start - event.start) <= 0.05
    overlap = min(token.end, event.end) - max(token.start, event.start)
    return overlap / (token.duration + event.duration - overlap) >= 0.3


@given(st.integers(0, 9_999), st.booleans())
def test_the_matching_is_as_large_as_the_best_assignment_of_every_pair(seed, by_class):
    random = np.random.default_rng(seed)
    true = [as_token(event, random.random() < 0.3) for event in random_events(random)]
    found = random_events(random)
    allowed = np.array([[can_match(token, event, by_class) for event in found] for token in true])
    pairs = match_events(true, found, by_class)
    assert len(pairs) == allowed[linear_sum_assignment(allowed, maximize=True)].sum()
    assert all(allowed[pair] for pair in pairs) and len({second for _, second in pairs}) == len(pairs)


@given(st.integers(0, 9_999))
def test_scores_against_instants_match_sed_eval(seed):
    random = np.random.default_rng(seed)
    true = [as_token(event, is_instant=True) for event in random_events(random)]
    found = random_events(random)

    def rows(sounds):
        return [{"onset": s.start, "offset": s.end, "event_label": s.label, "filename": "x"} for s in sounds]

    peer = sed_eval.sound_event.EventBasedMetrics(["a", "b"], t_collar=0.05, evaluate_offset=False)
    peer.evaluate(rows(true), rows(found))
    score, expected = score_events([Comparison(1_800, true, found)]), peer.overall_f_measure()
    assert [score.precision, score.recall] == pytest.approx([expected["precision"], expected["recall"]])
    assert score.f1 == pytest.approx(np.nan_to_num(expected["f_measure"]))
    assert score.false_alarms_an_hour == 2 * (peer.overall["Nsys"] - peer.overall["Ntp"])


def test_the_limits_themselves_count_and_a_slab_does_not():
    def is_hit(true, found):
        return bool(match_events([true], [found], by_class=False))

    assert is_hit(Event(0.7, 1.0), Event(0.0, 1.0)) and not is_hit(Event(0.71, 1.0), Event(0.0, 1.0))
    assert not is_hit(Event(1.0, 1.1), Event(1.0, 5.0))
    instant = as_token(Event(1.0, 1.2), is_instant=True)
    assert is_hit(instant, Event(1.05, 9)) and not is_hit(instant, Event(1.06, 1.2))
    assert score_events([Comparison(1, [], []), Comparison(1, [instant], [])]).f1 == 0
