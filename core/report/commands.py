"""The command line that repeats what was done in the window."""

import shlex
from dataclasses import replace

from ... import __version__
from ..data import Dataset
from ..data.loading import Source
from ..data.outcomes import outcome_in_words
from ..errors import InputError
from ..evaluate import CrossValidation, EachInTurn, LatestRows, OnTraining, Recipe, RowsWhere, SeparateFile
from ..evaluate.run import Result
from ..io.files import file_name
from ..io.shell import command_line, file_word
from ..reduce import Reducer
from ..tolerance import Profile
from ..training.data_setup import DataSetup
from ..training.redaction import Redaction

STEPS_LEFT_OUT = "Values that steps quote from identifiers, or from ignored or removed columns, are left out."

FOR_TRAINING_ONLY = "These rows are for training only. Test on unreduced rows."


def _runnable_spec(reducer: Reducer) -> str:
    """With the whole path of any profile, of which `spec` gives only the name."""
    if (profile := reducer.tolerances) and profile.source != str(profile):
        return f"{reducer.replace(profile=Profile()).spec} profile={shlex.quote(profile.source)}"
    return reducer.spec


def _command(verb: str, setup: DataSetup, recipe: Recipe, reducer_flag: str, *rest: str) -> str:
    words = ["parelab", verb, file_word(setup.source.path)]
    for key, answer in setup.source.answers.items():
        topic, _, column = key.partition(":")
        words += [f"--{topic}", f"{column}={answer}" if column else answer]
    words += [word for entry in setup.history for word in ("--step", entry.spec)]
    words += ["--class", setup.outcome] if setup.outcome else []
    words += [] if setup.check else ["--no-check"]
    words += [word for reducer in recipe.reducers for word in (reducer_flag, _runnable_spec(reducer))]
    words += ["--classifier", recipe.classifier.spec, *rest, "--seed", str(recipe.seed)]
    unsaved = [repr(profile.source) for profile in recipe.profiles if not _is_saved(profile)]
    return command_line(words, f"with this run's tolerances saved as {' and '.join(unsaved)}" if unsaved else "")


def _is_saved(profile: Profile) -> bool:
    try:
        return Profile.parse(profile.source) == profile
    except InputError, OSError:
        return False


def _protocol_options(result: Result) -> list[str]:
    protocol = result.evaluation.protocol
    if isinstance(protocol, OnTraining):
        return ["--on-training"]
    if isinstance(protocol, SeparateFile):
        answers = result.test_source.answers if result.test_source else {}
        words = ["--test", protocol.path]
        for key, answer in answers.items():
            words += ["--test-import", f"{key}={answer}"]
        return words
    if isinstance(protocol, RowsWhere):
        return ["--test-where", protocol.condition]
    if isinstance(protocol, LatestRows):
        return ["--test-latest", protocol.column, "--split", f"{protocol.percent:g}"]
    if isinstance(protocol, EachInTurn):
        return ["--test-each", protocol.column]
    repeats = ["--repeats", str(protocol.repeats)] if protocol.repeats > 1 else []
    if isinstance(protocol, CrossValidation):
        return ["--cv", str(protocol.folds), *repeats]
    return ["--split", f"{protocol.percent:g}", *repeats]


def evaluate_command(result: Result) -> str:
    evaluation = result.evaluation
    words = _protocol_options(result)
    if evaluation.recipe.reducers and len(evaluation.arms) == 1:
        words.append("--no-baselines")
    if evaluation.arms[0].calibrated:
        words.append("--probabilities")
    if result.threshold is not None:
        words += ["--threshold", str(result.threshold)]
    words += ["--comparator"] if evaluation.comparator else []
    words += ["--importance"] if evaluation.importances else []
    words += [word for each in evaluation.subgroups for word in ("--subgroup", each.name)]
    return _command("evaluate", result.setup, evaluation.recipe, "--reduce", *words)


def redacted(result: Result, redaction: Redaction) -> Result:
    """The result as a report may describe it: files without their folders, and no values of private columns."""
    setup = redaction.setup(result.setup)
    setup = replace(setup, source=Source(setup.source.name, setup.source.answers))
    protocol = result.evaluation.protocol
    if isinstance(protocol, SeparateFile):
        protocol = replace(protocol, path=file_name(protocol.path))
    recipe = redaction.recipe(result.evaluation.recipe, result.setup.history)
    return replace(result, setup=setup, evaluation=replace(result.evaluation, recipe=recipe, protocol=protocol))


def reduce_command(setup: DataSetup, recipe: Recipe, keep_identifiers: bool = False, tool: str = "") -> str:
    options = ["--keep-identifiers"] if keep_identifiers else []
    options += ["--for", tool] if tool else []
    return _command("reduce", setup, recipe, "--method", *options, "-o", "reduced.arff")


def recipe_comments(
    setup: DataSetup, recipe: Recipe, data: Dataset, kept: int, keep_identifiers: bool = False, total: int = 0
) -> list[str]:
    """The header of an export of `kept` of the data's rows. It names no folder, as exports get passed around.

    `total` is the number of rows that the data stands for, if it is only a summary.
    """
    history = setup.history
    if not keep_identifiers:
        redaction = Redaction.of(data, history)
        recipe = redaction.recipe(recipe, history)
        history = redaction.setup(setup).history
    return [
        f"Reduced by PareLab {__version__}: {kept:,} of {total or len(data.labelled()):,} rows.",
        FOR_TRAINING_ONLY,
        f"source: {setup.source.name}",
        f"{outcome_in_words(data)}.",
        *(f"import: {key}={answer}" for key, answer in setup.source.answers.items()),
        *(f"step: {entry.spec}" for entry in history),
        *([STEPS_LEFT_OUT] if history != setup.history else []),
        *(f"method: {reducer.spec}" for reducer in recipe.reducers),
        *(line for profile in recipe.profiles for line in profile.toml().splitlines()),
        f"classifier: {recipe.classifier.spec}",
        f"seed: {recipe.seed}",
    ]
