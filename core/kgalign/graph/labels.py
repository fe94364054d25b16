"""Which literals are names, and which of a node's names is shown."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Indices
from kgalign.graph.hashing import hash_texts

LABEL_NAMES = (
    *("preflabel", "label", "name", "title", "fullname", "displayname", "productname"),
    *("typeobjectname", "altlabel", "alternatename", "alias", "hiddenlabel"),
    *("hasexactsynonym", "exactsynonym", "hassynonym", "synonym", "synonyms"),
    *("hasrelatedsynonym", "relatedsynonym"),
)
"""The best to show first. They match an attribute's last segment, whatever its case or spacing."""
MAIN_LABELS = LABEL_NAMES.index("altlabel")
"""How many of them are a thing's own name. The rest are other names for it."""


def last_segment(predicate: str) -> str:
    """Give what follows the namespace of an IRI or a prefixed name."""
    return re.split("[/#:]", predicate)[-1]


def plain_name(predicate: str) -> str:
    """Give a predicate's last segment in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", last_segment(predicate)).lower()


def label_ranks(attributes: pa.Array) -> Indices:
    """(attributes,) the position in LABEL_NAMES, or -1 for an attribute that is no label."""
    names = (plain_name(a) for a in attributes.to_pylist())
    return np.array([LABEL_NAMES.index(n) if n in LABEL_NAMES else -1 for n in names], np.int32)


def label_attributes(attributes: pa.Array) -> list[str]:
    """The attributes that give names, the best to show first."""
    ranked = zip(label_ranks(attributes).tolist(), attributes.to_pylist(), strict=True)
    return [name for rank, name in sorted(ranked) if rank >= 0]


def choose_labels(
    nodes: int, attributes: pa.Array, values: pa.Array, literals: Indices
) -> pa.Array:
    """(nodes,) by the best label attribute, then ASCII text first, then a hash of the text."""
    ranks = label_ranks(attributes)
    node, attribute, value = literals[ranks[literals[:, 1]] >= 0].T
    names = values.take(value)
    foreign = ~pc.string_is_ascii(names).to_numpy(zero_copy_only=False)
    order = np.lexsort((hash_texts(names), foreign, ranks[attribute], node))
    best = order[np.flatnonzero(np.diff(node[order], prepend=-1))]
    chosen = np.full(nodes, -1, np.int32)
    chosen[node[best]] = value[best]
    return values.take(pa.array(chosen, mask=chosen < 0))
