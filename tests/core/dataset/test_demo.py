import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.demo import write_demo, write_demo_scene


def test_the_demo_writes_nothing_if_one_of_its_files_exists(tmp_path):
    assert write_demo(str(tmp_path), per_class=1) == 3
    first = tmp_path / "door" / "synthetic-door-01.wav"
    first.unlink()
    with pytest.raises(EarmarkError, match="already exists"):
        write_demo(tmp_path, per_class=1)
    assert not first.exists()


def test_an_existing_scene_is_left_as_it_is(tmp_path):
    path = tmp_path / "scene.wav"
    path.write_bytes(b"mine")
    assert write_demo_scene(str(path)) == path
    assert path.read_bytes() == b"mine"
