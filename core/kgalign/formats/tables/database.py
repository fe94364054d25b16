"""The facts in all of a graph's tables of records together, as one may hold the ids of another."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.facts import Facts
from kgalign.formats.settings import ReadingSettings
from kgalign.formats.tables.kinds import id_prefixes, named_tables
from kgalign.formats.tables.naming import table_name
from kgalign.formats.tables.neo4j import LABELS, Edges
from kgalign.formats.tables.records import Records
from kgalign.formats.tables.table import Table
from kgalign.formats.tables.triples import as_literals
from kgalign.graph.labels import label_ranks
from kgalign.graph.original_tables import OriginalTable
from kgalign.graph.text import TEXT, joined, plain_numbers, text
from kgalign.settings import nearest

NUMBER = r"^[+-]?\d+([.,]\d+)?$"
ERRORS = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"]
"""What a spreadsheet shows, and saves as CSV, where a formula has no result."""
MISSING = {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "\\N", "-", *ERRORS}
"""In a column of ids these name nothing, unless a record has that id."""
RELATION_SHARE = 0.8
"""A column is a relation when this share of its cells are ids. A few may be out of date."""
NAMED_SHARE = 0.5
"""The same for a column that is named after a table."""
PROBE_CELLS = 200
"""A column is looked at no further if none of this many cells, spread over it, is an id."""


class Database:
    def __init__(
        self, tables: list[Records], edges: list[Edges], settings: ReadingSettings
    ) -> None:
        self._tables, self._edges = tables, edges
        self._prefixes = id_prefixes(tables, settings.table_ids)
        self._stated = self._stated_relations(settings.relation_columns)

    def ids(self) -> Iterator[pa.Array]:
        return (self._prefixed(records, records.ids) for records in self._tables)

    def renamed_ids(self) -> pa.Array:
        """The ids, as they were written, that now have a prefix."""
        renamed = [records.ids for records in self._tables if self._prefixes[records]]
        return pa.concat_arrays([text([]), *renamed])

    def facts(self) -> Iterator[tuple[Table, Facts]]:
        for records in self._tables:
            report = records.table.report
            report.id_prefix = self._prefixes[records] or None
            roles = {place: ["id"] for place in records.id_places}
            for place, name in records.facts.items():
                facts = self._column_facts(records, place)
                role = "label" if label_ranks(text([name]))[0] >= 0 else "literal"
                roles.setdefault(place, []).append(role if facts.literal else "relation")
                yield records.table, facts
            report.columns = {
                title: " and ".join(roles.get(place, ["ignored"]))
                for place, title in enumerate(records.titles)
            }
            report.numbered_rows = not records.id_places
        for edges in self._edges:
            for facts in edges.facts(*self._edge_ends(edges)):
                yield edges.starts.table, facts

    def originals(self) -> list[OriginalTable]:
        ids = [*self.ids(), *(self._edge_ends(edges)[0] for edges in self._edges)]
        tables = [*self._tables, *(edges.starts for edges in self._edges)]
        return [
            OriginalTable(each.table.report.name, own, pa.table(each.rows.columns, each.titles))
            for each, own in zip(tables, ids, strict=True)
        ]

    def _column_facts(self, records: Records, place: int) -> Facts:
        name, (ids, cells) = records.facts[place], records.values(place)
        predicates = pa.repeat(pa.scalar(name, TEXT), len(ids))
        facts = Facts(self._prefixed(records, ids), predicates, cells, False)
        if name == LABELS:
            return facts
        if self._may_be_relation(records, place, cells):
            present = pc.invert(pc.is_in(cells, self._missing))
            found = self._references(records, name, ids.filter(present), cells.filter(present))
            if found is not None:
                kept = facts.where(present)
                return Facts(kept.subjects, kept.predicates, found, False)
        if pc.starts_with(cells, "#").true_count:
            facts = facts.where(pc.invert(pc.is_in(cells, text(ERRORS))))
        return as_literals(facts)

    def _may_be_relation(self, records: Records, place: int, cells: pa.Array) -> bool:
        name = records.facts[place]
        if self._stated is not None:
            return name in self._stated
        is_own_id = records.id_places == (place,)
        is_label = label_ranks(text([name]))[0] >= 0
        return bool(len(cells)) and records.id_group is None and not (is_own_id or is_label)

    def _references(
        self, records: Records, name: str, own: pa.Array, cells: pa.Array
    ) -> pa.Array | None:
        """The ids of the entities that the cells name, or None if the column is no relation."""
        stated = self._stated is not None
        chosen = self._stated and self._stated[name]
        others = [t for t in self._tables if t.id_places and (t is not records or stated)]
        if named := chosen or named_tables(name, others):
            found = self._looked_up(cells, named)
            if stated or len(found) - found.null_count >= max(1, NAMED_SHARE * len(cells)):
                if not chosen and len({self._prefixes[table] for table in named}) > 1:
                    return self._by_content(records, name, cells, named)
                return pc.coalesce(found, self._prefixed(named[0], cells))
        if stated or _holds_ids(own, cells, self._known):
            return self._by_content(records, name, cells, self._tables)
        return None

    def _by_content(
        self, records: Records, name: str, cells: pa.Array, tables: list[Records]
    ) -> pa.Array:
        """The cells as ids of the kind of record that has the most of them."""
        if not any(self._prefixes.values()):
            return cells
        kinds: dict[str, list[Records]] = {}
        for table in tables:
            kinds.setdefault(self._prefixes[table], []).append(table)
        found = {prefix: self._looked_up(cells, kind) for prefix, kind in kinds.items()}
        fewest = min(ids.null_count for ids in found.values())
        best = [prefix for prefix, ids in found.items() if ids.null_count == fewest]
        if len(best) > 1 and len(cells):
            names = [kinds[prefix][0].name for prefix in best]
            raise InputError(
                f"The column {name!r} may hold the ids of {' or of '.join(names)}. Set"
                f" `relation_columns` to all columns of ids, with this one as {name}:{names[0]}.",
                file=records.table.report.name,
            )
        return pc.coalesce(found[best[0]], joined(best[0], cells))

    def _looked_up(self, cells: pa.Array, tables: list[Records]) -> pa.Array:
        """Each cell's entity in one of the tables, or null. The cell 7.0 finds the id 7."""
        written = pa.concat_arrays([table.ids for table in tables])
        rows = pc.index_in(cells, written)
        if rows.null_count:
            rows = pc.coalesce(rows, pc.index_in(plain_numbers(cells), plain_numbers(written)))
        return pa.concat_arrays([self._prefixed(table, table.ids) for table in tables]).take(rows)

    def _edge_ends(self, edges: Edges) -> tuple[pa.Array, pa.Array]:
        starts = self._in_group(edges, edges.starts.id_group, edges.starts.ids)
        return starts, self._in_group(edges, edges.end_group, edges.ends)

    def _in_group(self, edges: Edges, group: str | None, ids: pa.Array) -> pa.Array:
        if tables := [table for table in self._tables if table.id_group == group]:
            return pc.coalesce(self._looked_up(ids, tables), self._prefixed(tables[0], ids))
        groups = {edge.end_group for edge in self._edges}
        groups |= {edge.starts.id_group or "" for edge in self._edges}
        groups |= {table.id_group or "" for table in self._tables}
        if len(groups) > 1:
            raise InputError(
                f"No file gives the nodes of the id group {group!r}. Add its file to the graph.",
                file=edges.starts.table.report.name,
            )
        return ids

    def _prefixed(self, records: Records, ids: pa.Array) -> pa.Array:
        return joined(prefix, ids) if (prefix := self._prefixes[records]) else ids

    def _stated_relations(self, given: tuple[str, ...] | None) -> dict[str, list[Records]] | None:
        """Each column that the user named, with the tables that were named for it."""
        if given is None:
            return None
        names = [name for records in self._tables for name in records.facts.values()]
        files = [records.name for records in self._tables]
        stated: dict[str, list[Records]] = {}
        for item in (i.strip() for g in given for i in ([g] if g in names else g.split(","))):
            name, _, file = (
                (item, "", "") if item in names or ":" not in item else item.rpartition(":")
            )
            if name not in names:
                advice = nearest(name, names)
                raise InputError(f"There is no column {name!r} for relation_columns. {advice}")
            if file and (file := table_name(file)) not in files:
                advice = nearest(file, files)
                raise InputError(f"There is no table {file!r} for relation_columns. {advice}")
            stated[name] = [records for records in self._tables if records.name == file]
        return stated

    @cached_property
    def _known(self) -> pa.Array:
        """The ids as they were written. Rows' numbers are not written anywhere."""
        return pa.concat_arrays([text([]), *(t.ids for t in self._tables if t.id_places)])

    @cached_property
    def _missing(self) -> pa.Array:
        used = self._known.filter(pc.is_in(self._known, text(MISSING)))
        return text(MISSING - set(used.to_pylist()))


def _holds_ids(own: pa.Array, cells: pa.Array, known: pa.Array) -> bool:
    """Whether the cells are mostly the ids of other records. Plain numbers never count."""
    probe = cells.take(np.arange(0, len(cells), 1 + len(cells) // PROBE_CELLS))
    if not pc.is_in(known, probe).true_count:
        return False
    if pc.match_substring_regex(cells, NUMBER).true_count >= RELATION_SHARE * len(cells):
        return False
    others = pc.and_(pc.is_in(cells, known), pc.not_equal(cells, own)).true_count
    selves = pc.equal(cells, own).true_count
    return bool(others and others + min(selves, others) >= RELATION_SHARE * len(cells))
