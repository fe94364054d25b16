"""Parquet files, read so that a small file cannot take much memory.

Parquet stores a repeated text once. Such columns are read as dictionaries, so that the size of
their cells is known before any is written out.
"""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.file import BeginningEndsError, File
from kgalign.formats.tables.arrow import BATCH_ROWS, arrow_table, is_list
from kgalign.formats.tables.table import Table, check_width

CELL_BYTES = 8
"""What a cell takes in memory besides its text."""
TEXT_TYPES = (
    *(pa.string(), pa.large_string(), pa.string_view()),
    *(pa.binary(), pa.large_binary(), pa.binary_view()),
)


def open_parquet(file: File) -> Table:
    def pieces() -> Iterator[pa.Table]:
        try:
            yield from _pieces(file)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"The Parquet file is truncated or damaged ({error}).") from None

    file.report.format = "parquet"
    return arrow_table(pieces, file.report, file.settings, file.warnings)


def _pieces(file: File) -> Iterator[pa.Table]:
    from pyarrow.parquet import ParquetFile, read_metadata

    metadata = read_metadata(file.path)
    check_width(metadata.num_columns)
    groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
    chunks = [(group.column(n), n) for group in groups for n in range(metadata.num_columns)]
    file.check_unpacked(sum(group.total_byte_size for group in groups))
    widths = [metadata.schema.column(n).length for n in range(metadata.num_columns)]
    file.check_unpacked(sum(chunk.num_values * max(CELL_BYTES, widths[n]) for chunk, n in chunks))
    file.check_cells(sum(chunk.num_values * max(0, widths[n]) for chunk, n in chunks))
    if file.beginning_only:
        raise BeginningEndsError

    texts = [chunk for chunk, _ in chunks if chunk.physical_type == "BYTE_ARRAY"]
    deltas = [chunk for chunk in texts if any("DELTA" in name for name in chunk.encodings)]
    coded = {chunk.path_in_schema for chunk in texts if chunk.has_dictionary_page}
    coded -= {chunk.path_in_schema for chunk in deltas}
    rows, size = _safe_rows(file, deltas), 0
    waiting: list[pa.RecordBatch] = []
    with ParquetFile(
        file.path, metadata=metadata, read_dictionary=coded, arrow_extensions_enabled=False
    ) as parquet:
        for group in range(len(groups)):
            for batch in parquet.iter_batches(rows, [group]):
                file.check_cells(size := size + sum(map(_text_bytes, batch.columns)))
                waiting.append(batch)
                if sum(map(len, waiting)) >= BATCH_ROWS // 8:
                    yield pa.Table.from_batches(waiting)
                    waiting = []
    if sum(map(len, waiting)):
        yield pa.Table.from_batches(waiting)


def _safe_rows(file: File, deltas: list[Any]) -> int:
    """How many rows to read at once. In a delta-coded column, each may repeat the longest text."""
    repeating = [chunk for chunk in deltas if "DELTA_BYTE_ARRAY" in chunk.encodings]
    longest = max((chunk.total_uncompressed_size for chunk in repeating), default=1)
    return max(1, min(BATCH_ROWS, file.most_cell_bytes // max(1, longest)))


def _text_bytes(column: pa.Array) -> int:
    """The size of the column's texts once they are written out."""
    if isinstance(column, pa.ExtensionArray):
        return _text_bytes(column.storage)
    if pa.types.is_struct(column.type):
        return sum(map(_text_bytes, column.flatten()))
    if is_list(column):
        return _text_bytes(column.flatten())
    if pa.types.is_dictionary(column.type) and column.type.value_type in TEXT_TYPES:
        return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0)
    return int(column.nbytes) if column.type in TEXT_TYPES else 0
