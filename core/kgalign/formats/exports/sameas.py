"""Matches as owl:sameAs statements in N-Triples."""

from collections.abc import Iterator

from kgalign.formats.exports.cells import lines
from kgalign.formats.exports.iris import iri_matches
from kgalign.formats.exports.request import ExportInput, ExportOptions

SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"


def write(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    for links in iri_matches(input, options):
        yield lines("", "<", links["source"], f"> <{SAME_AS}> <", links["target"], "> .")
