"""Excel workbooks."""

import datetime
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from kgalign.errors import InputError
from kgalign.formats.file import BeginningEndsError, File, bad_line
from kgalign.formats.tables.table import SAMPLE_ROWS, Batch, Row, Table, batched
from kgalign.settings import nearest

LAST_ROW = 1_048_576
warnings.filterwarnings("ignore", module="openpyxl")  # About styles and the like.


def open_xlsx(file: File) -> Table:
    file.report.format = "xlsx"
    try:
        with zipfile.ZipFile(file.path) as archive:
            file.check_unpacked(sum(member.file_size for member in archive.infolist()))
            if not any(name.startswith("xl/workbook") for name in archive.namelist()):
                raise InputError("This is a zip archive but not an xlsx workbook. Unpack it.")
    except zipfile.BadZipFile:
        raise InputError("The zip archive or workbook is truncated or damaged.") from None
    if file.beginning_only:  # Opening a workbook reads all of its texts.
        raise BeginningEndsError
    with _workbook(file) as book:
        samples = {
            sheet.title: list(islice(_rows(sheet), SAMPLE_ROWS))
            for sheet in book.worksheets
            if sheet.sheet_state == "visible" or sheet.title == file.settings.sheet
        }
    name = _choose_sheet(samples, file.settings.sheet)

    def batches(first_line: int, width: int) -> Iterator[Batch]:
        with _workbook(file) as book:
            rows = (row for row in _rows(book[name]) if row.line >= first_line)
            yield from batched(rows, width, partial(bad_line, file.report, file.settings))

    return Table(samples[name], batches, file.report, file.settings, warnings=file.warnings)


@contextmanager
def _workbook(file: File) -> Iterator[Any]:
    import openpyxl

    try:
        with file.path.open("rb") as stream:
            yield openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own.
        raise InputError(f"The workbook is damaged ({error}).") from None


def _choose_sheet(samples: dict[str, list[Row]], stated: str | None) -> str:
    if stated is not None:
        if stated not in samples:
            raise InputError(f"There is no sheet {stated!r}. {nearest(stated, list(samples))}")
        return stated
    used = [name for name, rows in samples.items() if rows]
    tables = [n for n in used if sum(sum(map(bool, row.cells)) > 1 for row in samples[n]) > 1]
    if not used:
        raise InputError("The workbook is empty.")
    if len(tables or used) > 1:
        raise InputError(f"Several sheets hold data. Set `sheet` to one of {tables or used}.")
    return (tables or used)[0]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Many programs state them wrongly.
    for line, values in enumerate(islice(sheet.iter_rows(values_only=True), LAST_ROW), 1):
        cells = [_shown(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(line, cells)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return "" if value is None else str(value).strip()
