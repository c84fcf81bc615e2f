"""The container: a zip of one JSON manifest and NumPy arrays."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import TypeVar

import numpy as np

from ... import __version__
from .. import limits
from ..arrays import Array
from ..errors import InputError
from ..evaluate import Model
from ..files import atomic_write
from ..progress import report
from .codec import decode, encode
from .project import Project

FORMAT = 1

Stored = TypeVar("Stored", Model, Project)

_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, AttributeError, IndexError,
    RuntimeError,
)  # fmt: skip


def save_model(model: Model, path: Path) -> None:
    _save(model, path)


def save_project(project: Project, path: Path) -> None:
    _save(project, path)


def load_model(path: Path) -> Model:
    return _load(Model, path)


def load_project(path: Path) -> Project:
    return _load(Project, path)


def _save(content: Model | Project, path: Path) -> None:
    arrays: list[Array] = []
    manifest = {
        "kind": type(content).__name__,
        "format": FORMAT,
        "parelab": __version__,
        "content": encode(content, arrays),
    }
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        for number, array in enumerate(arrays):
            report("Saving", number / len(arrays))
            with archive.open(f"{number}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)


def _load(kind: type[Stored], path: Path) -> Stored:
    noun = kind.__name__.lower()
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                limits.ARCHIVE_BYTES.check(sum(entry.file_size for entry in archive.infolist()))
                manifest = json.loads(archive.read("manifest.json"))
                if manifest["kind"] != kind.__name__:
                    raise InputError(f"It holds a {manifest['kind'].lower()}.")
                if manifest["format"] > FORMAT:
                    raise InputError(f"It was saved by a newer PareLab ({manifest['parelab']}); update to open it.")
                content = decode(manifest["content"], lambda number: _array(archive, number))
            if not isinstance(content, kind):
                raise TypeError("its content is of another kind")
        except InputError as error:
            raise InputError(f"Cannot open {path.name} as a {noun}. {error}") from error
        except (*_DAMAGE, OSError) as error:
            raise InputError(f"{path.name} is damaged, or is not a PareLab {noun} ({error}).") from error
    return content


def _array(archive: zipfile.ZipFile, number: int) -> Array:
    with archive.open(f"{number}.npy") as entry:
        array = np.lib.format.read_array(entry, allow_pickle=False)
        entry.read(1)  # Reaching the end makes zipfile verify the checksum.
        return array
