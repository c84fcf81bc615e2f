"""Format 1 held a workbook's 6.5% as 0.065. Later files must be read on the scale of the data that a project holds."""

from .records import Records

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def keep_workbook_fractions(records: Records) -> None:
    for source in records.tagged("source"):
        fields = source["fields"]
        if fields["path"].lower().endswith(_WORKBOOKS):
            fields["answers"]["map"].setdefault("percent", "fraction")
