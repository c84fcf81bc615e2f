"""Turning free text into a column for each word."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from ..algorithm import Names, option
from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..data.groups import groups_of
from ..data.text_columns import prose_columns
from ..data.word_columns import TF_IDF, WORD_COUNT
from ..errors import InputError, quoted
from ..runtime.timing import one_off
from .steps import ColumnStep
from .tf_idf import inverse_document_frequencies, tf_idf, with_words

Weight = Literal["tfidf", "counts", "presence"]

_IDEOGRAPHS = r"\u3040-\u30ff\u3400-\u9fff"
_VOWEL_SIGNS = r"\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"
"""Marks inside words, which `re` does not take for letters."""
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W\d_](?:[^\W_{_IDEOGRAPHS}]|[{_VOWEL_SIGNS}])+")
"""A letter and at least one more letter or digit, as in "b12". Chinese and Japanese have no spaces, so there each
character is a word. Saved models depend on this rule: changing it takes a new stored field."""


def words_in(text: str, pairs: bool = False) -> list[str]:
    """In lower case; with `pairs`, followed by each two neighbours."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return [*words, *map(" ".join, pairwise(words))] if pairs else words


class _Tally(NamedTuple):
    """Every word of some texts, counted. Counting learns nothing, so all folds can share it."""

    positions: dict[str, int]
    counts: Any
    """A `csr_array` with a row per text and a column per word, and one more of each that is all zeros."""

    def of_rows(self, codes: Floats) -> Any:
        """A row for each of a column's values. A missing text has no words."""
        return self.counts[np.nan_to_num(codes, nan=-1).astype(np.intp)]


@lru_cache(maxsize=4)
def _tally(texts: tuple[str, ...], pairs: bool) -> _Tally:
    with one_off:
        from scipy.sparse import csr_array

    positions: dict[str, int] = {}
    columns: list[int] = []
    counts: list[int] = []
    starts = [0]
    for text in (*texts, ""):
        found = Counter(words_in(text, pairs))
        columns += [positions.setdefault(word, len(positions)) for word in found]
        counts += found.values()
        starts.append(len(columns))
    return _Tally(positions, csr_array((counts, columns, starts), (len(texts) + 1, len(positions) + 1), np.float64))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words that were learned from one attribute."""

    attribute: str
    prefix: str
    """Goes before a word, to name its column."""
    words: tuple[str, ...]
    idf: Floats

    def __post_init__(self) -> None:
        if self.idf.shape != (len(self.words),):
            raise ValueError("the words and their weights do not fit together")


@dataclass(frozen=True, eq=False)
class BagOfWords:
    """A fitted `Text`."""

    vocabularies: tuple[Vocabulary, ...]
    weight: Weight
    pairs: bool

    @property
    def sources(self) -> list[Attribute]:
        """The attributes that it reads, as free text. They have no labels, which would be the training texts."""
        return [Attribute(vocabulary.attribute, Kind.STRING) for vocabulary in self.vocabularies]

    def apply(self, data: Dataset) -> Dataset:
        """The data with a column for each word. The text stays beside them, and is no predictor."""
        unit = TF_IDF if self.weight == "tfidf" else WORD_COUNT
        for vocabulary in reversed(self.vocabularies):
            source = data.attribute(vocabulary.attribute)
            words = [Attribute(vocabulary.prefix + word, unit=unit) for word in vocabulary.words]
            attributes = tuple(replace(each, kind=Kind.STRING) if each is source else each for each in data.attributes)
            data = with_words(replace(data, attributes=attributes), words, self._values(vocabulary, data))
        return data

    def _values(self, vocabulary: Vocabulary, data: Dataset) -> Any:
        tally = _tally(data.attribute(vocabulary.attribute).labels, self.pairs)
        columns = [tally.positions.get(word, -1) for word in vocabulary.words]
        counts = tally.of_rows(data.column(vocabulary.attribute))[:, columns]
        if self.weight == "tfidf":
            return tf_idf(counts, vocabulary.idf)
        return counts.sign() if self.weight == "presence" else counts


@dataclass(kw_only=True)
class Text(ColumnStep):
    """Turns free text into a column for each word, holding its TF-IDF weight or its count.

    The words and their weights come from the training rows alone. It runs before every other learned step.
    """

    name = "text"
    title = "Learn from text"

    attributes: Names = option(
        (), "Attributes", "The text to read. By default, every column of sentences that is not ignored."
    )
    weight: Weight = option("tfidf", "Values", "TF-IDF weights, how often each word occurs, or only whether it does.")
    words: int = option(10_000, "Most words", "The most widely used are kept, for each attribute.", least=1, most=10**5)
    least_rows: int = option(
        2, "Least rows", "A word must occur in so many rows. One patient's rows count once.", least=1, advanced=True
    )
    pairs: bool = option(False, "Pairs of words too", "Also count neighbours, such as “no fever”.")

    def fit(self, data: Dataset) -> BagOfWords:
        vocabularies = tuple(self._vocabulary(data, attribute) for attribute in self.sources(data))
        return BagOfWords(vocabularies, self.weight, self.pairs)

    def sources(self, data: Dataset) -> list[Attribute]:
        """The attributes that it would read. Raises InputError if there are none, or one cannot be read."""
        sources = list(map(data.attribute, dict.fromkeys(self.attributes))) or prose_columns(data)
        if not sources:
            raise InputError("text finds no column of sentences. Name the text to read, as attributes=NAME.")
        for source in sources:
            if not source.is_coded:
                raise InputError(f"{quoted(source.name)} is {source.kind}, so it has no words to read.")
            if source.name in (data.roles.outcome, data.roles.patient, *data.roles.ignored):
                raise InputError(
                    f"{quoted(source.name)} is ignored, the outcome or the patient id, so its words cannot be "
                    "predictors. Give it the role of a predictor first."
                )
        return sources

    def _vocabulary(self, data: Dataset, attribute: Attribute) -> Vocabulary:
        from scipy.sparse import csr_array

        tally = _tally(attribute.labels, self.pairs)
        counts = tally.of_rows(data.column(attribute.name))
        # Counted by patient, or a name in each of somebody's notes would pass for a word.
        rows_by_patient = csr_array((np.ones(len(data)), (groups_of(data), np.arange(len(data)))))
        users = (rows_by_patient @ counts > 0).sum(axis=0).tolist()
        common = [word for word, at in tally.positions.items() if users[at] >= self.least_rows]
        if not common:
            raise InputError(f"No word of {quoted(attribute.name)} occurs in {self.least_rows} training rows.")
        # Ties go by spelling. The tally's order would depend on the test rows.
        common.sort(key=lambda word: (-users[tally.positions[word]], word))
        words = sorted(common[: self.words])
        idf = inverse_document_frequencies(counts[:, [tally.positions[word] for word in words]])
        return Vocabulary(attribute.name, _unused_prefix(data, attribute.name), tuple(words), idf)

    def in_words(self) -> str:
        values = {"tfidf": "TF-IDF weights", "counts": "counts", "presence": "presence"}[self.weight]
        words = "words and pairs of words" if self.pairs else "words"
        return f"Turn {', '.join(self.attributes) or 'free text'} into the {values} of its {words}"


def _unused_prefix(data: Dataset, name: str) -> str:
    prefix = f"{name}:"
    while any(other.startswith(prefix) for other in data.positions):
        prefix += ":"
    return prefix
