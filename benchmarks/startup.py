"""Time from launch to moving bodies, against a bare PyQt6, vispy and pyqtgraph window.

python benchmarks/startup.py [--runs 7] [--cold [--wait 60] [--paused]]
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from desktop import ensure_screen

REPORT = """
import os, time
def report(name, last=False):
    print(name, time.time(), time.process_time(), flush=True)
    if last:
        os._exit(0)
"""
BARE = """
from PyQt6.QtWidgets import QApplication, QSplitter
import pyqtgraph, vispy.app, vispy.gloo
app = QApplication([])
canvas = vispy.app.Canvas(app="pyqt6")
canvas.events.draw.connect(lambda _: (vispy.gloo.clear(), report("painted", last=True)))
window = QSplitter()
window.addWidget(canvas.native)
window.addWidget(pyqtgraph.PlotWidget())
window.resize(1366, 768)
window.show()
app.exec()
"""
# The gravity3d command itself, with listeners added to its window.
OURS = """
from gravity3d.ui.cli import main
from gravity3d.ui.window import app
def watch(*arguments, usual=app.open_window):
    window = usual(*arguments)
    window.viewport.canvas.frameSwapped.connect(lambda: report("painted"))
    window.session.compiling.connect(lambda _: report("compiling"))
    window.viewport.drawn.connect(lambda _: report("scene"))
    window.viewport.drawn.connect(lambda shot: shot.snapshot.time > 0 and moved(window))
    return window
app.open_window = watch
main()
"""
# So that a warm start finds nothing left to do in the background.
REHEARSE = """
import threading
from gravity3d.io.presets import preset_names
from gravity3d.ui.window.rehearsal import rehearse_once
rehearse_once([*preset_names()], threading.Event())
"""
AT_ONCE = """
def moved(window):
    report("moving", last=True)
"""
# Once it has played for so many seconds, each preset is opened, and watched until it moves.
THEN_EACH_PRESET = """
from PyQt6.QtCore import Qt, QTimer
from gravity3d.io.presets import preset_names
waiting, opened = [*preset_names()], []
def moved(window):
    session = window.session
    if not opened:
        report("moving")
        opened.append(None)
        if os.environ["PAUSED"]:
            session.playback.pause()
        QTimer.singleShot(1000 * int(os.environ["WAIT"]), lambda: turn(window))
    elif session.run.openings == len(opened) > 1 and session.snapshot.time > session.start_time:
        report("moved:" + opened[-1])
        turn(window)
def turn(window):
    if not waiting:
        return QTimer.singleShot(0, window.close)  # not while it paints
    opened.append(waiting.pop(0))
    report("opened:" + opened[-1])
    window.documents.open(opened[-1])
    once, play = Qt.ConnectionType.SingleShotConnection, window.session.playback.play
    window.session.opened.connect(lambda: QTimer.singleShot(0, play), once)  # a lesson waits
"""


def launch(program: str, **settings: str) -> dict[str, tuple[float, float]]:
    """The wall and CPU seconds from launch to the first report of each name."""
    environment = os.environ | settings
    began = time.time()
    command = [sys.executable, "-c", REPORT + program]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    reports = (line.split() for line in reversed(output.stdout.splitlines()))
    return {name: (float(wall) - began, float(cpu)) for name, wall, cpu in reports}


def very_first_start(**settings: str) -> None:
    times = {name: wall for name, (wall, _) in launch(THEN_EACH_PRESET + OURS, **settings).items()}
    print(
        f"very first start: the window appears after {times['painted']:.1f} s, the scene after "
        f"{times['scene']:.1f} s, and it moves after {times['moving']:.1f} s"
    )
    names = [name.removeprefix("opened:") for name in times if name.startswith("opened:")]
    waits = {name: times[f"moved:{name}"] - times[f"opened:{name}"] for name in names}
    slow = [f"{name} {wait:.1f} s" for name, wait in waits.items() if wait > 2]
    print(
        f"{settings['WAIT']} s later, {len(waits) - len(slow)} of {len(waits)} presets move within "
        f"2 s of opening, the median in {statistics.median(waits.values()):.1f} s.",
        *slow,
        sep="\n  ",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--cold", action="store_true", help="also time a start with no kernels")
    parser.add_argument("--wait", type=int, default=60, help="seconds before presets are opened")
    parser.add_argument("--paused", action="store_true", help="spend those with no drawing")
    arguments = parser.parse_args()
    ensure_screen()
    for folder in ("gravity3d", "ui"):  # an installed program has its bytecode
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        private = {"GRAVITY3D_HOME": folder}
        launch(REHEARSE, **private)
        pairs = [
            (launch(BARE, **private), launch(AT_ONCE + OURS, **private))
            for _ in range(arguments.runs + 1)
        ][1:]  # the first of each fills the caches
        rows = {
            "bare window": [bare["painted"] for bare, _ in pairs],
            "our window appears": [ours["painted"] for _, ours in pairs],
            "our bodies move": [ours["moving"] for _, ours in pairs],
        }
        medians = {
            name: [*map(statistics.median, zip(*times, strict=True))]
            for name, times in rows.items()
        }
        for name, (wall, cpu) in medians.items():
            ratio = wall / medians["bare window"][0]
            print(f"{name:20} {wall:5.2f} s  {ratio:4.1f}×   (CPU {cpu:.2f} s)")
        print("target: bodies move within 4× the bare window")
        if arguments.cold:
            settings = {"WAIT": str(arguments.wait), "PAUSED": "yes" * arguments.paused}
            very_first_start(**private, **settings, NUMBA_CACHE_DIR=f"{folder}/kernels")


if __name__ == "__main__":
    main()
