"""Algorithms in prose. It is derived from their declarations, so a new one needs no wording of its own."""

import re
from collections.abc import Sequence

from ..algorithm import Algorithm, Parameter, spelled
from ..evaluate.run import Result
from ..preprocess import Edit, Step
from ..training.recipe import Recipe

_IRREGULAR_PAST = {
    "cut": "cut", "drop": "dropped", "give": "gave", "keep": "kept", "leave": "left", "make": "made", "put": "put",
    "read": "read", "relabel": "relabelled", "set": "set", "split": "split", "take": "took",
}  # fmt: skip
_ADVERBS = ("never", "only")

_PHRASES = {
    "kernel=rbf": "a radial basis function kernel",
    "kernel=linear": "a linear kernel",
    "kernel=poly": "a polynomial kernel",
    "gamma=scale": "gamma equal to 1 / (columns × variance)",
    "scale=standard": "numbers standardised to mean 0 and deviation 1",
    "scale=minmax": "numbers scaled from 0 to 1",
    "scale=none": "no scaling of its own",
    "class_weight=balanced": "the classes weighted to count equally",
    "class_weight=none": "no class weights",
    "balance=true": "the classes weighted to count equally",
    "balance=false": "no class weights",
    "weights=true": "each kept row weighted by the rows that it stands for",
    "weights=false": "no weights on the kept rows",
    "representative=nearest": "a real row for each cluster",
    "representative=centroid": "a computed centroid for each cluster",
    "rows=fitted": "the further rows that the classifier needs",
    "rows=fewest": "the fewest rows that the tolerances allow",
    "keep=auto": "its size chosen inside the training rows",
    "keep": "a budget of {} rows",
    "loss": "an acceptable loss of {} points",
    "profile": "the tolerances given in this report",
    "tune": "",
    "max_minutes": "",
}
"""For settings whose label and value would read badly. An empty one is told elsewhere, or changes no result."""


def in_series(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _within_sentence(text: str) -> str:
    """Without its opening capital, unless that belongs to a symbol or an abbreviation."""
    return text[0].lower() + text[1:] if re.match(r"[A-Z][a-z]", text) else text


def _past_tense(verb: str) -> str:
    if verb in _IRREGULAR_PAST:
        return _IRREGULAR_PAST[verb]
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ied"
    return verb.removesuffix("e") + "ed"


def step_sentence(step: Edit | Step) -> str:
    """A step's line in the list of steps, such as "Remove age", as it is told afterwards: "We removed age."."""
    words = _within_sentence(step.in_words()).split(" ")
    verb = 1 if words[0] in _ADVERBS else 0
    words[verb] = _past_tense(words[verb])
    return f"We {' '.join(words)}."


def introduced(algorithm: Algorithm) -> str:
    """Its title, and the first sentence of what it declares that it does."""
    purpose = _within_sentence(algorithm.summary().partition(". ")[0].removesuffix("."))
    starts_with_verb = re.match(r"[a-z]+s ", purpose)
    return f"{algorithm.title}, which {purpose}" if starts_with_verb else f"{algorithm.title} ({purpose})"


def _phrase(parameter: Parameter, value: object) -> str:
    text = spelled(value)
    phrase = _PHRASES.get(f"{parameter.name}={text}")
    if phrase is not None:
        return phrase
    if text == "auto":  # What was decided has a sentence of its own.
        return ""
    if parameter.name == "keep" and text.endswith("%"):
        text += " of the"
    if parameter.name in _PHRASES:
        return _PHRASES[parameter.name].format(text)
    if isinstance(value, bool):
        return f"“{parameter.label}” switched {'on' if value else 'off'}"
    return f"{_within_sentence(parameter.label)} set to {text}"


def settings_sentence(algorithm: Algorithm) -> str:
    """The settings that matter. Advanced ones are left out while at their defaults."""
    phrases = []
    for name, parameter in algorithm.parameters().items():
        value = getattr(algorithm, name)
        is_routine = parameter.advanced and value == parameter.default
        if parameter.applies(vars(algorithm)) and not is_routine:
            phrases.append(_phrase(parameter, value))
    settings = in_series([phrase for phrase in phrases if phrase])
    return f"It was run with {settings}." if settings else ""


def reduction_in_words(recipe: Recipe) -> str:
    """Such as "Boundary (4%)"."""
    reducers = []
    for reducer in recipe.reducers:
        size = getattr(reducer, "keep", "")
        reducers.append(f"{reducer.title} ({size})" if size else reducer.title)
    return in_series(reducers)


def model_name(recipe: Recipe) -> str:
    """Such as "SVM after Boundary (4%)"."""
    return " after ".join(filter(None, [recipe.classifier.title, reduction_in_words(recipe)]))


def result_name(result: Result) -> str:
    """The user's name for it, or else its model and how that was tested."""
    return result.name or f"{model_name(result.evaluation.recipe)}, {result.evaluation.protocol}"
