"""The container: a zip of one JSON manifest and numbered NumPy arrays."""

import json
import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..io.files import atomic_write
from ..progress import report
from ..runtime import limits

_MANIFEST = "manifest.json"

_NPY_VERSION = (1, 0)
_NPY_HEADER_BYTES = 1024
"""More than the header of any array that is written."""


def write(path: Path, manifest: bytes, arrays: Sequence[Array]) -> None:
    """Write the file whole or not at all."""
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, manifest)
        for number, array in enumerate(arrays):
            report("Saving", number / len(arrays))
            with archive.open(f"{number}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, _NPY_VERSION, allow_pickle=False)


def check_writable(manifest: bytes, arrays: Sequence[Array]) -> None:
    """Refuse what `Reader` would refuse, before anything is written."""
    limits.MANIFEST_BYTES.check(len(manifest))
    limits.ARCHIVE_BYTES.check(len(manifest) + sum(array.nbytes + _NPY_HEADER_BYTES for array in arrays))
    if any(array.dtype.hasobject or array.dtype.names for array in arrays):
        raise InputError("It holds an array of Python objects or of records, which cannot be stored.")


class Reader:
    """Reads the parts of a file, checking the size that each claims before making room for it."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._arrays: dict[str, Array] = {}

    def manifest(self) -> Any:
        size = self._archive.getinfo(_MANIFEST).file_size
        limits.MANIFEST_BYTES.check(size)
        with self._open(_MANIFEST) as entry:
            return json.loads(entry.read(size))  # Without a size, zipfile unpacks more than the entry claims.

    def check_size(self) -> None:
        limits.ARCHIVE_BYTES.check(sum(entry.file_size for entry in self._archive.infolist()))

    def array(self, number: int) -> Array:
        name = f"{number}.npy"
        # Each is read once, so that repeated references cannot take more memory than the limit.
        if name not in self._arrays:
            self._arrays[name] = self._read_array(name)
        return self._arrays[name]

    def _read_array(self, name: str) -> Array:
        with self._open(name) as entry:
            if np.lib.format.read_magic(entry) != _NPY_VERSION:
                raise ValueError(f"{name} has an unknown header")
            shape, _, dtype = np.lib.format.read_array_header_1_0(entry)
            # An exact fit also means that the entry is read to its end, where zipfile verifies the checksum.
            if entry.tell() + math.prod(shape) * dtype.itemsize != self._archive.getinfo(name).file_size:
                raise ValueError(f"{name} is not the size that its header claims")
            entry.seek(0)
            return np.lib.format.read_array(entry, allow_pickle=False)

    def _open(self, name: str) -> IO[bytes]:
        # zipfile puts no bound on how much the other methods unpack at a time.
        if self._archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is compressed in an unknown way")
        return self._archive.open(name)
