"""What a model or project holds, as plain data, to compare with what the release that saved it recorded."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from parelab.core.data.loading import Source, load
from parelab.core.evaluate import Model
from parelab.core.store import load_model, load_project, save_model, save_project
from parelab.core.tolerance import Profile


def optional(facts_of, value):
    return None if value is None else facts_of(value)


def algorithm_facts(algorithm):
    facts = {"algorithm": algorithm.name}
    for name in algorithm.parameters():
        value = getattr(algorithm, name)
        facts[name] = profile_facts(value) if isinstance(value, Profile) else value
    return facts


def profile_facts(profile):
    return {
        "rule": profile.rule,
        "source": profile.source,
        "tolerances": [
            [each.attribute, each.absolute, each.percent, each.cutoffs, each.same, each.unit, each.note]
            for each in profile.tolerances
        ],
    }


def recipe_facts(recipe):
    return {
        "classifier": algorithm_facts(recipe.classifier),
        "reducers": [algorithm_facts(reducer) for reducer in recipe.reducers],
        "steps": [algorithm_facts(step) for step in recipe.steps],
        "seed": recipe.seed,
    }


def protocol_facts(protocol):
    return {name: getattr(protocol, name, None) for name in ("folds", "percent", "repeats", "path")}


def source_facts(source):
    return {"path": source.path, "answers": dict(source.answers)}


def preparation_facts(preparation):
    return {
        "source": source_facts(preparation.source),
        "history": [algorithm_facts(entry) for entry in preparation.history],
        "outcome": preparation.outcome,
    }


def attribute_facts(attribute):
    return [attribute.name, attribute.kind.value, attribute.labels, attribute.date_pattern, attribute.unit]


def data_facts(data):
    return {
        "name": data.name,
        "fingerprint": data.fingerprint,
        "sparse": data.is_sparse,
        "last_attributes": [attribute_facts(attribute) for attribute in data.attributes[-10:]],
        "row_ids": data.row_ids,
        "roles": [data.roles.outcome, data.roles.positive, data.roles.patient, data.roles.ignored],
        "reduced_by": data.reduced_by,
    }


def arm_facts(arm):
    return {
        "predicted": arm.predicted,
        "log_probabilities": arm.log_probabilities,
        "calibrated": arm.calibrated,
        "own_threshold": arm.own_threshold,
        "kept_rows": arm.kept_rows,
        "seconds": [arm.reduce_seconds, arm.train_seconds, arm.predict_seconds],
    }


def result_facts(result):
    evaluation = result.evaluation
    return {
        "preparation": preparation_facts(result.setup),
        "made": result.made,
        "test_source": optional(source_facts, result.test_source),
        "threshold": result.threshold,
        "test_fingerprint": result.test_fingerprint,
        "recipe": recipe_facts(evaluation.recipe),
        "protocol": protocol_facts(evaluation.protocol),
        "labels": evaluation.labels,
        "positive": evaluation.positive,
        "rows": evaluation.rows,
        "truth": evaluation.truth,
        "weights": evaluation.weights,
        "split_of": evaluation.split_of,
        "training_rows": evaluation.training_rows,
        "majority": evaluation.majority,
        "valid": evaluation.valid,
        "arms": [arm_facts(arm) for arm in evaluation.arms],
    }


def cell_facts(cell):
    return {
        **{name: () if cell.error else cell.measures[name].by_split for name in ("accuracy", "balanced_accuracy")},
        "seconds": cell.seconds,
        "kept_rows": cell.kept_rows,
        "test_to_training": 0.0 if cell.error else cell.measures["accuracy"].test_to_training,
        "failed": bool(cell.error),
    }


def experiment_facts(experiment):
    plan = experiment.plan
    return {
        "data": [preparation_facts(preparation) for preparation in plan.data],
        "reducers": [algorithm_facts(reducer) for reducer in plan.reducers],
        "sizes": plan.sizes,
        "classifiers": [algorithm_facts(classifier) for classifier in plan.classifiers],
        "protocol": protocol_facts(plan.protocol),
        "seed": plan.seed,
        "acceptable_loss": plan.acceptable_loss,
        "metric": plan.metric,
        # Results are matched to cells by position, so the order of the cells is part of the format.
        "cells": [[cell.data, cell.classifier.name, cell.reducer and cell.reducer.name] for cell in plan.cells()],
        "results": [optional(cell_facts, cell) for cell in experiment.results],
    }


def point_facts(point):
    return [optional(algorithm_facts, point.reducer), point.kept_rows, point.accuracy, point.seconds]


def trade_off_facts(comparison):
    return {
        "preparation": preparation_facts(comparison.setup),
        "recipe": recipe_facts(comparison.recipe),
        "protocol": protocol_facts(comparison.result.protocol),
        "all_rows": point_facts(comparison.result.all_rows),
        "points": [point_facts(point) for point in comparison.result.points],
    }


def project_facts(project):
    return {
        "original": data_facts(project.original),
        "import_notes": project.import_notes,
        "preparation": preparation_facts(project.setup),
        "profile": profile_facts(project.profile),
        "suggested": project.suggested,
        "tolerances_first": project.tolerances_first,
        "reducer": algorithm_facts(project.reducer),
        "use_reducer": project.use_reducer,
        "classifier": algorithm_facts(project.classifier),
        "protocol": protocol_facts(project.protocol),
        "test_source": optional(source_facts, project.test_source),
        "test_data": optional(data_facts, project.test_data),
        "seed": project.seed,
        "results": [result_facts(result) for result in project.results],
        "experiment": optional(experiment_facts, project.experiment),
        "trade_off": optional(trade_off_facts, project.trade_off),
    }


def model_facts(model, table):
    predictions = model.predict(load(Source(str(table))).data)
    return {
        "recipe": recipe_facts(model.recipe),
        "edits": [algorithm_facts(edit) for edit in model.edits],
        "last_predictors": [attribute_facts(attribute) for attribute in model.predictors[-10:]],
        "outcome": attribute_facts(model.outcome),
        "positive": model.positive,
        "training_rows": model.training_rows,
        "kept_rows": model.kept_rows,
        "threshold": model.threshold,
        "answers": dict(model.answers),
        "ranges": dict(model.ranges),
        "classes": predictions.classes,
        "scores": predictions.scores[:12],
        "probabilities": optional(lambda rows: rows[:12], predictions.probabilities),
    }


class Files:
    """Models and projects alike."""

    # Files that every later version must open. Never write them anew.
    fixtures = Path(__file__).parents[2] / "fixtures" / "format-1"

    def load(self, path):
        return load_model(path) if path.suffix == ".parelab-model" else load_project(path)

    def save(self, content, path):
        save = save_model if isinstance(content, Model) else save_project
        save(content, path)
        return path

    def entries(self, path):
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def manifest(self, path):
        return json.loads(self.entries(path)["manifest.json"])

    def rewrite(self, path, changed_entries):
        entries = self.entries(path) | changed_entries
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in entries.items():
                archive.writestr(name, content)

    def edit_manifest(self, path, old, new):
        manifest = self.entries(path)["manifest.json"].decode()
        assert old in manifest
        self.rewrite(path, {"manifest.json": manifest.replace(old, new)})

    def facts(self, content, table):
        return model_facts(content, self.fixtures / table) if table else project_facts(content)

    def assert_holds(self, found, recorded, where="content"):
        """`found` may have keys that were not recorded, such as a parameter that has been added since."""
        if isinstance(recorded, dict):
            if recorded.get("tune") is True:  # It meant that both are searched for, whatever their values.
                recorded = recorded | {"C": "auto", "gamma": "auto"}
            for key, value in recorded.items():
                self.assert_holds(found[key], value, f"{where}.{key}")
        elif isinstance(recorded, list):
            assert len(found) == len(recorded), where
            for index, value in enumerate(recorded):
                self.assert_holds(found[index], value, f"{where}[{index}]")
        elif isinstance(recorded, float):
            # An SVM's scores come from single precision, whose rounding differs between processors.
            margin = 1e-4 if ".scores" in where or ".probabilities" in where else 0
            assert np.isclose(found, recorded, rtol=1e-6, atol=margin, equal_nan=True), where
        else:
            assert found == recorded, where


@pytest.fixture(scope="session")
def files():
    return Files()
