import pytest
from earmark.core.common.errors import UsageError
from earmark.core.project.exporting import export_project, export_tokens


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_numbered_clip_never_takes_the_name_of_another(demo_tokens, tmp_path, overwrite):
    sources = ["a.wav", "A.wav", "a (2).wav", "a (3).wav", "a.wav"]
    tokens = [token._replace(source=source) for token, source in zip(demo_tokens, sources, strict=False)]
    report = export_tokens(tokens, "clips", tmp_path, overwrite)
    assert report.problems == []
    names = [path.name for path in report.files]
    assert names == ["a.wav", "A (2).wav", "a (2) (2).wav", "a (3).wav", "a (4).wav", "manifest.csv"]


def test_an_unknown_format_is_wrong_usage(project, tmp_path):
    with pytest.raises(UsageError, match="no format 'xml'"):
        export_project(project, "xml", tmp_path / "out")
