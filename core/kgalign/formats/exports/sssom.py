"""Matches and dangling verdicts as an SSSOM/TSV mapping set."""

import hashlib
import json
import re
from collections.abc import Iterator
from os.path import commonprefix
from string import punctuation
from urllib.parse import quote
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc

from kgalign.answer import SIDES
from kgalign.formats.exports.cells import decimal, lines, quoted_for_tsv
from kgalign.formats.exports.iris import iri_matches, iris
from kgalign.formats.exports.request import ExportInput, ExportOptions
from kgalign.formats.exports.rows import rounded
from kgalign.graph.terms import NAMESPACES
from kgalign.graph.text import joined, positions, text

COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence"),
)
STANDARD_PREFIXES = {
    "kgalign": "urn:kgalign:graph:",
    "semapv": "https://w3id.org/semapv/vocab/",
    "sssom": "https://w3id.org/sssom/",
    **{prefix: NAMESPACES[prefix] for prefix in ("owl", "rdf", "rdfs", "skos")},
}
"""SSSOM's tools know these already, and refuse a second prefix for any of them."""
JUSTIFICATIONS = {
    "predicted": "semapv:CompositeMatching",
    "seed": "semapv:UnspecifiedMatching",
    "reviewed": "semapv:MappingReview",
}
AUTHORITY = r"^(?P<key>[^:]*://[^/?#]*[/?#]?|urn:[^:]*:|[^:]*:)"


def write(input: ExportInput, options: ExportOptions) -> Iterator[bytes]:
    # The header declares every prefix, so the answers are read twice.
    namespaces, identity = _survey(input, options)
    names = {namespace: prefix for prefix, namespace in STANDARD_PREFIXES.items()}
    own = dict.fromkeys(namespace for namespace in namespaces.values() if namespace not in names)
    names = {namespace: f"ns{number}" for number, namespace in enumerate(own, 1)} | names
    prefixes = [names[namespace] for namespace in namespaces.values()]
    yield "".join(
        [
            "#curie_map:\n",
            *(f"#  {p}: {json.dumps(n, ensure_ascii=False)}\n" for n, p in names.items()),
            f"#mapping_set_id: urn:uuid:{identity}\n",
            "#license: https://w3id.org/sssom/license/unspecified\n",
            "#mapping_tool: kgalign\n",
            "#subject_source: kgalign:source\n",
            "#object_source: kgalign:target\n",
            "\t".join(COLUMNS) + "\n",
        ]
    ).encode()
    keys, prefix_texts, lengths = text(namespaces), text(prefixes), [*map(len, namespaces.values())]

    def term(mappings: dict[str, pa.Array], side: str) -> tuple[pa.Array | str, pa.Array | str]:
        if side not in mappings:
            return "sssom:NoTermFound", ""
        rows = positions(_keys(mappings[side], options.base(side)), keys)
        addresses = zip(mappings[side].to_pylist(), rows.tolist(), strict=True)
        local = text([address[lengths[row] :] for address, row in addresses])
        return joined(prefix_texts.take(rows), ":", local), quoted_for_tsv(
            mappings[f"{side}_label"]
        )

    for each in _mappings(input, options):
        why = text(JUSTIFICATIONS.values()).take(positions(each["origin"], text(JUSTIFICATIONS)))
        statement = *term(each, "source"), "skos:exactMatch", *term(each, "target")
        yield lines("\t", *statement, why, decimal(each["probability"]))


def _mappings(input: ExportInput, options: ExportOptions) -> Iterator[dict[str, pa.Array]]:
    """Columns. Those of dangling entities lack the other side."""
    for matches in iri_matches(input, options):
        yield matches | {side: _ascii(matches[side]) for side in SIDES}
    if options.verdict not in (None, "dangling"):
        return
    for batch in input.batches():
        likely = pc.greater_equal(rounded(batch["dangling_probability"]), options.min_probability)
        answers = batch.drop_columns("candidates").filter(
            pc.and_(pc.equal(batch["verdict"], "dangling"), likely)
        )
        for side in [options.side] if options.side else SIDES:
            if len(own := answers.filter(pc.equal(answers["side"], side))):
                yield {
                    side: _ascii(iris(own["entity"], options.base(side))),
                    f"{side}_label": own["label"],
                    "probability": own["dangling_probability"],
                    "origin": own["origin"],
                }


def _ascii(addresses: pa.Array) -> pa.Array:
    """With all that a CURIE may not hold percent-encoded, or sssom-py would drop the row."""
    odd = pc.invert(pc.string_is_ascii(addresses))
    spelt = [quote(address, punctuation) for address in addresses.filter(odd).to_pylist()]
    return pc.replace_with_mask(addresses, odd, text(spelt))


def _keys(addresses: pa.Array, base: str) -> pa.Array:
    """IRIs with the same key share a prefix."""
    keys = pc.extract_regex(addresses, AUTHORITY).field("key")
    for namespace in (base, *STANDARD_PREFIXES.values()):
        keys = pc.if_else(pc.starts_with(addresses, namespace), namespace, keys)
    return keys


def _survey(input: ExportInput, options: ExportOptions) -> tuple[dict[str, str], UUID]:
    """The longest namespace that each key's IRIs share, and an id made from the mappings."""
    shared: dict[str, str] = {}
    digest = hashlib.sha256()
    for mappings in _mappings(input, options):
        digest.update(lines("\t", *mappings.values()))
        for side in mappings.keys() & SIDES:
            keys = _keys(mappings[side], options.base(side)).to_pylist()
            for key, address in zip(keys, mappings[side].to_pylist(), strict=True):
                if not (stem := address[:-1]).startswith(shared.setdefault(key, stem)):
                    shared[key] = commonprefix([shared[key], stem])  # noqa: RUF071 (not paths)
    shared |= {key: key for key in STANDARD_PREFIXES.values() if key in shared}
    namespaces = {key: re.sub("[^/#:]*$", "", shared[key]) for key in sorted(shared)}
    return namespaces, UUID(bytes=digest.digest()[:16], version=5)
