"""Options that several commands share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError, counted, quoted
from ..io.files import check_writable, made_from
from ..io.formats import Formats
from ..io.questions import TOPICS
from . import large_files
from .console import note

if TYPE_CHECKING:
    from ..data import Attribute, Dataset
    from ..data.loading import Source
    from ..evaluate import Recipe
    from ..scoring import Threshold
    from ..stream.large_file import LargeFile
    from ..training.data_setup import DataSetup

Command = Callable[..., None]

_MOST_WARNINGS = 5

PATH = click.Path(dir_okay=False, path_type=Path)


class Output(click.Path):
    """A file to write in one of these formats. `guard_outputs` checks it."""

    def __init__(self, formats: Formats) -> None:
        super().__init__(dir_okay=False, path_type=Path)
        self.formats = formats


def output(formats: Formats) -> Callable[[Command], Command]:
    return click.option("-o", "--output", type=Output(formats), required=True, help="The file to write.")


def guard_outputs(*inputs: Path | None) -> None:
    """Declare the command's inputs, and refuse before any work an output that could not be written."""
    context = click.get_current_context()
    context.with_resource(made_from(*inputs))
    for parameter in context.command.params:
        if isinstance(parameter.type, Output) and (path := context.params[str(parameter.name)]):
            check_writable(path)
            parameter.type.formats.check(path)


def _threshold(text: str) -> Threshold:
    from ..scoring.thresholds import parse_threshold

    return parse_threshold(text)


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threshold = click.option(
    "--threshold",
    type=_threshold,
    metavar="P|youden|sensitivity=S",
    help="Call a row positive from this probability on, or from one chosen inside the training rows.",
)


def _stacked(command: Command, *decorators: Callable[[Any], Any]) -> Command:
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def read(source: Source, expected: Sequence[Attribute] = ()) -> Dataset:
    from ..data.loading import load

    loaded = load(source, expected)
    # An expected column has the role that it had in training, whatever this file would suggest.
    about_roles = tuple(f"{quoted(attribute.name)} " for attribute in expected)
    note(text for text in loaded.notes if not text.startswith(about_roles))
    return loaded.data


def reading(command: Command) -> Command:
    """FILE and the import options, passed on as `source`."""

    @wraps(command)
    def wrapper(file: str, **options: Any) -> None:
        from ..data.loading import Source

        answers = {}
        for topic, (_, choices) in TOPICS.items():
            for given in options.pop(topic.replace("-", "_")):
                column, _, answer = given.rpartition("=") if choices else ("", "", given)
                answers[f"{topic}:{column}" if column else topic] = answer
        command(source=Source(file, answers), **options)

    flags = (
        click.option(
            f"--{topic}",
            multiple=True,
            metavar="|".join(choices) or "VALUE",
            help=f"Tables: {about[0].lower()}{about[1:]}",
        )
        for topic, (about, choices) in TOPICS.items()
    )
    return _stacked(wrapper, click.argument("file"), *flags)


outcome = click.option(
    "--class", "outcome", metavar="NAME", help="The outcome. Default: the last attribute that can be one."
)
steps = click.option("--step", "steps", metavar="SPEC", multiple=True, help="A preprocessing step; may be repeated.")
test_import = click.option(
    "--test-import", metavar="OPTION=VALUE", multiple=True, help="An import option for the test file."
)


def read_test(path: str, imports: Sequence[str], setup: DataSetup, data: Dataset) -> tuple[Source, Dataset]:
    """A test file, read with the training data's names and types."""
    from ..data.loading import Source

    answers = {key: answer for key, _, answer in (each.rpartition("=") for each in imports)}
    source = Source(path, answers).presuming(setup.source.answers)
    try:
        return source, read(source, setup.expected(data))
    except InputError as error:
        raise InputError(re.sub(r"--([a-z-]+) (?=\S)", r"--test-import \1=", str(error))) from None


@dataclass(frozen=True)
class Request:
    """What the options ask of the data. The positive class can become a step only once the outcome is known."""

    setup: DataSetup
    positive: str | None
    patient: str | None

    def read(self) -> tuple[DataSetup, Dataset]:
        """The whole setup, and the data after it."""
        from ..preprocess import SetRole
        from ..report.flow import preparation_notes

        setup = self.setup
        original = read(setup.source)
        data = setup.edited(original)
        if not setup.check and (original.roles.guessed or original.roles.duplicates):
            note(["With --no-check, dates, serial numbers, likely patient ids and copies are read as they stand."])
        note(preparation_notes(original, setup, data))
        if self.patient and original.roles.patient not in (None, self.patient):
            note([f"As asked, {quoted(self.patient)} is the patient id instead."])
        if not self.positive:
            return setup, data
        choice = SetRole(attributes=(data.outcome.name,), to="outcome", positive=self.positive)
        return replace(setup, history=(*setup.history, choice)), choice.apply(data)


def setting_up(command: Command) -> Command:
    """`reading` with the roles and steps, passed on as `request`."""

    @wraps(command)
    def wrapper(
        source: Source, steps: tuple[str, ...], outcome: str | None, positive: str | None, patient: str | None,
        no_check: bool = False, **options: Any,
    ) -> None:  # fmt: skip
        from ..preprocess import STEPS, SetRole
        from ..training.data_setup import DataSetup

        if patient and patient == outcome:
            raise InputError(f"{quoted(patient)} cannot be both the outcome and the patient id.")
        roles = (SetRole(attributes=(patient,), to="patient"),) if patient else ()
        setup = DataSetup(source, (*map(STEPS.parse, steps), *roles), outcome, check=not no_check)
        command(request=Request(setup, positive, patient), **options)

    return _stacked(
        reading(wrapper),
        outcome,
        click.option("--positive", metavar="LABEL", help="The class that counts as positive."),
        click.option("--patient", metavar="NAME", help="The patient id, whose rows no split parts."),
        steps,
    )


def _check(setup: DataSetup, data: Dataset) -> None:
    """Stop at the data check's questions, and print its first warnings."""
    from ..check import Level, check, require_answers

    if not setup.check:
        return
    findings = check(data)
    require_answers(setup.source.name, [each for each in findings if each.level is Level.QUESTION])
    warnings = [each for each in findings if each.level is Level.WARNING]
    if click.get_current_context().command.name == "evaluate":  # A result has its own note on this.
        warnings = [each for each in warnings if each.kind != "positive-class"]
    note(each.for_command_line() for each in warnings[:_MOST_WARNINGS])
    if len(warnings) > _MOST_WARNINGS:
        note([f"`parelab check` lists {counted(len(warnings) - _MOST_WARNINGS, 'more warning')}."])


@dataclass(frozen=True)
class Work:
    setup: DataSetup
    recipe: Recipe
    data: Dataset
    file: LargeFile | None = None
    """If it is to be read in pieces. `data` is then only its sample."""


def learning(reducer_flag: str | None = None, required: bool = False) -> Callable[[Command], Command]:
    """`setting_up`, the data check and all that makes a recipe, passed on as `work`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(
            request: Request, classifier: str | None, seed: int, reducers: tuple[str, ...] = (), **options: Any
        ) -> None:
            from .. import reduce
            from ..classify import CLASSIFIERS, default_classifier
            from ..evaluate import Recipe

            recipe = Recipe(
                CLASSIFIERS.parse("svm" if classifier is None else classifier),
                tuple(reduce.REDUCERS.parse(spec) for spec in reducers),
                request.setup.steps,
                seed,
            )
            guard_outputs(request.setup.source.file, *(Path(profile.source) for profile in recipe.profiles))
            file = large_files.opened(request.setup, request.positive, recipe)
            setup, data = (file.setup, file.sample) if file else request.read()
            if not file or data.classes_present() > 1:  # A sample may miss a rare class.
                _check(setup, data)
            if classifier is None and not any(step.scaling for step in recipe.steps):
                recipe = replace(recipe, classifier=default_classifier(data))
            command(work=Work(setup, recipe, data, file), **options)

        reducer_option = click.option(
            reducer_flag or "", "reducers", metavar="SPEC", multiple=True, required=required,
            help="The reducer; may be repeated.",
        )  # fmt: skip
        return _stacked(
            setting_up(wrapper),
            *([reducer_option] if reducer_flag else []),
            click.option("--classifier", metavar="SPEC", help="Default: svm, or what a reduced file was made for."),
            click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, show_default=True),
            click.option("--no-check", is_flag=True, help="Turn off the data check's questions and its defaults."),
        )

    return decorate
