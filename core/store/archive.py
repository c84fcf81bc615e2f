"""Saving and opening models and projects, and saying why when that cannot be done."""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ... import __version__
from ..errors import InputError
from ..evaluate import Model
from ..io import formats
from ..project import Project
from . import container
from .codec import decode, encode
from .completion import completed
from .migrations import FORMAT, migrate

# What the manifest calls each. PareLab 0.1 reads this before the format number, so it must never change.
_KINDS: dict[type, str] = {Model: "Model", Project: "Project"}


def save_model(model: Model, path: Path) -> None:
    """Save a trained model, to be applied to other data later.

    The file is a zip of JSON and NumPy arrays, with no pickle, and later versions of PareLab open it. An SVM's
    file contains some of the training rows, so protect it as you do the data.

    Parameters
    ----------
    model : Model
        A model from `Model.train` or `load_model`.
    path : pathlib.Path
        The file to write, by convention ending in ``.parelab-model``. An existing file is replaced only once
        the new one is whole.

    Raises
    ------
    InputError
        If the file cannot be written, or could not be opened again: the model is too large, or a part of it
        has no stored form.

    See Also
    --------
    load_model : Open the file again.

    Examples
    --------
    >>> from pathlib import Path
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import Model, Recipe
    >>> data = load(Source("sample:breast-cancer")).data
    >>> save_model(Model.train(data, Recipe()), Path("cancer.parelab-model"))
    """
    formats.MODEL.check(path)
    _save(_KINDS[Model], model, path)


def load_model(path: Path) -> Model:
    """Open a model that this or an earlier version of PareLab saved.

    The file is never changed, and no code in it is run.

    Parameters
    ----------
    path : pathlib.Path
        A file written by `save_model`, the command line or the explorer.

    Returns
    -------
    Model
        The model, with the settings that it was trained with, whatever the defaults are now.

    Raises
    ------
    InputError
        If the file is damaged, too large, not a model, from a newer PareLab, or uses an algorithm that is not
        installed. The message says which.
    OSError
        If the file is missing or may not be read.

    See Also
    --------
    save_model : Write such a file.

    Examples
    --------
    >>> from pathlib import Path
    >>> from parelab.core.data.loading import Source, load
    >>> model = load_model(Path("cancer.parelab-model"))
    >>> predictions = model.predict(load(Source("sample:breast-cancer")).data)
    >>> predictions.probabilities.shape
    (569, 2)
    """
    return _load(Model, path)


def save_project(project: Project, path: Path) -> None:
    """Save a project, with its data and results, as `save_model` does a model."""
    formats.PROJECT.check(path)
    _save(_KINDS[Project], project, path)


def load_project(path: Path) -> Project:
    """Open a project, as `load_model` does a model."""
    return completed(_load(Project, path))


def _save(kind: str, content: Model | Project, path: Path) -> None:
    try:
        data, arrays = encode(content)
        manifest = {"format": FORMAT, "parelab": __version__, "kind": kind, "content": data}
        manifest_bytes = json.dumps(manifest, allow_nan=False).encode()
        container.check_writable(manifest_bytes, arrays)
        decode(data, arrays.__getitem__)  # What cannot be rebuilt must not replace an earlier save.
    except InputError as error:
        raise InputError(f"Cannot save {path.name}. {error}") from error
    container.write(path, manifest_bytes, arrays)


def _load[Content: (Model, Project)](expected: type[Content], path: Path) -> Content:
    kind = _KINDS[expected]
    with path.open("rb") as stream, _explaining_failure(path, kind.lower()), zipfile.ZipFile(stream) as archive:
        reader = container.Reader(archive)
        manifest = reader.manifest()
        _check_format(manifest)  # First, since a newer format may differ in everything else.
        if manifest["kind"] != kind:
            raise InputError(f"It holds a {manifest['kind'].lower()}.")
        with _blaming_newer_version(manifest):
            reader.check_size()
            migrate(manifest["content"], manifest["format"])
            content = decode(manifest["content"], reader.array)
        if not isinstance(content, expected):
            raise TypeError("its content is of another kind")
        return content


def _check_format(manifest: dict[str, Any]) -> None:
    number = manifest["format"]
    if number > FORMAT:
        raise InputError(_needs_update(manifest))
    if number < 1:
        raise ValueError(f"there is no format {number}")


def _needs_update(manifest: dict[str, Any]) -> str:
    version = manifest.get("parelab", f"format {manifest['format']}")
    return f"It was saved by a newer PareLab ({version}); update to open it."


def _release(version: object) -> list[int]:
    """The first three numbers of a version, which compare in the order of the releases."""
    return [int(number) for number in re.findall(r"[0-9]+", str(version))[:3]]


@contextmanager
def _blaming_newer_version(manifest: dict[str, Any]) -> Iterator[None]:
    """A newer version may add an algorithm, a type or a choice without a new format. Its file is not damaged."""
    try:
        yield
    except ValueError as error:
        if _release(manifest.get("parelab")) <= _release(__version__):
            raise
        detail = error if isinstance(error, InputError) else f"In this version, {error}."
        raise InputError(f"{_needs_update(manifest)} {detail}") from error


@contextmanager
def _explaining_failure(path: Path, noun: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot open {path.name} as a {noun}. {error}") from error
    except MemoryError:
        raise
    except Exception as error:  # Given damaged bytes, zipfile and numpy raise errors of a dozen unrelated classes.
        raise InputError(f"{path.name} is damaged, or is not a PareLab {noun} ({error}).") from error
