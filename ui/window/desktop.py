"""The program's icon, and its entry in the system's menu of applications."""

import os
import plistlib
import re
import shlex
import sys
from pathlib import Path

from PyQt6.QtCore import QFile, QStandardPaths
from PyQt6.QtGui import QGuiApplication, QIcon, QImage, QPainter

ICON = Path(__file__).with_name("icon.svg")
#: PyInstaller's mark of a bundle, in which `sys.executable` is this program and not Python.
BUNDLED = hasattr(sys, "_MEIPASS")

DESKTOP_ENTRY = """\
[Desktop Entry]
Type=Application
Name=gravity3d
Comment=Build planets, star clusters and black holes, and watch them move
Exec={command} %f
Icon={icon}
Terminal=false
Categories=Science;Astronomy;Physics;
Keywords=gravity;orbit;planet;black hole;N-body;
StartupWMClass=gravity3d
"""


def introduce(app: QGuiApplication) -> None:
    """Have the desktop show our icon, and not Python's."""
    app.setWindowIcon(QIcon(str(ICON)))
    if sys.platform == "win32":
        if not BUNDLED:
            import ctypes

            ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("gravity3d")
    elif (_menu_folder() / "gravity3d.desktop").exists():
        app.setDesktopFileName("gravity3d")  # Wayland takes the icon from there


def save_icon(path: Path) -> Path:
    """Write the icon in the format of the path's suffix, such as .ico or .icns."""
    from PIL import Image
    from PyQt6.QtSvg import QSvgRenderer

    side = 1024
    image = QImage(side, side, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    pixels = image.constBits().asstring(image.sizeInBytes())  # type: ignore[union-attr]
    Image.frombytes("RGBA", (side, side), pixels).save(path)
    return path


def add_shortcut() -> Path:
    """Put this installation in the user's menu of applications, and return the entry's path."""
    write = {"win32": _start_menu_link, "darwin": _application_folder}
    return write.get(sys.platform, _desktop_entry)()


def _menu_folder() -> Path:
    where = QStandardPaths.StandardLocation.ApplicationsLocation
    return Path(QStandardPaths.writableLocation(where))


def _command() -> list[str]:
    return [sys.executable] if BUNDLED else [sys.executable, "-P", "-m", "gravity3d.ui.cli"]


def _desktop_entry() -> Path:
    """By freedesktop.org's rules: a word of Exec is quoted, and then escaped as any value is."""
    entry = _menu_folder() / "gravity3d.desktop"
    icon = entry.parents[1] / "icons" / "hicolor" / "scalable" / "apps" / "gravity3d.svg"
    words = (re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") for word in _command())
    command = " ".join(f'"{word}"' for word in words).replace("\\", "\\\\")
    _write(icon, ICON.read_bytes())
    _write(entry, os.fsencode(DESKTOP_ENTRY.format(command=command, icon=icon)))
    return entry


def _start_menu_link() -> Path:
    """It leads to gravity3d-window.exe, which opens no console."""
    from importlib.metadata import files

    name = "gravity3d-window.exe"
    installed = (Path(file.locate()) for file in files("gravity3d") or () if file.name == name)
    program = Path(sys.executable).with_name(name)
    program = program if BUNDLED else next(installed, program)
    link = _menu_folder() / "gravity3d.lnk"
    link.unlink(missing_ok=True)
    if not (target := QFile(str(program.resolve()))).link(str(link)):
        raise OSError(0, target.errorString(), str(link))
    return link


def _application_folder() -> Path:
    """Its name is not the bundle's, which may lie in the same folder."""
    app = Path.home() / "Applications" / "gravity3d shortcut.app"
    script = app / "Contents" / "MacOS" / "gravity3d"
    _write(script, os.fsencode(f"#!/bin/sh\nexec {shlex.join(_command())}\n"))
    script.chmod(0o755)
    about = {
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": "gravity3d.icns",
        "CFBundleName": "gravity3d",
        "CFBundlePackageType": "APPL",
    }
    _write(app / "Contents" / "Info.plist", plistlib.dumps(about))
    (app / "Contents" / "Resources").mkdir(exist_ok=True)
    save_icon(app / "Contents" / "Resources" / about["CFBundleIconFile"])
    return app


def _write(path: Path, data: bytes) -> None:
    from gravity3d.io.writing.atomic import keep_bytes

    keep_bytes(path, data)
