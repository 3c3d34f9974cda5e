"""How the running model is doing, with the buttons that find more sounds and accept proposals in bulk."""

from PySide6.QtWidgets import QWidget

from ....core.common.words import counted
from ....core.evaluation.learning import advice
from ....core.labelling.accepting import accept_in_bulk, confident_labels
from ....core.labelling.learner import RunningModel
from ... import dialogs
from ...state import State
from ...widgets.controls import Slot, button, column, disable_because, panel, squeezable, text
from ...widgets.settings_form import form_layout, number_box
from ..page import Pane

_USUAL_CONFIDENCE_PERCENT = 90
_MOST_ADVICE_CHARACTERS = 160


class RunningAccuracy(Pane):
    def __init__(self, state: State, event_figures: QWidget, find_more: Slot) -> None:
        super().__init__(state)
        self._find_button = button(
            "Find more like these",
            "Search every recording for sounds like those that you have labelled (Shift+F)",
            find_more,
            accent=True,
        )
        self.accuracy = squeezable(text(role="heading"))
        self.advice = squeezable(text(role="muted", wrap=True))
        self._accept_button = button(
            "Accept confident…", "Accept every proposal above a confidence (Shift+A)", self.accept_confident
        )
        parts = self.accuracy, self.advice, event_figures, self._find_button, self._accept_button
        self.setLayout(column(*parts, margin=8, spacing=4))
        self.follow(self._show_running_model, state.learning.model_changed)
        self.follow(self._enable_buttons, state.learning.guesses_changed, state.contents_changed)

    def _show_running_model(self) -> None:
        running_model = self.state.learning.running_model
        self.accuracy.setText(_accuracy_text(running_model))
        if running_model:
            self.advice.setText(f"This is for cut clips. {advice(running_model)[:_MOST_ADVICE_CHARACTERS]}")
        else:
            self.advice.setText("Label two tokens of two classes for that. One is enough to find more.")

    def _enable_buttons(self) -> None:
        proposals = self.state.contents.proposals.values()
        has_confidence = self.state.learning.guesses or any(each.event.prediction for each in proposals)
        reason = "" if has_confidence else "No model has proposed a class yet"
        disable_because(self._accept_button, reason)
        has_label = any(token.label for token in self.state.contents.tokens.values())
        disable_because(self._find_button, "" if has_label else "Label a sound first. One is enough.")

    def accept_confident(self) -> None:
        """Ask for a confidence, and accept the proposals that reached it when the question was asked."""
        contents = self.state.contents
        guesses = self.state.learning.guesses
        percent = number_box(
            "Confidence",
            "The least confidence to accept",
            low=0,
            high=100,
            value=_USUAL_CONFIDENCE_PERCENT,
            unit="%",
        )
        percent.setKeyboardTracking(True)
        count = text(role="heading")

        def chosen_labels() -> dict[int, str]:
            return confident_labels(contents, guesses, percent.value() / 100)

        def show_count() -> None:
            count.setText(f"{counted(len(chosen_labels()), 'proposal')} will be accepted.")

        percent.valueChanged.connect(show_count)
        show_count()
        form = panel(form_layout(("At least", percent)))
        caution = text("Labels accepted unheard are trained on, but never tested on.", "muted")
        if dialogs.ask(self, "Accept confident proposals", [form, count, caution], "Accept"):
            labels = chosen_labels()
            self.state.edit(lambda project: accept_in_bulk(project, labels))


def _accuracy_text(running_model: RunningModel | None) -> str:
    if running_model is None or running_model.accuracy is None:
        return "No clip accuracy yet"
    figure = f"{running_model.accuracy:.1%} held out"
    return f"{figure}, synthetic" if running_model.model.synthetic else figure
