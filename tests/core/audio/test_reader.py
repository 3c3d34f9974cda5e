from datetime import datetime

import av
import numpy as np
import pytest
import soundfile
from earmark.core.audio.clip import Clip
from earmark.core.audio.reader import AudioFile, read_clip
from earmark.core.audio.start_time import start_time
from earmark.core.audio.writer import write_wav
from earmark.core.common.errors import EarmarkError
from support.sounds import noise, tone, write


def write_m4a(path, samples, rate):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], format="fltp", layout="mono")
        frame.sample_rate = rate
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "ogg", "mp3", "m4a"])
def test_each_format_has_the_right_length_and_level_and_seeks_exactly(tmp_path, suffix):
    samples = tone(440, 3, 44_100) * np.linspace(0.5, 1, 132_300)
    write_file = write_m4a if suffix == "m4a" else write
    path = write_file(tmp_path / f"é 音.{suffix}", samples, 44_100)
    with AudioFile(path) as file:
        whole = file.read()
        part = file.read(90_000, 91_000)
    assert len(whole) == pytest.approx(len(samples), abs=1024)
    assert whole.std() == pytest.approx(samples.std(), rel=0.03)
    np.testing.assert_allclose(part, whole[90_000:91_000], atol=1e-3)
    with AudioFile(path) as file:
        np.testing.assert_array_equal(np.concatenate(list(file.blocks(size=5_000))), whole)


@pytest.mark.parametrize("declared", [0, 100, 6_000, 0xFFFFFFFF, 10**9])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
@pytest.mark.parametrize("silent_start", [0, 2_000])
def test_an_unfinished_wav_is_recovered_whole(tmp_path, declared, subtype, silent_start):
    samples = np.c_[noise(1), noise(2)]
    samples[:silent_start] = 0
    path = write(tmp_path / "take.wav", samples, subtype=subtype)
    expected, _ = soundfile.read(path, dtype="float32")
    data = bytearray(path.read_bytes())
    data_size_at = data.index(b"data") + 4
    data[data_size_at : data_size_at + 4] = declared.to_bytes(4, "little")
    riff_size = min(declared + 36, 2**32 - 1)
    data[4:8] = riff_size.to_bytes(4, "little")
    path.write_bytes(data)
    with AudioFile(path) as file:
        np.testing.assert_array_equal(file.read(), expected)
        np.testing.assert_array_equal(file.read(3_000, 3_010), expected[3_000:3_010])


@pytest.mark.parametrize("tail", [b"LIST\x04\0\0\0INFO", b"ID3\x03" + bytes(40), b"TAG" + b"x" * 125])
def test_tags_after_the_samples_are_not_taken_for_audio(tmp_path, tail):
    path = write(tmp_path / "tagged.wav", tone())
    path.write_bytes(path.read_bytes() + tail)
    assert len(read_clip(path).samples) == len(tone())


def test_the_strongest_channel_is_taken_whatever_its_phase_or_offset(tmp_path):
    path = write(tmp_path / "three.wav", np.c_[np.full(4_800, 0.8), -0.9 * tone(), tone()], subtype="FLOAT")
    np.testing.assert_allclose(read_clip(path).samples, tone(), atol=1e-6)


def test_bad_files_are_named_with_the_cause(tmp_path):
    flac = write(tmp_path / "whole.flac", noise(seconds=2)).read_bytes()
    for name, content in {"empty.wav": b"", "text.wav": b"hello" * 99, "cut.flac": flac[: len(flac) // 2]}.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "list.mp3").write_text(f"ffconcat version 1.0\nfile {tmp_path}/whole.flac\n")
    write(tmp_path / "nan.wav", np.r_[tone(), np.nan], subtype="FLOAT")
    write(tmp_path / "slow.wav", tone(), 100)
    causes = {
        "empty.wav": "is empty", "text.wav": "not audio", "cut.flac": "cut short", "nan.wav": "NaN.* 0.300 s",
        "slow.wav": "100 Hz", "absent.wav": "no such file", "list.mp3": "not audio",
    }  # fmt: skip
    for name, cause in causes.items():
        with pytest.raises(EarmarkError, match=f"{name}: .*{cause}"):
            read_clip(tmp_path / name)


@pytest.mark.parametrize(("steps", "subtype"), [(2**15, "PCM_16"), (2**23, "PCM_24"), (1e9, "FLOAT")])
def test_writing_loses_nothing(tmp_path, steps, subtype):
    clip = Clip(np.rint(noise() * steps) / steps, 16_000)
    write_wav(tmp_path / "out.wav", clip)
    assert soundfile.info(tmp_path / "out.wav").subtype == subtype
    np.testing.assert_array_equal(read_clip(tmp_path / "out.wav").samples, clip.samples)


@pytest.mark.parametrize(
    ("name", "comment", "known"),
    [
        ("20230831_140509", "", True), ("SM4_2023-08-31T14-05-09", "", True), ("7817.230831140509", "", True),
        ("5E886024", "Recorded at 14:05:09 31/08/2023 (UTC) by AudioMoth", True), ("20231399_140509", "", False),
    ],
)  # fmt: skip
def test_start_times(tmp_path, name, comment, known):
    found = start_time(write(tmp_path / f"{name}.wav", tone()), comment)
    assert found == (datetime(2023, 8, 31, 14, 5, 9) if known else None)
