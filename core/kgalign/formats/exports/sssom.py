"""Matches and dangling verdicts as an SSSOM/TSV mapping set."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Iterator
from os.path import commonprefix
from typing import Any
from uuid import UUID

import pyarrow.compute as pc

from kgalign.formats.exports.iris import iri, iri_matches
from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.formats.exports.rows import rounded, rows

COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence"),
)
STANDARD_PREFIXES = {
    "kgalign": "urn:kgalign:graph:",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
JUSTIFICATIONS = {
    "predicted": "semapv:CompositeMatching",
    "seed": "semapv:UnspecifiedMatching",
    "reviewed": "semapv:MappingReview",
}
AUTHORITY = re.compile(r"[^:]*://[^/?#]*[/?#]?|urn:[^:]*:|[^:]*:")


def write(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    # The header declares every prefix, so the answers are read twice.
    namespaces, identity = _survey(input, options)
    prefixes = {key: f"ns{number}" for number, key in enumerate(namespaces, 1)}
    curie_map = {prefixes[key]: namespaces[key] for key in namespaces} | STANDARD_PREFIXES
    yield "".join(
        [
            "#curie_map:\n",
            *(f"#  {p}: {json.dumps(n, ensure_ascii=False)}\n" for p, n in curie_map.items()),
            f"#mapping_set_id: urn:uuid:{identity}\n",
            "#license: https://w3id.org/sssom/license/unspecified\n",
            "#mapping_tool: kgalign\n",
            "#subject_source: kgalign:source\n",
            "#object_source: kgalign:target\n",
            "\t".join(COLUMNS) + "\n",
        ]
    ).encode()

    def term(link: dict[str, Any], side: str) -> tuple[str, str | None]:
        if side not in link:
            return "sssom:NoTermFound", None
        key = _key(link[side], side, options)
        return f"{prefixes[key]}:{link[side][len(namespaces[key]) :]}", link[f"{side}_label"]

    for links in _mappings(input, options):
        out = io.StringIO()
        csv.writer(out, delimiter="\t", lineterminator="\n").writerows(
            (
                *(*term(link, "source"), "skos:exactMatch", *term(link, "target")),
                *(JUSTIFICATIONS[link["origin"]], f"{link['probability']:.5f}"),
            )
            for link in links
        )
        yield out.getvalue().encode()


def _mappings(input: ExportInput, options: ExportOptions) -> Iterator[list[dict[str, Any]]]:
    """A dangling entity's mapping lacks the other side."""
    yield from iri_matches(input, options)
    if options.verdict not in (None, "dangling"):
        return
    bases = {"source": options.source_base, "target": options.target_base}
    for flat in rows(input, options.model_copy(update={"verdict": "dangling"})):
        answers = flat.answers.take(pc.unique(flat.answer))
        chances = rounded(answers["dangling_probability"]).to_pylist()
        columns = (answers[name].to_pylist() for name in ("side", "entity", "label", "origin"))
        yield [
            {
                side: iri(id_, bases[side]),
                f"{side}_label": label,
                "probability": p,
                "origin": origin,
            }
            for p, side, id_, label, origin in zip(chances, *columns, strict=True)
        ]


def _key(address: str, side: str, options: ExportOptions) -> str:
    """IRIs with the same key share a prefix."""
    base = options.source_base if side == "source" else options.target_base
    authority = AUTHORITY.match(address)
    return base if address.startswith(base) or not authority else authority[0]


def _survey(input: ExportInput, options: ExportOptions) -> tuple[dict[str, str], UUID]:
    """The longest namespace that each key's IRIs share, and an id made from the mappings."""
    shared: dict[str, str] = {}
    digest = hashlib.sha256()
    for links in _mappings(input, options):
        digest.update("".join(map(repr, links)).encode())
        for link in links:
            for side in link.keys() & {"source", "target"}:
                key, stem = _key(link[side], side, options), link[side][:-1]
                if not stem.startswith(shared.setdefault(key, stem)):
                    shared[key] = commonprefix([shared[key], stem])  # noqa: RUF071 (not paths)
    namespaces = {key: re.sub("[^/#:]*$", "", shared[key]) for key in sorted(shared)}
    return namespaces, UUID(bytes=digest.digest()[:16], version=5)
