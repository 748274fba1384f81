"""The lesson's card, in the top left corner of the scene."""

import re
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QMenu

from ...shell.context import AppContext
from ...shell.menus import add_entry
from ...shell.notices import MARGIN
from ...widgets.basics import (
    Card,
    button,
    column,
    holder,
    icon_button,
    label,
    menu_button,
    row,
    scrolling,
)
from .editor import StepEditor
from .guide import Guide

WIDTH, PADDING = 312, 10
#: In pixels, before the view's `text_scale`.
TEXT_SIZE, TITLE_SIZE = 14, 16
#: The foot of the scene is left to the legends and the instruments.
FOOT = 46


def unbroken(text: str) -> str:
    """With a word joiner in the likes of km/s, where Qt would break the line."""
    return re.sub(r"(?<=\w)/(?=\w)", "/\N{WORD JOINER}", text)


class LessonCard(Card):
    """Its buttons are at the top, so that they hold still while the words change."""

    def __init__(self, app: AppContext, guide: Guide) -> None:
        super().__init__(app.viewport)
        self._app, self.guide, self._closed, self._scale = app, guide, False, 0.0
        self.place = menu_button(menu := QMenu(self), "", "Choose a step")
        menu.aboutToShow.connect(partial(self._list_steps, menu))
        self.back = icon_button("mdi6.chevron-left", "Previous step", partial(self.turn, -1))
        self.again = icon_button("mdi6.replay", "Start this step again", partial(self.turn, 0))
        self.edit = icon_button("mdi6.pencil-outline", "Edit the steps", self.toggle_editing)
        self.edit.setCheckable(True)
        close = icon_button("mdi6.close", "Hide; Tools > Lesson brings it back", self.toggle)
        self.next = button("Next", partial(self.turn, 1), "The next step  (Page Down)")
        self.next.setProperty("role", "primary")
        for small in (self.place, self.back, self.again, self.edit, close):
            small.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Space still pauses
        self.title, self.text = label(role="title", wrap=True), label(wrap=True)
        self.answer = label(role="card", wrap=True)
        self.answer.setObjectName("answer")
        self.reveal = button("Show the answer", self._reveal)
        words = self.title, self.text, self.reveal, self.answer
        self._words, self.editor = holder(column(*words, spacing=7)), StepEditor(app, guide)
        self._page = holder(column(self._words, self.editor, None, spacing=0))
        self._area = scrolling(self._page)
        self._area.setObjectName("clear")
        turning = self.back, self.place, self.next, self.again
        self._buttons = row(*turning, None, self.edit, close, spacing=2)
        self.setLayout(column(self._buttons, self._area, margin=PADDING, spacing=PADDING))
        self.stackUnder(app.viewport.loading_overlay)
        app.viewport.add_card(self)
        self._revealed = False
        guide.turned.connect(self._turned)
        guide.changed.connect(self._refresh)
        app.viewport.resized.connect(self._fit)
        app.session.viewing.view_changed.connect(self._follow_scale)
        app.panels.presenting_changed.connect(self._present)
        self._refresh()

    def turn(self, way: int) -> None:
        self.go_to(self.guide.index + way)

    def go_to(self, index: int) -> None:
        self.editor.commit()
        if 0 <= index < len(self.guide.steps):
            self._app.viewport.setFocus()
            self.guide.go_to(index)

    def add(self) -> None:
        self._closed = False
        self.editor.add()

    def toggle(self) -> None:
        self.editor.commit()
        self._closed = not self._closed
        self._app.panels.lend_plots(None)
        self.guide.set_editing(False)

    def toggle_editing(self) -> None:
        self.editor.commit()
        self._closed = False
        self.guide.set_editing(not self.guide.editing)

    def _present(self, presenting: bool) -> None:
        self.editor.commit()
        self.guide.set_editing(False)
        if not presenting or self.isHidden():
            return
        step = self.guide.step  # presenting hid every panel, but its words speak of these
        if step.measures or step.plot:
            self._app.panels.plots.show()
        if step.view and step.view.instruments.chart:
            self._app.session.viewing.set_instruments(chart=step.view.instruments.chart)

    def _list_steps(self, menu: QMenu) -> None:
        menu.clear()
        for index, step in enumerate(self.guide.steps):
            words = f"{index + 1}. {' '.join((step.title or step.text[:40]).split())}"
            add_entry(menu, words, partial(self.go_to, index), index == self.guide.index)

    def _turned(self) -> None:
        self._revealed = self._closed = False
        if bar := self._area.verticalScrollBar():
            bar.setValue(0)

    def _reveal(self) -> None:
        self._revealed = True
        self._app.viewport.setFocus()
        self._refresh()
        if bar := self._area.verticalScrollBar():
            bar.setValue(self.answer.y())

    def _refresh(self) -> None:
        guide = self.guide
        self.setVisible(bool(guide.steps) and not self._closed)
        if guide.steps:
            step = guide.step
            self.place.setText(f"Step {guide.index + 1} of {len(guide.steps)}")
            self.back.setEnabled(guide.index > 0)
            self.next.setEnabled(guide.index < len(guide.steps) - 1)
            self.edit.setChecked(guide.editing)
            for part, text in ((self.title, step.title), (self.text, step.text)):
                part.setText(unbroken(text))
                part.setVisible(bool(text))
            self.answer.setText(unbroken(step.answer))
            self.answer.setVisible(bool(step.answer) and self._revealed)
            self.reveal.setVisible(bool(step.answer) and not self._revealed)
            self.editor.show_step()
            self.editor.setVisible(guide.editing)
            self._words.setVisible(not guide.editing)
        self._fit()

    def _follow_scale(self) -> None:
        if self._app.session.viewing.view.text_scale != self._scale:
            self._fit()

    def _fit(self) -> None:
        viewport, scale = self._app.viewport, self._app.session.viewing.view.text_scale
        if self.isHidden():
            viewport.cover(None)
            return
        if scale != self._scale:
            self._scale = scale
            self._words.setStyleSheet(f"* {{ font-size: {round(TEXT_SIZE * scale)}px; }}")
            self.title.setStyleSheet(f"font-size: {round(TITLE_SIZE * scale)}px;")
        width = max(WIDTH, min(round(WIDTH * scale), viewport.width() * 2 // 5))
        width = min(width, viewport.width() - 2 * MARGIN)
        self.edit.setVisible(
            not self._app.panels.presenting and (width >= WIDTH or self.guide.editing)
        )
        shown = self.editor if self.guide.editing else self._words
        for part in (shown, self._page):
            if layout := part.layout():
                layout.activate()
        inside = max(shown.heightForWidth(width - 2 * PADDING - 2), 0) or shown.sizeHint().height()
        height = inside + self._buttons.sizeHint().height() + 3 * PADDING + 4
        self.setGeometry(MARGIN, MARGIN, width, min(height, viewport.height() - MARGIN - FOOT))
        if layout := self.layout():
            layout.activate()
        viewport.cover(self.geometry())
