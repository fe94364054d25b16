"""Cells of text, wherever they came from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Flags, Offsets
from kgalign.errors import LimitError
from kgalign.formats import limits
from kgalign.formats.file import bad_line
from kgalign.formats.settings import ReadingSettings
from kgalign.graph.report import FileReport
from kgalign.graph.text import buffers, flags, text

SAMPLE_ROWS = 500
BATCH_CELLS = 200_000


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Trimmed."""


@dataclass(frozen=True, eq=False)
class Batch:
    lines: Offsets
    """(rows,)"""
    columns: list[pa.Array]
    """Trimmed `large_string` cells. A missing one is empty, never null."""
    lists: dict[int, pa.Array] = field(default_factory=dict)
    """For each column that holds lists, their items as text. Its cells show them joined."""

    def where(self, keep: Flags) -> "Batch":
        if keep.all():
            return self
        lists = {place: items.filter(keep) for place, items in self.lists.items()}
        return Batch(self.lines[keep], [column.filter(keep) for column in self.columns], lists)

    def items(self, column: int) -> tuple[pa.Array | None, pa.Array]:
        """A column's cells, or else the items of its lists, each with the row that it is in."""
        if column not in self.lists:
            return None, self.columns[column]
        return pc.list_parent_indices(self.lists[column]), self.lists[column].flatten()

    def without(self, cells: dict[int, str]) -> "Batch":
        """Less the rows that have these cells in these columns."""
        same = [flags(pc.equal(self.columns[column], cell)) for column, cell in cells.items()]
        return self.where(~np.logical_and.reduce(same))

    def filled(self, column: int) -> Flags:
        return np.diff(buffers(self.columns[column])[0]) > 0


@dataclass(frozen=True, eq=False)
class Table:
    sample: list[Row]
    """The first rows that are not blank, titles and header included."""
    batches: Callable[[int, int], Iterator[Batch]]
    """Given a first line and a number of columns, all rows from there on."""
    report: FileReport
    settings: ReadingSettings
    names: list[str] | None = None
    """The columns' names, where the format keeps them apart from the rows."""
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_width(max((len(row.cells) for row in self.sample), default=0))

    def bad_line(self, line: int, cause: str) -> None:
        bad_line(self.report, self.settings, line, cause)

    def complete(self, batch: Batch, needed: Iterable[int], what: str) -> Batch:
        """Drop blank rows. A row that is not blank must fill the needed columns."""
        whole = np.logical_and.reduce([batch.filled(column) for column in needed])
        if not whole.all():
            used = np.logical_or.reduce([batch.filled(c) for c in range(len(batch.columns))])
            for line in batch.lines[used & ~whole].tolist():
                self.bad_line(line, f"The row lacks {what}")
        return batch.where(whole)


def check_width(columns: int) -> None:
    if columns > limits.COLUMNS:
        raise LimitError(f"The table is over the limit of {limits.COLUMNS:,} columns.")


def batched(rows: Iterable[Row], width: int, bad: Callable[[int, str], None]) -> Iterator[Batch]:
    """Short rows are padded, as spreadsheets leave trailing empty cells out."""
    # The rows themselves are let go, or the garbage collector would scan them again and again.
    lines: list[int] = []
    cells: list[str] = []

    def batch() -> Batch:
        return Batch(np.array(lines), [text(cells[column::width]) for column in range(width)])

    for row in rows:
        if len(row.cells) > width and any(row.cells[width:]):
            bad(row.line, f"The row has {len(row.cells)} cells where the table has {width}")
        elif any(row.cells):
            lines.append(row.line)
            cells += row.cells if len(row.cells) == width else (row.cells + [""] * width)[:width]
            if len(cells) >= BATCH_CELLS:
                yield batch()
                lines, cells = [], []
    if lines:
        yield batch()
