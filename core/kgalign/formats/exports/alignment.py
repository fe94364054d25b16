"""Matches in the Alignment format, which the OAEI's tools read."""

from collections.abc import Iterator

import pyarrow.compute as pc

from kgalign.answer import SIDES
from kgalign.formats.exports.cells import decimal, lines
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
      <measure rdf:datatype="http://www.w3.org/2001/XMLSchema#float">{}</measure>
    </Cell>
  </map>
"""


def write(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    yield OPENING
    for links in iri_matches(input, options):
        # No other character that XML reserves can be in an IRI.
        source, target = (pc.replace_substring(links[side], "&", "&amp;") for side in SIDES)
        parts, measure = CELL.split("{}"), decimal(links["probability"])
        yield lines("", parts[0], source, parts[1], target, parts[2], measure, end=parts[3])
    yield b"</Alignment>\n</rdf:RDF>\n"
