"""Driving the window as an operator does, with real clicks and keys."""

import time
import warnings

from earmark.gui.widgets.controls import Choice
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QApplication, QLineEdit, QTabBar, QWidget

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Operator:
    def __init__(self, window):
        self.window, self.state = window, window.state
        self.messages = []
        self.state.told.connect(
            lambda message, details, problem: self.messages.append(" ".join([message, *details]))
        )

    @property
    def page(self):
        return self.window.page

    @property
    def tokens(self):
        return self.state.contents.token_list()

    @property
    def proposed(self):
        """The class of each stored proposal, in the order in which they were made."""
        return [proposal.event.label for _, proposal in sorted(self.state.contents.proposals.items())]

    def is_working_on(self, lane_name):
        return any(job.lane.name == lane_name for job in self.state.jobs.active)

    def pump(self):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, (
                f"timed out; jobs: {[job.lane.name for job in self.state.jobs.active]}; said: {self.messages}"
            )
            self.pump()
            time.sleep(0.001)

    def wait(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, seconds + 5)

    def settle(self):
        """Until no job is left, and none follows from the last."""
        for _ in range(3):
            self.pump()
            self.until(lambda: not (self.state.jobs.active or self.state.learning.has_work_pending))

    def find(self, name, kind=QWidget):
        """The visible control with this text or accessible name."""
        scope = QApplication.activeModalWidget() or self.window
        for widget in scope.findChildren(kind):
            names = widget.accessibleName(), widget.accessibleName().split(" (")[0], widget.property("text")
            if widget.isVisible() and name in names:
                return widget
        raise AssertionError(f"no visible control is called {name!r}")

    def click(self, name, settle=True):
        button = self.find(name, QAbstractButton)
        assert button.isEnabled(), button.toolTip()
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        self.settle() if settle else self.pump()

    def tab(self, title):
        for bar in filter(QWidget.isVisible, self.window.findChildren(QTabBar)):
            for index in range(bar.count()):
                if bar.tabText(index) == title:
                    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
                    return self.settle()
        raise AssertionError(f"no tab is called {title!r}")

    def choose(self, name, value, settle=True):
        """Step through a drop-down list with the arrow keys."""
        choice = self.find(name, Choice)
        QTest.keyClick(choice, Qt.Key.Key_Home)
        for _ in range(choice.count()):
            if value in (choice.value, choice.currentText()):
                return self.settle() if settle else None
            QTest.keyClick(choice, Qt.Key.Key_Down)
        raise AssertionError(f"{name} does not offer {value!r}")

    def enter(self, name, value, settle=True):
        box = self.find(name, QAbstractSpinBox)
        box.selectAll()
        QTest.keyClicks(box, f"{value}\r")
        self.settle() if settle else self.pump()

    def press(self, *keys, settle=True):
        for key in keys:
            target = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
            if not QApplication.activePopupWidget() and not target.isActiveWindow():
                with warnings.catch_warnings(
                    action="ignore"
                ):  # with no window manager, a request may go unanswered
                    QApplication.setActiveWindow(target)
            QTest.keySequence(target.focusWidget() or target, QKeySequence(key))
            self.settle() if settle else self.pump()

    def type(self, words):
        target = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        QTest.keyClicks(target.focusWidget(), words)
        self.pump()

    def answer(self, act):
        """Have `act(dialog)` deal with the next modal dialog, which it must close."""

        def look():
            if dialog := QApplication.activeModalWidget():
                try:
                    act(dialog)
                except BaseException:
                    dialog.close()
                    raise
            else:
                QTimer.singleShot(5, look)

        QTimer.singleShot(0, look)

    def answer_text(self, words):
        """Type into the next dialog, be it a question or a file chooser."""

        def fill(dialog):
            line = dialog.findChild(QLineEdit, "fileNameEdit") or dialog.findChild(QLineEdit)
            line.setText(str(words))
            dialog.accept()

        self.answer(fill)

    def menu(self, menu, words):
        """Trigger an item, opening each submenu named before it as in "Key>3"."""
        if isinstance(menu, str):
            menu = next(a.menu() for a in self.window.menuBar().actions() if a.text().replace("&", "") == menu)
        for name in words.split(">"):
            menu.aboutToShow.emit()
            action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(name))
            menu = action.menu()
        action.trigger()
        self.settle()

    def drop(self, *paths, settle=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(
                self.window, kind(QPointF(400, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            )
        if settle:
            self.settle()

    def point(self, plot, x, y):
        return plot.mapFromScene(plot.view.mapViewToScene(QPointF(x, y)))

    def click_plot(self, plot, x, y, modifier=PLAIN):
        QTest.mouseMove(plot.viewport(), self.point(plot, x, y))
        QTest.mouseClick(plot.viewport(), LEFT, modifier, self.point(plot, x, y))
        self.settle()

    def drag(self, plot, *places):
        first, *rest = (self.point(plot, *place) for place in places)
        QTest.mousePress(plot.viewport(), LEFT, PLAIN, first)
        for point in rest:
            QTest.mouseMove(plot.viewport(), point)
        QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, rest[-1])
        self.settle()

    def wheel(self, plot, x, notches, modifier=PLAIN):
        at = QPointF(self.point(plot, x, sum(plot.view.viewRange()[1]) / 2))
        turn = QWheelEvent(
            at,
            at,
            QPoint(),
            QPoint(0, 120 * notches),
            Qt.MouseButton.NoButton,
            modifier,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(plot.viewport(), turn)

    def click_row(self, table, row, modifier=PLAIN):
        table.scrollTo(table.model().index(row, 0))
        QTest.mouseClick(table.viewport(), LEFT, modifier, QPoint(40, table.rowViewportPosition(row) + 10))
        self.settle()

    def record_examples(self, card, label, samples):
        """Record one take of a new class while the samples sound in the room."""

        self.press("Ctrl+R", settle=False)
        self.until(lambda: self.page.title == "Label" and self.page.record.isVisible())
        self.answer_text(label)
        QTest.keyClick(self.find("Examples of", Choice), Qt.Key.Key_End)
        self.press("R", settle=False)
        recorder = self.page.record.recorder
        self.until(lambda: recorder.take)
        room = card.sound(samples)
        self.until(lambda: room.poll() is not None)
        self.press("R")
