"""`earmark [PROJECT]`: start the window."""

import argparse
import gc
import os
import sys
from pathlib import Path


def has_display() -> bool:
    names = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in names)


def main() -> None:
    parser = argparse.ArgumentParser("earmark", description="A workbench for brief sounds. See also earmark-cli.")
    parser.add_argument("project", nargs="?", type=Path, help="a project to open, or sounds to import")
    parser.add_argument("--desktop-entry", action="store_true", help="add Earmark to the desktop's menu (Linux)")
    arguments = parser.parse_args()
    if arguments.desktop_entry:
        from .desktop import install_desktop_entry

        print(f"Wrote {install_desktop_entry(Path(sys.argv[0]).absolute())}.")
        return
    if not has_display():
        command = Path(sys.argv[0]).with_name("earmark-cli")
        sys.exit(f"Earmark found no display for its window; use the command line instead: {command} --help")
    gc.disable()  # collecting among the libraries would only slow the start; the window then takes it over
    from .startup import run_window

    run_window(arguments.project)
