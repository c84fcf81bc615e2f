"""Commands that help to choose attributes and tolerances."""

from pathlib import Path

import click

from ..errors import InputError
from ..io import formats
from . import options
from .console import say
from .options import Request, Work


@click.command()
@options.setting_up
def rank(request: Request) -> None:
    """Rank FILE's attributes by PCA and by their relevance to the outcome."""
    from ..preprocess.pca import Components
    from ..preprocess.ranking import principal, rank_attributes
    from ..report.components import ranking_table

    _, data = request.read()
    ranks = rank_attributes(data, Components.fit(data, most=1))
    offered = principal(ranks)
    say(ranking_table(ranks).text())
    say(f"For tolerances, start with: {', '.join(each.name for each in ranks if each.name in offered)}.")


@click.command()
@options.learning()
@options.output(formats.PROFILE)
@click.option(
    "--loss", type=click.FloatRange(0, 100), default=1.0, show_default=True, metavar="POINTS",
    help="The AUC and balanced accuracy that may be lost.",
)  # fmt: skip
@click.option("--profile", "own", type=options.PATH, help="Your own tolerances, to keep and add to.")
@click.option("--on", "chosen", metavar="NAME", multiple=True, help="Compare rows on just these attributes.")
@click.option("--without", "excluded", metavar="NAME", multiple=True, help="An attribute not to compare rows on.")
def suggest(
    work: Work, output: Path, loss: float, own: Path | None, chosen: tuple[str, ...], excluded: tuple[str, ...]
) -> None:
    """Propose tolerances for FILE, and save them as a profile."""
    from ..advice import suggestion
    from ..advice.attribution import attribution
    from ..report.tolerances import Counted, tolerance_table
    from ..tolerance import Profile

    options.guard_outputs(own)
    if chosen and excluded:
        raise InputError("Give --on or --without, not both.")
    fixed = Profile.parse(str(own)) if own else Profile()
    found = suggestion.suggest(work.data, work.recipe, loss, fixed, chosen=chosen, excluded=excluded)
    found.profile.save(output)
    proposed = [each.attribute for each in found.profile.tolerances if not fixed.get(each.attribute)]
    say(tolerance_table(found.profile, Counted.of(work.data, found.profile), proposed).text())
    say(f"{found.cost}\n{attribution(work.data, work.recipe, found.profile, found.cost)}\n{found}\nWrote {output}.")
