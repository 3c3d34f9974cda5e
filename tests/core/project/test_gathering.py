from earmark.core.project.importing.gathering import gather
from support.sounds import noise, write


def test_an_unread_table_is_named_once(tmp_path):
    write(tmp_path / "door" / "a.wav", noise())
    (tmp_path / "labels.csv").write_text("file,label\na.wav,door\n")
    [note] = gather([tmp_path]).notes
    assert note.count("labels.csv") == 1
