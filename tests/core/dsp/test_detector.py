from itertools import pairwise

import numpy as np
import pytest
from earmark.core.audio.clip import Clip
from earmark.core.dsp.detector import Detector, DetectorSettings, detect
from earmark.core.dsp.filters import band_pass
from earmark.core.project.sources import load_source
from hypothesis import given
from hypothesis import strategies as st
from support.scenes import drifting_noise, f1, in_room, onset_counts, rooms, scene, share_on_their_own, taps_f1
from support.sounds import noise, pings

ONSETS = [0, 1.5, 3.2, 5.93]
SCENE = Clip(pings(ONSETS, 6), 16_000)


@pytest.mark.parametrize("rate", [2_000, 16_000, 48_000, 250_000])
def test_it_keeps_attack_and_decay_from_the_very_start_to_the_very_end(rate):
    found = detect(Clip(pings(ONSETS, 6, rate, hertz=rate / 8), rate))
    assert len(found) == 4 and found[-1].end == pytest.approx(6, abs=0.02)
    for onset, span in zip(ONSETS, found, strict=True):
        assert onset - 0.05 <= span.start <= onset and span.end >= min(onset + 0.12, 5.98)


@given(st.lists(st.integers(0, 96_000), max_size=30))
def test_block_sizes_change_nothing(cuts):
    detector = Detector(16_000, DetectorSettings())
    found = [span for block in np.split(SCENE.samples[:, None], sorted(cuts)) for span in detector.push(block)]
    assert found + detector.push(np.empty((0, 1)), last=True) == detect(SCENE)


def test_channels_in_opposite_phase_do_not_cancel():
    frames = np.column_stack([SCENE.samples, -SCENE.samples])
    assert len(Detector(16_000, DetectorSettings()).push(frames, last=True)) == 4


def test_the_folded_settings_act():
    def count(**settings):
        return len(detect(SCENE, DetectorSettings(**settings)))

    assert (count(gap=2), count(shortest=1), count(longest=0.1) > 4) == (2, 0, True)
    hum = Clip(
        noise(3, 6, level=0.001)
        + 0.01 * np.sin(np.arange(96_000) / 8) * np.roll(np.r_[np.hanning(8_000), np.zeros(88_000)], 60_000),
        16_000,
    )
    assert (len(detect(hum)), len(detect(hum, DetectorSettings(low=2_000)))) == (1, 0)


@pytest.mark.parametrize(
    "samples", [[], [0.5], np.zeros(50_000), np.full(50_000, 0.3), drifting_noise(300).samples]
)
def test_nothing_is_found_where_nothing_happens(samples):
    assert detect(Clip(np.array(samples), 16_000)) == []


def test_hiss_after_digital_silence_is_no_event_but_a_sound_is():
    hiss = noise(0, 6, level=0.001)
    assert detect(Clip(np.r_[np.zeros(12_000), hiss, np.zeros(40_000), hiss], 16_000)) == []
    assert len(detect(Clip(SCENE.samples * (abs(SCENE.samples) > 0.01), 16_000))) == 4


@pytest.mark.parametrize("block", [500, 10**6])
def test_a_stream_that_starts_muted_loses_none_of_its_first_sounds(block):
    for samples in (pings([1, 2, 3.5], 6), pings([1, 2, 3.5], 6) * (abs(pings([1, 2, 3.5], 6)) > 0.01)):
        detector, frames = Detector(16_000, DetectorSettings()), np.r_[np.zeros(80_000), samples][:, None]
        found = [span for at in range(0, len(frames), block) for span in detector.push(frames[at : at + block])]
        assert [span.start for span in found] == pytest.approx([6, 7, 8.5], abs=0.03)


def presses_over_rumble():
    """Twenty-five clear sounds 0.85 s apart, over faint low noise that swells three times a second."""
    onsets = 3 + 0.85 * np.arange(25)
    rumble = band_pass(Clip(noise(5, 26), 16_000), 40, 300).samples
    swells = np.sin(np.arange(len(rumble)) / 16_000 * 3 * np.pi) ** 8
    return onsets, Clip(pings(onsets, 26) + 0.4 * rumble * swells, 16_000)


def test_a_faint_background_does_not_chain_clear_sounds():
    onsets, clip = presses_over_rumble()
    found = [event for event in detect(clip) if event.end > onsets[0] and event.start < onsets[-1]]
    assert [event.start for event in found] == pytest.approx(onsets, abs=0.1)


@given(
    st.lists(st.integers(0, 416_000), max_size=30), st.sampled_from([0, 0.2, 0.5]), st.sampled_from([0.3, 1, 15])
)
def test_split_events_never_overlap_and_do_not_depend_on_the_blocks(cuts, gap, longest):
    _, clip = presses_over_rumble()
    settings = DetectorSettings(gap=gap, longest=longest)
    detector = Detector(16_000, settings)
    found = [event for block in np.split(clip.samples[:, None], sorted(cuts)) for event in detector.push(block)]
    assert found + detector.push(np.empty((0, 1)), last=True) == detect(clip, settings)
    assert all(one.start < one.end <= other.start + 0.011 for one, other in pairwise(found))


def test_a_sound_out_of_quiet_keeps_its_faint_parts():
    samples = pings([4, 4.9], 8)
    samples[64_000:80_000] += noise(9, 1, level=0.012)
    assert len(detect(Clip(samples, 16_000))) == 1


def test_real_door_slams_in_real_rooms_are_events_of_their_own(data):
    slams = [token.clip() for token in load_source(data / "office").tokens if token.label == "doorslam"]
    for name, room in rooms(data, 16_000).items():
        clip, spans = in_room(slams, room, snr_db=20, pause=0.6)
        assert share_on_their_own(spans, detect(clip)) >= 0.9, name


def test_real_taps(data):
    assert taps_f1(data, DetectorSettings()) >= 0.92 and taps_f1(data, DetectorSettings(sensitivity=15)) >= 0.97


@pytest.mark.parametrize(("snr", "floor"), [(20, 0.95), (6, 0.80)])
def test_real_clips_in_noise(data, snr, floor):
    clip, truth = scene(load_source(data / "office").tokens, snr)
    assert f1(onset_counts([event[0] for event in truth], [span.start for span in detect(clip)], 0.2)) >= floor
