"""Builds dist/PareLab-VERSION-setup.exe, which holds Python and every library.

    uv run --group installer resources/installers/windows.py

It needs micromamba, for conda-forge's Python, and NSIS's makensis. It can be run on Linux.
"""

import io
import shutil
import subprocess
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from parelab import __version__

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
PYTHON = "3.14"

PYTHON_LIBRARIES = (
    "ffi-*.dll",
    "libbz2.dll",
    "libcrypto-*.dll",
    "libssl-*.dll",
    "libexpat.dll",
    "liblzma.dll",
    "sqlite3.dll",
)
"""The DLLs that the standard library needs, of those that conda keeps in Library/bin."""
UNUSED_IN_PYTHON = (
    "*.pdb", "bin", "conda-meta", "etc", "include", "libs", "Library", "Scripts", "share", "Tools",
    "DLLs/_test*", "DLLs/_tkinter.pyd", "Lib/ensurepip", "Lib/idlelib", "Lib/lib2to3", "Lib/site-packages", "Lib/test",
    "Lib/tkinter", "Lib/turtledemo",
)  # fmt: skip
UNUSED_IN_LIBRARIES = (
    "bin", "share", "**/__pycache__", "**/tests", "**/*.lib", "**/*.pyx", "**/*.pxd", "**/*.pxi",
    "pyarrow/include", "pyarrow/src", "pyarrow/*flight*",
)  # fmt: skip
USED_IN_QT = (
    "*.py", "support", "pyside6.abi3.dll", "*140*.dll",
    *(name for part in ("Core", "Gui", "Widgets", "Svg") for name in (f"Qt{part}.pyd", f"Qt6{part}.dll")),
    "plugins/platforms", "plugins/iconengines", "plugins/imageformats/qsvg.dll",
)  # fmt: skip


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def remove(folder: Path, patterns: tuple[str, ...]) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def keep_only(folder: Path, patterns: tuple[str, ...]) -> None:
    kept = {path for pattern in patterns for path in folder.glob(pattern)}
    for path in list(folder.rglob("*")):
        if path.is_file() and kept.isdisjoint([path, *path.parents]):
            path.unlink()


def add_python(runtime: Path) -> None:
    source = ("--platform", "win-64", "--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "--quiet", "--yes", "--always-copy", "--prefix", runtime, *source, f"python={PYTHON}")
    for pattern in PYTHON_LIBRARIES:
        for library in (runtime / "Library" / "bin").glob(pattern):
            shutil.move(library, runtime)
    # Where names have case, conda puts pip in a second folder, lib.
    remove(runtime, (*UNUSED_IN_PYTHON, "lib/python*"))


def add_libraries(runtime: Path) -> None:
    libraries = runtime / "Lib" / "site-packages"
    target = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON, "--target", libraries)
    run("uv", "pip", "install", "--quiet", "--no-config", "--link-mode", "copy", *target, CHECKOUT)
    remove(libraries, (*UNUSED_IN_LIBRARIES, "parelab-*/direct_url.json"))  # That file names the builder's folder.
    keep_only(libraries / "PySide6", USED_IN_QT)


def add_command(runtime: Path) -> None:
    """bin/parelab.exe, made as pip makes it: a launcher, the interpreter's path, and the script as a zip file."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from parelab.main import main\nif __name__ == '__main__':\n    main()\n")
    launcher = files("distlib").joinpath("t64.exe").read_bytes()
    (runtime / "bin").mkdir()
    (runtime / "bin" / "parelab.exe").write_bytes(
        launcher + b"#!<launcher_dir>\\..\\python.exe -I\r\n" + script.getvalue()
    )


def add_icon(runtime: Path) -> None:
    reader = QImageReader(str(HERE.parent / "icon.svg"))
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(str(runtime / "parelab.ico")):
        raise RuntimeError("The icon could not be written.")


def main() -> None:
    installer = CHECKOUT / "dist" / f"PareLab-{__version__}-setup.exe"
    installer.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        runtime = Path(folder, "runtime")
        add_python(runtime)
        add_libraries(runtime)
        add_command(runtime)
        add_icon(runtime)
        size = sum(path.stat().st_size for path in runtime.rglob("*") if path.is_file())
        definitions = {"VERSION": __version__, "RUNTIME": runtime, "OUTPUT": installer, "KILOBYTES": size // 1024}
        run("makensis", "-V2", *(f"-D{name}={value}" for name, value in definitions.items()), HERE / "windows.nsi")
    print(f"{installer}: {installer.stat().st_size / 1e6:.0f} MB, and {size / 1e6:.0f} MB once unpacked")


if __name__ == "__main__":
    main()
