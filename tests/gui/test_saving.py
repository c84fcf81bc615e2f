import stat

import pytest

from parelab.core.store import load_project


@pytest.mark.parametrize("entry", ["Save project", "Save project as"])
def test_two_windows_do_not_erase_each_others_saves(new_user, ward, tmp_path, entry):
    path = tmp_path / "work.parelab"
    first = new_user()
    first.open(ward)
    first.pick(first.window.menuBar(), "Save project", path)
    second = new_user()
    second.open(path)
    for seed in (2, 3):  # A window's own saves never stand in its way, even while they are queued.
        first.session.update(seed=seed)
        first.window.documents.save()
    first.wait()
    second.session.update(seed=4)
    second.pick(second.window.menuBar(), entry, *([path] if entry.endswith("as") else []))
    assert "saved by another window" in second.message
    assert second.session.unsaved
    second.pick(second.window.menuBar(), "Save project as", tmp_path / "other.parelab")
    assert [load_project(each).seed for each in (path, tmp_path / "other.parelab")] == [3, 4]


@pytest.mark.posix
def test_outputs_are_as_private_as_the_data_or_the_project(new_user, ward, tmp_path):
    ward.chmod(0o600)
    user = new_user()
    user.open(ward)
    user.pick(user.window.menuBar(), "Save project", tmp_path / "work.parelab")
    ward.unlink()
    user = new_user()
    user.open(tmp_path / "work.parelab")
    user.pick(user.window.menuBar(), "Export edited", tmp_path / "edited.tsv")
    user.click(user.tab("Classify").save_button, tmp_path / "m.parelab-model")
    for name in ("work.parelab", "edited.tsv", "m.parelab-model"):
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600


def test_a_model_that_was_applied_is_an_input_and_a_profile_can_only_be_revised(user, ward, tmp_path):
    model = tmp_path / "m.parelab-model"
    profile = tmp_path / "ward.toml"
    profile.write_text("[attributes.glucose]")
    user.open(ward)
    user.click(user.tab("Classify").save_button, model)
    user.pick(user.window.menuBar(), "Apply", model, ward, model)
    assert "never altered" in user.message
    page = user.tab("Tolerances", user.tab("Preprocess").pages)
    user.pick(page.file_button, "Load", profile)
    user.pick(page.file_button, "Sheet", profile)
    assert "never altered" in user.message
    user.pick(page.file_button, "Save", profile)
    assert "guaranteed" in profile.read_text()
