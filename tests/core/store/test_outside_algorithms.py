from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pytest

from parelab.core.algorithm import Registry, option
from parelab.core.classify import Classifier
from parelab.core.classify.base import FitResult
from parelab.core.data import Encoder
from parelab.core.data.loading import Source
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, Recipe
from parelab.core.project import Project
from parelab.core.reduce.random_sample import RandomSample
from parelab.core.store import load_model, load_project, record, save_model
from parelab.core.store.catalogue import REGISTRIES
from parelab.core.training.data_setup import DataSetup


@dataclass(frozen=True)
class Centres:
    encoder: Encoder
    means: np.ndarray

    def scores(self, data):
        return -np.square(self.encoder.transform(data)[:, None] - self.means).sum(axis=2)


@dataclass(kw_only=True)
class Nearest(Classifier):
    name = "nearest"
    stored_types = (record("centres", Centres, "encoder means"),)

    def _fit(self, data, population, seed):
        matrix = population.matrix(data)
        means = np.array([matrix[data.classes == label].mean(axis=0) for label in np.unique(data.classes)])
        return FitResult(Centres(population.encoder, means))


@dataclass(frozen=True)
class Span:
    """A parameter's class that declares no stored form."""

    days: int

    @classmethod
    def parse(cls, text):
        return cls(int(text.removesuffix("d")))

    def __str__(self):
        return f"{self.days}d"


@dataclass(kw_only=True)
class Recent(RandomSample):
    name = "recent"

    span: Span = option(Span(7), "Span", "How far back to look.")


@pytest.fixture
def install(monkeypatch):
    """Make these the only algorithms of a kind that are registered beside PareLab's own."""
    built_in = dict(REGISTRIES)

    def install(kind, *algorithms):
        monkeypatch.setitem(REGISTRIES, kind, Registry(kind, *built_in[kind], *algorithms))

    return install


@pytest.fixture
def saved(install, mixed, files, tmp_path):
    install("reducer", Recent)
    project = Project(mixed(30), (), DataSetup(Source("ward.csv")), reducer=Recent(keep="9"))
    return files.save(project, tmp_path / "saved.parelab")


def test_a_reducer_is_stored_with_no_declaration(saved):
    assert load_project(saved).reducer == Recent(keep="9")


def test_a_missing_reducer_is_named(saved, install):
    install("reducer")
    with pytest.raises(InputError, match="the reducer 'recent', which is not installed"):
        load_project(saved)


def test_a_changed_default_does_not_change_what_was_saved(saved, install):
    @dataclass(kw_only=True)
    class Later(Recent):
        span: Span = option(Span(30), "Span", "How far back to look.")

    install("reducer", Later)
    assert load_project(saved).reducer == Later(keep="9", span=Span(7))


def test_an_added_parameter_takes_its_declared_value_and_never_its_default(saved, install, files):
    @dataclass(kw_only=True)
    class Later(Recent):
        decay: float = option(0.5, "Decay", "How fast old rows fade.")

    class Declaring(Later):
        added_fields: ClassVar = {"decay": 0.0}

    install("reducer", Later)
    with pytest.raises(InputError, match=r"another version of the reducer 'recent'.*'decay'"):
        load_project(saved)

    install("reducer", Declaring)
    project = load_project(saved)
    assert project.reducer.decay == 0
    files.save(replace(project, reducer=Declaring(decay=0.9)), saved)
    assert load_project(saved).reducer.decay == 0.9


def test_a_classifier_declares_its_predictor(install, mixed, tmp_path):
    install("classifier", Nearest)
    data = mixed(60)
    model = Model.train(data, Recipe(Nearest()))
    save_model(model, tmp_path / "model")
    np.testing.assert_array_equal(load_model(tmp_path / "model").predict(data).scores, model.predict(data).scores)

    install("classifier")
    with pytest.raises(InputError, match="the classifier 'nearest', which is not installed"):
        load_model(tmp_path / "model")


def test_what_is_not_registered_or_declared_is_not_saved(install, mixed, tmp_path, monkeypatch):
    model = Model.train(mixed(60), Recipe(Nearest()))
    with pytest.raises(InputError, match=r"'Nearest'.*must be registered"):
        save_model(model, tmp_path / "model")

    install("classifier", Nearest)
    monkeypatch.delattr(Nearest, "stored_types")
    with pytest.raises(InputError, match=r"'Centres'.*stored_types"):
        save_model(model, tmp_path / "model")
    assert not list(tmp_path.iterdir())
