"""Matches in the Alignment format, which the OAEI's tools read."""

from collections.abc import Iterator
from html import escape

from kgalign.formats.exports.iris import iri_matches
from kgalign.formats.exports.request import ExportInput, ExportOptions

OPENING = b"""<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
         xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>??</type>
"""
CELL = """  <map>
    <Cell>
      <entity1 rdf:resource="{}"/>
      <entity2 rdf:resource="{}"/>
      <relation>=</relation>
      <measure rdf:datatype="http://www.w3.org/2001/XMLSchema#float">{:.5f}</measure>
    </Cell>
  </map>
"""


def write(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    yield OPENING
    for links in iri_matches(input, options):
        yield "".join(
            CELL.format(escape(link["source"]), escape(link["target"]), link["probability"])
            for link in links
        ).encode()
    yield b"</Alignment>\n</rdf:RDF>\n"
