"""What differs on Windows, tried on whichever system runs the tests."""

import errno
import os
import subprocess
import sys
import warnings

import pytest

from parelab.core import errors
from parelab.core.data.samples import from_matrix, waveform
from parelab.core.data.saving import export
from parelab.core.io import shell
from parelab.core.report.figures.fonts import font_families
from parelab.core.report.figures.style import rendered

ODD_WORDS = [
    "a b",
    "it's",
    'it\'s $HOME `x` \\ "y" != z',
    "it's!!",
    'say "no" & go',
    "keep=4%",
    "%PATH%",
    "$HOME `x`",
    "a<b|c^d",
    "dir one\\",
    "(1).csv",
    "",
    "é",
]


def parelab(*words, **options):
    return subprocess.run([sys.executable, "-m", "parelab.main", *words], capture_output=True, check=True, **options)


def test_a_command_reaches_its_program_word_for_word():
    echo = [sys.executable, "-c", "import sys; print(ascii(sys.argv[1:]))"]
    line = shell.command_line([*echo, *ODD_WORDS], remark="not a word")
    assert subprocess.run(line, shell=True, capture_output=True, text=True).stdout.strip() == ascii(ODD_WORDS)


def test_a_filter_stays_readable_in_a_posix_shell(monkeypatch):
    monkeypatch.setattr(shell, "IS_WINDOWS", False)
    assert shell.command_line(["filter where='age != 18'"]) == "\"filter where='age != 18'\""
    assert shell.command_line(["'no!'"]).startswith("'")


def test_commands_for_windows_use_its_quotes(monkeypatch):
    monkeypatch.setattr(shell, "IS_WINDOWS", True)
    words = ["parelab", r"C:\data\ward.csv", "boundary keep=4%", 'a"b', "%TEMP%", "my folder\\"]
    expected = r'parelab C:\data\ward.csv "boundary keep=4%" "a""b" ^%"TEMP"^% "my folder\\"'
    assert shell.command_line(words) == expected


def test_piped_output_is_utf_8_and_a_name_is_no_pattern(tmp_path):
    (tmp_path / "export[1].csv").write_text("血糖,class\n1,a\n2,b\n", "utf-8")
    (tmp_path / "export1.csv").write_text("other,class\n1,a\n2,b\n", "utf-8")
    output = parelab("info", "export[1].csv", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
    assert "血糖" in output.decode("utf-8")


@pytest.mark.parametrize(("platform", "mentions_excel"), [("win32", True), ("linux", False)])
def test_a_locked_file_is_explained_on_windows(monkeypatch, platform, mentions_excel):
    monkeypatch.setattr(errors.sys, "platform", platform)
    message = errors.explain(PermissionError(errno.EACCES, "Permission denied", "ward.csv"))
    assert message.startswith("ward.csv: Permission denied.")
    assert ("open in Excel" in message) == mentions_excel


def test_an_export_beyond_ascii_says_how_weka_reads_it(tmp_path):
    plain = waveform(9)
    accented = from_matrix("ward", plain.values[:, :2], plain.classes, ("é", "b", "c"))
    assert export(plain, tmp_path / "plain.arff") == []
    assert "fileEncoding=utf-8" in export(accented, tmp_path / "accented.arff")[0]


def test_chinese_labels_have_glyphs():
    if not any(word in name for name in font_families() for word in ("CJK", "YaHei", "GB", "Hei", "Fallback")):
        pytest.skip("no Chinese font is installed")
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each glyph that it lacks.
        assert rendered(lambda figure: figure.text(0, 0, "血糖"))
