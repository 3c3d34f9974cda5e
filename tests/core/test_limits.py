import zipfile

import numpy as np
import pytest
from earmark.core.common import limits
from earmark.core.common.errors import EarmarkError
from earmark.core.methods.model_file import load_model
from earmark.core.methods.registry import make_method
from earmark.core.methods.training import train
from earmark.core.project.audio_store import finish_recordings
from earmark.core.project.importing import import_paths
from earmark.core.project.project import Project
from earmark.core.project.sources import load_source
from earmark.core.project.takes import keep_take, open_takes
from support.sounds import noise, paper_token, write


@pytest.mark.parametrize(
    ("rate", "channels", "cause"), [(900, 1, "900 Hz"), (800_000, 1, "800,000 Hz"), (8_000, 257, "257 channels")]
)
def test_audio_past_a_limit_is_refused(tmp_path, rate, channels, cause):
    with pytest.raises(EarmarkError, match=cause):
        load_source(write(tmp_path / "a.wav", np.zeros((9, channels)), rate))


def test_sizes_past_a_limit_are_refused_before_they_are_read(tmp_path, project, demo, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.TEXT_BYTES + 1)
    with pytest.raises(EarmarkError, match="200 MB"):
        load_source(tmp_path / "huge.csv")
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("model.json", "{}")
        archive.filelist[0].file_size = limits.MODEL_BYTES + 1
    with pytest.raises(EarmarkError, match="2 GB"):
        load_model(tmp_path / "model")
    with pytest.raises(EarmarkError, match="1,001 classes"):
        train([paper_token("a", str(number)) for number in range(1_001)], make_method())
    monkeypatch.setattr(limits, "TOKENS", 5)
    with pytest.raises(EarmarkError, match="at most 5 tokens"):
        import_paths(project, [demo])


def test_a_strangers_project_writes_and_deletes_nothing_outside_itself(project, tmp_path):
    precious = write(tmp_path / "outside/precious.wav", noise())
    before, [row] = precious.read_bytes(), import_paths(project, [precious], link=True).recordings
    with project.edit("Spoil") as edit:
        edit.put(row._replace(digest="../../outside", storage="copying"))
    (project.folder / "takes").mkdir()
    (project.folder / "takes/a.recording").symlink_to(precious)
    finish_recordings(project)
    assert [keep_take(project, path) for path in open_takes(project)] == [None]
    assert list(precious.parent.iterdir()) == [precious] and precious.read_bytes() == before
    project.close()
    (project.folder / "events").symlink_to(precious.parent)
    with pytest.raises(EarmarkError, match="link"):
        Project(project.folder)
