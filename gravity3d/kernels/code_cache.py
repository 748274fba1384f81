"""Where a module's machine code is kept.

numba notices a change in a kernel's own file, but not in the kernels and constants that it imports.
So each module has a folder that is named after all the sources which its import statements reach.
numba is not imported here, so that the window can find out early whether there is compiling to do.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path

from llvmlite.binding import get_host_cpu_name

#: Folders kept for each module, so that going back to a branch compiles nothing.
KEPT_VERSIONS = 3
UNUSED_SECONDS = 60 * 86400
#: Windows allows a path 260 characters, and those below the root take up to 160.
LONGEST_WINDOWS_ROOT = 100

# To parse the files would add a tenth of a second to every start.
_IMPORT = re.compile(r"\n *(?:from ([\w.]+) )?import (\([^)]*|.*)")
_FOLDER = re.compile(r"[0-9a-f]{12,18}")
_STARTED = time.time()


@cache
def folder_for(module: str) -> Path | None:
    """The first place that will do, or None if the code must be compiled in each process."""
    files = sources_of(module)
    if any(_STARTED < file.stat().st_mtime <= time.time() for file in files):
        return None  # edited while we ran, so what was imported may not be what is on disk
    place = hashlib.sha256(os.fsencode(sys.modules[module].__file__ or "")).hexdigest()[:6]
    digest = hashlib.sha256(b"".join(_read(file)[0] for file in files)).hexdigest()[:12]
    for root in _roots():
        if sys.platform == "win32" and len(str(root.absolute())) > LONGEST_WINDOWS_ROOT:
            continue
        with suppress(OSError):
            folder = root / (place + digest)
            is_new = not folder.exists()
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()  # or numba would choose a place itself
            os.utime(folder)
            if is_new:
                _prune(root, place)
            return folder
    return None


def installation_mark(*homes: Path) -> Path | None:
    """A file name beside the kernels that changes with these sources, numba or the processor."""
    if (folder := folder_for(__name__)) is None:
        return None
    stats = sorted(stat for home in homes for stat in _source_times(home))
    identity = stats, version("numba"), sys.version, get_host_cpu_name()
    return folder / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}.mark"


def _source_times(folder: str | Path) -> Iterator[tuple[str, float]]:
    """It keeps out of the caches, which are large, and in which folders come and go."""
    for entry in os.scandir(folder) if Path(folder).is_dir() else ():
        if entry.name.endswith(".py"):
            yield entry.name, entry.stat().st_mtime
        elif entry.name != "__pycache__":
            yield from _source_times(entry.path)


def sources_of(module: str) -> list[Path]:
    """The module's file, and each of ours that its import statements reach, at any depth."""
    ours = {__name__.partition(".")[0], module.partition(".")[0]}
    found: dict[str, Path] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name.partition(".")[0] in ours and (file := _file_of(name)):
            found[name] = file
            waiting += _imported_by(name, file)
    return [found[name] for name in sorted(found)]


@cache
def _imported_by(module: str, file: Path) -> list[str]:
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    names = []
    for home, listed in _IMPORT.findall(_read(file)[1]):
        words = re.findall(r"[\w.]+", listed)
        with suppress(ImportError):  # prose that only looks like an import
            home = home and resolve_name(home, package)
            # `from package import name` needs the package's own file unless that is a module.
            inner = [f"{home}.{word}" if home else word for word in words]
            names += [name if not home or _file_of(name) else home for name in inner] or [home]
    return names


@cache
def _file_of(module: str) -> Path | None:
    """Found without importing anything."""
    if file := getattr(sys.modules.get(module), "__file__", None):
        return Path(file)
    package, _, name = module.rpartition(".")
    if not package or not (parent := _file_of(package)) or parent.stem != "__init__":
        return None
    candidates = parent.with_name(f"{name}.py"), parent.parent / name / "__init__.py"
    # By its listing, since a disk that ignores case would take the class Scene for scene.py.
    present = {name, f"{name}.py"} & _listing(parent.parent)
    return next(filter(Path.is_file, candidates), None) if present else None


@cache
def _listing(folder: Path) -> set[str]:
    """Empty for a library that is imported from an archive, as in a bundle."""
    return {path.name for path in folder.glob("*")}


@cache
def _read(file: Path) -> tuple[bytes, str]:
    data = file.read_bytes()
    return hashlib.sha256(data).digest(), "\n" + data.decode()


def _roots() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "gravity3d")
    yield Path(__file__).parent / "__pycache__"
    from platformdirs import user_cache_dir

    yield Path(user_cache_dir("gravity3d", appauthor=False), "code")


def _prune(root: Path, place: str) -> None:
    """Remove a module's older versions, and whatever has long been unused."""
    with suppress(OSError):  # another process is at it too
        used = {f: f.stat().st_mtime for f in root.iterdir() if _FOLDER.fullmatch(f.name)}
        versions = sorted((f for f in used if f.name.startswith(place)), key=used.__getitem__)
        unused = [folder for folder in used if time.time() - used[folder] > UNUSED_SECONDS]
        for folder in (*versions[:-KEPT_VERSIONS], *unused):
            shutil.rmtree(folder, ignore_errors=True)
