import json
import math
import struct
import zlib

import numpy as np
import pytest
import soundfile
from earmark.core.audio.clip import Clip
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.demo import demo_clip
from earmark.core.dsp.lpc_analysis import LpcAnalysis
from earmark.core.dsp.lpc_front_end import LpcSettings
from earmark.core.dsp.synthesis import power_gains, reflection_coefficients, synthesise
from earmark.core.project.sources import load_source
from earmark.core.vocoder.bit_stream import decode_file, pack, unpack
from earmark.core.vocoder.books import load_book, save_book, train_books
from earmark.core.vocoder.coding import decode
from earmark.core.vocoder.settings import VocoderSettings
from earmark.core.vocoder.vocode import vocode
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from support.sounds import noise, write

POLES = np.array([0.9 * np.exp(0.6j), 0.8 * np.exp(1.7j)])
FILTER = np.poly([*POLES, *POLES.conj()]).real
PROCESS = Clip(signal.lfilter([0.1], FILTER, noise(seconds=30, rate=10_000)), 10_000)


@pytest.fixture(scope="module", params=["standard", "product"])
def book(request, demo_tokens):
    return train_books(demo_tokens, VocoderSettings(codebook=request.param))[-1]


def test_synthesis_and_power_match_scipy():
    drive = noise()
    np.testing.assert_allclose(
        synthesise(drive, np.tile(FILTER, (3, 1)), np.array([0, 7, 900, 4_800])),
        signal.lfilter([1], FILTER, drive),
        atol=1e-9,
    )
    assert power_gains(FILTER[None])[0] == pytest.approx((signal.lfilter([1], FILTER, np.eye(999)[0]) ** 2).sum())


def test_analysis_finds_known_poles():
    analysis = LpcAnalysis(PROCESS, LpcSettings(frame=8_192, cutoff=0.5))
    expected = np.column_stack([np.angle(POLES) / 2, -np.log(abs(POLES))]) * 10_000 / np.pi
    np.testing.assert_allclose(
        np.mean([analysis.frame(n).resonances for n in range(30)], axis=0), expected, rtol=0.1
    )
    np.testing.assert_allclose(
        reflection_coefficients(analysis.frames.filters), analysis.frames.reflection, atol=1e-9
    )
    assert analysis.order_curve.residuals[3] == pytest.approx(1 / power_gains(FILTER[None])[0], rel=0.05)


@pytest.mark.parametrize("frame", [64, 256])
def test_an_all_pole_process_comes_back_within_1_db(frame):
    output = vocode(PROCESS, VocoderSettings(frame=frame, cutoff=0.5)).output()
    _, output_spectrum = signal.welch(output.samples, nperseg=128)
    _, input_spectrum = signal.welch(PROCESS.samples, nperseg=128)
    error_db = 10 * np.log10(output_spectrum[1:-1] / input_spectrum[1:-1])
    if frame == 64:
        assert np.sqrt(np.mean(error_db**2)) < 1
    else:
        assert abs(error_db).max() < 1


@pytest.mark.parametrize("changes", [{}, {"overlap": 50, "pre_emphasis": 0.9, "order": 20}])
def test_the_residual_gives_back_the_input(demo_tokens, changes):
    settings = VocoderSettings(excitation="residual", **changes)
    original, *others = vocode(demo_clip("tool", 40), settings, train_books(demo_tokens, settings)[-1]).stages
    for stage in others:
        np.testing.assert_allclose(stage.samples, original.samples, atol=1e-5)


@given(st.integers(1, 30_000), st.sampled_from([8_000, 22_050, 44_100]))
def test_the_bit_stream_alone_gives_the_same_sound(book, samples, rate):
    result = vocode(Clip(noise(seconds=2)[:samples], rate), book=book)
    data = pack(result.encoded, book)
    assert len(data) == 34 + math.ceil(7 * len(result.encoded.indices) / 8)
    assert result.figures["bits_per_second"] == 1093.75
    decoded = decode(unpack(data, book), book)
    assert len(decoded.samples) == samples
    assert np.allclose(decoded.samples[:-50], result.output().samples[:-50], atol=0.05)


@given(st.integers(0, 2**31))
def test_a_damaged_stream_is_refused_or_decodes(book, seed):
    random = np.random.default_rng(seed)
    encoded = vocode(demo_clip("door", 1), book=book).encoded
    data = bytearray(pack(encoded, book))
    data[random.integers(40)] ^= int(random.integers(1, 256))
    with pytest.raises(EarmarkError):
        unpack(bytes(data), book)
    body = bytes(data[:-4])
    with_right_checksum = body + struct.pack("<I", zlib.crc32(body))
    try:
        decoded = decode(unpack(with_right_checksum, book), book)
    except EarmarkError as error:
        assert str(error)
    else:
        assert np.isfinite(decoded.samples).all()


def test_paths_may_be_strings(book, tmp_path):
    clip = demo_clip("door", 1)
    (tmp_path / "door.emvq").write_bytes(pack(vocode(clip, book=book).encoded, book))
    save_book(book, str(tmp_path / "demo.codebook"))
    loaded = load_book(str(tmp_path / "demo.codebook"))
    assert decode_file(str(tmp_path / "door.emvq"), loaded).duration == clip.duration


def test_the_vocode_command(cli, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "in.wav", demo_clip("door", 40).samples, 22_050)
    assert json.loads(cli("vocode", "in.wav", "lpc.flac", "--json").out)["bits_per_second"] == 9375
    options = ["--codebook-from", demo, "--save-codebook", "7", "--bit-stream", "a.emvq", "--json"]
    outcome = cli("vocode", "in.wav", "vq.wav", *options)
    assert round(json.loads(outcome.out)["bits_per_second"]) == 1094
    assert cli("vocode", "a.emvq", "back.wav", "--codebook", "7").code == 0
    assert (tmp_path / "back.wav").read_bytes() == (tmp_path / "vq.wav").read_bytes()
    assert soundfile.info("vq.wav").frames == soundfile.info("in.wav").frames
    assert "another codebook" in cli("vocode", "a.emvq", "x.wav", "--codebook-from", demo, "--set", "bits=3").err
    assert "need a sound" in cli("vocode", "a.emvq", "x.wav", "--codebook", "7", "--bit-stream", "b.emvq").err
    assert "one of the inputs" in cli("vocode", "in.wav", "in.wav", "--overwrite").err


def test_real_recordings_keep_their_level_and_envelope(data):
    tokens = load_source(data / "office").tokens
    for book in (None, train_books(tokens[::2], VocoderSettings())[-1]):
        figures = [vocode(token.clip(), book=book).figures for token in tokens[1::2]]
        assert np.median([abs(each["level_error_db"]) for each in figures]) < 1
        assert np.median([each["envelope_correlation"] for each in figures]) > 0.95
