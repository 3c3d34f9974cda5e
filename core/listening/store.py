"""A project's listening tests. Each answer is on the disk before the next trial starts."""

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
"""By listener and trial."""


class ListeningTests:
    def __init__(self, project: Project) -> None:
        self._project, self.plans = project, Documents(project, "listening test", Plan)

    def add(self, plan: Plan, sounds: Sequence[Sequence[Clip]]) -> int:
        plan = plan.model_copy(update={"stimuli": f"{uuid.uuid4().hex}.zip"})
        arrays = {str(item): np.stack([clip.samples for clip in clips]) for item, clips in enumerate(sounds)}
        header = json.dumps({"format": _FORMAT, "rates": [clips[0].rate for clips in sounds]})
        write_archive(self._project.folder / "listening" / plan.stimuli, "test", header, arrays)
        return self.plans.add(plan)

    def sounds(self, plan: Plan) -> list[list[Clip]]:
        with reading_archive(self._project.folder / "listening" / safe_name(plan.stimuli), "test", _FORMAT) as (
            header,
            arrays,
        ):
            return [
                [Clip(row, int(header["rates"][item])) for row in arrays[str(item)]]
                for item in range(len(plan.items))
            ]

    def answer(self, number: int, answer: Answer) -> None:
        Documents(self._project, f"answer to test {number}", Answer).add(answer)

    def answers(self, number: int) -> Answers:
        """A name in another letter case is the same listener, and a trial's first answer stands."""
        found: Answers = {}
        names: dict[str, str] = {}
        for answer in Documents(self._project, f"answer to test {number}", Answer).latest().values():
            found.setdefault(names.setdefault(answer.listener.casefold(), answer.listener), {}).setdefault(
                answer.trial, answer.values
            )
        return found
