"""Tables with an entity to a row: their cells, and each row's id."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.tables import words
from kgalign.formats.tables.grid import Grid
from kgalign.formats.tables.naming import name_fit, subject, table_name
from kgalign.formats.tables.table import Batch, Table
from kgalign.formats.tables.totals import ends_in_totals
from kgalign.graph.text import TEXT, joined
from kgalign.settings import nearest

SERIAL = r"^[^\d\s]*\d{1,6}$|^[A-Za-z][\w+.-]*:\S+$"
"""A serial number, perhaps after a few letters, or an IRI. It says nothing about its record."""


@dataclass(frozen=True, eq=False)
class Records:
    table: Table
    titles: list[str]
    rows: Batch
    """Every row of the table, with all of its columns."""
    id_places: tuple[int, ...]
    """The columns that make up an id. With none, the rows are numbered."""
    ids: pa.Array
    """(rows,)"""
    facts: dict[int, str]
    """The columns that give facts, each with the name of its predicate."""
    id_group: str | None = None
    """The set of ids that these belong to, where the format states it."""

    @property
    def name(self) -> str:
        return table_name(self.table.report.name)

    @property
    def id_title(self) -> str:
        return self.titles[self.id_places[0]] if len(self.id_places) == 1 else ""

    def values(self, place: int) -> tuple[pa.Array, pa.Array]:
        """A column's filled cells or list items, after the id of the row that each is in."""
        rows, cells = self.rows.items(place)
        ids, filled = self.ids if rows is None else self.ids.take(rows), pc.not_equal(cells, "")
        if filled.true_count == len(cells):
            return ids, cells
        return ids.filter(filled), cells.filter(filled)


def read_records(grid: Grid) -> Records:
    table, titles = grid.table, grid.titles()
    places = _named_id_places(grid)
    rows = whole_table(grid, places or ())
    if table.names is None and ends_in_totals(rows, place := places[0] if places else 0):
        last = rows.columns[place][-1].as_py()
        table.warnings.append(f"The last row, {last!r}, adds up the others, and was passed over.")
        rows = rows.where(np.arange(len(rows.lines)) < len(rows.lines) - 1)
    if places is None:
        places = (0,) if _first_column_identifies(grid, rows) else ()
    ids = row_ids(rows, places)
    if places and table.names is None and (repeats := len(ids) - len(pc.unique(ids))):
        table.warnings.append(
            f"{repeats:,} rows repeat an id in {', '.join(repr(titles[p]) for p in places)}, and"
            " add to the same entity. If that is not the column of ids, set `id_column`."
        )
    facts = dict(enumerate(titles))
    if len(places) == 1 and not is_value(titles[places[0]], ids):
        del facts[places[0]]
    if grid.names and not grid.names[0] and all(cell.isdigit() for cell in grid.column(0)):
        facts.pop(0, None)  # Row numbers, as pandas and R write them.
    return Records(table, titles, rows, places, ids, facts)


def whole_table(grid: Grid, needed: Sequence[int]) -> Batch:
    """All rows that are not blank. Each must fill at least one of the needed columns."""
    batches = []
    for batch in grid.batches():
        filled = [batch.filled(place) for place in range(len(batch.columns))]
        keep = np.logical_or.reduce(filled)
        if needed and (lacking := keep & ~np.logical_or.reduce([filled[p] for p in needed])).any():
            for line in batch.lines[lacking].tolist():
                title = grid.titles()[needed[0]]
                grid.table.bad_line(line, f"The row lacks its id, in column {title!r}")
            keep &= ~lacking
        batch = batch.where(keep)
        # Files joined end to end repeat their header.
        batches.append(batch.without(dict(enumerate(grid.names))) if grid.names else batch)
    if not sum(len(batch.lines) for batch in batches):
        raise InputError("The table has no row that can be read.")
    if len(batches) == 1:
        return batches[0]
    columns = zip(*(batch.columns for batch in batches), strict=True)
    return Batch(
        np.concatenate([batch.lines for batch in batches]),
        [pa.concat_arrays(pieces) for pieces in columns],
        {p: pa.concat_arrays([batch.lists[p] for batch in batches]) for p in batches[0].lists},
    )


def row_ids(rows: Batch, places: Sequence[int]) -> pa.Array:
    """The cells of one column, those of several joined by `|`, or else the rows' numbers."""
    if not places:
        return pa.array(np.arange(1, len(rows.lines) + 1)).cast(TEXT)
    if len(places) == 1:
        return rows.columns[places[0]]
    parts = [pc.replace_substring_regex(rows.columns[p], r"[|\\]", r"\\\0") for p in places]
    return joined(parts[0], *(piece for part in parts[1:] for piece in ("|", part)))


def is_value(title: str, ids: pa.Array) -> bool:
    """Whether a column of ids also describes its records, as names and phone numbers do."""
    if not title or words.is_id(title):
        return False
    serial = pc.match_substring_regex(ids, SERIAL).true_count
    return words.is_field(title) or bool(2 * serial < len(ids))


def _named_id_places(grid: Grid) -> tuple[int, ...] | None:
    """The columns that the user or the header names as ids. None if neither says."""
    titles = grid.titles()
    if (stated := grid.table.settings.id_columns(titles)) is None:
        named = words.id_named(titles)
        return None if named is None else (_own_id(titles, named, grid.table.report.name),)
    for name in stated:
        if name not in titles:
            raise InputError(f"There is no column {name!r} for id_column. {nearest(name, titles)}")
    return tuple(map(titles.index, stated))


def _own_id(titles: list[str], place: int, file: str) -> int:
    """In albums.csv the id is `album_id`, even where `artist_id` comes first."""
    name = table_name(file)
    if not subject(titles[place]) or name_fit(titles[place], name):
        return place
    own = (p for p, title in enumerate(titles) if subject(title) and name_fit(title, name) > 4)
    return next(own, place)


def _first_column_identifies(grid: Grid, rows: Batch) -> bool:
    settings, cells = grid.table.settings, rows.columns[0]
    is_list = len(grid.used) <= 3 and not (settings.layout or settings.relation_columns)
    if is_list or 0 in rows.lists or not rows.filled(0).all():
        return False
    return len(pc.unique(cells)) == len(cells)
