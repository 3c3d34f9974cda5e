"""Garbage collection on the GUI thread only.

Python collects on whichever thread happens to allocate. A Qt object that is freed on a worker can crash the window.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_YOUNG, _MIDDLE, _OLD = 2_000, 5, 200  # a full collection over a large project is a visible pause, so it is rare


def collect_on_this_thread(owner: QObject) -> None:
    def collect() -> None:
        young, middle, old = gc.get_count()
        if young > _YOUNG:
            gc.collect(2 if old > _OLD else 1 if middle > _MIDDLE else 0)

    gc.disable()
    timer = QTimer(owner, interval=50)
    timer.timeout.connect(collect)
    timer.start()
