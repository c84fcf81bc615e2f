"""Values that are not what they seem: codes, marks for "not measured", slips of the keyboard, and gaps."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..data import Attribute, Dataset, Kind
from ..data.dataset import number_text
from ..data.statistics import suspected_missing_codes
from ..data.words import words_of
from ..errors import counted, listed, quoted
from ..preprocess import MissingCodes, Retype, ValidRange
from .contingency import Contingency, examined_predictors, sampled_rows
from .finding import Finding, Fix, Level, role_fix
from .outcome import has_usable_outcome

_FEWEST_VALUES = 20
_NEARLY_EMPTY = 0.05
_CODE_WORDS = {"id", "code", "codes", "cd", "icd", "drg", "cpt", "type", "category"}
_PLACE_WORDS = {"site", "centre", "center", "hospital", "ward", "clinic", "country", "region", "race", "ethnicity"}
_MOST_CODES = 1000
_FENCE = 6
"""How far beyond the middle 90% of the values an outlier lies, in widths of that range."""


def doubtful_values(data: Dataset) -> Iterator[Finding]:
    """Only predictors are looked at, so no identifier's value is quoted."""
    empty = []
    rows = sampled_rows(data) if has_usable_outcome(data) else np.arange(0)
    for attribute in examined_predictors(data):
        values = data.column(attribute.name)
        is_known = ~np.isnan(values)
        if np.count_nonzero(is_known) < _NEARLY_EMPTY * len(values):
            empty.append(attribute.name)
        elif attribute.kind is Kind.NUMERIC and not data.is_sparse:
            ascending = np.sort(values[is_known])
            distinct = ascending[np.append(True, ascending[1:] != ascending[:-1])]
            if looks_like_codes(data, attribute, distinct, rows):
                yield from _code_column(data, attribute, distinct)
                continue
            codes = _missing_codes(ascending, distinct)
            if codes:
                yield _missing_code_finding(attribute, ascending, codes)
            yield from _outliers(attribute, ascending[~np.isin(ascending, codes)] if codes else ascending)
    if names := [name for name in empty if name not in data.roles.confirmed]:
        text = f"{listed(names)}: over {1 - _NEARLY_EMPTY:.0%} of the values are missing, and would be filled in."
        fixes = (role_fix("Ignore", "ignored", *names), role_fix("Keep", "predictor", *names))
        yield Finding("nearly-empty", Level.WARNING, tuple(names), text, fixes)


def looks_like_codes(data: Dataset, attribute: Attribute, distinct: Floats, rows: Ints) -> bool:
    """Whether a numeric attribute, with these distinct values, is no quantity. The outcome of `rows` is evidence."""
    values = data.column(attribute.name)
    return _is_named_as_code(attribute, distinct) or _acts_as_code(data, values, distinct, rows)


def _is_named_as_code(attribute: Attribute, distinct: Floats) -> bool:
    words = words_of(attribute.name).split()
    if not words or not 3 <= len(distinct) <= _MOST_CODES:
        return False
    if words[0] == "icd" or words[-1] == "code":  # Such codes may have decimals.
        return True
    is_named = words[-1] in _CODE_WORDS or (len(words) == 1 and words[0] in _PLACE_WORDS)
    return is_named and bool((distinct % 1 == 0).all())


def _acts_as_code(data: Dataset, values: Floats, distinct: Floats, rows: Ints) -> bool:
    """Whether the outcome differs between the values, but no less between neighbours than between any two."""
    if not len(rows) or not 6 <= len(distinct) <= _MOST_CODES or distinct[0] < 0 or (distinct % 1 > 0).any():
        return False
    counts = Contingency.of(values[rows], data.classes[rows], len(data.outcome.labels)).counts
    counts = counts[counts.sum(axis=1) >= _FEWEST_VALUES]
    if len(counts) < 6 or counts.sum() < 0.8 * len(rows):
        return False
    sizes = counts.sum(axis=1, keepdims=True)
    shares = counts / sizes
    overall = shares.mean(axis=0)
    spread = shares.var(axis=0, ddof=1).sum()
    sampling_noise = (overall * (1 - overall)).sum() * np.mean(1 / sizes)
    jumps = np.median(np.square(np.diff(shares, axis=0)).sum(axis=1))
    return bool(spread > 4 * sampling_noise and jumps > 0.6 * spread and jumps > 4 * sampling_noise)


def _code_column(data: Dataset, attribute: Attribute, distinct: Floats) -> Iterator[Finding]:
    name = attribute.name
    if name not in data.roles.confirmed:
        evidence = f"its {len(distinct):,} values look like unordered codes"
        if not _is_named_as_code(attribute, distinct):
            evidence = f"the outcome jumps about among its {len(distinct):,} values, as among unordered codes"
        text = f"{quoted(name)} is read as a quantity, but {evidence}."
        fixes = (Fix("Read as labels", Retype(attributes=(name,))), role_fix("It is a quantity", "predictor", name))
        yield Finding("codes", Level.WARNING, (name,), text, fixes)


def _missing_codes(ascending: Floats, distinct: Floats) -> list[float]:
    codes = suspected_missing_codes(distinct)
    others = ascending[~np.isin(ascending, codes)] if codes else ascending

    def is_likely(code: float) -> bool:
        if code == 0:  # A real zero lies close to the other values, compared with their spread.
            lower, median = np.percentile(others, [5, 50])
            return bool(others[0] > 0 and lower > 0.3 * median and np.count_nonzero(ascending == 0) < len(others) * 1.5)
        if code < 0:
            return bool(others[0] >= 0 or code < 2 * others[0])
        return bool(code > 1.1 * others[-1])

    return list(filter(is_likely, codes))


def _missing_code_finding(attribute: Attribute, values: Floats, codes: list[float]) -> Finding:
    texts = tuple(map(number_text, codes))
    rows = counted(int(np.count_nonzero(np.isin(values, codes))), "row")
    found = f"{quoted(attribute.name)} has {' or '.join(texts)} in {rows}"
    text = f"{found}, far from its other values. It may mean “not measured”."
    fix = Fix("Read as missing", MissingCodes(attributes=(attribute.name,), codes=texts))
    return Finding("missing-codes", Level.WARNING, (attribute.name,), text, (fix,))


def _outliers(attribute: Attribute, ascending: Floats) -> Iterator[Finding]:
    if len(ascending) < _FEWEST_VALUES or max(-ascending[0], ascending[-1]) > 1e300:
        return
    margin = max(1, len(ascending) // 20)
    low = ascending[margin]
    high = ascending[-1 - margin]
    if low <= 0 or low == high:  # Counts and differences have long tails by nature.
        return
    # Laboratory values are skewed, so a high value must stand out on a logarithmic scale too.
    highest = max(high + _FENCE * (high - low), high * min(high / low, 1e6) ** 2.5)
    lowest = min(low - _FENCE * (high - low), low / 2)
    if low > high / 4:  # A quantity that keeps so far from zero is never negative.
        lowest = max(lowest, 0)
    lowest = float(f"{lowest:.3g}")
    highest = float(f"{max(highest, 2 * high):.3g}")
    below = int(np.count_nonzero(ascending < lowest))
    above = int(np.count_nonzero(ascending > highest))
    if not below + above:
        return
    step = ValidRange(attributes=(attribute.name,), low=lowest if below else "none", high=highest if above else "none")
    extreme = ascending[-1] if above else ascending[0]
    text = (
        f"{quoted(attribute.name)} has {counted(below + above, 'value')} that may be impossible, such as {extreme:g}. "
        f"Nine in ten lie from {low:g} to {high:g}."
    )
    yield Finding("outliers", Level.WARNING, (attribute.name,), text, (Fix("Read as missing", step),))
