"""The cache of compiled code, on a tiny package whose one function draws on three other files."""

import importlib
import sys
from pathlib import Path

import pytest
from numba.core import caching, config

from parelab.core.runtime import compile_cache

SOURCES = {
    "__init__.py": "",
    "constants.py": "FACTOR = 2\n",
    "helpers.py": """
from parelab.core.runtime.compiled import inlined
from . import (
    constants,
)

@inlined
def scaled(x):
    return constants.FACTOR * x
""",
    "inner/__init__.py": "",
    "inner/loops.py": """
from parelab.core.runtime.compiled import compiled
from ..helpers import scaled

@compiled
def answer(x):
    return scaled(x) + 1
""",
    "unrelated.py": "",
}


class Package:
    def __init__(self, folder):
        self.folder = folder
        for name, text in SOURCES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)

    def edit(self, name, old, new):
        (self.folder / name).write_text(SOURCES[name].replace(old, new))

    def forget(self):
        """Drop all that a process remembers of the package."""
        for name in [name for name in sys.modules if name.split(".")[0] == "tiny"]:
            del sys.modules[name]
        compile_cache._read.cache_clear()
        for path in [path for path in compile_cache._digests_seen if path.is_relative_to(self.folder)]:
            del compile_cache._digests_seen[path]

    def load(self):
        return importlib.import_module("tiny.inner.loops").answer

    def run(self, x=10):
        """The answer that a new process would give, and how it came by the machine code."""
        self.forget()
        answer = self.load()
        return answer(x), "cached" if answer.stats.cache_hits else "compiled"

    def entries(self):
        return sorted(self.folder.rglob("*.nbc"))


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python's own cache misses edits within one second.
    monkeypatch.setattr(config, "CACHE_DIR", "")
    package = Package(tmp_path / "tiny")
    yield package
    package.forget()


def test_code_is_compiled_once_for_each_signature(package):
    assert [package.run(10), package.run(0.25)] == [(21, "compiled"), (1.5, "compiled")]
    package.edit("unrelated.py", "", "# Nothing imports this.")
    assert [package.run(10), package.run(0.25)] == [(21, "cached"), (1.5, "cached")]


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [("inner/loops.py", "+ 1", "+ 5", 25), ("helpers.py", "* x", "+ x", 13), ("constants.py", "2", "3", 31)],
)
def test_an_edit_to_any_source_is_compiled(package, name, old, new, expected):
    package.run()
    package.edit(name, old, new)
    assert package.run() == (expected, "compiled")
    assert package.run() == (expected, "cached")
    assert len(package.entries()) == 1


def test_an_update_between_import_and_first_call_leaves_no_stale_code(package):
    answer = package.load()
    package.edit("constants.py", "2", "30")
    assert answer(10) == 21
    assert package.run() == (301, "compiled")


def test_an_update_between_two_imports_leaves_no_stale_code(package):
    package.load()
    package.edit("constants.py", "2", "30")
    del sys.modules["tiny.inner.loops"]
    assert package.load()(10) == 21  # The old constants are still loaded.
    assert package.run() == (301, "compiled")


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    "damage", [flip_a_bit, lambda content: content[:-100], lambda content: b""], ids=["flipped", "cut", "empty"]
)
def test_a_damaged_entry_is_replaced(package, damage):
    package.run()
    (entry,) = package.entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert package.run() == (21, "compiled")
    assert package.run() == (21, "cached")


def test_an_entry_that_can_be_neither_read_nor_written(package):
    package.run()
    (entry,) = package.entries()
    entry.unlink()
    entry.mkdir()  # Unlike permissions, this stops root too.
    assert package.run() == (21, "compiled")


def test_no_folder_to_write_to(package, monkeypatch):
    def refuse(locator):
        raise PermissionError(locator.get_cache_path())

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert package.run() == (21, "compiled")
    assert not package.entries()


def test_the_solver_is_keyed_on_the_files_that_it_inlines():
    core = Path(compile_cache.__file__).parents[1]
    sources = compile_cache._source_files(core / "svm" / "smo.py")
    assert {"lanes.py", "blocks.py", "layout.py", "dual.py", "compiled.py"} <= {path.name for path in sources}
