import copy
import dataclasses
import json
from enum import Enum
from pathlib import Path

import pytest

from parelab.core.algorithm import Algorithm
from parelab.core.store import migrations
from parelab.core.store.catalogue import Catalogue
from parelab.core.store.migrations import FORMAT
from parelab.core.store.migrations.records import Records

SNAPSHOT = Path(__file__).with_name("schema.txt")

ADVICE = """The file format has changed.
- If you only renamed something in Python, keep its stored name: write stored_name=new_name in core/store/schema/.
- If a field or parameter was added, removed or renamed, or a tag or choice is gone, say what becomes of earlier files
  in core/store/migrations/. Extend the last migration if its format is unreleased; otherwise add one.
- A new type, algorithm or choice needs no migration.
Then accept the new schema: cp {new} {snapshot}"""


def describe(stored):
    """The tag and fields, with any fixed set of words that a field may hold."""
    choices = {}
    if issubclass(stored.python_class, Algorithm):
        choices = {name: parameter.choices for name, parameter in stored.python_class.parameters().items()}
    elif issubclass(stored.python_class, Enum):
        choices = {"text": [member.value for member in stored.python_class]}
    words = [stored.tag]
    for name in sorted(stored.fields):
        words.append(f"{name}({'|'.join(sorted(choices[name]))})" if choices.get(name) else name)
    return " ".join(words)


def test_the_schema_is_as_in_the_snapshot(tmp_path):
    lines = [f"format {FORMAT}", *sorted(map(describe, Catalogue().types))]
    new = tmp_path / SNAPSHOT.name
    new.write_text("\n".join(lines) + "\n")
    assert lines == SNAPSHOT.read_text().splitlines(), ADVICE.format(new=new, snapshot=SNAPSHOT)


def test_no_tag_or_class_is_declared_twice():
    types = Catalogue().types
    assert len({stored.tag for stored in types}) == len(types)
    assert len({stored.python_class for stored in types}) == len(types)


class Spy:
    """Stands in for an instance, and notes which of its attributes are read."""

    def __init__(self):
        self.attributes_read = set()

    def __getattr__(self, name):
        self.attributes_read.add(name)


def test_no_declaration_forgets_a_field():
    forgotten = set()
    for stored in Catalogue().types:
        if dataclasses.is_dataclass(stored.python_class):
            spy = Spy()
            stored.to_fields(spy)
            names = {field.name for field in dataclasses.fields(stored.python_class) if field.init}
            forgotten |= {f"{stored.tag}.{name}" for name in names - spy.attributes_read}
    assert not forgotten, "Declare these in core/store/schema/ or, in an algorithm, with option()."


def test_the_manifest_is_strict_json_though_a_model_holds_infinity(files, tmp_path):
    model = files.load(files.fixtures / "many-classes.parelab-model")
    manifest = files.entries(files.save(model, tmp_path / "model"))["manifest.json"]
    assert b'{"number": "inf"}' in manifest
    json.loads(manifest, parse_constant=pytest.fail)


def test_a_migration_edits_nested_records_and_leaves_users_words_alone():
    def content(inner):
        answers = {"map": {"type": "inner", "fields": "kept", "nested": copy.deepcopy(inner)}}
        return {"type": "outer", "fields": {"type": "inner", "items": [inner], "answers": answers}}

    data = content({"type": "inner", "fields": {"old": 1, "unused": 2}})
    records = Records(data)
    records.rename_tag("inner", "part")
    records.rename_field("part", "old", "new")
    records.remove_field("part", "unused")
    records.add_field("absent part", "added", [])
    assert data == content({"type": "part", "fields": {"new": 1, "added": []}})


@pytest.mark.parametrize(("saved_format", "expected"), [(1, {"c": 1, "x": 2}), (2, {"c": 1}), (3, {"b": 1})])
def test_a_file_goes_through_just_the_later_migrations_in_order(saved_format, expected, monkeypatch):
    def to_format_2(records):
        records.add_field("a", "c", 2)
        records.rename_field("a", "c", "x")

    def to_format_3(records):
        records.rename_field("a", "b", "c")

    monkeypatch.setattr(migrations, "MIGRATIONS", (to_format_2, to_format_3))
    data = {"type": "a", "fields": {"b": 1}}
    migrations.migrate(data, saved_format)
    assert data["fields"] == expected
