import io
import json
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from parelab import __version__
from parelab.core.classify import Svm
from parelab.core.data.loading import Source
from parelab.core.data.samples import waveform
from parelab.core.data.storage import DenseStorage
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, Recipe
from parelab.core.project import Project
from parelab.core.runtime import limits
from parelab.core.store import load_model, load_project, save_project
from parelab.core.store.codec import encode
from parelab.core.store.migrations import FORMAT
from parelab.core.training.data_setup import DataSetup

PROJECT = Path(__file__).parents[2] / "fixtures" / "format-1" / "ward.parelab"


@pytest.fixture
def project():
    return Project(waveform(100), (), DataSetup(Source("waves.csv")))


@pytest.fixture
def saved(project, files, tmp_path):
    return files.save(project, tmp_path / "saved.parelab")


def comparable(content):
    data, arrays = encode(content)
    return data, [(array.shape, array.dtype, array.tobytes()) for array in arrays]


@pytest.mark.filterwarnings("ignore")  # numpy warns about some damaged headers before they are refused.
@pytest.mark.parametrize("suffix", [".parelab", ".parelab-model"])
def test_a_flipped_bit_is_refused_or_changes_nothing(suffix, project, files, tmp_path):
    content = project if suffix == ".parelab" else Model.train(project.original, Recipe())
    path = files.save(content, tmp_path / f"flipped{suffix}")
    intact = path.read_bytes()
    expected = comparable(content)
    with zipfile.ZipFile(path) as archive:
        largest = max(archive.infolist(), key=lambda entry: entry.compress_size)
        directory = archive.start_dir
    random = np.random.default_rng(0)
    anywhere = random.integers(len(intact), size=150)
    in_directory = random.integers(directory, len(intact), size=200)
    # The header of a large array is parsed before its checksum can be verified.
    in_header = largest.header_offset + random.integers(250, size=350)

    refused = 0
    for position in (*anywhere, *in_directory, *in_header):
        flipped = bytearray(intact)
        flipped[position] ^= 1 << int(random.integers(8))
        path.write_bytes(flipped)
        try:
            opened = files.load(path)
        except InputError:
            refused += 1
        else:
            assert comparable(opened) == expected
    assert 350 < refused < 700


def test_a_cut_file_is_refused_and_untouched(saved):
    half = saved.read_bytes()[: saved.stat().st_size // 2]
    saved.write_bytes(half)
    with pytest.raises(InputError, match="damaged"):
        load_project(saved)
    assert saved.read_bytes() == half


def test_a_project_is_not_a_model(saved):
    with pytest.raises(InputError, match="It holds a project"):
        load_model(saved)


@pytest.mark.parametrize("rest", [{}, {"kind": "Study", "parelab": "9.0", "content": 1}])
def test_a_newer_format_says_so_whatever_else_it_holds(rest, saved, files, monkeypatch):
    files.rewrite(saved, {"manifest.json": json.dumps({"format": FORMAT + 1, **rest})})
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", replace(limits.ARCHIVE_BYTES, most=1))
    with pytest.raises(InputError, match="newer PareLab"):
        load_project(saved)


@pytest.mark.parametrize("number", ["0", "-1", '"2"', "null"])
def test_an_impossible_format_is_damage(number, saved, files):
    files.edit_manifest(saved, f'"format": {FORMAT}', f'"format": {number}')
    with pytest.raises(InputError, match="damaged"):
        load_project(saved)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"type": "roles"', '"type": "Popen"', "damaged.*'Popen' is unknown"),
        ('"folds": 10', '"folds": 10, "nested": true', "damaged.*no field 'nested'"),
        ('"folds": 10, ', "", "damaged.*lacks a value for 'folds'"),
        ('"reducer:boundary"', '"reducer:future"', "reducer 'future', which is not installed"),
        ('"degree": ', '"cache": 1, "degree": ', "another version of the classifier 'svm'.*no field 'cache'"),
        ('"kernel": "rbf"', '"kernel": "sigmoid"', "kernel must be"),
    ],
)
def test_what_is_unknown_is_named_and_put_down_to_a_newer_version_if_one_saved_it(old, new, cause, saved, files):
    files.edit_manifest(saved, old, new)
    with pytest.raises(InputError, match=cause) as refusal:
        load_project(saved)
    assert "newer" not in str(refusal.value)

    files.edit_manifest(saved, f'"parelab": "{__version__}"', '"parelab": "100.0.0"')
    with pytest.raises(InputError, match=r"newer PareLab \(100.0.0\)") as refusal:
        load_project(saved)
    assert "damaged" not in str(refusal.value)


def test_a_newer_versions_file_opens_if_it_holds_nothing_unknown(project, saved, files):
    files.edit_manifest(saved, f'"parelab": "{__version__}"', '"parelab": "100.0.0"')
    assert comparable(load_project(saved)) == comparable(project)


def test_an_array_that_claims_a_huge_shape_is_refused_unread(saved, files):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**7, 10**7)})
    files.rewrite(saved, {"0.npy": header.getvalue()})
    with pytest.raises(InputError, match="not the size that its header claims"):
        load_project(saved)


@pytest.mark.parametrize(
    ("entry", "limit"), [("0.npy", limits.ARCHIVE_BYTES), ("manifest.json", limits.MANIFEST_BYTES)]
)
def test_a_file_that_would_unpack_beyond_a_limit_is_refused_unread(entry, limit, saved):
    with zipfile.ZipFile(saved, "a") as archive:
        archive.getinfo(entry).file_size = limit.most + 1
        archive.comment = b"Makes zipfile write the directory again."
    with pytest.raises(InputError, match=f"at most {limit.most:,}"):
        load_project(saved)


def with_cells(project, cells):
    """A training and a test table of this many cells each, which take no memory."""
    table = replace(project.original, storage=DenseStorage((np.broadcast_to(0.0, (cells // 100, 100)),)))
    return replace(project, original=table, test_data=table)


def test_two_tables_of_the_largest_size_may_be_saved(project, tmp_path, monkeypatch):
    written = []
    monkeypatch.setattr("parelab.core.store.container.write", lambda *arguments: written.append(arguments))
    save_project(with_cells(project, limits.CELLS.most), tmp_path / "large")
    assert written


def test_what_could_not_be_opened_again_does_not_replace_a_save(project, saved):
    before = saved.read_bytes()
    invalid = Svm()
    object.__setattr__(invalid, "C", -1.0)
    objects = replace(project.original, row_ids=np.array([None] * 100))
    causes = {
        "at most": with_cells(project, limits.ARCHIVE_BYTES.most // 8),
        "C must be": replace(project, classifier=invalid),
        "Python objects": replace(project, original=objects),
        "no stored form": replace(project, seed={1: 2}),
    }
    for cause, unsavable in causes.items():
        with pytest.raises(InputError, match=f"Cannot save.*{cause}"):
            save_project(unsavable, saved)
        assert saved.read_bytes() == before


@pytest.mark.parametrize("name", ["ARCHIVE_BYTES", "MANIFEST_BYTES"])
def test_one_byte_too_many_to_open_is_too_many_to_save(name, project, saved, files, monkeypatch):
    entries = files.entries(saved)
    size = sum(map(len, entries.values())) if name == "ARCHIVE_BYTES" else len(entries["manifest.json"])
    monkeypatch.setattr(limits, name, replace(getattr(limits, name), most=size - 1))
    with pytest.raises(InputError, match="at most"):
        load_project(saved)
    with pytest.raises(InputError, match="at most"):
        save_project(project, saved)


def test_killing_the_program_mid_save_keeps_the_earlier_save(tmp_path):
    path = tmp_path / "work.parelab"
    path.write_bytes(PROJECT.read_bytes())
    script = (
        "import dataclasses, pathlib, sys; from parelab.core import store;"
        "from parelab.core.data.samples import waveform;"
        "path = pathlib.Path(sys.argv[1]);"
        "store.save_project(dataclasses.replace(store.load_project(path), original=waveform(500_000)), path)"
    )
    with subprocess.Popen([sys.executable, "-c", script, path], cwd=tmp_path) as process:
        while not any(draft.stat().st_size for draft in tmp_path.glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert path.read_bytes() == PROJECT.read_bytes()
