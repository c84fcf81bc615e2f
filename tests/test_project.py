import re
import tomllib
from pathlib import Path

from parelab.core.report.catalogue import EVERYTHING

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent for top in ("core", "gui", "resources") for file in (ROOT / top).rglob("*.py")}
    assert set(listed) == {"parelab", *(".".join(("parelab", *folder.relative_to(ROOT).parts)) for folder in folders)}


def test_the_manual_names_every_method_and_parameter():
    manual = set(re.findall(r"`([\w-]+)", (ROOT / "docs" / "methods.md").read_text("utf-8")))
    assert {name for kind in EVERYTHING for name in (kind.name, *kind.parameters())} <= manual
