"""Ids as IRIs, for the formats that allow nothing else."""

import re
from collections.abc import Iterator
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.formats.exports.rows import matches
from kgalign.graph.text import joined, text

# Not any word before a colon: "Category:Lyon" and "dbr:Lyon" mean nothing outside their file.
IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|tag|mailto|tel|doi|did|geo|info|ark|file):")
FORBIDDEN = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f-\x9f\ufffe\uffff]|%(?![0-9A-Fa-f]{2})')
_SAFE = r"([\w.~/:?@!$&'()*+,;=\x{a0}-\x{d7ff}-]|%[0-9A-Fa-f]{2})*"
PLAIN_IRI = rf"^https?://[\w.-]+/{_SAFE}(#{_SAFE})?$"
PLAIN_ID = r"^[\w.~-]+$"
"""Nearly all ids are one or the other, and need no closer look. Here \\w is ASCII."""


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


def iris(ids: pa.Array, base: str) -> pa.Array:
    """`iri` of each."""
    whole, plain = (pc.match_substring_regex(ids, pattern) for pattern in (PLAIN_IRI, PLAIN_ID))
    odd = pc.invert(pc.or_(whole, plain))
    mended = text([iri(id_, base) for id_ in ids.filter(odd).to_pylist()])
    return pc.replace_with_mask(pc.if_else(whole, ids, joined(base, ids)), odd, mended)


def iri_matches(input: ExportInput, options: ExportOptions) -> Iterator[dict[str, pa.Array]]:
    for found in matches(input, options):
        yield dict(zip(found.column_names, found.columns, strict=True)) | {
            "source": iris(found["source"], options.source_base),
            "target": iris(found["target"], options.target_base),
        }
