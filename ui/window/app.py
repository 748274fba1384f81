"""Start the application."""

import gc
import logging
import os
import signal
import sys
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtCore import QCoreApplication, QEventLoop, Qt, QTimer
from PyQt6.QtGui import QSurfaceFormat
from PyQt6.QtWidgets import QApplication, QMessageBox

from . import log
from .desktop import introduce
from .rehearsal import rehearsing
from .timers import timer

if TYPE_CHECKING:
    from gravity3d.model.scene import Scene

    from .main_window import MainWindow

NO_DISPLAY = (
    "There is no display to open a window on. `gravity3d render` and `gravity3d run` need none."
)
#: The GUI thread takes the interpreter's lock back hundreds of times in a frame. At Python's usual
#: 5 ms a turn, any Python on another thread would freeze the window. Windows counts whole
#: milliseconds, and would spin for less.
SWITCH_SECONDS = 1e-3 if sys.platform == "win32" else 2e-4
#: At Python's usual 700, a tenth of the time to import a module goes to looking for garbage.
ALLOCATIONS_PER_COLLECTION = 30_000
#: For this long none is looked for, since the start is nearly all imports.
START_MS = 2000


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in names)


@cache  # which also keeps it alive
def application() -> QApplication:
    """The running QApplication, made if need be."""
    app = QApplication.instance()
    if isinstance(app, QApplication):
        return app
    if not has_display():  # Qt would abort the whole process
        from ..render import GraphicsError

        raise GraphicsError(NO_DISPLAY)
    # Without this, floating a dock can take the scene's OpenGL context away.
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    # Left to itself, Qt takes OpenGL ES from NVIDIA's driver under Wayland.
    desktop = QSurfaceFormat.defaultFormat()
    desktop.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    QSurfaceFormat.setDefaultFormat(desktop)
    app = QApplication(["gravity3d"])
    app.setApplicationName("gravity3d")
    introduce(app)
    return app


def open_window(source: "Scene | str | Path | None") -> "MainWindow":
    from .main_window import MainWindow

    window = MainWindow(source)
    window.show()
    return window


def _report_failed_start(error: Exception) -> None:
    logging.getLogger(__name__).info("The window could not be opened", exc_info=error)
    if not (sys.stderr and sys.stderr.isatty()):  # started from an icon, with no terminal to read
        box = QMessageBox(QMessageBox.Icon.Critical, "gravity3d", log.apology(error))
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.exec()


def run(source: "Scene | str | Path | None" = None) -> None:
    """Open the window, and return when it has been closed."""
    with ExitStack() as restore:
        restore.callback(gc.set_threshold, *gc.get_threshold())
        restore.callback(sys.setswitchinterval, sys.getswitchinterval())
        restore.callback(setattr, sys, "excepthook", sys.excepthook)
        gc.set_threshold(0)
        sys.setswitchinterval(SWITCH_SECONDS)
        restore.enter_context(log.logging_to_file())
        if has_display():
            restore.enter_context(rehearsing(source))
        app = application()
        try:
            window, loop = open_window(source), QEventLoop(app)
        except Exception as error:
            _report_failed_start(error)
            raise
        window.closing.connect(loop.quit)
        # PyQt aborts on an exception in a slot, unless there is a hook to take it.
        sys.excepthook = lambda _, error, __: window.session.report(error)
        usual = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
        restore.callback(signal.signal, signal.SIGINT, usual)
        # Python sees Ctrl-C only while it is running something.
        (wake := timer(window, lambda: None, every_ms=250)).start()
        restore.callback(wake.stop)
        started = timer(window, partial(gc.set_threshold, ALLOCATIONS_PER_COLLECTION))
        started.start(START_MS)
        restore.callback(started.stop)
        loop.exec()
