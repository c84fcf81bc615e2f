"""The steps that text needs, whether or not the recipe names them, and the columns that those read."""

from collections.abc import Sequence
from dataclasses import replace

from ..data import Attribute, Dataset, Kind
from ..data.text_columns import prose_columns
from ..data.word_columns import word_count_columns
from ..errors import InputError, listed
from ..preprocess import Step, Text, TfIdf
from .recipe import Recipe

_NO_PROSE = (
    "There is nothing to learn from: the only columns left hold short texts, such as names or codes. To learn from "
    "their words all the same, add the text step and name them."
)


def with_implied_steps(data: Dataset, recipe: Recipe) -> tuple[Recipe, list[str]]:
    """The recipe as it is run on these training rows, and sentences that say what was added."""
    texts = text_steps(data, recipe.steps)
    others = [step for step in recipe.steps if not isinstance(step, Text)]
    notes = []
    if texts and not any(isinstance(step, Text) for step in recipe.steps):
        notes.append(f"With no other predictors, the model learns from the words of {listed(texts[0].attributes)}.")
    # A reduced file's rows are as its classifier was given them.
    may_weight = recipe.classifier_after_steps.weights_words and TfIdf() not in others and not data.reduced_by
    if may_weight and (any(step.weight != "tfidf" for step in texts) if texts else word_count_columns(data)):
        others.insert(0, TfIdf())
        notes.append("The predictors are taken for word counts, and weighted by TF-IDF. Any scaling but auto stops it.")
    return replace(recipe, steps=(*texts, *others)), notes


def text_steps(data: Dataset, steps: Sequence[Step]) -> list[Text]:
    """Each with its attributes named. Free text is read unasked only if the table has nothing else to learn from."""
    asked = [step for step in steps if isinstance(step, Text)]
    if not asked and not data.predictors:
        if not prose_columns(data):
            raise InputError(_NO_PROSE)
        asked = [Text()]
    # An attribute that several steps name is read by the last.
    readers = {source.name: step for step in asked for source in step.sources(data)}
    named = [step.replace(attributes=tuple(name for name in readers if readers[name] is step)) for step in asked]
    return [step for step in named if step.attributes]


def model_inputs(data: Dataset, steps: Sequence[Step]) -> tuple[Attribute, ...]:
    """The columns that another file must have: the predictors, and any text that is read, without its values."""
    texts = [name for step in text_steps(data, steps) for name in step.attributes]
    predictors = (each for each in data.predictors if each.name not in texts)
    return (*predictors, *(Attribute(name, Kind.STRING) for name in texts))
