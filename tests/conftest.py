import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from earmark.core.audio import devices
from earmark.core.cli.main import main
from earmark.core.dataset.demo import write_demo
from earmark.core.methods import training
from earmark.core.methods.finder import training as finder_training
from earmark.core.project.project import Project
from earmark.core.project.sources import load_source
from hypothesis import settings
from support import sound_card

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", max_examples=3_000, deadline=None, database=None)
settings.load_profile("thorough" if os.environ.get("EARMARK_THOROUGH") else "quick")


def pytest_configure(config):
    """Parallel workers already fill the cores, so BLAS's and OpenMP's own threads would only spin against them."""
    if config.getoption("numprocesses", None):  # the workers start later, and inherit these
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _no_real_devices():
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        sound_card.isolate(Path(folder))
        yield


FULL_EFFORT = finder_training.EFFORT
QUICK_EFFORT = finder_training.Effort(steps=160, places=12, empty_places=10, layings=60, examples=150)
LEAST_EFFORT = finder_training.Effort(steps=4, places=2, empty_places=1, layings=6, examples=10, strangers=8)


@pytest.fixture(scope="session", autouse=True)
def _quick_finders():
    """Scores of tests train a model on the same few sounds. Each such finder is trained briefly, and only once."""
    trained = {}

    def train_once(data, problems, progress):
        if data.checked:  # its test names the project's own recordings
            return finder_training.train_finder(data, problems, progress)
        key = (
            finder_training.EFFORT,
            *((token.sound_key, token.label, token.is_instant) for token in data.tokens),
        )
        if key not in trained:
            trained[key] = finder_training.train_finder(data, problems, progress)
        return trained[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finder_training, "EFFORT", QUICK_EFFORT)
        patch.setattr(training, "train_finder", train_once)
        yield


@pytest.fixture
def full_effort(monkeypatch):
    """Finders are trained as they are for an operator."""
    monkeypatch.setattr(finder_training, "EFFORT", FULL_EFFORT)


@pytest.fixture
def least_effort(monkeypatch):
    """Finders go through every stage of training, but learn nothing. For tests that do not look at what is found."""
    monkeypatch.setattr(finder_training, "EFFORT", LEAST_EFFORT)


@pytest.fixture
def card():
    if not shutil.which("pulseaudio"):
        pytest.skip("the virtual sound card needs PulseAudio")
    virtual = sound_card.SoundCard()
    virtual.plug_in()
    devices.rescan()
    yield virtual
    virtual.unplug()
    devices.rescan()


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("EARMARK_DATA", ""))
    if not (folder / "office").is_dir():
        pytest.skip("EARMARK_DATA does not name the folder of real recordings")
    return folder.resolve()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Three class folders of six synthetic sounds."""
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, per_class=6)
    return folder


@pytest.fixture(scope="session")
def demo_tokens(demo):
    return load_source(demo).tokens


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "project", create=True) as opened:
        yield opened


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run
