"""How the model that learns while the operator labels is doing, and accepting its proposals in bulk."""

from ....core.common.words import counted
from ....core.evaluation.learning import advice
from ....core.project import edits
from ... import dialogs
from ...state import State
from ...widgets.controls import button, column, disable_because, panel, squeezable, text
from ...widgets.settings_form import form_layout, number_box
from ..page import Pane


class RunningAccuracy(Pane):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.accuracy, self.advice = squeezable(text(role="heading")), squeezable(text(role="muted", wrap=True))
        self._accept = button(
            "Accept confident…", "Accept every proposal above a confidence (Shift+A)", self.accept_confident
        )
        self.setLayout(column(self.accuracy, self.advice, self._accept, margin=8, spacing=4))
        self.follow(self._update, state.lesson_changed)
        self.follow(
            lambda: disable_because(
                self._accept, "" if state.suggestions else "No unlabelled token has a proposal"
            ),
            state.suggestions_changed,
            state.project_changed,
        )

    def _update(self) -> None:
        lesson = self.state.lesson
        accuracy = lesson and lesson.accuracy
        synthetic = ", synthetic" * bool(lesson and lesson.model.synthetic)
        self.accuracy.setText("No accuracy yet" if accuracy is None else f"{accuracy:.1%} held out{synthetic}")
        self.advice.setText(
            advice(lesson)[:160]
            if lesson
            else "Label two tokens of each of two classes, and Earmark proposes the rest."
        )

    def accept_confident(self) -> None:
        found = [(token.id, *self.state.proposal(token)) for token in self.state.contents.tokens.values()]
        least = number_box("Confidence", "The least confidence to accept", 0, 100, 90, "%")
        least.setKeyboardTracking(True)
        count = text(role="heading")

        def chosen() -> dict[int, str]:
            return {
                token_id: label
                for token_id, label, sure in found
                if label and sure is not None and 100 * sure >= least.value()
            }

        def recount() -> None:
            count.setText(f"{counted(len(chosen()), 'proposal')} will be accepted.")

        least.valueChanged.connect(recount)
        recount()
        caution = text("Labels accepted unheard are trained on, but never tested on.", "muted")
        if dialogs.ask(
            self, "Accept confident proposals", [panel(form_layout(("At least", least))), count, caution], "Accept"
        ):
            labels = chosen()
            self.state.edit(lambda project: edits.accept(project, labels, heard=False))
