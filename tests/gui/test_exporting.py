from contextlib import chdir

import pytest
from exports import accuracy, follow

from parelab.core.data.saving import export
from parelab.gui.dialogs.exported import ExportedDialog


def test_an_export_for_python_comes_with_code_and_a_test_file(user, ward, mixed, tmp_path):
    export(mixed(seed=1, classes=2), tmp_path / "test.arff", weights=False)
    user.open(ward)
    reduce = user.tab("Reduce")
    user.click(reduce.run_button)
    user.click(reduce.exports.export_button, "Python", tmp_path / "kept.arff")
    dialog = reduce.findChild(ExportedDialog)
    assert "weights=false" in dialog.notes.text()
    assert "--for python" in reduce.exports.command.field.text()
    user.click(dialog.test_button, tmp_path / "test.arff", tmp_path / "kept-test.arff")
    code = [line for line in dialog.script.toPlainText().splitlines() if not line.startswith("#")]
    with chdir(tmp_path):
        assert follow(code) == pytest.approx(accuracy(ward, "--reduce", "boundary weights=false"), abs=0.3)
