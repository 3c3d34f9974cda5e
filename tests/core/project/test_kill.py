import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from earmark.core.project.project import Project
from earmark.core.project.takes import keep_take, open_takes


@pytest.mark.parametrize("seed", range(50 if os.environ.get("EARMARK_THOROUGH") else 3))
def test_a_killed_process_loses_nothing_that_it_acknowledged(seed, tmp_path):
    command = [sys.executable, "-m", "support.victim", tmp_path]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True) as victim:
        said = [victim.stdout.readline()]
        time.sleep(random.Random(seed).uniform(0, 1))
        victim.kill()
        said = [line.split(",") for line in [*said, *victim.stdout]]
    with Project(tmp_path / "project") as project:
        for token_id, label, _ in said:
            assert project.contents.tokens[int(token_id)].label == label
        assert all(len(token.frames()) for token in project.contents.token_list())
        [kept] = [keep_take(project, path) for path in open_takes(project)]
        assert kept.recording.duration > float(said[-1][2]) - 0.1 and open_takes(project) == []
