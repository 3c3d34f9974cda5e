"""A map on which alike sounds lie together, by t-SNE."""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..ridge.kernel import distances

_FEWEST_FOR_TSNE = 8
_MOST_FOR_TSNE = 1_500  # the other points are placed among their nearest neighbours
_NEIGHBOUR_WEIGHTS = [0.9, 0.06, 0.04]  # close to the nearest, but not on top of it
_BATCH = 2_000
_POLL_SECONDS = 0.02


def lay_out_map(points: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """Return two coordinates for each of some `principal_points`."""
    if len(points) < _FEWEST_FOR_TSNE:
        # The two strongest axes come last. The padding is for a single sound, which has only one.
        return np.pad(points, ((0, 0), (2, 0)))[:, -2:]
    step = math.ceil(len(points) / _MOST_FOR_TSNE)
    anchors = points[::step]
    anchor_places = _tsne_in_another_process(anchors, progress)
    neighbours = len(_NEIGHBOUR_WEIGHTS)
    places = np.empty((len(points), 2))
    for first in range(0, len(points), _BATCH):
        batch = slice(first, first + _BATCH)
        squared = distances(points[batch], anchors)
        nearest = np.argpartition(squared, range(neighbours), axis=1)[:, :neighbours]
        places[batch] = np.average(anchor_places[nearest], axis=1, weights=_NEIGHBOUR_WEIGHTS)
    places[::step] = anchor_places
    return places


def _tsne_in_another_process(points: np.ndarray, progress: Progress) -> np.ndarray:
    """scikit-learn's t-SNE holds the GIL, which would freeze the window, and it cannot be cancelled."""
    with tempfile.TemporaryDirectory() as folder:
        points_file = Path(folder, "points.npy")
        places_file = Path(folder, "places.npy")
        np.save(points_file, points)
        # -P keeps modules in the working folder from being imported in place of the real ones.
        command = [sys.executable, "-P", "-m", f"{__package__}.tsne", points_file, places_file]
        with subprocess.Popen(command) as process:
            try:
                while process.poll() is None:
                    progress.check()
                    time.sleep(_POLL_SECONDS)
            finally:
                process.kill()
        if process.returncode != 0:
            raise EarmarkError("The map could not be laid out.")
        return np.load(places_file)
