"""The disk cache of compiled functions, in place of numba's own.

numba's cache has two faults that matter here.

- It watches only the file that defines a function. But machine code also holds the helpers, constants and types
  that came from other files, so after an update the old ones would still run.
- It trusts what it reads. A damaged entry raises an error, or makes LLVM abort the process.

Here, each entry is one file: a checksum, then the pickled machine code. The checksum covers the machine code and
the sources that it was compiled from. An entry that is stale, damaged or half written therefore fails one test,
before anything is unpickled, and is compiled again.
"""

import hashlib
import inspect
import pickle
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import numba
import numpy as np
from numba.core import caching, config, serialize

_RELATIVE_IMPORT = re.compile(r"^[ \t]*from (?P<dots>\.+)(?P<module>[\w.]*) import (?P<names>\([^)]*\)|.*)", re.M)
_CHECKSUM_BYTES = hashlib.sha256().digest_size

_digests_seen: defaultdict[Path, set[bytes]] = defaultdict(set)
"""For each source file, every version of it that this process has read."""


class _Source(NamedTuple):
    digest: bytes
    imports: tuple[Path, ...]


def _imported_files(path: Path, text: str) -> Iterator[Path]:
    """The files that a module imports by relative imports, which is how this package imports its own."""
    for statement in _RELATIVE_IMPORT.finditer(text):
        package = path.parents[len(statement["dots"]) - 1]
        target = package.joinpath(*statement["module"].split("."))
        modules = [target]
        if target.is_dir():  # The names imported from a package may be modules themselves.
            modules += [target / name for name in re.findall(r"\w+", statement["names"])]
        for module in modules:
            # A lazy package lists its imports in a stub.
            for file in (Path(f"{module}.py"), module / "__init__.py", module / "__init__.pyi"):
                if file.is_file():
                    yield file


@cache
def _read(path: Path, modified: int, size: int) -> _Source:
    """`modified` and `size` only key the memo, so that a changed file is read again."""
    content = path.read_bytes()
    imports = _imported_files(path, content.decode(errors="replace"))
    return _Source(hashlib.sha256(content).digest(), tuple(imports))


def _source_files(path: Path) -> dict[Path, bytes]:
    """The digests of this file and of all that it imports from its package, directly or not."""
    digests = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        if file not in digests:
            status = file.stat()
            source = _read(file, status.st_mtime_ns, status.st_size)
            digests[file] = source.digest
            waiting += source.imports
    return digests


def _fingerprint(path: Path) -> bytes:
    """A digest of all that decides the machine code of this file's functions, apart from the processor."""
    compiler = (numba.__version__, llvmlite.__version__, np.__version__, config.OPT, config.BOUNDSCHECK)
    fingerprint = hashlib.sha256(repr(compiler).encode())
    for file, digest in _source_files(path).items():
        # If a file changes while the process runs, its old version may still be the loaded one. Counting both
        # versions keeps code compiled from such a mixture from passing for code of the new sources.
        _digests_seen[file].add(digest)
        fingerprint.update(b"".join(sorted(_digests_seen[file])))
    return fingerprint.digest()


class SourceKeyedCache(caching.NullCache):  # type: ignore[misc]
    """The cache of one function. numba's dispatcher calls `load_overload`, and `save_overload` after a miss.

    Raises RuntimeError if there is no folder to write to, and OSError if the sources cannot be read.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        path = Path(inspect.getfile(function)).absolute()
        self._name = f"{path.stem}.{function.__name__}"
        # numba picks the folder: NUMBA_CACHE_DIR, else __pycache__, else the user's cache folder.
        self._storage = caching.CompileResultCacheImpl(function)
        # Taken now, on import: by the time of the first call, the files may no longer hold the code that runs.
        self._fingerprint = _fingerprint(path)

    @property
    def cache_path(self) -> str:
        return str(self._storage.locator.get_cache_path())

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled function for these argument types, or None to have it compiled."""
        context.refresh()
        try:
            content = self._entry(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum = content[:_CHECKSUM_BYTES]
        payload = content[_CHECKSUM_BYTES:]
        if checksum != self._checksum(payload):
            return None
        stored_signature, machine_code = pickle.loads(payload)
        if stored_signature != signature:  # Two types can share a name, and so an entry.
            return None
        return self._storage.rebuild(context, machine_code)

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._storage.check_cachable(result):
            return
        payload = serialize.dumps((signature, self._storage.reduce(result)))
        with suppress(OSError):  # A full or read-only disk only means that the next run compiles too.
            self._storage.locator.ensure_cache_path()
            self._entry(signature, result.codegen).write_bytes(self._checksum(payload) + payload)

    def _entry(self, signature: Any, codegen: Any) -> Path:
        """One file per Python, processor and signature. New sources overwrite it, so the cache does not grow."""
        variant = repr((sys.implementation.cache_tag, codegen.magic_tuple(), signature))
        return Path(self.cache_path, f"{self._name}.{hashlib.sha256(variant.encode()).hexdigest()[:16]}.nbc")

    def _checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._fingerprint + payload).digest()
