"""A project's blind tests. Each answer is on the disk before the next trial starts."""

import json
import uuid
from collections.abc import Sequence

import numpy as np

from ..audio.clip import Clip
from ..common.archive import reading_archive, write_archive
from ..common.files import safe_name
from ..project.documents import Documents
from ..project.project import Project
from .plan import Answer, Plan

_FORMAT = 1
Answers = dict[str, dict[int, list[int]]]
"""The values of each answer, by listener and then by trial."""


class BlindTests:
    """Stores and loads the plans, sounds and answers of a project's blind tests. Each test has a number."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.folder / "listening"
        self.plans = Documents(project, "listening test", Plan)

    def add(self, plan: Plan, sounds: Sequence[Sequence[Clip]]) -> int:
        """Store a plan with its sounds, given by item and then by condition, and return the test's number."""
        file_name = f"{uuid.uuid4().hex}.zip"
        arrays = {}
        for item, clips in enumerate(sounds):
            arrays[str(item)] = np.stack([clip.samples for clip in clips])
        rates = [clips[0].rate for clips in sounds]
        header = json.dumps({"format": _FORMAT, "rates": rates})
        write_archive(self._folder / file_name, "test", header, arrays)
        return self.plans.add(plan.model_copy(update={"stimuli": file_name}))

    def sounds(self, plan: Plan) -> list[list[Clip]]:
        """Load a stored test's sounds, by item and then by condition."""
        path = self._folder / safe_name(plan.stimuli)
        sounds = []
        with reading_archive(path, "test", _FORMAT) as (header, arrays):
            for item in range(len(plan.items)):
                rate = int(header["rates"][item])
                sounds.append([Clip(samples, rate) for samples in arrays[str(item)]])
        return sounds

    def answer(self, number: int, answer: Answer) -> None:
        """Store one answer to the test with this number."""
        self._answer_documents(number).add(answer)

    def answers(self, number: int) -> Answers:
        """Return the answers to the test with this number.

        Names that differ only in letter case are one listener. If a trial was answered twice, the first answer counts.
        """
        answers: Answers = {}
        first_spellings: dict[str, str] = {}
        for answer in self._answer_documents(number).latest().values():
            listener = first_spellings.setdefault(answer.listener.casefold(), answer.listener)
            by_trial = answers.setdefault(listener, {})
            by_trial.setdefault(answer.trial, answer.values)
        return answers

    def _answer_documents(self, number: int) -> Documents[Answer]:
        return Documents(self._project, f"answer to test {number}", Answer)
