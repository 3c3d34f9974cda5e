"""`earmark [PROJECT]`: start the window."""

import argparse
import gc
import os
import sys
from pathlib import Path


def has_display() -> bool:
    """Return whether there seems to be a screen on which Qt can open a window."""
    if sys.platform in ("win32", "darwin"):
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def main() -> None:
    """Run the `earmark` command. Qt is imported only once it is certain that a window is wanted."""
    parser = argparse.ArgumentParser("earmark", description="A workbench for brief sounds. See also earmark-cli.")
    parser.add_argument("project", nargs="?", type=Path, help="a project to open, or sounds to import")
    parser.add_argument("--desktop-entry", action="store_true", help="add Earmark to the desktop's menu (Linux)")
    arguments = parser.parse_args()
    if arguments.desktop_entry:
        from .desktop import install_desktop_entry

        entry_path = install_desktop_entry(Path(sys.argv[0]).absolute())
        print(f"Wrote {entry_path}.")
        return
    if not has_display():
        command = Path(sys.argv[0]).with_name("earmark-cli")
        sys.exit(f"Earmark found no display for its window; use the command line instead: {command} --help")
    # Collecting garbage during the imports would only slow the start. The window later collects on a timer.
    gc.disable()
    from .startup import run_window

    run_window(arguments.project)
