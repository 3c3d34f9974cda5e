"""Putting Earmark in a Linux desktop's menu."""

import re
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from ..core.common.files import write_bytes


def install_desktop_entry(program: Path) -> Path:
    resources, home = files("earmark.resources"), user_data_path()
    # The specification's escapes: one for the quoted argument, and one more for the string that holds it.
    quoted = re.sub(r'(["`$\\])', r"\\\1", str(program)).replace("\\", "\\\\").replace("%", "%%")
    entry = resources.joinpath("earmark.desktop").read_text().replace("Exec=earmark", f'Exec="{quoted}"')
    write_bytes(
        home / "icons/hicolor/scalable/apps/earmark.svg",
        resources.joinpath("icon.svg").read_bytes(),
        overwrite=True,
    )
    write_bytes(home / "applications/earmark.desktop", entry.encode(), overwrite=True)
    return home / "applications/earmark.desktop"
