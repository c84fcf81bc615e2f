from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from parelab.core.report.documents import project_report
from parelab.core.report.figures.results import draw_trade_off
from parelab.core.report.figures.style import colour, painted, settings
from parelab.core.store import load_project

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture(scope="module")
def project_without_auc():
    """Format 1 stored no AUC for a trade-off's points."""
    return load_project(FIXTURES / "results.parelab")


def panel_labels(result):
    figure = Figure()
    draw_trade_off(figure, result)
    figure.draw_without_rendering()
    return [axes.get_ylabel() for axes in figure.axes]


def test_a_trade_off_has_a_panel_for_auc_only_if_it_has_values(project_without_auc):
    without_auc = project_without_auc.trade_off.result
    with_auc = replace(without_auc, points=tuple(replace(point, auc=0.9) for point in without_auc.points))
    assert panel_labels(without_auc) == ["Accuracy", "Seconds to reduce and train"]
    assert panel_labels(with_auc) == ["AUC", "Accuracy", "Seconds to reduce and train"]


def test_a_project_whose_trade_off_has_no_auc_can_be_reported(project_without_auc):
    assert "data:image/png" in project_report(project_without_auc)


def luminance(name):
    """As WCAG defines it, with the offset that its contrast ratio adds."""
    channels = np.array(to_rgb(name))
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722) + 0.05


def test_every_class_stands_out_from_a_dark_background():
    dark = "#252932"
    colours = painted(lambda _: set(map(colour, range(26))), (1, 1), 50, settings(dark, "white")).returned
    assert len(colours) == 26
    assert min(map(luminance, colours)) / luminance(dark) >= 3
