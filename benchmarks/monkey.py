"""Work the real window at random, dialogs included, and report exceptions, freezes and lost edits.

python benchmarks/monkey.py [--actions 5000] [--seed 0] [--trace]

The seed fixes the choices. What is on screen also depends on timing, so two runs may part.
"""

import argparse
import faulthandler
import logging
import os
import random
import socket
import sys
import tempfile
import time
import traceback
from collections import Counter, deque
from pathlib import Path

from desktop import ensure_screen, real_window, wait, wait_until
from PyQt6 import QtWidgets as qt
from PyQt6 import sip
from PyQt6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PyQt6.QtGui import QAction, QDesktopServices, QKeySequence, QMouseEvent, QWheelEvent
from PyQt6.QtTest import QTest

import gravity3d as g3

#: The window is frozen if it answers nothing for this many seconds.
FREEZE = 2.0
AUDIT_EVERY = 50
SCENES = """sun-earth solar-system black-hole spinning-hole inspiral figure-eight falling-ball
    head-on kepler-laws hohmann eclipses slingshot two-planets asteroid-family migration
    toy-solar-system trojans random re-entry vanishing-sun"""
TEXTS = ["", "0", "1", "2", "0.5", "0.01", "-1", "30", "1e30", "1e-30", "nan", "1,5", "3 km"]
TEXTS += ["2 days", "1 Mjup", "5 km/s", "2027-08-02", "Earth", "red", "<b>x</b>", "=1+1", "a/b"]
TEXTS += ["auto"]
KEYS = """Space Esc Return Tab Del Up Down Left Right Home End PgUp PgDown Ctrl+Z Ctrl+Z
    Ctrl+Shift+Z 1 2 3 4 5 0 . , [ ] K B S F T L V X R Shift+Space Shift+G"""
FILES = ["a.toml", "b.h5", "c.png", "d.csv", "e.mp4", "no suffix", "é & ü"]
#: These would end the trial, or reach outside its folder.
SPARED = ("Quit", "Add to my applications")
LEFT, RIGHT, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier(0)


class Monkey(logging.Handler):
    def __init__(self, window, seed, trace):
        super().__init__(logging.ERROR)
        self.window, self.session, self.trace = window, window.session, trace
        self.random, self.recent = random.Random(seed), deque(maxlen=6)
        self.done, self.faults, self.longest, self.audits = Counter(), Counter(), 0.0, 0
        logging.getLogger().addHandler(self)
        sys.excepthook = lambda _, error, __: self.fault(
            "exception", traceback.format_exception(error)
        )
        self.beat, self.heart = time.perf_counter(), QTimer(interval=50, timeout=self.listen)
        self.heart.start()

    def emit(self, record):
        self.fault("exception", [self.format(record)])

    def fault(self, kind, lines):
        self.faults[kind] += 1
        print(f"\n{kind.upper()} after", *self.recent, "".join(lines), sep="\n  ", flush=True)

    def listen(self):
        pause, self.beat = time.perf_counter() - self.beat, time.perf_counter()
        self.longest = max(self.longest, pause)
        if pause > FREEZE:
            self.fault("freeze", [f"{pause:.1f} s"])
        faulthandler.dump_traceback_later(FREEZE if self.trace else 60)

    def note(self, kind, what=""):
        self.done[kind] += 1
        self.recent.append(f"{self.done.total()}: {kind} {what}")

    # Acting

    def act(self):
        popup, dialog = qt.QApplication.activePopupWidget(), qt.QApplication.activeModalWidget()
        if popup is not None:
            self.note("popup", type(popup).__name__)
            QTest.mouseClick(popup, LEFT, PLAIN, self.point(popup))
            if not sip.isdeleted(popup):
                popup.close()
        elif isinstance(dialog, qt.QFileDialog):
            self.note(
                "file dialog", f"{dialog.windowTitle()}: {(name := self.random.choice(FILES))}"
            )
            dialog.setOption(qt.QFileDialog.Option.DontConfirmOverwrite)
            dialog.findChild(qt.QLineEdit, "fileNameEdit").setText(str(Path.cwd() / name))
            saving = dialog.acceptMode() == qt.QFileDialog.AcceptMode.AcceptSave
            dialog.accept() if saving or Path(name).exists() else dialog.reject()
        elif dialog is not None and self.random.random() < 0.15:
            self.note("leave dialog", dialog.windowTitle())
            QTest.keyClick(dialog, self.random.choice([Qt.Key.Key_Escape, Qt.Key.Key_Return]))
        elif dialog is not None:
            self.use_control(dialog)
        else:
            moves = {self.use_menu: 20, self.use_control: 45, self.use_mouse: 20, self.press: 14}
            moves[self.open_scene] = 1
            self.random.choices([*moves], [*moves.values()])[0]()

    def point(self, widget):
        return QPoint(*(int(self.random.random() * n) for n in (widget.width(), widget.height())))

    def open_scene(self):
        self.note("open", name := self.random.choice(SCENES.split()))
        self.window.documents.open(name)

    def use_menu(self):
        menu = self.random.choice([*self.window.menus.menus.values()])
        while True:
            menu.aboutToShow.emit()
            usable = [a for a in menu.actions() if a.isEnabled() and a.isVisible() and a.text()]
            usable = [a for a in usable if not any(w in a.text().replace("&", "") for w in SPARED)]
            if not usable:
                return
            action = self.random.choice(usable)
            if (menu := QAction.menu(action)) is None:
                self.note("menu", action.text())
                return action.trigger()

    def press(self):
        self.note("key", keys := self.random.choice(KEYS.split()))
        self.window.activateWindow()
        focus = qt.QApplication.focusWidget()
        QTest.keySequence(self.window if focus is None else focus, QKeySequence(keys))

    def use_mouse(self, widget=None):
        scene = widget is None
        widget = self.window.viewport if scene else widget
        start, how = (
            self.point(widget),
            self.random.choice(["click", "drag", "right", "double", "wheel"]),
        )
        if scene and len(self.session.snapshot.bodies) and self.random.random() < 0.6:
            from gravity3d.ui.render import locate

            place = self.random.choice(self.session.snapshot.bodies.positions)
            pixels = locate(widget.shot(), place[None])[0]
            start = QPointF(*pixels).toPoint() if (abs(pixels) < 1e4).all() else start
        self.note(how, f"{type(widget).__name__} {type(widget.parent()).__name__} {start}")
        if how == "wheel":
            turn, at = QPoint(0, self.random.choice([-360, -120, 120, 360])), QPointF(start)
            still = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
            qt.QApplication.sendEvent(widget, QWheelEvent(at, at, QPoint(), turn, *still))
        elif how == "drag":
            end = QPointF(self.point(widget))
            QTest.mousePress(widget, LEFT, PLAIN, start)
            for at in ((QPointF(start) + end) / 2, end):
                held = widget.mapToGlobal(at), Qt.MouseButton.NoButton, LEFT, PLAIN
                qt.QApplication.sendEvent(widget, QMouseEvent(QEvent.Type.MouseMove, at, *held))
            QTest.mouseRelease(widget, LEFT, PLAIN, end.toPoint())
        else:
            QTest.mouseClick(widget, RIGHT if how == "right" else LEFT, PLAIN, start)
            if how == "double":
                QTest.mouseDClick(widget, LEFT, PLAIN, start)
                QTest.mouseRelease(widget, LEFT, PLAIN, start)

    def use_control(self, top=None):
        widgets = (self.window if top is None else top).findChildren(qt.QWidget)
        # Containers have nothing to work, and the program's own widgets may draw anything.
        kinds = qt.QAbstractButton, qt.QLineEdit, qt.QComboBox, qt.QSlider, qt.QTabBar
        kinds += qt.QAbstractItemView, qt.QGraphicsView, qt.QPlainTextEdit
        shown = [w for w in widgets if w.isVisible() and w.isEnabled()]
        own = [
            w
            for w in shown
            if "mousePressEvent" in vars(type(w)) and "gravity3d" in type(w).__module__
        ]
        if not (controls := [w for w in shown if isinstance(w, kinds)] + own):
            return self.press()
        widget = self.random.choice(controls)
        name = widget.accessibleName() or widget.toolTip()[:40] or type(widget).__name__
        if isinstance(widget, qt.QAbstractButton):
            self.note("button", widget.text() or name)
            if isinstance(widget, qt.QToolButton) and widget.menu() is not None:
                QTimer.singleShot(30, self.act)  # the click returns only once its menu has closed
            widget.click()
        elif isinstance(widget, qt.QLineEdit | qt.QPlainTextEdit):
            self.note("type", f"{(text := self.random.choice(TEXTS))!r} in {name}")
            self.type_into(widget, text)
        elif isinstance(widget, qt.QComboBox) and widget.count():
            row = self.random.randrange(widget.count())
            self.note("choose", f"{widget.itemText(row)} in {name}")
            widget.setCurrentIndex(row)
            widget.activated.emit(row)
        else:
            self.use_mouse(
                widget.viewport() if isinstance(widget, qt.QAbstractScrollArea) else widget
            )

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text) if text else QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClick(field, Qt.Key.Key_Return)

    # Checking

    def calm_down(self):
        """Close dialogs, cancel long work and pause, as a person would. False if that fails."""
        end = time.perf_counter() + 60
        for action in self.window.menus.menus["File"].actions():
            if "what I do" in action.text() and action.isChecked():
                action.trigger()

        def calm():
            for dialog in self.window.findChildren(qt.QDialog):
                if dialog.isVisible():
                    dialog.reject()
            for task in self.window.tasks._running:
                task.cancelled |= task.cancellable
            for button in self.window.panels.plots.findChildren(qt.QPushButton):
                if button.text() == "Stop":  # of Listen
                    button.click()
            self.session.playback.pause()
            return self.window.tasks.idle and self.session.idle

        wait_until(lambda: calm() or time.perf_counter() > end)
        return time.perf_counter() <= end

    def audit(self):
        """An edit must show, survive undo and redo, and be in the saved file with all before it."""
        session = self.session
        self.window.activateWindow()
        QTest.keyClick(self.window.viewport, Qt.Key.Key_Escape)
        if not self.calm_down():
            faulthandler.dump_traceback()
            jobs = [*map(str, self.window.tasks._running)]
            return self.fault("stuck", [f"still busy after a minute, with the jobs {jobs}"])
        if not (session.run.editable and len(session.snapshot.bodies)):
            return None
        self.audits += 1
        session.viewing.select(int(session.snapshot.bodies.ids[0]))
        field = self.window.panels.parameters.show_page("Bodies").editor.fields["name"]
        old, new = str(session.snapshot.bodies.names[0]), f"Audit {self.audits}"
        steps = [(lambda: self.type_into(field, new), new), (session.undo.undo, old)]
        for step, expected in [*steps, (session.undo.redo, new)]:
            step()
            wait(0.05)
            wait_until(lambda: session.idle)
            if expected not in session.snapshot.bodies.names.tolist():
                return self.fault("lost edit", [f"no body is named {expected}"])
        saved = []
        self.window.documents.save_to(Path.cwd() / "audit.h5", lambda: saved.append(True))
        wait_until(lambda: not self.window.documents.saving)
        if not saved:
            return self.fault("lost edit", ["it could not be saved"])
        scene, live = g3.load("audit.h5"), session.snapshot
        again = g3.Simulation(scene)
        film = session.scene.film  # the window knows its plots' bodies by id, and a file by name
        film = film.replace(measures=[measure.by_name(live.bodies) for measure in film.measures])
        kept = {
            "bodies": again.names == live.bodies.names.tolist(),
            "state": again.positions.tobytes() == live.bodies.positions.tobytes(),
            "masses": again.masses.tobytes() == live.bodies.masses.tobytes(),
            "time": again.time == live.time,
            "film": scene.film == film,
            "steps": scene.steps == session.scene.steps,
        }
        if not all(kept.values()):
            self.fault("lost edit", [f"the saved file differs: {kept}"])
        self.beat = time.perf_counter()  # loading it here was no doing of the window's
        return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trace", action="store_true", help="show where the window froze")
    arguments = parser.parse_args()
    ensure_screen()
    with tempfile.TemporaryDirectory() as folder, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # so that Add by name finds nobody
        os.environ["GRAVITY3D_HORIZONS"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        os.environ["no_proxy"] = "127.0.0.1"
        os.chdir(folder)
        QDesktopServices.openUrl = lambda _: True
        qt.QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        with real_window(quiet=True) as window:
            monkey = Monkey(window, arguments.seed, arguments.trace)
            monkey.open_scene()
            while monkey.done.total() < arguments.actions:
                for _ in range(AUDIT_EVERY):
                    QTimer.singleShot(0, monkey.act)  # so that an exception goes to the hook
                    wait(0.03)
                monkey.audit()
                print(monkey.done.total(), end=" ", file=sys.stderr, flush=True)
            monkey.calm_down()
            monkey.heart.stop()
            faulthandler.cancel_dump_traceback_later()
    print(f"{monkey.done.total()} actions:", dict(monkey.done.most_common()))
    print(f"{monkey.audits} audits; the longest pause was {monkey.longest:.2f} s")
    print("faults:", dict(monkey.faults) or "none")
    sys.exit(bool(monkey.faults))


if __name__ == "__main__":
    main()
