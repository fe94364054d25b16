"""Where in a table the data stand."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kgalign.errors import InputError
from kgalign.formats.tables import words
from kgalign.formats.tables.table import Batch, Row, Table

FENCE = "```"
"""The line that closes a table which was copied from a chat or from Markdown."""


@dataclass(frozen=True, eq=False)
class Grid:
    """A table less its titles and its empty columns."""

    table: Table
    rows: list[Row]
    """A sample."""
    used: list[int]
    """The table's columns that hold anything."""
    width: int
    """Of the table."""
    first_line: int
    names: list[str] | None

    def with_header(self) -> "Grid":
        if self.names is not None:
            return self
        head, *rows = self.rows
        line = head.line + 1 + sum(cell.count("\n") for cell in head.cells)
        return replace(self, rows=rows, first_line=line, names=head.cells)

    def column(self, place: int) -> list[str]:
        return [row.cells[place] for row in self.rows]

    def titles(self) -> list[str]:
        names = self.names or [""] * len(self.used)
        return [name or str(place) for place, name in enumerate(names, 1)]

    def batches(self) -> Iterator[Batch]:
        for batch in self.table.batches(self.first_line, self.width):
            batch = batch.without({0: FENCE})
            for place in set(range(self.width)) - set(self.used):
                for line in batch.lines[batch.filled(place)].tolist():
                    self.table.bad_line(line, f"Column {place + 1} is empty but for this row")
                batch = batch.where(~batch.filled(place))
            yield replace(batch, columns=[batch.columns[place] for place in self.used])


def find_grid(table: Table) -> Grid:
    rows = [row for row in table.sample if row.cells[0] != FENCE]
    if not rows:
        raise InputError("The table is empty.")
    if table.names is not None:
        return Grid(table, rows, list(range(len(table.names))), len(table.names), 1, table.names)
    filled = [sum(map(bool, row.cells)) for row in rows]
    body = [n for n, row in zip(filled, rows, strict=True) if not row.cells[0].startswith("#")]
    times = Counter(body or filled)
    usual = max(times, key=lambda count: (count > 1, times[count], count))
    start = next(place for place, count in enumerate(filled) if count >= min(usual, 2))
    # A longer title, or a comment, is known only by the header below it.
    for place in range(start, min(start + 100, len(rows))):
        if filled[place] >= usual and not rows[place].cells[0].startswith("# "):
            if words.names_columns(rows[place].cells) or rows[place - 1].cells[0].startswith("#"):
                start = (
                    place if place == start or not words.names_columns(rows[start].cells) else start
                )
            break
    titles, rows = [row for row in rows[:start] if row.cells[0][:1] != "#"], rows[start:]
    if titles:
        title = " ".join(filter(None, titles[0].cells))[:80]
        table.warnings.append(f"{len(titles)} line(s) above the table were passed over: {title!r}.")
    common = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    width = max(common, len(rows[0].cells) if words.names_columns(rows[0].cells) else 0)
    padded = [row.cells + [""] * width for row in rows]
    used = [place for place in range(width) if any(cells[place] for cells in padded)]
    sample = [
        Row(row.line, [cells[p] for p in used]) for row, cells in zip(rows, padded, strict=True)
    ]
    return Grid(table, sample, used, width, rows[0].line, None)
