"""A tree in words: one rule for each leaf."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...data import Attribute, Dataset, Encoder, Kind
from ...data.encoding import EncodedAttribute
from ..printout import Listing
from .nodes import LEAF, Nodes

_MOST_RULES = 100


class _Test(NamedTuple):
    """One split on the way to a leaf."""

    code: int | None
    """The label that it asks about, if the attribute is nominal."""
    threshold: float
    is_above: bool
    takes_missing: bool


def rules(nodes: Nodes, encoder: Encoder, class_factors: Floats, columns: Dataset) -> Listing:
    """The largest leaves first. The conditions come last, since a long one would push the rest out of sight."""
    splits = np.flatnonzero(nodes.columns != LEAF)
    parents = np.full(len(nodes.columns), -1)
    parents[nodes.children[splits]] = splits[:, None]
    leaves = np.flatnonzero(nodes.columns == LEAF)
    shown = leaves[np.argsort(-nodes.sizes[leaves], kind="stable")[:_MOST_RULES]]
    sources = [(encoded, code) for encoded in encoder.attributes for code in encoded.codes or (None,)]

    lines = []
    for leaf, shares in zip(shown, nodes.shares[shown].toarray(), strict=True):
        tests = defaultdict(list)
        for split, is_above in reversed(list(_way_up(leaf, parents, nodes.children))):
            encoded, code = sources[nodes.columns[split]]
            tests[encoded.name].append(_test(encoded, code, nodes.thresholds[split], is_above))
        rule = " and ".join(_condition(columns.attribute(name), own) for name, own in tests.items())
        called = (shares * class_factors).argmax()
        lines.append(
            [columns.outcome.labels[called], f"{nodes.sizes[leaf]:,}", f"{shares[called]:.0%}", rule or "Always"]
        )
    title = "Rules" if len(shown) == len(leaves) else f"Rules (the {len(shown)} largest of {len(leaves):,})"
    return Listing(title, ["Class", "Training rows", "Of that class", "If"], lines, (0, 3))


def _way_up(node: int, parents: Ints, children: Ints) -> Iterator[tuple[int, bool]]:
    """Each split above the node, and whether the node lies on the side above its threshold."""
    while (parent := parents[node]) >= 0:
        yield parent, children[parent, 1] == node
        node = parent


def _test(encoded: EncodedAttribute, code: int | None, threshold: float, is_above: bool) -> _Test:
    value_if_missing = encoded.fill if code is None else encoded.fill == code
    return _Test(code, threshold, is_above, takes_missing=(value_if_missing > threshold) == is_above)


def _condition(attribute: Attribute, tests: list[_Test]) -> str:
    """All that the tests say of one attribute."""
    text = _labels(attribute, tests) if attribute.kind is Kind.NOMINAL else _range(attribute, tests)
    return f"{text} (or missing)" if all(test.takes_missing for test in tests) else text


def _labels(attribute: Attribute, tests: list[_Test]) -> str:
    for test in tests:
        if test.is_above:
            return f"{attribute.name} = {attribute.labels[test.code or 0]}"
    others = [attribute.labels[test.code or 0] for test in tests]
    if len(others) == len(attribute.labels) - 1:
        return f"{attribute.name} = {(set(attribute.labels) - set(others)).pop()}"
    return f"{attribute.name} ≠ {', '.join(others)}"


def _range(attribute: Attribute, tests: list[_Test]) -> str:
    def shown(value: float) -> str:
        return attribute.text(value) if attribute.kind is Kind.DATE else f"{value:.10g}"

    lows = [test.threshold for test in tests if test.is_above]
    highs = [test.threshold for test in tests if not test.is_above]
    if not highs:
        return f"{attribute.name} > {shown(max(lows))}"
    upper_part = f"{attribute.name} ≤ {shown(min(highs))}"
    return f"{shown(max(lows))} < {upper_part}" if lows else upper_part
