import numpy as np
import pytest
from earmark.core.audio.clip import Clip
from earmark.core.audio.reader import read_clip
from earmark.core.audio.writer import write_audio
from earmark.core.common.errors import UsageError
from support.sounds import tone


@pytest.mark.parametrize(("name", "gain"), [("loud.wav", 1), ("loud.flac", 0.5)])
def test_wav_keeps_samples_past_full_scale_and_flac_turns_them_down(tmp_path, name, gain):
    clip = Clip(tone(1_000, level=2), 16_000)
    path = str(tmp_path / name)
    write_audio(path, clip)
    np.testing.assert_allclose(read_clip(path).samples, gain * clip.samples, atol=1e-6)


def test_other_formats_are_refused(tmp_path):
    with pytest.raises(UsageError, match=r"writes \.wav and \.flac"):
        write_audio(tmp_path / "out.mp3", Clip(tone(), 16_000))
