"""Build a bundle that needs no Python, for the system that this runs on.

    python bundle/build.py

It works in an environment of its own under build/bundle, and leaves the bundle and an archive of it
in dist.
"""

import gzip
import platform
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
PYTHON = WORK / "venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
BUNDLE = DIST / ("gravity3d.app" if sys.platform == "darwin" else "gravity3d")
#: PyAV's codecs are 46 MB larger for x86-64 Linux than for Arm, and none can be left out.
LARGEST_MB = 450 if (sys.platform, platform.machine()) == ("linux", "x86_64") else 400


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=WORK, check=True)


def install() -> None:
    if not PYTHON.exists():
        venv.create(WORK / "venv", with_pip=True)
    # setuptools would take files that have since been deleted from its last build.
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", f"{ROOT}[bundle]")


def freeze() -> None:
    spec, places = ROOT / "bundle" / "gravity3d.spec", ["--distpath", DIST, "--workpath", WORK]
    run(PYTHON, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *places, spec)


def shrink_for_linux() -> None:
    """Its libraries carry their symbols, and LLVM alone is a third of the whole."""
    for library in BUNDLE.rglob("*.so*"):
        # strip damages some of the libraries that auditwheel has renamed.
        renamed = library.parent.suffix == ".libs"
        if library.is_file() and not library.is_symlink() and not renamed:
            run("strip", "--strip-unneeded", library)
    (llvm,) = BUNDLE.glob("*/llvmlite/binding/libllvmlite.so")
    llvm.with_suffix(".so.gz").write_bytes(gzip.compress(llvm.read_bytes(), 6, mtime=0))
    llvm.unlink()  # main.py unpacks it


def megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6


def archive() -> Path:
    """A zip file on Windows. Elsewhere the bundle has links, which only tar keeps."""
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    system = platform.system().replace("Darwin", "macOS")
    name = DIST / f"gravity3d-{version}-{system}-{platform.machine()}".lower()
    kind = "zip" if sys.platform == "win32" else "gztar"
    return Path(shutil.make_archive(str(name), kind, DIST, BUNDLE.name))


if __name__ == "__main__":
    install()
    freeze()
    if sys.platform == "linux":
        shrink_for_linux()
    print(f"{BUNDLE}: {(size := megabytes(BUNDLE)):.0f} MB", flush=True)
    if size >= LARGEST_MB:
        sys.exit(f"That is past the limit of {LARGEST_MB} MB. See UNUSED in bundle/gravity3d.spec.")
    packed = archive()
    print(f"{packed}: {packed.stat().st_size / 1e6:.0f} MB")
