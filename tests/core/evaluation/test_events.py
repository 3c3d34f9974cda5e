import numpy as np
import pytest
import sed_eval
from earmark.core.dsp.event import Event
from earmark.core.methods.finder.matching import Comparison, score_events
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(0, 9_999))
def test_event_scores_match_sed_eval(seed):
    random = np.random.default_rng(seed)
    true, found = (
        [Event(at, at + 1, str(random.choice(["a", "b"]))) for at in random.uniform(0, 4, random.integers(1, 20))]
        for _ in range(2)
    )
    peer = sed_eval.sound_event.EventBasedMetrics(["a", "b"], t_collar=0.2, evaluate_offset=False)
    peer.evaluate(
        *(
            [{"onset": t.start, "offset": t.end, "event_label": t.label, "filename": "x"} for t in some]
            for some in (true, found)
        )
    )
    score, expected = score_events([Comparison(1_800, true, found)]), peer.overall_f_measure()
    assert (score.precision, score.recall, score.f1) == pytest.approx(
        [expected[name] for name in ("precision", "recall", "f_measure")]
    )
    assert score.false_alarms_an_hour == 2 * (peer.overall["Nsys"] - peer.overall["Ntp"])
