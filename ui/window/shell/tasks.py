"""Long jobs that run beside the simulation, with their progress in the status bar."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from PyQt6.QtWidgets import QProgressBar, QWidget

from ..session.worker import Failed, Then, Worker
from ..timers import timer
from ..widgets.basics import icon_button, label, row

Work = Callable[[Callable[[float], None]], Any]


class CancelledError(Exception):
    """Raised inside a job, from its progress function, once the user has cancelled it."""


@dataclass(eq=False)
class Task:
    text: str
    cancellable: bool
    writes: bool
    done: float | None = None
    cancelled: bool = False
    began: float = field(default_factory=perf_counter)

    def progress(self, done: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.done = done
        if not done:  # getting ready says nothing about the pace of the work
            self.began = perf_counter()

    def __str__(self) -> str:
        spent = perf_counter() - self.began
        if not self.done or self.done >= 1 or spent < 1:
            return self.text
        left = spent * (1 - self.done) / self.done
        rough = f"{left / 60:.0f} min" if left > 100 else f"{left:.0f} s"
        return f"{self.text}: {self.done:.0%}, {rough} left"


class Tasks(QWidget):
    """Shows the newest job that is still running. Quick ones end before it appears."""

    def __init__(self, report: Failed) -> None:
        super().__init__()
        self._report = report
        #: True while a job's outcome is being handed on.
        self.reporting = False
        self._running: list[Task] = []
        self._after_writing: Callable[[], object] | None = None
        self._worker = Worker("task", self, threads=4)
        self._text, self._bar = label(), QProgressBar()
        self._bar.setFixedSize(120, 6)
        self._bar.setTextVisible(False)
        self._cancel = icon_button("mdi6.close", "Cancel", self._cancel_newest)
        self._cancel.setFixedSize(18, 18)
        self.setLayout(row(self._text, self._bar, self._cancel))
        self.setFixedHeight(18)  # also without the button, or the scene above would be resized
        self._timer = timer(self, self._show_progress, every_ms=120)
        self.hide()

    @property
    def idle(self) -> bool:
        return not self._running

    def unwritten(self) -> list[str]:
        """The jobs whose files would be lost if they were stopped, with how far each has come."""
        return [str(task) for task in self._running if task.writes and not task.cancelled]

    def after_writing(self, then: Callable[[], object]) -> None:
        """Call a function once those jobs are done, unless one fails or is cancelled."""
        self._after_writing = then
        self._go_on()

    def begin(self, text: str, cancellable: bool = True, writes: bool = False) -> Task:
        """Show a job that runs elsewhere, until `end`."""
        self._running.append(task := Task(text, cancellable, writes))
        self._timer.start()
        return task

    def end(self, task: Task) -> None:
        self._running.remove(task)

    def start(
        self,
        text: str,
        work: Work,
        then: Then,
        failed: Failed | None = None,
        cancellable: bool = True,
        writes: bool = False,
    ) -> Task:
        """Run `work(progress)` on a thread of its own, with a progress bar and Cancel.

        If it `writes` a file that the user asked for, closing the window asks first.
        """
        task = self.begin(text, cancellable, writes)

        def finish(callback: Then, outcome: Any) -> None:
            self.end(task)
            if writes and isinstance(outcome, BaseException):
                self._after_writing = None
            if not task.cancelled:
                self.reporting = True
                try:
                    callback(outcome)
                finally:
                    self.reporting = False
            if writes:
                self._go_on()

        self._worker.submit(
            lambda: work(task.progress),
            lambda result: finish(then, result),
            lambda error: finish(failed or self._report, error),
        )
        return task

    def stop(self, wait: bool = False) -> None:
        for task in self._running:
            task.cancelled |= task.cancellable
        self._worker.close(wait)

    def _go_on(self) -> None:
        if self._after_writing is not None and not self.unwritten():
            waiting, self._after_writing = self._after_writing, None
            waiting()

    def _shown(self) -> Task | None:
        return next((task for task in reversed(self._running) if not task.cancelled), None)

    def _cancel_newest(self) -> None:
        if (task := self._shown()) is not None:  # the button may still be that of the one before
            task.cancelled = task.cancellable

    def _show_progress(self) -> None:
        task = self._shown()
        self.setVisible(task is not None)
        if task is None:
            self._timer.stop()
            return
        self._text.setText(str(task))
        self._cancel.setVisible(task.cancellable)
        self._bar.setRange(0, 0 if task.done is None else 1000)
        self._bar.setValue(int(1000 * (task.done or 0)))
