"""What a table holds, and which column is which.

What the cells leave in doubt is refused, with all of the settings that would settle it.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from kgalign.errors import InputError
from kgalign.formats.tables import words
from kgalign.formats.tables.grid import Grid, find_grid
from kgalign.formats.tables.header import has_header
from kgalign.formats.tables.table import Table

Kind: TypeAlias = Literal["triples", "attributes", "records", "neo4j"]
SET_HEADER = "header=true or header=false"
SET_LAYOUT = "`layout` to triples, attributes or records"


@dataclass(frozen=True, eq=False)
class Layout:
    grid: Grid
    kind: Kind

    @property
    def places(self) -> tuple[int, ...]:
        """In a table of facts, the columns of head, relation and tail, or of head and tail."""
        return words.fact_places(self.grid.names or []) or tuple(range(len(self.grid.used)))


def graph_layout(table: Table) -> Layout:
    settings, grid = table.settings, find_grid(table)
    stated: Kind | None = settings.layout
    if not stated and (settings.id_column or settings.relation_columns):
        stated = "records"
    width, first = len(grid.used), grid.rows[0]
    header = grid.names is not None or has_header(
        grid, stated == "records" or (width > 3 and not stated)
    )
    readings = [grid.with_header()] * (header is not False) + [grid] * (not header)
    kinds = [_kind(reading, stated) for reading in readings]
    if header and not readings[0].rows:
        raise InputError("The table has a header but no rows.")
    if header is not None and kinds[0]:
        return _checked(Layout(readings[0], kinds[0]))
    if width == 1 and not stated:
        raise InputError(
            "This is neither RDF nor a table with tabs, commas or semicolons. It begins"
            f" {table.sample[0].cells[0][:60]!r}. For another table set `delimiter`, and for a"
            f" list of names layout=records with {SET_HEADER}.",
            line=table.sample[0].line,
        )
    doubts = {}
    if header is None or (not header and has_header(grid, True) is None):
        doubts[f"whether {first.cells[:6]} is a header"] = SET_HEADER
    if None in kinds:
        doubts[f"what this table of {width} columns holds"] = SET_LAYOUT
    raise InputError(
        f"It is not clear {', or '.join(doubts)}. Set {', and '.join(doubts.values())}.",
        line=first.line,
    )


def _kind(grid: Grid, stated: Kind | None) -> Kind | None:
    """None if the table does not show it."""
    names, width = grid.names or [], len(grid.used)
    if words.is_neo4j(names):
        return "neo4j"
    named = words.fact_places(names)
    if stated:
        return stated
    if named:
        is_attribute = len(named) == 3 and words.stem(names[named[1]]) in words.ATTRIBUTE
        return "attributes" if is_attribute else "triples"
    unnamed = not names or words.is_numbered(names)
    with_id = width > 1 and words.id_named(grid.titles()) is not None
    if not unnamed and (width > 3 or with_id or words.names_fields(names)):
        return "records"
    if width == 3 and _holds_triples(grid, unnamed):
        return "triples"
    return "records" if unnamed and width > 3 and grid.table.settings.header is False else None


def _checked(layout: Layout) -> Layout:
    if layout.kind in ("triples", "attributes") and len(layout.places) not in (2, 3):
        width = len(layout.places)
        raise InputError(f"layout={layout.kind} needs three columns, and the table has {width}.")
    return layout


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
