import numpy as np
import pytest
from PySide6.QtCore import Qt

from parelab.core.reduce import REDUCERS
from parelab.gui.tabs.reduce import stepper


@pytest.fixture
def reduce(user, ward):
    user.open(ward)
    return user.tab("Reduce")


def answered(method):
    """The answers that are ticked, and whether the list of methods is on show."""
    answers = {**method.purposes, "other": method.other}
    return [name for name, answer in answers.items() if answer.isChecked()], method.picker.choice.isVisible()


def test_the_purpose_picks_the_method_and_the_rest_are_one_click_away(user, reduce):
    method = reduce.method
    assert answered(method) == (["boundary"], False)
    user.type(reduce.picker.fields["keep"], "9%")
    for name in ("edited", "distil", "distil", "boundary"):
        user.click(method.purposes[name])
        assert user.session.project.reducer.spec == f"{name} keep=9%"
        assert answered(method) == ([name], False)

    user.click(method.other)
    for title, name in (("OCT", "oct"), ("Edited", "edited")):
        user.choose(reduce.picker.choice, title)
        assert user.session.project.reducer.name == name
        assert answered(method) == (["other"], True)


def test_any_reducer_of_a_project_is_shown(user, reduce, tmp_path):
    for kind in REDUCERS:
        user.session.update(reducer=kind())
        assert reduce.picker.value == kind()
        has_purpose = kind.name in ("boundary", "distil", "edited")
        assert answered(reduce.method) == (([kind.name], False) if has_purpose else (["other"], True))

    user.session.update(reducer=REDUCERS.parse("tctd keep=7%"))
    user.open(tmp_path / "work.parelab", "Save", tmp_path / "work.parelab")
    reopened = user.tab("Reduce")
    assert answered(reopened.method) == (["other"], True)
    assert reopened.picker.value.spec == "tctd keep=7%"


def test_playing_moves_the_rows_from_their_start_to_the_result(user, tmp_path, monkeypatch):
    monkeypatch.setattr(stepper, "_MILLISECONDS_PER_STAGE", 1)
    user.open("sample:waveform:600")
    reduce = user.tab("Reduce")
    user.click(reduce.method.purposes["distil"])
    user.type(reduce.picker.fields["keep"], "6")
    user.click(reduce.run_button)
    motion = reduce.view.motion
    assert not np.allclose(motion[0].points, motion[-1].points)

    def trails():
        return np.array([each.get_segments() for each in user.figure(reduce.plot).axes[0].collections])

    np.testing.assert_allclose(trails()[0, :, 0], motion[0].points)
    np.testing.assert_allclose(trails()[0, :, -1], reduce.view.after.points)
    user.qtbot.keyClick(reduce.stepper.slider, Qt.Key.Key_Home)
    user.wait()
    assert not trails().size
    user.qtbot.keyClick(reduce.stepper.slider, Qt.Key.Key_End)

    shown = []
    reduce.stepper.moved.connect(lambda: shown.append(reduce.stepper.stage))
    user.click(reduce.stepper.play_button)
    user.wait(lambda: reduce.stepper.play_button.text() == "Play")
    assert shown == [*range(len(motion) - 1), None]

    user.click(reduce.method.purposes["edited"])
    user.click(reduce.run_button)
    assert not reduce.stepper.isVisible()


def test_playing_stops_when_the_user_takes_over_or_looks_away(qtbot):
    player = stepper.Stepper()
    qtbot.addWidget(player)
    player.show_stages("Watch", ["first", "second", "third"])
    for interrupt in (player.play_button.click, lambda: qtbot.keyClick(player.slider, Qt.Key.Key_Right), player.hide):
        player.play_button.click()
        assert player.play_button.text() == "Pause"
        interrupt()
        assert player.play_button.text() == "Play"
    assert player.caption.text() == "second"
