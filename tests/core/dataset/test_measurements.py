from datetime import datetime

import numpy as np
import pytest
from earmark.core.dataset.measurements import level_unit, measure, time_of_day
from earmark.core.project.sources import load_source
from support.sounds import noise, tone, write


def test_a_tone_in_noise_against_closed_forms(tmp_path):
    samples = noise(seconds=3, level=0.001)
    samples[16_000:24_000] += tone(1_234, 0.5, level=0.5)
    [whole] = load_source(write(tmp_path / "site_20260501_213000.wav", samples, subtype="FLOAT")).tokens
    token = whole._replace(start=1, end=1.5)
    found = measure(token)
    assert found[:3] == pytest.approx([-6.02, -9.03, -12.04], abs=0.1)
    assert found.peak_frequency == pytest.approx(1_234, abs=2) and found.bandwidth < 60
    assert found.snr == pytest.approx(10 * np.log10(0.125 / 1e-6), abs=0.3)
    assert time_of_day(token) == datetime(2026, 5, 1, 21, 30, 1)
    wet = token._replace(recording=token.recording._replace(full_scale_db=170, reference_micropascals=1))
    assert measure(wet).rms == pytest.approx(160.97, abs=0.1) and level_unit(wet.recording) == "dB re 1 µPa"


def test_a_band_limits_what_is_measured(tmp_path):
    [token] = load_source(write(tmp_path / "a.wav", noise(seconds=4))).tokens
    assert measure(token).bandwidth == pytest.approx(0.9 * 8_000, rel=0.02)
    assert measure(token._replace(low=2_000, high=6_000)).rms == pytest.approx(-23, abs=0.3)
