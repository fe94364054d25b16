"""Parquet files and data frames."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.file import BeginningEndsError, File
from kgalign.formats.settings import ReadingSettings
from kgalign.formats.tables.table import SAMPLE_ROWS, Batch, Row, Table
from kgalign.graph.report import FileReport
from kgalign.graph.text import TEXT, text

BATCH_ROWS = 65_536


@runtime_checkable
class Frame(Protocol):
    """A pandas or polars data frame, an Arrow table, a DuckDB result, and so on."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def open_frame(frame: Frame, settings: ReadingSettings) -> Table:
    try:
        whole = pa.RecordBatchReader.from_stream(frame).read_all()
    except pa.ArrowException as error:
        raise InputError(f"The data frame cannot be read: {error}.") from None
    report = FileReport(name="data frame", format="data frame")
    return _table(lambda: whole.to_batches(BATCH_ROWS), report, settings, [])


def open_parquet(file: File) -> Table:
    from pyarrow.parquet import ParquetFile

    def pieces() -> Iterator[pa.RecordBatch]:
        try:
            with ParquetFile(file.path) as parquet:
                groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
                file.check_unpacked(sum(group.total_byte_size for group in groups))
                if file.beginning_only:
                    raise BeginningEndsError
                size = 0
                for piece in parquet.iter_batches(BATCH_ROWS // 8):
                    file.check_unpacked(size := size + piece.nbytes)
                    yield piece
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"The Parquet file is truncated or damaged ({error}).") from None

    file.report.format = "parquet"
    return _table(pieces, file.report, file.settings, file.warnings)


def _table(
    pieces: Callable[[], Iterable[pa.RecordBatch]],
    report: FileReport,
    settings: ReadingSettings,
    warnings: list[str],
) -> Table:
    def batches(first_line: int, width: int) -> Iterator[Batch]:
        line = 1
        for piece in pieces():
            if len(piece):
                yield from _as_text(_flat(piece), line + np.arange(len(piece)))
            line += len(piece)

    first = next((piece for piece in pieces() if len(piece)), None)
    if first is None:
        return Table([], batches, report, settings, [], warnings)
    start = _flat(first[:SAMPLE_ROWS])
    columns = next(_as_text(start, np.arange(len(start)))).columns
    cells = zip(*(column.to_pylist() for column in columns), strict=True)
    sample = [Row(line, list(row)) for line, row in enumerate(cells, 1) if any(row)]
    return Table(sample, batches, report, settings, start.column_names, warnings)


def _flat(piece: pa.RecordBatch) -> pa.Table:
    table = pa.Table.from_batches([piece])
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


def _as_text(table: pa.Table, lines: Any) -> Iterator[Batch]:
    """A list's items come as further rows, with the row's other cells repeated."""
    columns = [column.combine_chunks() for column in table.columns]
    lists = [place for place, column in enumerate(columns) if hasattr(column.type, "value_field")]
    cells = [
        _cells(pa.nulls(len(column)) if place in lists else column, table.column_names[place])
        for place, column in enumerate(columns)
    ]
    yield Batch(lines, cells)
    for place in lists:
        if len(rows := pc.list_parent_indices(columns[place]).to_numpy()):
            repeated = [column.take(rows) for column in cells]
            repeated[place] = _cells(pc.list_flatten(columns[place]), table.column_names[place])
            yield Batch(lines[rows], repeated)


def _cells(column: pa.Array, name: str) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return _cells(column.dictionary, name).take(column.indices).fill_null("")
    try:
        if pa.types.is_floating(column.type):
            # pandas turns whole numbers into floats when one is missing.
            column = pc.if_else(pc.is_nan(column), None, column)
            exact = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
            whole = pc.if_else(exact, column, None).cast(pa.int64())
            column = pc.coalesce(text(whole), text(column))
        cells = column.cast(TEXT)
        if pa.types.is_timestamp(column.type):
            cells = pc.replace_substring_regex(cells, r"( 00:00:00)?(\.0+)?$", "")
        cells.validate(full=True)
    except pa.ArrowException:
        raise InputError(f"The column {name!r} holds {column.type}, not text. Drop it.") from None
    return pc.utf8_trim_whitespace(cells.fill_null(""))
