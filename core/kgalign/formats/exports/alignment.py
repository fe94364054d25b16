"""Matches in the Alignment format, which the OAEI's tools read."""

from collections.abc import Iterator
from xml.sax.saxutils import quoteattr

import pyarrow.compute as pc

from kgalign.answer import SIDES
from kgalign.formats.exports.cells import decimal, lines
from kgalign.formats.exports.iris import iri, iri_matches
from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.graph.graph import Graph
from kgalign.graph.statements import edges
from kgalign.graph.terms import BLANK, TYPE, terms
from kgalign.graph.text import among

OPENING = b"""<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
         xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>??</type>
"""
ONTOLOGY = """  <onto{number}>
    <Ontology rdf:about={iri}/>
  </onto{number}>
"""
CELL = """  <map>
    <Cell>
      <entity1 rdf:resource="{}"/>
      <entity2 rdf:resource="{}"/>
      <relation>=</relation>
      <measure rdf:datatype="http://www.w3.org/2001/XMLSchema#float">{}</measure>
    </Cell>
  </map>
"""


def write(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    yield OPENING
    for number, (side, graph) in enumerate(zip(SIDES, input.graphs(), strict=True), 1):
        name = quoteattr(_ontology_iri(graph, options.base(side)))
        yield ONTOLOGY.format(number=number, iri=name).encode()
    for links in iri_matches(input, options):
        # No other character that XML reserves can be in an IRI.
        source, target = (pc.replace_substring(links[side], "&", "&amp;") for side in SIDES)
        parts, measure = CELL.split("{}"), decimal(links["probability"])
        yield lines("", parts[0], source, parts[1], target, parts[2], measure, end=parts[3])
    yield b"</Alignment>\n</rdf:RDF>\n"


def _ontology_iri(graph: Graph, base: str) -> str:
    """The IRI that the graph's owl:Ontology header gives it, or else its side's base."""
    member, _, class_ = edges(graph.relations, graph.triples, TYPE).T
    headers = graph.ids.take(member[among(graph.ids.take(class_), terms("owl:Ontology"))])
    named = [name for name in headers.to_pylist() if not name.startswith(BLANK)]
    return iri(min(named), base) if named else base
