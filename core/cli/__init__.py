"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import click

from ... import __version__
from . import adding, advice, checking, cohort, data, looking, modelling, patients, studies
from .console import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="parelab")
def cli() -> None:
    """Shrink a training set so that an SVM trains in a fraction of the time.

    With no command, or with only a file, the explorer opens. A SPEC is a name and key=value pairs, such as
    "boundary keep=4%" or "svm kernel=rbf C=1"; `parelab methods` lists them all.
    """


for command in (
    data.info, checking.check, cohort.cohort, data.convert, advice.rank, advice.suggest,
    modelling.reduce, modelling.evaluate, modelling.train, modelling.predict, adding.add, patients.risk,
    looking.show, looking.visualize, patients.describe, studies.experiment, studies.report, studies.methods,
):  # fmt: skip
    cli.add_command(command)
