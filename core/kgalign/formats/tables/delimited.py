"""TSV, CSV and their like."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kgalign.errors import InputError
from kgalign.formats import limits
from kgalign.formats.file import BeginningEndsError, File, bad_line, count_lines
from kgalign.formats.tables.quoting import is_strict, quotes_wrap_cells, whole_rows
from kgalign.formats.tables.table import SAMPLE_ROWS, Batch, Row, Table, batched
from kgalign.graph.text import TEXT

FORMATS = {"\t": "tsv", ";": "csv (semicolons)", ",": "csv", "|": "csv (bars)", " ": "spaced text"}
csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


def open_delimited(file: File, usual_width: int) -> Table:
    """`usual_width` settles the delimiter where several fit."""
    start = _start(file)
    delimiter, width = _delimiter(start, usual_width)
    file.report.format = FORMATS[delimiter]
    wrapping = cache(partial(quotes_wrap_cells, file, delimiter, width))
    bad = partial(bad_line, file.report, file.settings)

    def batches(first_line: int, width: int) -> Iterator[Batch]:
        blocks = _from_line(file, first_line)
        for line, block in blocks:
            if b'"' in block and wrapping():
                yield from quoted_batches(whole_rows(chain([(line, block)], blocks)), width)
            else:
                yield from parsed(block, line, width, False)

    def quoted_batches(blocks: Iterator[tuple[int, bytes]], width: int) -> Iterator[Batch]:
        for line, block in blocks:
            if is_strict(block, delimiter):
                yield from parsed(block, line, width, True)
            else:
                rest = chain([block], (later for _, later in blocks))
                yield from batched(_rows(rest, line, delimiter, True), width, bad)

    def parsed(block: bytes, line: int, width: int, quoted: bool) -> Iterable[Batch]:
        if batch := _parse_block(block, line, delimiter, width, quoted):
            return [batch]
        return batched(_rows([block], line, delimiter, quoted), width, bad)

    rows = _rows([start], 1, delimiter, b'"' in start and wrapping())
    sample = list(islice((row for row in rows if any(row.cells)), SAMPLE_ROWS))
    return Table(sample, batches, file.report, file.settings, warnings=file.warnings)


def _start(file: File) -> bytes:
    start = b""
    try:
        for _, block in file.blocks():
            start += block
            if len(start) > 32_768 and start.count(b"\n") > 20:
                break
    except BeginningEndsError:
        if start.count(b"\n") <= 20:
            raise
    return start


def _delimiter(start: bytes, usual_width: int) -> tuple[str, int]:
    """The one that cuts the most rows into the same number of cells, and that number."""
    fits: dict[str, tuple[float, bool, bool, int]] = {}
    for delimiter in FORMATS:
        rows = list(islice(_rows([start], 1, delimiter, delimiter != "\t"), SAMPLE_ROWS))
        rows = [row for row in rows if any(row.cells)]
        rows = [row for row in rows if not row.cells[0].startswith("#")] or rows
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        if widths:
            width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
            if delimiter == "\t" and 2 * widths.total() >= len(rows):
                return delimiter, width
            if delimiter != " " or (not fits and width == usual_width and count == len(rows)):
                fits[delimiter] = (
                    count / len(rows),
                    delimiter == "\t",
                    width == usual_width,
                    width,
                )
    best = max(fits, key=fits.__getitem__, default="\t")
    return (best, fits[best][-1]) if fits and usual_width > 1 else ("\t", 1)


def _from_line(file: File, first_line: int) -> Iterator[tuple[int, bytes]]:
    for line, block in file.blocks():
        if line >= first_line:
            yield line, block
        elif rest := block.split(b"\n", first_line - line)[-1]:
            yield first_line, rest


def _parse_block(block: bytes, line: int, delimiter: str, width: int, quoted: bool) -> Batch | None:
    """The quick way, for a block whose rows are all of one width."""
    names = [str(column) for column in range(width)]
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(block), use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, TEXT)),
        )
        columns = [column.chunk(0) for column in table.combine_chunks().columns]
        lines = line + np.arange(len(table))
        if quoted and count_lines(block) > len(table):
            breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
            lines += np.cumsum(breaks) - breaks
        spaced = b" " in block or (delimiter != "\t" and b"\t" in block)
        if quoted or spaced or not block.isascii():
            columns = [pc.utf8_trim_whitespace(column) for column in columns]
        return Batch(lines, columns)
    return None


def _rows(blocks: Iterable[bytes], first_line: int, delimiter: str, quoted: bool) -> Iterator[Row]:
    """The careful way, which knows the line of every row."""
    reader = csv.reader(
        chain.from_iterable(io.StringIO(block.decode(), newline="") for block in blocks),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    line = first_line
    try:
        for cells in reader:
            yield Row(line, [cell.strip() for cell in cells])
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"The row cannot be read: {error}.", line=line) from None
