import numpy as np
import pytest
from earmark.core.dsp.images import BackgroundTracker, Framing, ImageStream, image_of
from earmark.core.dsp.strangers import Scale, busy_place, stranger
from hypothesis import given
from hypothesis import strategies as st
from support.sounds import noise

FRAMING = Framing(rate=16_000, hop=160, low=30, high=7_000)


def whole_image(samples):
    power = FRAMING.power(samples.astype(np.float32))
    return image_of(power, BackgroundTracker.starting_on(power).follow(power))


@given(st.lists(st.integers(0, 64_000), max_size=8))
def test_a_stream_gives_the_image_of_the_whole_sound(cuts):
    samples = (noise(0, 4) * np.linspace(0, 1, 64_000)).astype(np.float32)
    stream = ImageStream(FRAMING, 1)
    blocks = np.split(samples[:, None], sorted(cuts))
    parts = [stream.push(block, last=block is blocks[-1]) for block in blocks]
    np.testing.assert_allclose(np.concatenate(parts, axis=1)[0], whole_image(samples), atol=1e-4)


def test_the_level_leaves_no_trace():
    np.testing.assert_allclose(whole_image(noise(0, 2) * 1e-3), whole_image(noise(0, 2)), atol=1e-3)


def test_a_noise_that_starts_out_of_digital_silence_soon_becomes_the_background():
    contrast = whole_image(np.r_[np.zeros(32_000), noise(0, 6)])[..., 0].mean(axis=1)
    assert contrast[205] > 3 and contrast[600:].max() < 1


@pytest.mark.parametrize("scale", [Scale(1_000, 10, 480, 0.6), Scale(250_000, 16_000, 120_000, 0.0002)])
def test_strangers_and_places_have_unit_power_at_any_scale(scale):
    random = np.random.default_rng(0)
    strangers = [stranger(random, scale) for _ in range(60)]
    for samples in [*strangers, busy_place(random, scale, 5_000, strangers)]:
        assert np.mean(samples**2) == pytest.approx(1, rel=1e-3)
