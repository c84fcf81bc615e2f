import gzip
import os
import random
from dataclasses import replace
from pathlib import Path

import arff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parelab.core.data import Attribute, Dataset, Kind, Roles
from parelab.core.data.arff import rows
from parelab.core.data.arff.reader import read_arff
from parelab.core.data.arff.writer import write_arff
from parelab.core.data.loading import Source, load, preview
from parelab.core.errors import InputError
from parelab.core.io.files import atomic_write
from parelab.core.runtime import limits

AWKWARD = st.text(" ,'\"%{}?\\\t\n\r@aB1é漢\x01\x1c<>", max_size=6) | st.sampled_from(
    ["?", "a{3}", "<null>", "NaN", "@data"]
)
HEADER = "@relation r\n@attribute x numeric\n@attribute s string\n@attribute c {a,'b c'}\n@data\n"


@st.composite
def tables(draw, names=AWKWARD, kinds=tuple(Kind), weighted=True):
    count, columns = draw(st.integers(0, 5)), []
    for name in draw(st.lists(names, min_size=1, max_size=4, unique=True)):
        kind, labels = draw(st.sampled_from(kinds)), tuple(draw(st.lists(AWKWARD, min_size=1, max_size=3, unique=True)))
        attribute = Attribute(name, kind, labels if kind in (Kind.NOMINAL, Kind.STRING) else ())
        values = {Kind.NUMERIC: st.floats(allow_infinity=False), Kind.DATE: st.integers(-(10**13), 10**13)}
        cell = values.get(kind, st.integers(0, len(labels) - 1)) | st.just(np.nan)
        columns.append((attribute, draw(st.lists(cell, min_size=count, max_size=count))))
    weights = (
        draw(st.lists(st.floats(0, 1e9), min_size=count, max_size=count)) if weighted and draw(st.booleans()) else None
    )
    return Dataset.of(draw(names) or "r", [a for a, _ in columns], np.array([v for _, v in columns], float).T, weights)


@settings(max_examples=300)
@given(tables())
def test_what_is_written_reads_back_the_same(tmp_path_factory, cells, data):
    path = tmp_path_factory.getbasetemp() / "round.arff"
    write_arff(data, path, ["a comment\n@data\n1,2"])
    again = load(Source(str(path))).data
    assert [(a.name, a.kind) for a in again.attributes] == [(a.name, a.kind) for a in data.attributes]
    assert all(
        new.labels == old.labels
        for new, old in zip(again.attributes, data.attributes, strict=True)
        if old.kind is Kind.NOMINAL
    )
    assert (again.name, cells(again), again.weights.tolist()) == (data.name, cells(data), data.weights.tolist())


# liac-arff undoes no escapes in names, and strips quotes from their ends.
LIAC_NAMES = st.from_regex(r"[a%{][a ,%{}?']{0,4}[a%}]", fullmatch=True)


@settings(max_examples=200)
@given(tables(LIAC_NAMES, (Kind.NUMERIC, Kind.NOMINAL, Kind.STRING), weighted=False))
def test_liac_arff_reads_it_the_same(tmp_path_factory, cells, data):
    path = tmp_path_factory.getbasetemp() / "liac.arff"
    write_arff(data, path)
    theirs = arff.loads(path.read_bytes().decode())
    assert [name for name, _ in theirs["attributes"]] == [attribute.name for attribute in data.attributes]
    assert theirs["data"] == cells(data)


def test_roles_and_the_reduced_mark_survive(tmp_path, mixed):
    data = replace(mixed(), roles=Roles("pain", "mild", "bmi", ("seen",)), reduced_by="tct keep=4%")
    write_arff(data, tmp_path / "x.arff.gz")
    again = load(Source(str(tmp_path / "x.arff.gz"))).data
    assert (again.roles, again.reduced_by) == (data.roles, data.reduced_by)


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("dd.MM.yy HH:mm", "05.03.21 14:30", "2021-03-05T14:30:00"),
        ("EEE, d MMM yyyy h:mm a", "Fri, 5 Mar 2021 2:30 PM", "2021-03-05T14:30:00"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2021-03-05T14:30:00.250+02:00", "2021-03-05T12:30:00.250000"),
        ("yyyyMMdd HH z", "20210305 09 EST", "2021-03-05T14:00:00"),
    ],
)
def test_java_date_patterns(pattern, text, moment, cells):
    assert cells(read_arff(f'@relation r\n@attribute d date "{pattern}"\n@data\n"{text}"')[0]) == [[moment]]


def test_one_odd_row_leaves_the_rest_on_the_fast_path(monkeypatch, cells):
    lines, slowly_read = ["1.5,plain,a"] * 100_000, []
    lines[50_000] = "2,'x, y','b c',{3} % odd"
    original = rows.RowReader._read_lines
    monkeypatch.setattr(
        rows.RowReader,
        "_read_lines",
        lambda self, block: (slowly_read.append(block.count("\n")), original(self, block)),
    )
    data = read_arff(HEADER + "\n".join(lines))[0]
    assert 0 < sum(slowly_read) < 10_000
    assert (len(data), cells(data.take(np.array([50_000]))), data.weights[50_000]) == (100_000, [[2, "x, y", "b c"]], 3)


def test_an_error_deep_in_a_file_has_its_line():
    with pytest.raises(InputError, match="line 400006: attribute 'c'"):
        read_arff(HEADER + "1.5,plain,a\n" * 400_000 + "1,x,z\n")


def outcome_of(text, cells):
    try:
        data = read_arff(text)[0]
    except InputError as error:
        return str(error)
    return cells(data), data.weights.tolist()


def test_the_fast_and_the_full_reader_agree(monkeypatch, cells):
    chance, pieces = (
        random.Random(0),
        [*"1,,, '\"%{}?\t\n\\-+.e", "a", "0x1", "inf", "'b c'", ",{2}", "1e999", "\u00a0"],
    )
    for _ in range(3000):
        body = list("1.5,s,a\n-2,'t u','b c'\n?,?,?\n")
        for _ in range(chance.randint(0, 2)):
            at = chance.randrange(len(body))
            body[at : at + chance.randint(0, 2)] = chance.choice(pieces)
        text, fast = HEADER + "".join(body), outcome_of(HEADER + "".join(body), cells)
        with monkeypatch.context() as patch:
            patch.setattr(rows.RowReader, "_read_block", lambda self, block: False)
            assert outcome_of(text, cells) == fast, text


def test_mutated_files_give_a_table_or_a_clean_error(tmp_path):
    chance, outcomes = random.Random(1), set()
    seeds = sorted(path for path in (Path(__file__).parents[2] / "cases").glob("*.*") if path.suffix != ".json")
    for _ in range(2500):
        seed = chance.choice(seeds)
        content = bytearray(seed.read_bytes() or b" ")
        for _ in range(chance.randint(1, 4)):
            at, donor = chance.randrange(len(content) + 1), chance.choice(seeds).read_bytes()
            start = chance.randrange(len(donor) + 1)
            content[at : at + chance.randint(0, 6)] = chance.choice(
                [donor[start : start + 8], bytes([chance.choice(b"\0\n\r\"',;{}%\\\xff")])]
            )
        path = tmp_path / f"mutant{seed.suffix}"
        path.write_bytes(content)
        try:
            outcomes.add(type(preview(Source(str(path))).data))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {Dataset, InputError}


@pytest.mark.parametrize(
    ("limit", "most", "name", "content"),
    [
        ("FILE_BYTES", 1000, "bomb.arff.gz", gzip.compress(b"%" * 50_000)),
        ("CELLS", 20, "sparse.arff", (HEADER + "{}\n" * 10).encode()),
        ("LINE_LENGTH", 100, "long.arff", (HEADER + "1," + "x" * 200 + ",a").encode()),
        ("LINE_LENGTH", 100, "long.csv", b"a,b\n1," + b"x" * 200),
        ("CELLS", 20, "many.csv", b"a,b\n" + b"1,2\n" * 30),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(monkeypatch, read, limit, most, name, content):
    monkeypatch.setattr(limits, limit, replace(getattr(limits, limit), most=most))
    with pytest.raises(InputError, match=f"at most {most:,}"):
        read(content, name)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "kept.arff"
    path.write_text("old")
    with pytest.raises(InputError, match="No space"), atomic_write(path) as stream:
        stream.write(b"new")
        raise OSError(28, "No space left on device")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.posix
def test_a_pipe_is_not_replaced_by_a_file(tmp_path, mixed):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        write_arff(mixed(), tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()
