"""A scan as one sequence of events, which is the form that a script usually wants."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from ..common.progress import SILENT, Progress
from ..dsp.detector import DetectorSettings
from ..dsp.event import Event
from ..methods.model import Model
from ..methods.model_file import load_model
from .scan import Scan
from .scan import scan as scan_files


def scan(
    paths: Path | str | Iterable[Path | str],
    model: Model | Path | str | None = None,
    *,
    continuous: bool = False,
    skip_bad: bool = False,
    progress: Progress = SILENT,
    **detector: Any,
) -> Scan[Event]:
    """Find and name the sounds in recordings of any length.

    Parameters
    ----------
    paths : str or Path, or a list of them
        Audio files, and folders to search at any depth.
    model : Model, str or Path, optional
        A model or its file. Without one, sounds are only detected.
    continuous : bool
        Whether to classify fixed windows instead of events, which suits steady sounds.
    skip_bad : bool
        Whether to pass over files that cannot be read, and list them in the result's `problems`.
    progress : Progress, optional
        For following or cancelling the work.
    **detector
        Changes to the detector's settings, such as `sensitivity=70`. See `DetectorSettings`.

    Returns
    -------
    iterator of Event
        In order of file and time. An unknown sound has an empty `label`. The files are read as the events are taken,
        and `pandas.DataFrame` makes a table of them.

    Raises
    ------
    EarmarkError
        Unless `skip_bad`: at once if a path does not exist, and on reaching a file that cannot be read.

    Examples
    --------
    >>> model = em.train(em.load("sounds"))
    >>> events = list(em.scan(em.write_demo_scene("scene.wav"), model))
    >>> first = next(event for event in events if event.label)
    >>> first.file, int(first.start), first.label
    ('scene.wav', 3, 'door')
    """
    if model is not None and not isinstance(model, Model):
        model = load_model(model)
    usual = model.stream_settings.detector if model else DetectorSettings()
    settings = usual.changed(**detector)
    files = scan_files(
        paths, model, settings=settings, continuous=continuous, skip_bad=skip_bad, progress=progress
    )
    events = chain.from_iterable(scanned.finds for scanned in files)
    return Scan(events, files.problems)
