"""Garbage collection on the GUI thread only.

Python collects on whichever thread happens to allocate. A Qt object that is freed on a worker can crash the window.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_CHECK_INTERVAL_MS = 50
# These thresholds have the meaning of those in `gc.set_threshold`.
_NEW_OBJECTS_PER_COLLECTION = 2_000
_YOUNG_COLLECTIONS_PER_MIDDLE = 5
_MIDDLE_COLLECTIONS_PER_FULL = 200  # a full collection over a large project is a visible pause, so it is rare


def collect_on_this_thread(owner: QObject) -> None:
    """Turn automatic garbage collection off, and collect from a timer for as long as `owner` lives."""
    gc.disable()
    timer = QTimer(owner, interval=_CHECK_INTERVAL_MS)
    timer.timeout.connect(_collect_if_due)
    timer.start()


def _collect_if_due() -> None:
    new_objects, young_collections, middle_collections = gc.get_count()
    if new_objects <= _NEW_OBJECTS_PER_COLLECTION:
        return
    if middle_collections > _MIDDLE_COLLECTIONS_PER_FULL:
        gc.collect(generation=2)
    elif young_collections > _YOUNG_COLLECTIONS_PER_MIDDLE:
        gc.collect(generation=1)
    else:
        gc.collect(generation=0)
