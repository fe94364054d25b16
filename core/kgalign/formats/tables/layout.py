"""What a table means: whether it has a header, and which column is which.

What the cells leave in doubt is refused, with the setting that would settle it.
"""

from dataclasses import dataclass
from typing import Literal

import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.tables import words
from kgalign.formats.tables.grid import Grid, find_grid
from kgalign.formats.tables.table import Table
from kgalign.graph.text import text
from kgalign.settings import nearest


@dataclass(frozen=True, eq=False)
class Layout:
    grid: Grid
    kind: Literal["triples", "attributes", "records"]
    places: tuple[int, ...]
    """The columns of head, relation and tail; of head and tail alone; or of the records' ids."""


def graph_layout(table: Table) -> Layout:
    settings, grid = table.settings, find_grid(table)
    stated = settings.layout or (
        "records" if settings.id_column or settings.relation_columns else None
    )
    if grid.names is None and _has_header(grid, stated):
        grid = grid.with_header()
    if not grid.rows:
        raise InputError("The table has a header but no rows.")
    width, named = len(grid.used), words.fact_places(grid.names or [])
    if stated == "records":
        return Layout(grid, "records", (_id_place(grid),))
    if stated and not named and width not in (2, 3):
        raise InputError(f"layout={stated} needs three columns, and the table has {width}.")
    if stated or named:
        is_attribute = (
            grid.names and len(named) == 3 and words.stem(grid.names[named[1]]) in words.ATTRIBUTE
        )
        kind = stated or ("attributes" if is_attribute else "triples")
        return Layout(grid, kind, named or tuple(range(width)))
    unnamed = not grid.names or words.is_numbered(grid.names)
    if not unnamed and width > 1 and (words.id_named(grid.titles()) is not None or width > 3):
        return Layout(grid, "records", (_id_place(grid),))
    if width == 3 and _holds_triples(grid, unnamed):
        return Layout(grid, "triples", (0, 1, 2))
    if width == 1:
        raise InputError(
            "This is neither RDF nor a table with tabs, commas or semicolons. It begins"
            f" {table.sample[0].cells[0][:60]!r}.",
            line=table.sample[0].line,
        )
    raise InputError(
        f"It is not clear what this table of {width} columns holds. Set `layout` to triples,"
        " attributes or records, and for records `id_column`.",
        line=grid.rows[0].line,
    )


def _has_header(grid: Grid, stated: str | None) -> bool:
    settings, first, body = grid.table.settings, grid.rows[0].cells, grid.rows[1:]
    if settings.header is not None:
        return settings.header
    if settings.id_column in first:
        return True
    if len(first) == 1:
        return False
    is_record = stated == "records" or (len(first) > 3 and not stated)
    if any(row.cells == first for row in body) and words.fact_places(first) and len(first[0]) > 1:
        return True  # Files joined end to end repeat their header.
    wordy = sum(map(words.is_wordy, first))
    # Single letters, such as s p o, may as well be the ids of a toy graph.
    if words.fact_places(first) and (max(map(len, first)) > 1 or not _recurs(grid)):
        return len(first) != 3 or all(row.cells[1] != first[1] for row in body)
    if words.id_named(first) is not None and (is_record or (wordy > 1 and not _recurs(grid))):
        return True
    if words.is_numbered(first):
        prefix = first[0][:-1]
        return not any(row.cells[0].removeprefix(prefix).isdigit() for row in body) and bool(body)
    if is_record and (words.names_columns(first) or (2 * wordy > len(first) and _stands_out(grid))):
        return True
    if not is_record and (wordy < len(first) or not body or _recurs(grid)):
        return False
    if not is_record and all(not words.is_wordy(row.cells[0]) for row in body):
        return True
    raise InputError(
        f"It is not clear whether {first[:6]} is a header. Set header=true or header=false.",
        line=grid.rows[0].line,
    )


def _stands_out(grid: Grid) -> bool:
    """The first row has words above every column of numbers or codes, and there is one."""
    first, body = grid.rows[0].cells, grid.rows[1:]
    coded = [
        place
        for place in range(len(first))
        if (cells := [row.cells[place] for row in body if row.cells[place]])
        and not any(map(words.is_wordy, cells))
    ]
    return bool(coded) and all(words.is_wordy(first[place]) for place in coded)


def _recurs(grid: Grid) -> bool:
    """Whether another row has the first one's relation or one of its ends, as no header's has."""
    first = grid.rows[0].cells
    ends = text([first[0], first[-1]])
    wanted = [ends, *(text([cell]) for cell in first[1:-1]), ends]
    report = grid.table.report  # The reading proper counts any bad lines.
    skipped = report.skipped, list(report.skipped_lines)
    try:
        return any(
            pc.is_in(column, cells).true_count
            for batch in grid.with_header().batches()
            for column, cells in zip(batch.columns, wanted, strict=True)
        )
    finally:
        report.skipped, report.skipped_lines = skipped


def _id_place(grid: Grid) -> int:
    titles, stated = grid.titles(), grid.table.settings.id_column
    if stated is not None:
        if stated not in titles:
            raise InputError(
                f"There is no column {stated!r} for id_column. {nearest(stated, titles)}"
            )
        return titles.index(stated)
    if (named := words.id_named(titles)) is not None:
        return named
    if len(set(ids := grid.column(0))) == len(ids) and all(ids):
        return 0
    raise InputError(
        f"It is not clear which column holds the ids. Set `id_column` to one of {titles}."
    )


def _holds_triples(grid: Grid, unnamed: bool) -> bool:
    """Records have one row for each id, and name few of those ids in their last column."""
    heads, middles, tails = (grid.column(place) for place in range(3))
    linked, repeats = bool(set(heads) & set(tails)), len(set(heads)) < len(heads)
    few_relations = 2 * len(set(middles)) <= len(middles)
    if not unnamed:
        return few_relations and (repeats or linked)
    free_text = 2 * sum(" " in cell for cell in middles) > len(middles)
    all_words = len(middles) >= 20 and all(map(words.is_wordy, middles))
    return repeats or few_relations or not (free_text or (all_words and not linked))
