"""Tables with an entity to a row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.facts import Facts
from kgalign.formats.tables import words
from kgalign.formats.tables.layout import Layout
from kgalign.formats.tables.table import Table
from kgalign.formats.tables.triples import as_literals
from kgalign.graph.labels import label_ranks
from kgalign.graph.text import TEXT, text
from kgalign.settings import nearest

NUMBER = r"^[+-]?\d+([.,]\d+)?$"
MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "\\N", "-"}
"""In a column of ids these name nothing, unless a record has that id."""
RELATION_SHARE = 0.8
"""A column is a relation when this share of its cells are ids. A few may be out of date."""


@dataclass(frozen=True, eq=False)
class Records:
    table: Table
    ids: pa.Array
    """(rows,)"""
    columns: list[tuple[str, pa.ChunkedArray]]
    """Each other column's name and cells, dictionary-encoded."""


def read_records(layout: Layout) -> Records:
    grid, (place,) = layout.grid, layout.places
    titles = grid.titles()
    ids: list[pa.Array] = []
    pieces: dict[int, list[pa.Array]] = {p: [] for p in range(len(titles)) if p != place}
    if grid.names and not grid.names[0] and all(cell.isdigit() for cell in grid.column(0)):
        pieces.pop(0, None)  # Row numbers, as pandas and R write them.
    for batch in grid.batches():
        batch = grid.table.complete(batch, [place], f"its id, in column {titles[place]!r}")
        if grid.names:  # Files joined end to end repeat their header.
            batch = batch.without(dict(enumerate(grid.names)))
        ids.append(batch.columns[place])
        for other, column in pieces.items():
            column.append(batch.columns[other].dictionary_encode())
    encoded = pa.dictionary(pa.int32(), TEXT)
    columns = [(titles[p], pa.chunked_array(column, encoded)) for p, column in pieces.items()]
    records = Records(grid.table, text(pa.chunked_array(ids, TEXT)), columns)
    if grid.table.names is None and _ends_in_totals(records):
        grid.table.warnings.append(f"The last row, {records.ids[-1].as_py()!r}, was passed over.")
        records = Records(grid.table, records.ids[:-1], [(n, cells[:-1]) for n, cells in columns])
    grid.table.report.columns = dict.fromkeys(titles, "ignored") | {titles[place]: "id"}
    if grid.table.names is None and (repeats := len(records.ids) - len(pc.unique(records.ids))):
        grid.table.warnings.append(
            f"{repeats:,} rows repeat an id in {titles[place]!r}, and add to the same entity."
            " If that is not the column of ids, set `id_column`."
        )
    return records


def _ends_in_totals(records: Records) -> bool:
    if len(records.ids) < 2 or words.word(records.ids[-1].as_py()) not in words.TOTAL:
        return False
    return not any(re.search(r"[^\W\d]", cells[-1].as_py()) for _, cells in records.columns)


def record_facts(
    tables: list[Records], stated: tuple[str, ...] | None
) -> Iterator[tuple[Table, Facts]]:
    """All of a graph's tables together, as a column may hold the ids of another."""
    names = [name for records in tables for name, _ in records.columns]
    if stated is not None:
        stated = tuple(n.strip() for s in stated for n in ([s] if s in names else s.split(",")))
        for name in set(stated) - set(names):
            advice = nearest(name, names)
            raise InputError(f"There is no column {name!r} for relation_columns. {advice}")
    known = pa.concat_arrays([records.ids for records in tables])
    missing = text(MISSING - set(known.filter(pc.is_in(known, text(MISSING))).to_pylist()))
    for records in tables:
        for name, encoded in records.columns:
            cells = text(encoded)
            filled = pc.not_equal(cells, "")
            ids, cells = records.ids.filter(filled), cells.filter(filled)
            present = pc.invert(pc.is_in(cells, missing))
            references = ids.filter(present), cells.filter(present)
            relation = _holds_ids(name, *references, known) if stated is None else name in stated
            ids, cells = references if relation else (ids, cells)
            records.table.report.columns[name] = "relation" if relation else "literal"
            predicates = pa.repeat(pa.scalar(name, TEXT), len(ids))
            facts = Facts(ids, predicates, cells, False)
            yield records.table, facts if relation else as_literals(facts)


def _holds_ids(name: str, own: pa.Array, cells: pa.Array, known: pa.Array) -> bool:
    if not len(cells) or label_ranks(text([name]))[0] >= 0:
        return False
    if pc.match_substring_regex(cells, NUMBER).true_count >= RELATION_SHARE * len(cells):
        return False
    others = pc.and_(pc.is_in(cells, known), pc.not_equal(cells, own)).true_count
    selves = pc.equal(cells, own).true_count
    return bool(others and others + min(selves, others) >= RELATION_SHARE * len(cells))
