"""The way in which every file is written.

A write never replaces an input, a read-only file, or a finished file with an unfinished one, and
never deletes a finished result. guard.py says what may be replaced; this does the replacing.
"""

import itertools
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .claims import Claim, growing
from .guard import File, WriteRefusedError, check_output

_OURS = re.compile(r"\.(part|partial|lock)\b")


@contextmanager
def atomic_path(path: File) -> Iterator[Path]:
    """Give a temporary path beside `path`, and move it there if the block ends well.

    If it cannot go there after all, it is kept as NAME.new.SUFFIX, and the error says so.
    """
    target = check_output(path)
    with _faults_of(path, target), Claim(target.parent, Path(path).suffix) as claim:
        _create(claim.path, like=target)
        yield claim.path
        _sync(claim.path)
        with _or_keep(claim, path, target, "The finished file is"):
            _replace(claim.path, path)


def keep_bytes(path: Path, data: bytes) -> None:
    """Write a file of the program's own, and make its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as temporary:
        temporary.write_bytes(data)


@contextmanager
def atomic_files(path: Path) -> Iterator[Path]:
    """Give a temporary folder, whose files all move beside `path` if the block ends well."""
    target = Path(os.path.realpath(path.parent), path.name)
    with _faults_of(path, target), Claim(target.parent) as claim:
        claim.path.mkdir()
        yield claim.path
        files = sorted(claim.path.iterdir())
        for file in files:
            _sync(file)
        with _or_keep(claim, path, target.with_suffix(""), "The finished files wait in"):
            for file in files:
                check_output(path.with_name(file.name))
            for file in files:
                _replace(file, path.with_name(file.name))


def check_writable(path: File) -> None:
    """Fail now, and not after all the work, if `atomic_path` would."""
    target = check_output(path)
    with _faults_of(path, target), Claim(target.parent):
        pass


@dataclass
class Draft:
    """A file that is of use before it is finished. Its writer keeps this account of it."""

    path: Path
    #: What is safely in it, as "the run up to t = 2". While this is empty, a failure removes it.
    holds: str = ""
    #: Whether it has all that the older file has, and so may take its place though unfinished.
    supersedes: bool = False


@contextmanager
def growing_path(path: File, always_whole: bool = False) -> Iterator[Draft]:
    """Give a draft, NAME.partial.SUFFIX, that takes the name `path` if the block ends well.

    Otherwise it takes that name only if no older file has it, and a note on the error says where it
    is. A file that is `always_whole`, even if its writer is killed, grows under a free name itself.
    """
    target = check_output(path)
    with _faults_of(path, target):
        first = [target] if always_whole else []
        draft = Draft(_create_first(itertools.chain(first, _names(target, "partial")), like=target))
    try:
        with _faults_of(path, target), growing(draft.path):
            yield draft
            _sync(draft.path)
    except BaseException as error:
        if not draft.holds:
            with suppress(OSError):
                draft.path.unlink()
            raise
        if draft.path != target and (draft.supersedes or not target.exists()):
            with suppress(OSError):
                draft.path = _replace(draft.path, path)
        shown = path if draft.path == target else _shown(draft.path, path)
        error.add_note(f"{shown} holds {draft.holds}.")
        raise
    if draft.path != target:
        with _or_keep(draft, path, target, "The finished file is"):
            _replace(draft.path, path)


def _replace(finished: Path, path: File) -> Path:
    target = check_output(path)  # again, as the work may have taken hours
    with suppress(OSError):  # there is no older file, or the disk has no modes
        shutil.copymode(target, finished)
    return finished.replace(target)


@contextmanager
def _or_keep(work: Claim | Draft, path: File, target: Path, lead: str) -> Iterator[None]:
    """If finished work cannot take its name in this block, give it another, and say which."""
    try:
        yield
    except BaseException as error:
        if not work.path.exists():
            raise
        try:
            kept = work.path.rename(next(n for n in _names(target, "new") if not n.exists()))
        except OSError:
            kept = work.path
            if isinstance(work, Claim):
                work.keep()
        where = f"{lead} {_shown(kept, path)}"
        if not isinstance(error, OSError):
            error.add_note(f"{where}.")
            raise
        if isinstance(error, WriteRefusedError):
            kind, name, reason = type(error), error.filename, error.strerror
        else:
            kind, name = WriteRefusedError, error.filename2 or str(path)
            name, reason = str(path) if name == str(target) else name, error.strerror
            if isinstance(error, PermissionError):
                reason = f"{reason}, perhaps as another program has it open"
        raise kind(error.errno, f"{reason}. {where}", name) from error


@contextmanager
def _faults_of(path: File, target: Path) -> Iterator[None]:
    """Errors name the file that was asked for, and not our own files beside it."""
    try:
        yield
    except OSError as error:
        named = Path(str(error.filename or target))
        ours = named == target or any(_OURS.search(part) for part in named.parts[-2:])
        if ours and error.errno and not isinstance(error, WriteRefusedError):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise


def _names(target: Path, mark: str) -> Iterator[Path]:
    marks = itertools.chain([mark], (f"{mark}-{number}" for number in itertools.count(2)))
    return (target.with_name(f"{target.stem}.{each}{target.suffix}") for each in marks)


def _shown(file: Path, path: File) -> Path:
    """A file's name in the terms in which `path` was given, if it is in that folder."""
    beside = Path(path).with_name(file.name)
    return beside if beside.exists() and beside.samefile(file) else file


def _create_first(names: Iterator[Path], like: Path) -> Path:
    while True:
        with suppress(FileExistsError):
            return _create(next(names), like)


def _create(path: Path, like: Path) -> Path:
    """A new, empty file that is as private as the one that it is to replace."""
    path.touch(like.stat().st_mode & 0o777 if like.exists() else 0o666, exist_ok=False)
    return path


def _sync(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())
