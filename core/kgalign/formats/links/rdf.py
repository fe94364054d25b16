"""Links from owl:sameAs statements, and from the OAEI's Alignment format."""

import re
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.errors import InputError
from kgalign.formats.detection import Format
from kgalign.formats.file import File
from kgalign.formats.links.table import SAME
from kgalign.formats.rdf.syntaxes import read_rdf
from kgalign.formats.rdf.xml import checked_xml
from kgalign.graph.links import Links
from kgalign.graph.text import TEXT, text

NO_CONFIDENCE = r"0(\.0*)?"


def rdf_links(file: File, format: Format) -> Links:
    if format == "xml" and b"heterogeneity/alignment" in file.head:
        return _alignment_links(file)
    sources, targets = [], []
    for facts in read_rdf(file, format):
        if not facts.literal:
            same = pc.match_substring_regex(facts.predicates, SAME)
            sources.append(facts.subjects.filter(same))
            targets.append(facts.objects.filter(same))
    links = Links(text(pa.chunked_array(sources, TEXT)), text(pa.chunked_array(targets, TEXT)))
    if not len(links):
        raise InputError("The RDF holds no owl:sameAs or skos:exactMatch statement.")
    return links


def _alignment_links(file: File) -> Links:
    """Read as plain XML, because many published alignments are not valid RDF."""
    parser: Any = XMLPullParser(["end"])
    pairs, others = [], 0
    for chunk in checked_xml(file):
        parser.feed(chunk)
        try:
            cells = [e for _, e in parser.read_events() if _local(e.tag) == "Cell"]
        except SyntaxError as error:
            raise InputError(f"The XML is malformed: {error.msg}.") from None
        for cell in cells:
            fields = {_local(child.tag): _value(child) for child in cell}
            ends = fields.get("entity1"), fields.get("entity2")
            same = fields.get("relation", "=") in ("=", "Equivalence")
            if (
                ends[0]
                and ends[1]
                and same
                and not re.fullmatch(NO_CONFIDENCE, fields.get("measure", ""))
            ):
                pairs.append((ends[0], ends[1]))
            else:
                others += 1
            cell.clear()
    if others:
        file.warnings.append(f"{others:,} cells are not equivalences, and were left out.")
    return Links.of(pairs)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _value(element: Element) -> str:
    named = (v for key, v in element.attrib.items() if _local(key) == "resource")
    return next(named, (element.text or "").strip())
