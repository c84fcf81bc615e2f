"""The data check: what it finds in known cases, what else it reports on the public data, and how long it takes."""

import os
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import table

from parelab.core.check import Level, check
from parelab.core.data import Roles
from parelab.core.data.loading import Source, preview
from parelab.core.data.safe_roles import set_identifiers_aside
from parelab.core.data.samples import from_matrix
from parelab.core.errors import InputError
from parelab.core.preprocess.roles import with_outcome

IST = "ist-all-columns.csv.gz"
OUTCOMES = {IST: "OCCODE"}
LEAKS = {
    IST: "FDEAD FDEADD FDEADC FDEADX FRECOVER FDENNIS FPLACE FAP FOAC FLASTD DIED TD DDEAD DDEADD DDEADC DDEADX ID14 "
    "DEAD1 DEAD2 DEAD3 DEAD4 DEAD5 DEAD6 DEAD7 DEAD8",
    "diabetes-130-raw.csv.gz": "discharge_disposition_id",
    "heart_failure_clinical_records_dataset.csv": "time",
}
"""Columns that record a death or the state at follow-up. Model-labelled, from the columns' names."""


def read(path):
    return with_outcome(preview(Source(str(path))).data, OUTCOMES.get(path.name))


def columns(findings, kind, *levels):
    return [name for each in findings if each.kind == kind and each.level in levels for name in each.columns]


def known_leaks(folder):
    for name, leaks in LEAKS.items():
        data = read(folder / "clinical" / name)
        findings = check(data)
        asked = columns(findings, "leak", Level.QUESTION)
        warned = columns(findings, "leak", Level.WARNING)
        predictors = {attribute.name for attribute in data.predictors}
        missed = [leak for leak in leaks.split() if leak in predictors and leak not in asked + warned]
        others = [column for column in asked + warned if column not in leaks.split()]
        patients = columns(findings, "patients", *Level)
        yield name, *(", ".join(names) or "none" for names in (asked, warned, missed, others, patients))


def all_findings(folder, totals):
    for path in sorted(folder.glob("*/*")):
        try:
            findings = check(read(path))
        except InputError:
            totals["unreadable files"] += 1
            continue
        totals["files"] += 1
        totals.update(f"{each.level}: {each.kind}" for each in findings)
        if findings and path.name not in LEAKS:
            listed = (
                "; ".join(f"{each.kind} {' '.join(each.columns[:3])}" for each in findings if each.level is level)
                for level in Level
            )
            yield f"{path.parent.name}/{path.name}", *listed


def visits(name, noise, seed, patients=60, each=4):
    """Noise with a random outcome for each patient, whose id has a name that says nothing. In random order."""
    random = np.random.default_rng(seed)
    patient_of = random.permutation(np.repeat(np.arange(patients), each))
    traits = random.normal(size=(patients, 6))[patient_of] + noise * random.normal(size=(len(patient_of), 6))
    matrix = np.column_stack([1000 + 7 * patient_of, traits.round(2)])
    return from_matrix(name, matrix, random.integers(2, size=patients)[patient_of], ("no", "yes"))


def hidden_patients(runs=50):
    for noise in (0.1, 0.3, 0.5, 0.7, 1.0):
        tables = (visits("visits", noise, seed) for seed in range(runs))
        found = sum(set_identifiers_aside(data, data.attributes)[0].roles.patient == "x1" for data in tables)
        yield noise, f"{found} of {runs}"


def cpu_seconds(function, *arguments):
    times = []
    for _ in range(3):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return f"{min(times):.3f}"


def timings(folder):
    sizes = {
        "diabetes-130-raw.csv.gz": (25_000, 50_000, 100_000),
        "sepsis-hourly.csv.gz": (100_000, 400_000, 1_500_000),
    }
    for name, counts in sizes.items():
        whole = read(folder / "clinical" / name)
        for rows in counts:
            data = whole.take(np.arange(rows))
            raw = replace(data, roles=Roles(data.roles.outcome))
            defaults = cpu_seconds(set_identifiers_aside, raw, raw.attributes)
            yield name, f"{rows:,}", len(data.attributes), defaults, cpu_seconds(check, data)


def run():
    folder = Path(os.environ["PARELAB_DATA"])
    table("Known leaks", ["File", "Asked", "Warned", "Missed", "Others flagged", "Patient id"], known_leaks(folder))
    totals = Counter()
    table("The other files", ["File", "Questions", "Warnings", "Handled"], all_findings(folder, totals))
    table("Totals over all files", ["What", "Count"], sorted(totals.items()))
    table("An unnamed patient id", ["Spread within a patient / between patients", "Found"], hidden_patients())
    table("CPU seconds", ["File", "Rows", "Columns", "Defaults at import", "Check"], timings(folder))
