"""Excel workbooks."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import islice

import python_calamine as calamine

from kgalign.errors import InputError, LimitError
from kgalign.formats.file import BeginningEndsError, File, bad_line
from kgalign.formats.tables.table import SAMPLE_ROWS, Batch, Row, Table, batched
from kgalign.settings import nearest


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
    with _opening():
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.path.read_bytes()))

    @lru_cache(1)
    def sheet(name: str) -> calamine.CalamineSheet:
        with _opening():
            return book.get_sheet_by_name(name, load_merged_cells=False)

    samples = {
        each.name: list(islice(_rows(sheet(each.name)), SAMPLE_ROWS))
        for each in book.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet
        and (each.visible == calamine.SheetVisibleEnum.Visible or each.name == file.settings.sheet)
    }
    name = _choose_sheet(samples, file.settings.sheet)

    def batches(first_line: int, width: int) -> Iterator[Batch]:
        rows = (row for row in _rows(sheet(name)) if row.line >= first_line)
        return batched(rows, width, partial(bad_line, file.report, file.settings))

    return Table(samples[name], batches, file.report, file.settings, warnings=file.warnings)


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except calamine.CalamineError as error:
        if "limit exceeded" in str(error):
            raise LimitError(
                "A sheet spans over 100 million cells, which is the limit. Clear any stray ones."
            ) from None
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


def _rows(sheet: calamine.CalamineSheet) -> Iterator[Row]:
    if not sheet.start:
        return
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, values in enumerate(rows, 1):
        if values.count("") == len(values):
            continue
        cells = [value.strip() if isinstance(value, str) else _shown(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(line, cells)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.value if isinstance(value, calamine.CellError) else str(value)
