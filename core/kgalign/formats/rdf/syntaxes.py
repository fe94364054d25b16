"""The reader for each syntax."""

from collections.abc import Iterator

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.formats.detection import Format
from kgalign.formats.facts import Facts
from kgalign.formats.file import File
from kgalign.formats.rdf.nesting import check_json
from kgalign.formats.rdf.quads import parse_stream
from kgalign.formats.rdf.turtle import read_turtle
from kgalign.formats.rdf.xml import checked_xml


def read_rdf(file: File, format: Format) -> Iterator[Facts]:
    if format == "xml":
        if b"22-rdf-syntax-ns#" not in file.head and ".rdf" not in file.path.suffixes:
            raise InputError("This is XML, but not RDF/XML.")
        file.report.format = "rdf/xml"
        return parse_stream(file, checked_xml(file), ox.RdfFormat.RDF_XML)
    if format == "json-ld":
        if not any(word in file.head for word in (b'"@context"', b'"@id"', b'"@graph"')):
            raise InputError("This is JSON, but not JSON-LD. Save records as CSV or Parquet.")
        file.report.format = "json-ld"
        return parse_stream(file, check_json(file.chunks()), ox.RdfFormat.JSON_LD)
    return read_turtle(file)
