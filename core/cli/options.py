"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError, quoted
from ..io.files import check_writable, made_from
from ..io.formats import Formats
from ..io.questions import TOPICS
from .console import note

if TYPE_CHECKING:
    from ..data import Attribute, Dataset
    from ..data.loading import Source
    from ..evaluate import Recipe
    from ..training.data_setup import DataSetup

Command = Callable[..., None]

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


def _probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ValueError("it must be from 0 to 1")
    return float(text)


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threshold = click.option(
    "--threshold", type=_probability, metavar="P", help="Call a row positive from this probability on."
)


def _stacked(command: Command, *decorators: Callable[[Any], Any]) -> Command:
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def read(source: Source, expected: Sequence[Attribute] = ()) -> Dataset:
    from ..data.loading import load

    loaded = load(source, expected)
    note(loaded.notes)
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


outcome = click.option("--class", "outcome", metavar="NAME", help="The outcome. Default: the last attribute.")
steps = click.option("--step", "steps", metavar="SPEC", multiple=True, help="A preprocessing step; may be repeated.")


@dataclass(frozen=True)
class Work:
    setup: DataSetup
    recipe: Recipe
    data: Dataset


def learning(reducer_flag: str, required: bool = False) -> Callable[[Command], Command]:
    """`reading` and all that makes a recipe, passed on as `work`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(
            source: Source, reducers: tuple[str, ...], classifier: str, steps: tuple[str, ...], outcome: str | None,
            positive: str | None, patient: str | None, seed: int, **options: Any,
        ) -> None:  # fmt: skip
            from .. import reduce
            from ..classify import CLASSIFIERS
            from ..evaluate import Recipe
            from ..preprocess import STEPS, SetRole
            from ..training.data_setup import DataSetup

            if patient and patient == outcome:
                raise InputError(f"{quoted(patient)} cannot be both the outcome and the patient id.")
            roles = (SetRole(attributes=(patient,), to="patient"),) if patient else ()
            setup = DataSetup(source, (*map(STEPS.parse, steps), *roles), outcome)
            recipe = Recipe(
                CLASSIFIERS.parse(classifier),
                tuple(reduce.REDUCERS.parse(spec) for spec in reducers),
                setup.steps,
                seed,
            )
            guard_outputs(source.file, *(Path(profile.source) for profile in recipe.profiles))
            data = setup.edited(original := read(source))
            if patient and original.roles.patient not in (None, patient):
                note([f"As asked, {quoted(patient)} is the patient id instead."])
            if positive:
                choice = SetRole(attributes=(data.outcome.name,), to="outcome", positive=positive)
                setup = replace(setup, history=(*setup.history, choice))
                data = choice.apply(data)
            command(work=Work(setup, recipe, data), **options)

        return _stacked(
            reading(wrapper),
            click.option(
                reducer_flag,
                "reducers",
                metavar="SPEC",
                multiple=True,
                required=required,
                help="The reducer; may be repeated.",
            ),
            click.option("--classifier", metavar="SPEC", default="svm", show_default=True, help="The classifier."),
            outcome,
            click.option("--positive", metavar="LABEL", help="The class that counts as positive."),
            click.option("--patient", metavar="NAME", help="The patient id, whose rows no split parts."),
            steps,
            click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, show_default=True),
        )

    return decorate
