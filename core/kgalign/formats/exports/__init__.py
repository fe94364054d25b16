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
    media_type: str
    suffix: str
    write: Callable[[ExportInput, ExportOptions], Iterator[bytes]]


TSV = "text/tab-separated-values; charset=utf-8"
EXPORTS = {
    "candidates": Export(TSV, ".tsv", tables.write_candidates),
    "links": Export(TSV, ".tsv", tables.write_links),
    "csv": Export("text/csv; charset=utf-8", ".csv", tables.write_spreadsheet),
    "sameas": Export("application/n-triples", ".nt", sameas.write),
    "sssom": Export(TSV, ".sssom.tsv", sssom.write),
    "alignment": Export("application/rdf+xml", ".rdf", alignment.write),
    "parquet": Export("application/vnd.apache.parquet", ".parquet", parquet.write),
    "neo4j": Export("application/zip", ".zip", neo4j.write),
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
