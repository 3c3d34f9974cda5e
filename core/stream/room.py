"""Learning a room: half a minute of a live input is kept as background, for the model to be refitted on."""

import queue
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..common.words import listed
from ..labelling.refitting import classes_without_tokens
from ..methods.model import Model
from ..project.project import Project
from ..project.takes import Take, is_take, keep_take
from .recorder import Recorded

ROOM_SECONDS = 30.0
ECHO_SECONDS = 0.6
"""What Earmark plays may still reach the microphone this long afterwards."""
_HELD_SECONDS = 0.3  # audio waits this long to be written, because word of a playback may come after its start
_CANCEL_CHECK_SECONDS = 0.05


def why_room_cannot_be_learnt(model: Model, project: Project | None, from_file: bool) -> str:
    """Return the reason as a sentence, or an empty string if the room can be learnt."""
    if project is None:
        return "Open the project that this model was trained in: the room is kept there."
    missing = classes_without_tokens(model, project.contents)
    if missing:
        return f"This project has no tokens of {listed(missing)}, so the model cannot be trained again here."
    if from_file:
        return "A room is learnt from the microphone. Stop the file first."
    return ""


def should_offer_room(model: Model, project: Project) -> bool:
    """Whether some class of the model was taught by microphone, and no room has been learnt in the project."""
    tokens = [token for token in project.contents.tokens.values() if is_take(project, token.recording)]
    has_room = any(token.is_background and token.is_whole_recording for token in tokens)
    return not has_room and any(token.label in model.classes for token in tokens)


class _Audio(NamedTuple):
    frames: np.ndarray
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.frames) / self.rate


class _OwnPlayback:
    """Earmark is playing something."""


class _End(NamedTuple):
    problem: str


class RoomRecorder:
    """Records a room from the blocks that a `Live` passes it, leaving out whatever Earmark plays meanwhile.

    `run` belongs on a thread of its own, so that the disk never holds up listening. Any thread may call the rest.
    """

    def __init__(self) -> None:
        self.seconds = ROOM_SECONDS
        self.seconds_heard = 0.0
        self._messages: queue.SimpleQueue[_Audio | _OwnPlayback | _End] = queue.SimpleQueue()
        self._held: deque[_Audio] = deque()
        self._take: Take | None = None
        self._has_sound = False
        self._is_playing = False
        self._echo_seconds_left = 0.0
        self._is_discarded = False
        self._is_over = False

    @property
    def seconds_left(self) -> float:
        return max(self.seconds - self.seconds_heard, 0)

    @property
    def is_paused(self) -> bool:
        """Whether it is waiting for Earmark's own sound to end."""
        return self._is_playing or self._echo_seconds_left > 0

    def push(self, frames: np.ndarray, rate: int) -> None:
        """Take the input's next block, shaped (frames, channels)."""
        if len(frames) and not self._is_over:
            self._messages.put(_Audio(frames, rate))

    def note_own_playback(self) -> None:
        if not self._is_over:
            self._messages.put(_OwnPlayback())

    def stop(self, problem: str = "") -> None:
        """End early, and keep what has been heard."""
        self._messages.put(_End(problem))

    def discard(self) -> None:
        """End, and keep nothing."""
        self._is_discarded = True
        self.stop()

    def run(self, project: Project, progress: Progress = SILENT) -> Recorded:
        """Record until there is enough or it is stopped, and add the audio to the project as background.

        If `progress` is cancelled, the audio stays on the disk, to be recovered when the project next opens.
        """
        try:
            problem = self._record(project, progress)
        except EarmarkError as error:
            problem = f"Recording failed: {error}."
        finally:
            take = self._finish_take(project)
        problems = [problem] if problem else []
        if self._take is not None and not self._has_sound and not self._is_discarded:
            problems.append("The input was all zeros: is it muted?")
        if take is None:
            return Recorded(None, problems)
        progress.check()
        try:
            return Recorded(keep_take(project, take.path, progress=progress), problems)
        except EarmarkError as error:
            return Recorded(None, [*problems, f"{error}. Its audio will be added when the project next opens."])

    def _record(self, project: Project, progress: Progress) -> str:
        """Return the problem that ended it early, if any."""
        while self.seconds_left > 0:
            if self._messages.empty():  # what was heard before a cancellation is still written
                progress.check()
            try:
                message = self._messages.get(timeout=_CANCEL_CHECK_SECONDS)
            except queue.Empty:
                continue
            if isinstance(message, _End):
                self._write_held(project, seconds_to_hold=0)
                return message.problem
            if isinstance(message, _OwnPlayback):
                self._pause()
            else:
                self._hear(message)
                self._write_held(project, _HELD_SECONDS)
        self._write_held(project, seconds_to_hold=0)
        return ""

    def _pause(self) -> None:
        self._is_playing = True
        self.seconds_heard -= sum(audio.seconds for audio in self._held)
        self._held.clear()

    def _hear(self, audio: _Audio) -> None:
        if self._is_playing:  # it may have gone on to the end of this block, however long that is
            self._is_playing = False
            self._echo_seconds_left = ECHO_SECONDS
        elif self._echo_seconds_left > 0:
            self._echo_seconds_left -= audio.seconds
        else:
            self._held.append(audio)
            self.seconds_heard += audio.seconds

    def _write_held(self, project: Project, seconds_to_hold: float) -> None:
        while self._held and sum(audio.seconds for audio in list(self._held)[1:]) >= seconds_to_hold:
            frames, rate = self._held.popleft()
            if self._take is None:
                self._take = Take(project, rate, frames.shape[1], is_background=True)
            self._has_sound = self._has_sound or bool(frames.any())
            self._take.write(frames)

    def _finish_take(self, project: Project) -> Take | None:
        """Close the take and return it, or delete it if it is unwanted or silent."""
        self._is_over = True
        if self._take is None:
            return None
        with suppress(EarmarkError):  # any is held only after a cancellation, or an error that is being reported
            self._write_held(project, seconds_to_hold=0)
        self._take.close()
        if self._is_discarded or not self._has_sound:
            self._take.delete()
            return None
        return self._take
