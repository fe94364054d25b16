"""Answers as files for other tools, streamed a batch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kgalign.errors import InputError
from kgalign.formats.exports import alignment, neo4j, parquet, sameas, sssom, tables
from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.settings import nearest

__all__ = ["EXPORTS", "Export", "ExportInput", "ExportOptions", "export", "find_export"]


@dataclass(frozen=True)
class Export:
    title: str
    use: str
    media_type: str
    suffix: str
    write: Callable[[ExportInput, ExportOptions], Iterator[bytes]]


TSV, CSV = "text/tab-separated-values; charset=utf-8", "text/csv; charset=utf-8"
N_TRIPLES, RDF_XML = "application/n-triples", "application/rdf+xml"
PARQUET, ZIP = "application/vnd.apache.parquet", "application/zip"
EXPORTS = {
    "links": Export("Links", "A row per match, for merging", TSV, ".tsv", tables.write_links),
    "csv": Export("CSV", "With labels, for spreadsheets", CSV, ".csv", tables.write_spreadsheet),
    "candidates": Export(
        "Candidates", "Tab-separated, for programs", TSV, ".tsv", tables.write_candidates
    ),
    "parquet": Export("Parquet", "For data frames", PARQUET, ".parquet", parquet.write),
    "sameas": Export("owl:sameAs", "For triple stores", N_TRIPLES, ".nt", sameas.write),
    "sssom": Export("SSSOM", "For mapping tools", TSV, ".sssom.tsv", sssom.write),
    "alignment": Export("Alignment XML", "For OAEI tools", RDF_XML, ".rdf", alignment.write),
    "neo4j": Export("Neo4j", "Both graphs, with their links", ZIP, ".zip", neo4j.write),
}


def find_export(format: str) -> Export:
    if format not in EXPORTS:
        advice = nearest(format, list(EXPORTS))
        raise InputError(f"There is no export {format!r}. {advice}", part="format")
    return EXPORTS[format]


def export(
    format: str, input: ExportInput, options: ExportOptions | None = None
) -> Iterator[bytes]:
    return filter(None, find_export(format).write(input, options or ExportOptions()))
