"""What an evaluation can add to its scores."""

from dataclasses import dataclass, replace

from ..classify import Logistic
from ..classify.odds_ratios import OddsRatios, odds_ratios
from ..data import Dataset
from ..training.pipeline import Trainer
from ..training.recipe import Recipe


@dataclass(frozen=True)
class Extras:
    """Further analyses, as a clinical prediction study reports them.

    With any `Extras`, a logistic regression also gives its odds ratios, whether it is the model or the comparator.

    Parameters
    ----------
    comparator : bool, default=False
        Also test logistic regression on the same splits, with the same steps and no reducer.
    importance : bool, default=False
        Measure the AUC that is lost when each predictor is shuffled in the test rows.
    subgroups : tuple of str, default=()
        Columns by which to break the result down. They need not be predictors. A number is cut at its quartiles.

    Examples
    --------
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import PercentageSplit, Recipe, evaluate
    >>> data = load(Source("sample:breast-cancer")).data
    >>> evaluate(data, Recipe(), PercentageSplit(), extras=Extras(comparator=True)).comparator.name
    'Logistic'
    """

    comparator: bool = False
    importance: bool = False
    subgroups: tuple[str, ...] = ()

    def comparator_for(self, recipe: Recipe) -> Recipe | None:
        """None if none is wanted, or if it would be the recipe itself."""
        if not self.comparator or (isinstance(recipe.classifier, Logistic) and not recipe.reducers):
            return None
        return replace(recipe, classifier=_logistic(recipe), reducers=())

    def odds_ratios(self, data: Dataset, recipe: Recipe, positive: int) -> OddsRatios | None:
        """From unreduced rows: those that a reducer picks are no sample, whatever their weights."""
        if not (self.comparator or isinstance(recipe.classifier, Logistic)):
            return None
        classifier = _logistic(recipe)
        found = odds_ratios(Trainer(data, replace(recipe, classifier=classifier)).population, classifier, positive)
        notes = list(found.notes)
        if found.terms and recipe.reducers:
            notes.append("The rows were not reduced for this, since a reducer's rows are no sample.")
        if found.terms and any(step.scaling for step in recipe.steps):
            notes.append("Units are those after the scaling steps.")
        if found.terms and any(step.fills_missing for step in recipe.steps):
            notes.append("The intervals do not allow for the imputation of missing values.")
        return replace(found, notes=tuple(notes))


def _logistic(recipe: Recipe) -> Logistic:
    return recipe.classifier if isinstance(recipe.classifier, Logistic) else Logistic()
