"""TSV, CSV and their like, parsed by Arrow."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kgalign.arrays import Offsets
from kgalign.errors import InputError
from kgalign.formats import limits
from kgalign.formats.file import BeginningEndsError, File, bad_line, count_lines
from kgalign.formats.tables.dialect import (
    FORMATS,
    Dialect,
    commonest_width,
    find_delimiter,
    quotes_wrap_cells,
)
from kgalign.formats.tables.table import SAMPLE_ROWS, Batch, Row, Table, check_width
from kgalign.graph.text import TEXT, text

SAMPLE_BYTES, SAMPLE_LINES = 32 << 10, 20
"""The beginning of a file is enough for a sample when it is longer than both."""
QUOTING_BYTES = 1 << 20
"""This much of a file, from its first double quote on, shows what its quotes are for."""
BLOCK_CELLS = 1_000_000
"""The most cells parsed at once. Blank and short rows are padded, so bytes do not bound them."""


def open_delimited(file: File, usual_width: int) -> Table:
    """`usual_width` settles the delimiter where several fit."""
    reader = DelimitedReader(file, usual_width)
    return Table(
        reader.sample(), reader.batches, file.report, file.settings, warnings=file.warnings
    )


@dataclass(frozen=True, eq=False)
class _Rows:
    """The rows of a block that have the same number of cells."""

    places: Offsets
    """(rows,) their positions among all the block's rows."""
    columns: list[pa.Array]


class DelimitedReader:
    """Reads one file in one dialect, which is what the user stated or else what the file shows."""

    def __init__(self, file: File, usual_width: int) -> None:
        self._file, settings = file, file.settings
        self._start = _beginning(file)
        delimiter = settings.delimiter or find_delimiter(self._start, usual_width)
        self._dialect = Dialect(delimiter, None if settings.quote == "none" else settings.quote)
        self._sample_width = min(limits.COLUMNS, commonest_width(self._start, delimiter))
        self._decided = settings.quote is not None
        file.report.format = FORMATS.get(delimiter, "delimited text")
        file.report.delimiter, file.report.quote = delimiter, settings.quote

    def sample(self) -> list[Row]:
        rows: list[Row] = []
        size = 0
        for line, block in self._whole_rows(1, SAMPLE_ROWS):
            groups, lines = self._parse(block, line, self._sample_width)
            for group in groups:
                cells = zip(*(column.to_pylist() for column in group.columns), strict=True)
                numbered = zip(lines[group.places].tolist(), cells, strict=True)
                rows += [Row(number, list(row)) for number, row in numbered if any(row)]
            size += len(block)
            if len(rows) >= SAMPLE_ROWS or (size >= len(self._start) and len(rows) > 1):
                break
        return sorted(rows)[:SAMPLE_ROWS]

    def batches(self, first_line: int, width: int) -> Iterator[Batch]:
        """Short rows are padded, as spreadsheets leave trailing empty cells out."""
        for line, block in self._whole_rows(first_line, BLOCK_CELLS // width):
            groups, lines = self._parse(block, line, width)
            if len(groups) == 1 and len(groups[0].columns) == width:
                yield Batch(lines, groups[0].columns)
                continue
            too_long: list[tuple[int, int]] = []
            for group in groups:
                if extra := [pc.binary_length(c).to_numpy() for c in group.columns[width:]]:
                    places = group.places[np.logical_or.reduce(extra)].tolist()
                    too_long += [(place, len(group.columns)) for place in places]
            keep = np.ones(len(lines), np.bool_)
            for place, cells in sorted(too_long):
                cause = f"The row has {cells} cells where the table has {width}"
                bad_line(self._file.report, self._file.settings, int(lines[place]), cause)
                keep[place] = False
            order = np.argsort(np.concatenate([group.places for group in groups]))
            columns = [_padded_column(groups, place).take(order) for place in range(width)]
            yield Batch(lines, columns).where(keep)

    def _whole_rows(self, first_line: int, most_lines: int) -> Iterator[tuple[int, bytes]]:
        """Runs of whole rows that are not all blank, each with the number of its first line."""
        line, rest = first_line, b""
        for block in self._blocks(first_line, most_lines):
            block = rest + block
            rest = self._dialect.unfinished(block)
            whole = block[: len(block) - len(rest)]
            if whole.lstrip(b"\r\n " + self._dialect.delimiter.encode()):
                yield line, whole
            line += count_lines(whole)
            if rest and (len(rest) > limits.LINE_BYTES or not self._dialect.is_cut_short(rest)):
                break
        if rest:
            raise InputError(
                "A quote is never closed, or stands inside a quoted cell without being doubled."
                " The file may be truncated. If its quotes are part of the text, set quote=none.",
                line=line,
            )

    def _blocks(self, first_line: int, most_lines: int) -> Iterator[bytes]:
        """The file's lines. The first double quote among them settles the dialect."""
        blocks = _from_line(self._file, first_line)
        while block := next(blocks, None):
            if not self._decided and b'"' in block:
                ahead = [block]
                while sum(map(len, ahead)) < QUOTING_BYTES and (more := next(blocks, None)):
                    ahead.append(more)
                self._decide_quoting(b"".join(ahead))
                blocks = chain(ahead[1:], blocks)
            if len(block) <= most_lines or count_lines(block) <= most_lines:
                yield block
                continue
            ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
            bounds = [0, *ends[most_lines - 1 : -1 : most_lines].tolist(), len(block)]
            yield from (block[start:end] for start, end in pairwise(bounds))

    def _decide_quoting(self, lines: bytes) -> None:
        end = lines.find(b"\n", lines.index(b'"') + QUOTING_BYTES) + 1 or len(lines)
        wrapping = quotes_wrap_cells(lines[:end], self._dialect.delimiter)
        self._dialect = Dialect(self._dialect.delimiter, '"' if wrapping else None)
        self._file.report.quote, self._decided = self._dialect.quote or "none", True

    def _parse(self, block: bytes, line: int, width: int) -> tuple[list[_Rows], Offsets]:
        """The block's rows by their number of cells, and the line on which each row begins."""
        block = self._dialect.unpadded(block)
        odd: dict[int, list[pyarrow.csv.InvalidRow]] = defaultdict(list)

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            odd[row.actual_columns].append(row)
            return "skip"

        columns = self._columns(block, width, set_aside)
        groups = []
        regular = np.ones(len(columns[0]) + sum(map(len, odd.values())), np.bool_)
        for cells, rows in odd.items():
            check_width(cells)
            places = np.array([row.number - 1 for row in rows])
            again = "".join(f"{row.text}\n" for row in rows).encode()
            groups.append(_Rows(places, self._columns(again, cells)))
            regular[places] = False
        groups.append(_Rows(np.flatnonzero(regular), columns))

        spans = np.ones(len(regular), np.int64)
        if self._dialect.quote and count_lines(block) > len(regular):
            for group in groups:
                for column in group.columns:
                    spans[group.places] += pc.count_substring(column, "\n").to_numpy()
        spaced = b" " in block or (self._dialect.delimiter != "\t" and b"\t" in block)
        if self._dialect.quote or spaced or not block.isascii():
            for group in groups:
                group.columns[:] = map(pc.utf8_trim_whitespace, group.columns)
        return groups, line + np.cumsum(spans) - spans

    def _columns(
        self, block: bytes, width: int, odd_row: Callable[..., str] | None = None
    ) -> list[pa.Array]:
        names = [str(column) for column in range(width)]
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(block), use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=self._dialect.delimiter,
                quote_char=self._dialect.quote or False,
                newlines_in_values=bool(self._dialect.quote),
                ignore_empty_lines=False,
                invalid_row_handler=odd_row,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, TEXT)),
        )
        return [text(column) for column in table.columns]


def _padded_column(groups: list[_Rows], place: int) -> pa.Array:
    empty = pa.scalar("", TEXT)
    return pa.concat_arrays(
        [
            g.columns[place] if place < len(g.columns) else pa.repeat(empty, len(g.places))
            for g in groups
        ]
    )


def _beginning(file: File) -> bytes:
    start = b""
    try:
        for _, block in file.blocks():
            start += block
            if len(start) > SAMPLE_BYTES and start.count(b"\n") > SAMPLE_LINES:
                break
    except BeginningEndsError:
        if start.count(b"\n") <= SAMPLE_LINES:
            raise
    return start


def _from_line(file: File, first_line: int) -> Iterator[bytes]:
    for line, block in file.blocks():
        if line >= first_line:
            yield block
        elif rest := block.split(b"\n", first_line - line)[-1]:
            yield rest
