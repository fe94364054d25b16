"""The node and edge files of Neo4j's bulk importer, whose headers say what each column is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.facts import Facts
from kgalign.formats.tables.grid import Grid
from kgalign.formats.tables.records import Records, is_value, row_ids, whole_table
from kgalign.formats.tables.table import Batch
from kgalign.formats.tables.words import neo4j_field
from kgalign.graph.terms import expanded
from kgalign.graph.text import TEXT, joined

ARRAY_DELIMITER = ";"
LABELS = expanded("rdf:type")
"""A node's labels are read as its classes."""


class Field(NamedTuple):
    name: str
    kind: str
    """ID, START_ID, END_ID, TYPE, LABEL, IGNORE, or the type of a property, in capitals."""
    group: str


@dataclass(frozen=True, eq=False)
class Edges:
    """An edge file. `starts` are its rows as records of their start nodes."""

    starts: Records
    ends: pa.Array
    end_group: str
    types: pa.Array

    def facts(self, starts: pa.Array, ends: pa.Array) -> Iterator[Facts]:
        """The edges between these ids. A property is a literal of the start, as `TYPE.name`."""
        yield Facts(starts, self.types, ends, False)
        for place, name in self.starts.facts.items():
            rows, cells = self.starts.rows.items(place)
            subjects, types = (c if rows is None else c.take(rows) for c in (starts, self.types))
            yield Facts(subjects, joined(types, f".{name}"), cells, True)


def read_neo4j(grid: Grid) -> Records | Edges:
    titles = grid.titles()
    fields = list(map(_field, titles))

    def places(kind: str) -> tuple[int, ...]:
        return tuple(place for place, field in enumerate(fields) if field.kind == kind)

    own, ends = places("ID") or places("START_ID"), places("END_ID")
    if not own or bool(ends) != bool(places("START_ID")):
        raise InputError("A Neo4j header needs either :ID, or both :START_ID and :END_ID.")
    rows = whole_table(grid, own)
    rows = grid.table.complete(rows, [*ends[:1], *places("TYPE"), own[0]], "its end or its type")
    lists = [p for p, field in enumerate(fields) if field.kind.endswith(("[]", "LABEL"))]
    rows = replace(rows, lists={place: _items(rows, place) for place in lists} | rows.lists)
    ids = row_ids(rows, own)
    special = "ID", "START_ID", "END_ID", "TYPE", "IGNORE"
    facts = {
        place: LABELS if field.kind == "LABEL" else field.name
        for place, field in enumerate(fields)
        if field.kind not in special or (field.kind == "ID" and is_value(field.name, ids))
    }
    records = Records(grid.table, titles, rows, own, ids, facts, fields[own[0]].group)
    if not ends:
        return records
    roles = {"START_ID": "head", "END_ID": "tail", "TYPE": "relation", "IGNORE": "ignored"}
    grid.table.report.columns = {
        title: roles.get(field.kind, "literal") for title, field in zip(titles, fields, strict=True)
    }
    # Without the column, Neo4j takes the type from its command line. Here it is the file's name.
    named = pa.repeat(pa.scalar(records.name, TEXT), len(ids))
    types = next((rows.columns[place] for place in places("TYPE")), named)
    return Edges(records, row_ids(rows, ends), fields[ends[0]].group, types)


def _field(title: str) -> Field:
    found = neo4j_field(title)
    if not found:
        return Field(title, "STRING", "")
    return Field(
        found["name"].strip(), found["kind"].upper().replace(" ", "_"), found["group"] or ""
    )


def _items(rows: Batch, place: int) -> pa.Array:
    lists = pc.split_pattern(rows.columns[place], ARRAY_DELIMITER)
    return type(lists).from_arrays(lists.offsets, pc.utf8_trim_whitespace(lists.values))
