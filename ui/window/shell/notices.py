"""Messages that lie over the scene and never interrupt."""

from collections.abc import Callable, Mapping
from functools import partial

from PyQt6.QtCore import QObject, QTimer, pyqtSignal
from PyQt6.QtWidgets import QApplication, QWidget

from ..viewport.widget import Viewport
from ..widgets.basics import Card, button, icon_button, label, row
from ..widgets.forms.fields import TextField

Buttons = Mapping[str, Callable[[], object]]
MOST_NOTICES = 3
LONGEST_TEXT = 900
READING_MS = 6000
MARGIN = 10
#: With less room than this beside a card, notices lie below its row of buttons.
NARROWEST, BUTTONS_HEIGHT = 280, 36


class Notice(Card):
    dismissed = pyqtSignal()

    def __init__(self, parent: QWidget, text: str, error: bool, buttons: Buttons) -> None:
        super().__init__(parent)
        self.text, self.error, self.asks = text, error, len(buttons) > 1
        #: It says why an entry, an edit or a step was refused, so the next good one outdates it.
        self.refusal = False
        self.setProperty("error", error)
        words = label(
            text[:LONGEST_TEXT] + "…" * (len(text) > LONGEST_TEXT), wrap=True, copyable=True
        )
        answers = [button(name, partial(self._answer, slot)) for name, slot in buttons.items()]
        close = icon_button("mdi6.close", "Dismiss", self.dismissed.emit)
        self.setLayout(row((words, 1), *answers, close, margin=(12, 6, 6, 6), spacing=8))
        one_line = words.fontMetrics().size(0, words.text()).width()
        self.natural_width = one_line + 70 + sum(b.sizeHint().width() + 8 for b in answers)
        if not error and not buttons:
            QTimer.singleShot(READING_MS + 20 * len(text), self.dismissed)

    def _answer(self, slot: Callable[[], object]) -> None:
        self.dismissed.emit()
        slot()


class Notices(QObject):
    """The notices over a widget. Errors and offers stay until they are dismissed or outdated.

    A question, which has a choice of buttons, stays until it is answered.
    """

    def __init__(self, over: Viewport) -> None:
        super().__init__(over)
        self.shown: list[Notice] = []
        self._over = over
        over.resized.connect(self._arrange)
        over.cards_moved.connect(self._arrange)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow_focus)

    def show(self, text: str, error: bool = False, buttons: Buttons | None = None) -> Notice:
        statements = [notice for notice in self.shown if not notice.asks]
        for old in statements:
            if old.text == text or old in statements[: 1 - MOST_NOTICES]:
                self.dismiss(old)
        notice = Notice(self._over, text, error, buttons or {})
        notice.dismissed.connect(lambda: self.dismiss(notice))
        self.shown.append(notice)
        notice.show()
        self._arrange()
        return notice

    def dismiss(self, notice: Notice) -> None:
        if notice in self.shown:
            self.shown.remove(notice)
            notice.hide()
            notice.deleteLater()
            self._arrange()

    def dismiss_errors(self) -> None:
        self._dismiss_all(lambda notice: notice.error)

    def dismiss_refusals(self) -> None:
        self._dismiss_all(lambda notice: notice.refusal)

    def dismiss_statements(self) -> None:
        self._dismiss_all(lambda notice: not notice.asks)

    def _dismiss_all(self, outdated: Callable[[Notice], bool]) -> None:
        for notice in [*filter(outdated, self.shown)]:
            self.dismiss(notice)

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, TextField) and not new.property("outdates refusals"):
            new.setProperty("outdates refusals", True)
            new.settled.connect(self.dismiss_refusals)

    def _arrange(self) -> None:
        left, top, room = 0, MARGIN, self._over.width()
        if card := self._over.covered:  # a lesson's, whose buttons must stay in reach
            if room - card.right() >= NARROWEST:
                left, room = card.right(), room - card.right()
            else:
                top += card.top() + BUTTONS_HEIGHT
        for notice in self.shown:
            width = min(notice.natural_width, 760, room - 2 * MARGIN)
            height = notice.heightForWidth(width)
            notice.setGeometry(left + (room - width) // 2, top, width, height)
            top += height + MARGIN // 2
