"""Data frames, and the cells of any Arrow data as text."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any, Protocol, runtime_checkable
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Offsets
from kgalign.errors import InputError
from kgalign.formats.settings import ReadingSettings
from kgalign.formats.tables.table import SAMPLE_ROWS, Batch, Row, Table
from kgalign.graph.report import FileReport
from kgalign.graph.text import TEXT, text

BATCH_ROWS = 65_536
VECTOR_LENGTH = 32
"""Lists of at least this many fractions are embeddings, whose items mean nothing one by one."""


@runtime_checkable
class Frame(Protocol):
    """A pandas or polars data frame, an Arrow table, a DuckDB result, and so on."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def open_frame(frame: Frame, settings: ReadingSettings) -> Table:
    try:
        whole = pa.RecordBatchReader.from_stream(frame).read_all()
    except pa.ArrowException as error:
        raise InputError(f"The data frame cannot be read: {error}.") from None

    def pieces() -> Iterator[pa.Table]:
        return (whole.slice(first, BATCH_ROWS) for first in range(0, len(whole), BATCH_ROWS))

    return arrow_table(pieces, FileReport(name="data frame", format="data frame"), settings, [])


def arrow_table(
    pieces: Callable[[], Iterable[pa.Table]],
    report: FileReport,
    settings: ReadingSettings,
    warnings: list[str],
) -> Table:
    """`pieces` gives the rows from the first on, in tables that are not empty."""
    first = next(iter(pieces()), None)
    if first is None:
        return Table([], lambda *_: iter([]), report, settings, [], warnings)
    start = _flat(first)
    vectors = [place for place, column in enumerate(start.columns) if _holds_vectors(column)]
    wanted = [place for place in range(start.num_columns) if place not in vectors]
    warnings += [
        f"The column {start.column_names[place]!r} holds vectors of numbers, and was passed over."
        for place in vectors
    ]

    def batches(first_line: int, width: int) -> Iterator[Batch]:
        line = 1
        for piece in pieces():
            yield _as_text(_flat(piece).select(wanted), line + np.arange(len(piece)))
            line += len(piece)

    start = start.select(wanted)[:SAMPLE_ROWS]
    columns = _as_text(start, np.arange(len(start))).columns
    cells = zip(*(column.to_pylist() for column in columns), strict=True)
    sample = [Row(line, list(row)) for line, row in enumerate(cells, 1) if any(row)]
    return Table(sample, batches, report, settings, start.column_names, warnings)


def is_list(column: pa.Array | pa.ChunkedArray) -> bool:
    return hasattr(column.type, "value_field")


def _holds_vectors(column: pa.ChunkedArray) -> bool:
    if not is_list(column) or not pa.types.is_floating(column.type.value_type):
        return False
    return bool((pc.mean(pc.list_value_length(column)).as_py() or 0) >= VECTOR_LENGTH)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    # pandas keeps the row numbers of a filtered frame in such a column.
    return table.select(
        [
            place
            for place, field in enumerate(table.schema)
            if not (field.name.startswith("__index_level_") and pa.types.is_integer(field.type))
        ]
    )


def _as_text(table: pa.Table, lines: Offsets) -> Batch:
    batch = Batch(lines, [])
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if not is_list(column):
            batch.columns.append(_joined_cells(column, name))
            continue
        ends = np.cumsum(pc.list_value_length(column).fill_null(0).to_numpy(), dtype=np.int64)
        items = _joined_cells(pc.list_flatten(column), name)
        batch.lists[place] = pa.LargeListArray.from_arrays(np.append(0, ends), items)
        batch.columns.append(pc.binary_join(batch.lists[place], pa.scalar("; ", TEXT)))
    return batch


def _joined_cells(column: pa.ChunkedArray, name: str) -> pa.Array:
    return text(pa.chunked_array([_cells(chunk, name) for chunk in column.chunks], TEXT))


def _cells(column: pa.Array, name: str) -> pa.Array:
    try:
        if isinstance(column, pa.ExtensionArray):
            column = column.storage
        if pa.types.is_dictionary(column.type):
            if not pa.types.is_string_view(column.type.value_type):
                return _cells(column.dictionary_decode(), name)
            column = text(column.dictionary).take(column.indices)
        cells = _texts(column)
        cells.validate(full=True)
    except pa.ArrowException:
        raise InputError(f"The column {name!r} holds {column.type}, not text. Drop it.") from None
    return pc.utf8_trim_whitespace(cells.fill_null(""))


def _texts(column: pa.Array) -> pa.Array:
    """Each value as a person would write it, so that the same id is the same text in any type."""
    if column.type == pa.binary(16):
        return text([value and str(UUID(bytes=value)) for value in column.to_pylist()])
    if pa.types.is_floating(column.type):
        # pandas turns whole numbers into floats when one is missing.
        column = pc.if_else(pc.is_nan(column), None, column)
        exact = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        return pc.coalesce(text(pc.if_else(exact, column, None).cast(pa.int64())), text(column))
    cells = text(column)
    if pa.types.is_decimal(column.type):
        if (tiny := pc.match_substring(cells, "E").fill_null(False)).true_count:
            spelt = [f"{Decimal(cell):f}" for cell in cells.filter(tiny).to_pylist()]
            cells = pc.replace_with_mask(cells, tiny, text(spelt))
        return pc.replace_substring_regex(cells, r"(\.\d*[1-9])0+$|\.0+$", r"\1")
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(cells, r"( 00:00:00)?(\.0+)?$", "")
    return cells
