import pytest

from parelab.gui.dialogs.importing import ImportDialog


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(
    ("encoding", "choice", "can_be_assumed"),
    [
        ("gbk", "Chinese, simplified", True),
        ("cp932", "Japanese (Shift", False),
    ],
)
def test_an_encoding_is_picked_with_a_preview(user, tmp_path, encoding, choice, can_be_assumed):
    (tmp_path / "lab.csv").write_bytes("glucose,c\nmg/dL,\n90,高\n150,低\n120,低\n".encode(encoding))
    user.open(tmp_path / "lab.csv")
    dialog = user.window.findChild(ImportDialog)
    assert dialog.import_button.isEnabled() == can_be_assumed
    user.choose(dialog.encoding, choice)
    user.wait()
    user.click(dialog.import_button)
    assert set(user.session.data.outcome.labels) == {"高", "低"}

    user.session.choose_attributes(["glucose"])
    assert user.tab("Tolerances", user.tab("Preprocess").pages).rows["glucose"].unit.text() == "mg/dL"
