import ast
import re
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

from parelab.core.report.catalogue import EVERYTHING

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent for top in ("core", "gui", "resources") for file in (ROOT / top).rglob("*.py")}
    assert set(listed) == {"parelab", *(".".join(("parelab", *folder.relative_to(ROOT).parts)) for folder in folders)}


def test_the_manual_names_every_method_and_parameter():
    manual = set(re.findall(r"`([\w-]+)", (ROOT / "docs" / "methods.md").read_text("utf-8")))
    keys = {parameter.key for kind in EVERYTHING for parameter in kind.parameters().values()}
    assert {kind.name for kind in EVERYTHING} | keys <= manual


def run_examples(page, **names):
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL):
        exec(example, names)
    return names


def test_the_python_manuals_examples_run():
    assert len(run_examples("python.md")["kept"]) == 500


def test_no_modules_import_each_other():
    """Not even inside a function. A package's `__init__` may import its own modules."""
    imports = {}
    for file in (file for top in ("core", "gui") for file in (ROOT / top).rglob("*.py")):
        targets = imports[file] = set()
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                modules = [base, *(base / alias.name for alias in node.names)]
                targets.update(path for module in modules if (path := module.with_suffix(".py")).is_file())
    assert len(list(TopologicalSorter(imports).static_order())) > 100
