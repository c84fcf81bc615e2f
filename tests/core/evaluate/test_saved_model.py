import json

import numpy as np
import pytest
from click.testing import CliRunner

from parelab.core.cli import cli

STEPS = ["--step", "filter where='age >= 30'", "--step", "recode attributes=fate from=dead,disabled to=poor"]
RECIPE = [*STEPS, "--class", "fate", "--positive", "poor", "--patient", "who", "--classifier", "svm C=1"]
RECIPE += ["--threshold", "0.3"]


def ward(path, seed, fates=("well", "disabled", "dead")):
    """Two visits a patient. The last row has no predictor."""
    random = np.random.default_rng(seed)
    lines = ["who,age,crp,fate"]
    for patient in range(150):
        age = random.integers(20, 90)
        fate = int(np.clip(age / 30 - 1 + random.normal(), 0, 2))
        lines += [f"{seed}x{patient},{age},{random.normal(fate):.3f},{fates[fate]}" for _ in range(2)]
    path.write_text("\n".join([*lines, f"{seed}y,,,{fates[0]}"]))
    return path


def run(*words):
    result = CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    run("train", ward(folder / "ward.csv", 0), *RECIPE, "-o", folder / "m.model")
    return folder / "m.model"


def test_the_scores_are_those_of_a_test_file_and_every_row_is_still_predicted(model, tmp_path):
    later = ward(tmp_path / "later.csv", 1)
    scored = json.loads(run("predict", model, later, "-o", tmp_path / "out.csv", "--json").stdout)
    tested = json.loads(run("evaluate", model.with_name("ward.csv"), *RECIPE, "--test", later, "--json").stdout)
    assert scored["confusion"] == tested["confusion"]
    for key in ("auc", "auc_interval", "brier", "calibration_slope", "accuracy_interval", "threshold"):
        assert scored[key] == pytest.approx(tested[key])
    assert scored["tested"] < 300
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 302


@pytest.mark.parametrize(
    ("fates", "said", "is_scored"),
    [
        (("", "", ""), "Predicted", False),
        (("a", "b", "c"), "could not be scored", False),
        (("well", "lost", "dead"), "knows no such class", True),
        (("well", "well", "well"), "AUC undefined", True),
    ],
)
def test_odd_outcomes_never_stop_the_predictions(model, tmp_path, fates, said, is_scored):
    output = run("predict", model, ward(tmp_path / "later.csv", 1, fates), "-o", tmp_path / "out.csv").output
    assert said in output
    assert ("Confusion matrix" in output) == is_scored
    assert (tmp_path / "out.csv").exists()
