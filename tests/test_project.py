import re
import tomllib
from pathlib import Path

from parelab.core.algorithm import Registry
from parelab.core.reduce import Task
from parelab.core.report.catalogue import EVERYTHING

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent for top in ("core", "gui", "resources") for file in (ROOT / top).rglob("*.py")}
    assert set(listed) == {"parelab", *(".".join(("parelab", *folder.relative_to(ROOT).parts)) for folder in folders)}


def test_the_manual_names_every_method_and_parameter():
    manual = set(re.findall(r"`([\w-]+)", (ROOT / "docs" / "methods.md").read_text("utf-8")))
    assert {name for kind in EVERYTHING for name in (kind.name, *kind.parameters())} <= manual


def run_examples(page, **names):
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL):
        exec(example, names)
    return names


def test_the_python_manuals_examples_run():
    assert len(run_examples("python.md")["kept"]) == 500


def test_the_example_of_a_new_reducer_works(mixed):
    ends = run_examples("architecture.md", __package__="parelab.core.reduce", __name__="parelab.core.reduce")["Ends"]
    kept = Registry("reducer", ends).parse("ends keep=20 last=true").reduce(Task.of(mixed())).data
    assert len(kept) == 20 and kept.row_ids.max() == 400
