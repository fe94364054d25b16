"""The formats of tables that are known by their first bytes."""

from collections.abc import Callable

from kgalign.formats.file import File
from kgalign.formats.tables.parquet import open_parquet
from kgalign.formats.tables.table import Table
from kgalign.formats.tables.xlsx import open_xlsx

OPENERS: dict[bytes, Callable[[File], Table]] = {
    b"PK\x03\x04": open_xlsx,
    b"PAR1\x15": open_parquet,
}


def open_binary(file: File) -> Table:
    return next(open_(file) for magic, open_ in OPENERS.items() if file.magic.startswith(magic))
