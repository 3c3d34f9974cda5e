"""Records, imports and labels until it is killed, printing each thing that was acknowledged."""

import itertools
import os
import sys
import threading
import time
from pathlib import Path

from earmark.core.project import edits
from earmark.core.project.importing import import_paths
from earmark.core.project.project import Project
from earmark.core.stream.recorder import Recorder

from support.inputs import ArrayInput
from support.sounds import noise, pings, write

folder = Path(sys.argv[1])
project = Project(folder / "project", create=True)
recorder = Recorder(lambda: ArrayInput(pings(range(60), 60), speed=4))
recorder.start("ping")
threading.Thread(target=recorder.run, args=[project]).start()
while not (recorder.take and recorder.take.seconds > 0.1):
    time.sleep(0.01)
for number in itertools.count():
    [token] = import_paths(project, [write(folder / f"{number}.wav", noise(number))]).tokens
    edits.set_label(project, [token], f"class {number % 9}")
    os.write(1, f"{token},class {number % 9},{recorder.monitor.history.seconds}\n".encode())
