"""Excel workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from xml.parsers.expat import ExpatError

from kgalign.errors import InputError
from kgalign.formats.file import BeginningEndsError, File, bad_line
from kgalign.formats.tables.table import SAMPLE_ROWS, Batch, Row, Table, batched
from kgalign.formats.tables.workbook import Sheet, Workbook
from kgalign.settings import nearest

GLANCE_ROWS = 50
"""The rows of each sheet that show whether it holds a table."""


def open_xlsx(file: File) -> Table:
    file.report.format = "xlsx"
    with _reading():
        # The archive closes its file when the table is let go.
        archive = zipfile.ZipFile(file.path)
        file.check_cells(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "This is a zip archive but not an xlsx workbook. Unpack it, or save it as xlsx."
            )
        # zipfile stops these two at the size that a member declares, whatever it really holds.
        methods = {member.compress_type for member in archive.infolist()}
        if not methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise InputError("The workbook is unusually compressed. Save it again as xlsx.")
        if file.beginning_only:  # Opening a workbook reads all of its texts.
            raise BeginningEndsError
        book = Workbook(file, archive)
        sheet = _choose_sheet(book, file.settings.sheet)
        sample = [each.row for each in islice(book.rows(sheet), SAMPLE_ROWS) if each.row.cells]
    bad = partial(bad_line, file.report, file.settings)

    def rows(first_line: int) -> Iterator[Row]:
        errors = 0
        with _reading():
            for row, unsaved, row_errors in book.rows(sheet):
                if row.line >= first_line and unsaved:
                    cause = f"The formula in {unsaved} has no saved value. Open the workbook in a"
                    bad(row.line, f"{cause} spreadsheet program and save it")
                elif row.line >= first_line:
                    errors += row_errors
                    yield row
        warning = f"{errors:,} cells hold an error such as #N/A, and were read as empty."
        if errors and warning not in file.warnings:
            file.warnings.append(warning)

    def batches(first_line: int, width: int) -> Iterator[Batch]:
        return batched(rows(first_line), width, bad)

    return Table(sample, batches, file.report, file.settings, warnings=file.warnings)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError):
        raise InputError("The zip archive or workbook is truncated or damaged.") from None
    except (ExpatError, LookupError, ValueError) as error:
        raise InputError(f"The workbook is damaged ({str(error)[:200]}).") from None


def _choose_sheet(book: Workbook, stated: str | None) -> Sheet:
    sheets = {sheet.name: sheet for sheet in book.sheets if sheet.visible or sheet.name == stated}
    if stated is not None:
        if stated not in sheets:
            raise InputError(f"There is no sheet {stated!r}. {nearest(stated, list(sheets))}")
        return sheets[stated]
    used, tables = [], []
    for name, sheet in {sheet.member: (n, sheet) for n, sheet in sheets.items()}.values():
        filled = [sum(map(bool, each.row.cells)) for each in islice(book.rows(sheet), GLANCE_ROWS)]
        used += [name] * bool(filled)
        tables += [name] * (sum(count > 1 for count in filled) > 1)
    if not used:
        raise InputError("The workbook is empty.")
    if len(tables or used) > 1:
        raise InputError(f"Several sheets hold data. Set `sheet` to one of {tables or used}.")
    return sheets[(tables or used)[0]]
