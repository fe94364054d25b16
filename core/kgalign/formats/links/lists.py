"""The reader for each kind of list."""

from dataclasses import replace

import pyarrow as pa

from kgalign.errors import InputError
from kgalign.formats.detection import detect_format
from kgalign.formats.file import File
from kgalign.formats.links import sssom
from kgalign.formats.links.table import table_ids, table_links
from kgalign.formats.opening import open_table, skipped_warnings
from kgalign.formats.tables.table import Table
from kgalign.graph.links import Links
from kgalign.graph.text import text


def links_from(source: File | Table) -> Links:
    if isinstance(source, Table):
        links = table_links(source)
    elif table := open_table(source, format := detect_format(source), 2):
        links = table_links(table)
        if format == "delimited" and sssom.is_sssom(source):
            links = sssom.expanded(links, source)
    else:
        from kgalign.formats.links.rdf import rdf_links

        links = rdf_links(source, format)
    warnings = (*source.warnings, *skipped_warnings(source))
    if not len(links):
        raise InputError(" ".join(["The file holds no links.", *warnings]))
    return replace(links, warnings=warnings, file=source.report.name)


def ids_from(source: File | Table) -> pa.Array:
    if isinstance(source, Table):
        return table_ids(source)
    if (format := detect_format(source)) == "empty":
        return text([])
    if table := open_table(source, format, 1):
        return table_ids(table)
    raise InputError("This is RDF. Give a list with an id on each line.")
