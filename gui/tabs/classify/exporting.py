"""Saving a result's held-out predictions."""

from PySide6.QtWidgets import QWidget

from ....core.data.saving import write_csv
from ....core.evaluate.run import Result
from ....core.report.tested_rows import tested_rows
from ...dialogs import choose
from ...services import Services
from ...session import Session


def export_predictions(parent: QWidget, services: Services, session: Session, result: Result | None) -> None:
    project = session.project

    def write() -> None:
        assert result and path
        write_csv(tested_rows(result, result.setup.edited(project.original), project.test_data), path)

    if result and (path := choose.file_to_save(parent, "Export predictions", "predictions", choose.ROW_FORMATS)):
        services.write(
            path, write, remark="It has each tested row's outcome and any patient id: protect it as the data."
        )
