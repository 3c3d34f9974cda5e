"""From outputs to candidates, and from those to one sequence of events."""

import numpy as np
import pytest
from earmark.core.dsp.event import Event
from earmark.core.dsp.images import Framing
from earmark.core.methods.finder.calm import leniency
from earmark.core.methods.finder.candidates import Decoder
from earmark.core.methods.finder.design import ClassTraits, Design
from earmark.core.methods.finder.reporting import Reporter
from earmark.core.methods.finder.search import Judged
from earmark.core.methods.front_ends.modulation import ModulationSettings
from hypothesis import given
from hypothesis import strategies as st

SPAN = ClassTraits(is_instant=False, band=None, shortest_seconds=0.05, typical_seconds=0.2)
DESIGN = Design(
    framing=Framing(rate=16_000, hop=160, low=30, high=7_000),
    front_end=ModulationSettings(rate=16_000, window=384),
    traits=(SPAN, SPAN, SPAN.changed(is_instant=True)),
    typical_seconds=0.2,
    longest_seconds=1,
    dip_seconds=0.05,
)
ANY = 3


def decoded(*stretches):
    """Each stretch is (column, first frame, stop, value). Returns each candidate's frames and label."""
    outputs = np.zeros((1, 400, 4), np.float32)
    for column, first, stop, value in stretches:
        outputs[0, first:stop, column] = value
    candidates = Decoder(DESIGN, 1).push(outputs, last=True)
    return [(each.start * 100, each.end * 100, each.label) for each in candidates]


def near(*candidates):
    return [
        (pytest.approx(start, abs=1.6), pytest.approx(end, abs=1.6), label) for start, end, label in candidates
    ]


def test_a_deep_dip_or_a_long_one_parts_two_sounds_and_a_brief_shallow_one_does_not():
    sound = (ANY, 20, 80, 0.9)
    assert decoded(sound, (ANY, 50, 51, 0.05)) == near((20, 50, None), (51, 80, None))
    assert decoded(sound, (ANY, 45, 55, 0.3)) == near((20, 45, None), (55, 80, None))
    assert decoded(sound, (ANY, 50, 53, 0.3)) == near((20, 80, None))


def test_two_clear_classes_in_one_run_keep_their_own_spans_and_a_doubt_between_them_does_not():
    assert decoded((ANY, 20, 80, 1), (0, 20, 60, 0.9), (1, 40, 80, 0.9)) == near((20, 60, 0), (40, 80, 1))
    assert decoded((ANY, 20, 80, 1), (0, 20, 80, 0.5), (1, 20, 80, 0.5)) == near((20, 80, None))


def test_an_instant_starts_at_its_peak_even_during_another_sound():
    assert decoded((ANY, 20, 80, 1), (2, 49, 53, 0.5), (2, 51, 52, 0.9)) == near((50, 70, 2), (20, 80, None))


def test_a_sound_that_never_ends_is_cut_into_pieces():
    pieces = decoded((ANY, 10, 400, 0.9))
    assert len(pieces) == 4 and all(end - start < 104 for start, end, _ in pieces)


@given(st.integers(0, 1_000), st.lists(st.integers(0, 600), max_size=30))
def test_candidates_do_not_depend_on_the_blocks_and_never_start_in_decided_time(seed, cuts):
    random = np.random.default_rng(seed)
    outputs = np.repeat(random.random((2, 600, 4), np.float32) ** 3, random.integers(1, 40, 600), axis=1)[:, :600]
    decoder, found = Decoder(DESIGN, 2), []
    blocks = np.split(outputs, sorted(cuts), axis=1)
    for block in blocks:
        decided = decoder.decided_seconds
        new = decoder.push(block, last=block is blocks[-1])
        assert all(candidate.start >= decided for candidate in new)
        found += new
    whole = Decoder(DESIGN, 2).push(outputs, last=True)
    assert whole and sorted(each[:4] for each in found) == sorted(each[:4] for each in whole)


def test_a_detector_event_is_reported_only_if_no_named_event_touches_it():
    reporter = Reporter(
        lambda event: Judged(event._replace(best="opinion"), np.zeros(1)), lambda named, rest: False
    )
    candidates = [
        Event(1, 2, "door", "door", 0.9),
        Event(5, 6, "", "tool", 0.2),
        Event(12, 13, "door", "door", 0.8),
    ]
    reporter.add([Judged(event, np.zeros(1)) for event in candidates], [Event(0.5, 3), Event(4, 7), Event(9, 10)])
    assert [each.event.start for each in reporter.release(6, 20, 20)] == [1]
    released = [each.event[:4] for each in reporter.release(20, 20, 20)]
    assert released == [(4, 7, "", "tool"), (9, 10, "", "opinion"), (12, 13, "door", "door")]


def test_only_a_faint_but_distinct_sound_in_steady_noise_gets_the_benefit_of_the_doubt():
    random = np.random.default_rng(0)
    steady = random.normal(0, 0.1, (600, 48))
    busy = steady + np.repeat(random.normal(0, 0.2, (50, 48)), 12, axis=0)
    swell = steady[:30] + 0.2
    faint = swell + 0.8 * (np.arange(48) < 8)
    assert leniency(steady, faint) > 1
    assert leniency(busy, faint) == leniency(steady, swell) == leniency(steady, faint + 2) == 0
