import numpy as np
import pytest

from parelab.core.advice.amounts import Spread
from parelab.core.advice.attribution import attribution
from parelab.core.advice.cost import cost_of
from parelab.core.advice.suggestion import suggest
from parelab.core.classify import Svm
from parelab.core.data.samples import from_matrix
from parelab.core.errors import InputError
from parelab.core.evaluate import Recipe
from parelab.core.preprocess.ranking import Rank, principal
from parelab.core.reduce import ToleranceReducer
from parelab.core.tolerance import Profile, Tolerance, group_rows

QUICK = Recipe(Svm().plain())
FEWEST = Recipe(Svm().plain(), (ToleranceReducer(rows="fewest"),))


def proposed(values, width=0.6):
    data = from_matrix("one", np.array(values, float)[:, None], np.zeros(len(values)), "a")
    tolerance = Spread.of(data, data.predictors[0]).tolerance(width)
    return tolerance.absolute, tolerance.percent


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda random: random.poisson(40, 2000), (3, 0)),  # Follicles: whole, and round.
        (lambda random: random.poisson(0.4, 2000) + (random.random(2000) < 0.01) * 5, (0, 0)),  # Emergency visits.
        (lambda random: random.normal(4.2, 0.5, 2000).round(1), (0.3, 0)),  # Potassium.
        (lambda random: random.lognormal(3, 0.5, 2000).round(1), (0, 30)),  # An enzyme.
        (lambda random: 20 + random.gamma(1.5, 8, 2000).round(), (5, 0)),  # Ages are skewed, but not in proportion.
        (lambda random: random.choice([10, 20, 30, 40], 2000), (0, 0)),  # A grade.
    ],
)
def test_amounts_are_what_a_laboratory_would_write(draw, expected):
    assert proposed(draw(np.random.default_rng(0))) == expected


def test_codes_get_no_amount():
    codes = np.random.default_rng(0).integers(20, size=4000)
    data = from_matrix("wards", codes[:, None] * 1.0, np.isin(codes, [1, 4, 6, 11, 13, 18]), "ab")
    assert Spread.of(data, data.predictors[0]).tolerance(1) == Tolerance("x1")


def test_a_suggestion_removes_rows_and_leaves_the_experts_values(mixed):
    data, own = mixed(), Tolerance("glucose", 7, cutoffs=(126,), note="mine")
    suggestion = suggest(data, QUICK, 2, Profile((own,)))
    assert suggestion.profile.tolerances[0] == own
    assert suggestion.met
    assert len(group_rows(data, suggestion.profile).kept) < len(data) / 2
    assert str(suggestion.cost) == str(cost_of(data, QUICK, suggestion.profile))


def test_a_suggestion_keeps_to_the_experts_choice_of_attributes(mixed):
    def names(**choice):
        return {each.attribute for each in suggest(mixed(), QUICK, 5, **choice).profile.tolerances}

    assert "glucose" in names()
    assert "glucose" not in names(excluded=["glucose"])
    assert names(chosen=["bmi", "seen"]) == {"bmi", "seen"}
    with pytest.raises(InputError, match="Did you mean 'glucose'"):
        names(excluded=["glucos"])


def test_a_large_loss_is_recognised(mixed):
    careless, careful = Profile((Tolerance("constant"),)), Profile((Tolerance("glucose", 1), Tolerance("bmi", 0.2)))
    assert [cost_of(mixed(), FEWEST, profile).is_large for profile in (careless, careful)] == [True, False]


def test_the_tolerances_to_look_at_are_named():
    matrix = np.random.default_rng(0).uniform(size=(1200, 2))
    data = from_matrix("stripes", matrix, (4 * matrix[:, 0]).astype(int) % 2, "ab")
    profile = Profile((Tolerance("x1", 0.8), Tolerance("x2", 0.2)))
    recipe = Recipe(Svm(C=10, gamma=3), FEWEST.reducers)
    text = attribution(data, recipe, profile, cost_of(data, recipe, profile))
    assert "'x2' holds most rows back" in text
    assert "'x1' costs most" in text


def test_the_attributes_on_offer_are_the_relevant_ones():
    ranks = [Rank("wide", 0.9, 0.03), Rank("wider", 0.8, 0.05), Rank("telling", 0.1, 0.39)]
    assert principal(ranks) == {"telling", "wider"}
    assert principal([rank._replace(relevance=np.nan) for rank in ranks], 2) == {"wide", "wider"}
