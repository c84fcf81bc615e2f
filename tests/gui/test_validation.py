"""Validating a model by country and by year, by clicking."""

import csv
import gzip

import pytest

from parelab.core.evaluate import ThresholdRule
from parelab.core.store import load_model
from parelab.gui.dialogs.importing import ImportDialog


def shown_pages(view):
    return [view.pages.tabText(at) for at in range(view.pages.count()) if view.pages.isTabVisible(at)]


def test_the_stroke_trial_by_country_and_by_year(user, public, tmp_path):
    path = public / "clinical" / "ist.csv.gz"
    with gzip.open(path, "rt") as file:
        patients = list(csv.DictReader(file))
    user.open(path)
    user.click(user.window.findChild(ImportDialog).import_button)
    classify = user.tab("Classify")
    view = classify.view
    user.choose(classify.picker.choice, "Naive Bayes")

    user.choose(classify.protocol.kind, "Each site in turn")
    user.click(classify.run_button)
    assert user.message == "Choose the column by which to test."
    user.choose(classify.protocol.column, "country")
    user.click(classify.run_button)
    assert "At a new country, expect an AUC of 0.7" in view.details.text()
    sites = user.tab("Groups", view.pages) and view.groups.table
    british = [patient["outcome"] for patient in patients if patient["country"] == "UK"]
    assert len(sites.view.table.rows) == 36
    assert ["UK", f"{british.count('1'):,} of {len(british):,}"] in [row[:2] for row in sites.view.table.rows]
    assert "Pooled by random effects" in sites.notes.text()
    assert "Predictors" not in shown_pages(view)

    user.choose(classify.protocol.kind, "Later dates")
    user.choose(classify.protocol.column, "year")
    user.click(classify.extras.comparator)
    user.click(classify.extras.more)
    user.click(classify.extras.importance)
    user.tick(classify.extras.subgroups, "SEX")
    user.click(classify.run_button)
    assert "Against logistic regression" in view.details.text()
    assert sites.view.table.title == "By SEX"
    user.tab("Predictors", view.pages)
    assert ["AGE, per 1", "1.053"] in [row[:2] for row in view.predictors.odds_ratios.view.table.rows]
    assert view.findings.evaluation.importances[0].attribute == "AGE"

    user.tab("Clinical", view.pages)
    user.click(view.threshold.chosen)
    user.choose(view.threshold.rule, "For a sensitivity")
    user.wait()
    assert view.findings.threshold == ThresholdRule(0.9)
    assert view.findings.card.sensitivity.value == pytest.approx(0.9, abs=0.02)
    user.pick(classify.result_button, "Export predictions", tmp_path / "rows.csv")
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    latest = [(number, patient["outcome"]) for number, patient in enumerate(patients, 1) if patient["year"] == "1996"]
    assert [(int(row["row"]), row["actual"]) for row in rows] == latest
    user.click(classify.save_button, tmp_path / "stroke.parelab-model")
    model = load_model(tmp_path / "stroke.parelab-model")
    assert "year" not in [attribute.name for attribute in model.predictors]
    assert model.threshold == pytest.approx(view.findings.mean_threshold, abs=0.05)

    user.choose(classify.protocol.kind, "A chosen site")
    user.choose(classify.protocol.column, "country")
    user.choose(classify.protocol.site, "UK")
    user.click(classify.run_button)
    assert f"of {british.count('1'):,} positive rows" in view.details.text()
    assert "for a sensitivity of 90%" in view.details.text()
    user.pick(user.window.menuBar(), "Write report", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "Each country in turn: AUC with its 95% interval" in report
    assert "Out of date" not in report
