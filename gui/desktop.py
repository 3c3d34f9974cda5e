"""Putting Earmark in a Linux desktop's menu."""

import re
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from ..core.common.files import write_bytes


def install_desktop_entry(program: Path) -> Path:
    """Write the icon and a menu entry that starts `program` into the user's data folder. Return the entry's path."""
    resources = files("earmark.resources")
    icon_path = user_data_path() / "icons/hicolor/scalable/apps/earmark.svg"
    entry_path = user_data_path() / "applications/earmark.desktop"
    template = resources.joinpath("earmark.desktop").read_text()
    entry = template.replace("Exec=earmark", f"Exec={_quoted_for_exec(program)}")
    write_bytes(icon_path, resources.joinpath("icon.svg").read_bytes(), overwrite=True)
    write_bytes(entry_path, entry.encode(), overwrite=True)
    return entry_path


def _quoted_for_exec(program: Path) -> str:
    """Return the path quoted and escaped as the Desktop Entry Specification requires for the Exec key."""
    escaped = re.sub(r'(["`$\\])', r"\\\1", str(program))  # for the quoted argument
    escaped = escaped.replace("\\", "\\\\")  # again, for the string value that holds the argument
    escaped = escaped.replace("%", "%%")  # a single % would start a field code
    return f'"{escaped}"'
