"""Gathering a graph from its files."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.detection import detect_format
from kgalign.formats.facts import Facts
from kgalign.formats.file import File
from kgalign.formats.opening import open_table, skipped_warnings
from kgalign.formats.settings import ReadingSettings
from kgalign.formats.tables.database import Database
from kgalign.formats.tables.layout import graph_layout
from kgalign.formats.tables.neo4j import Edges, read_neo4j
from kgalign.formats.tables.records import Records, read_records
from kgalign.formats.tables.table import Table
from kgalign.formats.tables.triples import read_triples
from kgalign.graph.builder import GraphBuilder
from kgalign.graph.graph import Graph
from kgalign.graph.original_tables import pack_tables
from kgalign.graph.report import FileReport, ReadingReport
from kgalign.graph.terms import BLANK

BATCHES_AHEAD = 8
HELD_BACK = ("records", "neo4j")
"""The layouts whose facts are known only when all of the graph's tables have been read."""
SAMPLE_FACTS = 6
SAMPLE_CHARACTERS = 200


class GraphReader:
    def __init__(self, settings: ReadingSettings) -> None:
        self._settings, self._builder = settings, GraphBuilder()
        self._sources: list[File | Table] = []
        self._records: list[Records] = []
        self._edges: list[Edges] = []

    def read(self, source: File | Table) -> None:
        self._sources.append(source)
        if isinstance(source, Table):
            self._read_table(source)
        elif table := open_table(source, format := detect_format(source), 3):
            self._read_table(table)
        else:
            from kgalign.formats.rdf.syntaxes import read_rdf

            self._add(source.report, map(self._scoped, _ahead(read_rdf(source, format))))
        report = source.report
        if not report.facts and report.layout not in HELD_BACK:
            raise InputError(" ".join(["The file holds no facts.", *skipped_warnings(source)]))

    def build(self) -> Graph:
        tables = self._add_database() if self._records or self._edges else None
        files = [source.report for source in self._sources]
        warnings = [
            f"{source.report.name}: {warning}" if len(files) > 1 else warning
            for source in self._sources
            for warning in [*source.warnings, *skipped_warnings(source)]
        ]
        formats = ", ".join(dict.fromkeys(file.format for file in files))
        report = ReadingReport(format=formats, files=files, warnings=warnings)
        settings = self._settings
        graph = self._builder.build(report, settings.classes, settings.prefixes, settings.entities)
        if graph.entities:
            return replace(graph, tables=tables)
        if settings.classes or settings.prefixes:
            raise InputError("No entity fits `classes` and `prefixes`. Give them as full IRIs.")
        others = ", ".join(f"{count:,} {why}" for why, count in graph.report.not_entities.items())
        raise InputError(
            f"The graph has no {graph.report.entity_kind.replace('all', 'entities')}, only"
            f" {others or 'annotations'}. `entities` may be instances, classes, properties or all."
        )

    def _read_table(self, table: Table) -> None:
        layout = graph_layout(table)
        table.report.layout, table.report.header = layout.kind, layout.grid.names is not None
        if layout.kind == "records":
            self._records.append(read_records(layout.grid))
        elif layout.kind != "neo4j":
            self._add(table.report, _ahead(read_triples(layout)))
        elif isinstance(read := read_neo4j(layout.grid), Edges):
            self._edges.append(read)
        else:
            self._records.append(read)

    def _add_database(self) -> pa.Array | None:
        """Add the facts of the tables that were held back, and return their packed cells."""
        database = Database(self._records, self._edges, self._settings)
        self._records, self._edges = [], []
        if len(clashes := self._builder.nodes_among(database.renamed_ids())):
            raise InputError(
                f"A file of facts names {clashes[0].as_py()!r}, which is an id in tables of"
                " different kinds of record. Write its ids as FILE/ID, or set table_ids=shared if"
                " the tables describe the same records."
            )
        for ids in database.ids():
            self._builder.add_nodes(ids)
        for table, facts in database.facts():
            self._add(table.report, [facts])
        return pack_tables(database.originals())

    def _scoped(self, facts: Facts) -> Facts:
        """A blank node's label means something only within its file."""

        def scoped(ids: pa.Array) -> pa.Array:
            renamed = pc.utf8_replace_slice(ids, 0, len(BLANK), f"{BLANK}{len(self._sources)}/")
            return pc.if_else(pc.starts_with(ids, BLANK), renamed, ids)

        if len(self._sources) == 1:
            return facts
        objects = facts.objects if facts.literal else scoped(facts.objects)
        return replace(facts, subjects=scoped(facts.subjects), objects=objects)

    def _add(self, report: FileReport, batches: Iterable[Facts]) -> None:
        for facts in filter(len, batches):
            report.facts += len(facts)
            columns = [facts.subjects, facts.predicates, facts.objects]
            wanted = min(1 if report.layout in HELD_BACK else 3, SAMPLE_FACTS - len(report.sample))
            for row in zip(*(column[:wanted].to_pylist() for column in columns), strict=True):
                subject, predicate, object_ = (term[:SAMPLE_CHARACTERS] for term in row)
                report.sample.append(
                    [subject, predicate, f'"{object_}"' if facts.literal else object_]
                )
            if not facts.literal:
                self._builder.add_triples(*columns)
                continue
            if (empty := pc.equal(facts.objects, "")).true_count:
                self._builder.add_nodes(facts.subjects.filter(empty))
                facts = facts.where(pc.invert(empty))
            self._builder.add_literals(facts.subjects, facts.predicates, facts.objects, facts.tags)


def _ahead(batches: Iterator[Facts]) -> Iterator[Facts]:
    """Parse on another thread while this one numbers the terms."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(lambda: next(batches, None)) for _ in range(BATCHES_AHEAD))
        while (facts := coming.popleft().result()) is not None:
            coming.append(pool.submit(lambda: next(batches, None)))
            yield facts
