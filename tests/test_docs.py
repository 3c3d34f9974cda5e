import re
import textwrap
from pathlib import Path

import pytest
from earmark.core.cli.main import app
from earmark.core.evaluation.evaluate import evaluate
from earmark.core.methods.front_ends.modulation import ModulationFrontEnd
from earmark.core.methods.method import Method

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["docs/python.md", "tests/fixtures/released-python.md"])
def test_the_python_examples_run_and_so_do_the_released_ones(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)), {})
    assert "best='door'" in capsys.readouterr().out and (tmp_path / "report/report.html").exists()


def test_the_example_classifier_works(demo_tokens):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)
    module = {"__package__": "earmark.core.methods.classifiers"}
    exec(textwrap.dedent(code), module)
    method = Method.compose("nearest mean", ModulationFrontEnd, module["NearestMean"], {})
    assert evaluate(demo_tokens, method).accuracy == 1


def test_every_link_leads_somewhere_and_every_command_is_described():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
    manual = (ROOT / "docs/command-line.md").read_text()
    assert all(
        f"earmark-cli {command.name or command.callback.__name__}" in manual for command in app.registered_commands
    )
