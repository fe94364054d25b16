"""From what a user hands over to a table or a file of RDF."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from kgalign.errors import InputError
from kgalign.formats.detection import Format
from kgalign.formats.file import File
from kgalign.formats.settings import ReadingSettings
from kgalign.formats.tables.arrow import Frame, open_frame
from kgalign.formats.tables.binary import open_binary
from kgalign.formats.tables.delimited import open_delimited
from kgalign.formats.tables.table import Table

Input: TypeAlias = str | Path | Frame


def open_input(
    given: Input, settings: ReadingSettings, most_bytes: int | None = None
) -> File | Table:
    if isinstance(given, Frame):
        return open_frame(given, settings)
    return File(given, settings, most_bytes=most_bytes)


def open_table(file: File, format: Format, usual_width: int) -> Table | None:
    """None for the formats of RDF."""
    if format == "empty":
        raise InputError("The file is empty.")
    if format == "delimited":
        return open_delimited(file, usual_width)
    return open_binary(file) if format == "binary" else None


def name_of(given: Input) -> str:
    return Path(given).name if isinstance(given, str | Path) else "data frame"


@contextmanager
def blaming(part: str | None, name: str | None = None) -> Iterator[None]:
    """Say which part an error is in, and which of its files."""
    try:
        yield
    except InputError as error:
        error.part, error.file = part or error.part or name, error.file or name
        raise


def skipped_warnings(source: File | Table) -> list[str]:
    report = source.report
    shown = "; ".join(f"line {bad.line}: {bad.cause}" for bad in report.skipped_lines)
    return [f"{report.skipped:,} lines were skipped ({shown})."] if report.skipped else []
