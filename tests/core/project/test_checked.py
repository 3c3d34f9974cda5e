import numpy as np
import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.project.checked_edits import mark_checked, mark_unchecked
from earmark.core.project.importing import import_paths
from support.sounds import noise, write

SECONDS = 20


@pytest.fixture
def recording(project, tmp_path):
    return import_paths(project, write(tmp_path / "a.wav", noise(seconds=SECONDS, rate=1_000), 1_000)).recordings[
        0
    ]


def test_checked_stretches_match_a_flag_for_each_second(project, recording):
    random = np.random.default_rng(0)
    flags = np.zeros(SECONDS, int)
    for _ in range(60):
        start, end = sorted(random.choice(SECONDS + 1, 2, replace=False))
        is_checked = random.random() < 0.5
        (mark_checked if is_checked else mark_unchecked)(project, recording.id, start, end)
        flags[start:end] = is_checked
        edges = np.flatnonzero(np.diff(flags, prepend=0, append=0)).reshape(-1, 2)
        assert sorted([each.start, each.end] for each in project.contents.checked.values()) == edges.tolist()


def test_a_stretch_outside_the_recording_is_refused(project, recording):
    with pytest.raises(EarmarkError, match=r"a\.wav: has no audio from 30 to 40 s"):
        mark_checked(project, recording.id, 30, 40)
