"""Ids as IRIs, for the formats that allow nothing else."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.formats.exports.rows import matches

# Not any word before a colon: "Category:Lyon" and "dbr:Lyon" mean nothing outside their file.
IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|tag|mailto|tel|doi|did|geo|info|ark|file):")
FORBIDDEN = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f-\x9f\ufffe\uffff]|%(?![0-9A-Fa-f]{2})')


def iri(id_: str, base: str) -> str:
    """An IRI stays as it is, or has what makes it invalid percent-encoded."""
    from pyoxigraph import NamedNode

    bare = id_[1:-1] if id_[:1] + id_[-1:] == "<>" else id_
    if IRI.match(bare):
        mended = FORBIDDEN.sub(lambda found: quote(found[0]), bare)
        address, mark, fragment = mended.partition("#")
        strict = quote(address, "%/:?@!$&'()*+,;=") + mark + quote(fragment, "%/:?@!$&'()*+,;=")
        for spelling in (mended, strict):
            try:
                return NamedNode(spelling).value
            except ValueError:
                continue
    return base + quote(id_, safe="")


def iri_matches(input: ExportInput, options: ExportOptions) -> Iterator[list[dict[str, Any]]]:
    for found in matches(input, options):
        links = found.to_pylist()
        for link in links:
            link["source"] = iri(link["source"], options.source_base)
            link["target"] = iri(link["target"], options.target_base)
        yield links
