"""The package that docs/extending.md shows, installed beside PareLab."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text("utf-8")

IN_THE_FORM = """
from parelab.core.reduce import REDUCERS
from parelab.gui.application import create_application
from parelab.gui.widgets.picker import AlgorithmPicker

application = create_application()
picker = AlgorithmPicker(REDUCERS)
picker.choice.setCurrentIndex(picker.choice.findText("Ends"))
picker.fields["last"].setChecked(True)
print(picker.value.spec)
"""

IN_A_PROJECT = """
from pathlib import Path
from parelab.core import store
from parelab.core.data.loading import Source, load
from parelab.core.project import Project
from parelab.core.reduce import REDUCERS
from parelab.core.training.data_setup import DataSetup

source = Source("sample:waveform:50")
project = Project(load(source).data, (), DataSetup(source), reducer=REDUCERS.parse("ends keep=9 last=true"))
store.save_project(project, Path("work.parelab"))
print(store.load_project(Path("work.parelab")).reducer.spec)
"""


@pytest.fixture
def python(tmp_path):
    """Runs Python with the package laid out as an installer leaves it, and a broken one beside it."""
    site = tmp_path / "site"
    project = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])["project"]
    project["entry-points"]["parelab.reducers"]["broken"] = "no_such_module:Broken"
    record = site / "my_methods-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: my-methods\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
            for group, entries in project["entry-points"].items()
        )
    )
    (site / "my_methods.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), "utf-8")

    def python(*arguments, installed=True, code=0):
        environment = {**os.environ, "PYTHONPATH": str(site) if installed else "", "XDG_CONFIG_HOME": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, *arguments], env=environment, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == code, done.stderr
        return done.stderr if code else done.stdout

    return python


def test_its_reducer_is_in_the_form(python):
    assert python("-c", IN_THE_FORM).strip() == "ends keep=4% last=true"


def test_its_reducer_and_classifier_run_in_a_plan(python, tmp_path):
    plan = 'data = ["sample:waveform:300"]\nreducers = ["ends keep=30"]\nclassifiers = ["nearest"]\nfolds = 2'
    (tmp_path / "plan.toml").write_text(plan)
    assert re.search(
        r"nearest +ends keep=30 +30 +[678]\d\.", python("-m", "parelab.main", "experiment", "plan.toml", "-o", "out")
    )


def test_its_reducer_is_saved_in_a_project_that_names_it_when_it_is_gone(python):
    assert python("-c", IN_A_PROJECT).strip() == "ends keep=9 last=true"
    complaint = python("-m", "parelab.main", "report", "work.parelab", "-o", "r.html", installed=False, code=2)
    assert "the reducer 'ends', which is not installed" in complaint


def test_a_broken_package_is_named_when_it_is_asked_for(python):
    complaint = python("-m", "parelab.main", "evaluate", "sample:waveform:60", "--reduce", "broken", code=2)
    assert "'broken' is installed, but no_such_module:Broken cannot be loaded" in complaint
