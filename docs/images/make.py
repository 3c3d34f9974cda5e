"""Retakes the manual's screenshots from the synthetic demo. It needs a display."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests/benchmarks"))

from bench_window import operator_at_window

with tempfile.TemporaryDirectory() as name, operator_at_window(Path(name)) as operator:

    def keep(title: str) -> None:
        operator.window.banner.hide()
        operator.wait(0.2)
        operator.window.grab().save(str(Path(__file__).with_name(f"{title}.png")), quality=0)

    operator.click("Try the demo")
    operator.press(*["Down"] * 21, "0", "Down", "0", "Up", "Esc")
    keep("label")
    operator.click("Analyse")
    keep("analyse")
    operator.click("Vocoder")
    keep("vocoder")
    operator.press("Alt+5", "Ctrl+T")
    keep("train")
    operator.click("Live")
    operator.click("Play a synthetic scene", settle=False)
    operator.wait(21.4)
    keep("live")
    operator.click("Stop")
