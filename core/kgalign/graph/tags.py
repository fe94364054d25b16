"""The languages and datatypes of a graph's literals.

A tag is a language such as `@fr`, or `^^` and a datatype's IRI. Tags are filed under a hash of the
literal's node, attribute and text, so they stay valid when a graph is renumbered or loses literals.
"""

import numpy as np
import pyarrow as pa

from kgalign.arrays import Hashes, Indices
from kgalign.graph.graph import Graph
from kgalign.graph.hashing import hash_texts, mix
from kgalign.graph.terms import expanded
from kgalign.graph.text import TEXT, text


def plain_tag(written: str) -> str:
    """One spelling for each tag. A plain string has the empty tag."""
    if not written.startswith("^^"):
        return written.lower()
    datatype = expanded(written[2:].strip("<>"))
    return "" if datatype == expanded("xsd:string") else f"^^{datatype}"


def pack_tags(
    fingerprints: Hashes, attributes: pa.Array, values: pa.Array, literals: Indices, tags: list[str]
) -> pa.Array | None:
    """The value of `Graph.tags`. `literals` has rows of node, attribute, value and tag."""
    if not literals[:, 3].any():
        return None
    keys = _keys(fingerprints, attributes, values, literals)
    names = pa.DictionaryArray.from_arrays(np.ascontiguousarray(literals[:, 3]), text(tags))
    return pa.StructArray.from_arrays([pa.array(keys), names], ["key", "tag"])


def tagged_literals(graph: Graph) -> pa.Table:
    """Each `literal`, as a row number of `graph.literals`, with its `tag`, which may be empty.

    A text that a node has in two languages is one literal, and has a row here for each.
    """
    rows = pa.table({"literal": np.arange(len(graph.literals))})
    if graph.tags is None:
        return rows.append_column("tag", pa.repeat(pa.scalar("", TEXT), len(rows)))
    keys = _keys(graph.fingerprints, graph.attributes, graph.values, graph.literals)
    known = pa.table({"key": graph.tags.field("key"), "tag": text(graph.tags.field("tag"))})
    found = rows.append_column("key", pa.array(keys)).join(known, "key")
    found = pa.table({"literal": found["literal"], "tag": found["tag"].fill_null("")})
    distinct = found.group_by(["literal", "tag"]).aggregate([])
    return distinct.sort_by([("literal", "ascending"), ("tag", "ascending")])


def _keys(
    fingerprints: Hashes, attributes: pa.Array, values: pa.Array, literals: Indices
) -> Hashes:
    node, attribute, value = literals.T[:3]
    said = mix(hash_texts(attributes)[attribute] + mix(hash_texts(values)[value]))
    return mix(fingerprints[node] + said)
