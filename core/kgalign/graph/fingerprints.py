"""A hash for each node that depends on no order of rows and on no id that a parser made up."""

import numpy as np
import pyarrow as pa

from kgalign.arrays import Flags, Hashes, Indices
from kgalign.graph.hashing import GOLDEN, hash_texts, mix

MAX_ROUNDS = 16


def fingerprints(
    ids: pa.Array,
    blank: Flags,
    relations: pa.Array,
    triples: Indices,
    attributes: pa.Array,
    values: pa.Array,
    literals: Indices,
) -> Hashes:
    """(nodes,) Blank nodes hash their surroundings, until no more of them are told apart."""
    hashes = hash_texts(ids)
    if not blank.any():
        return hashes
    hashes[blank] = 0
    node, attribute, value = literals[blank[literals[:, 0]]].T
    np.add.at(hashes, node, mix(hash_texts(attributes)[attribute] + mix(hash_texts(values)[value])))

    relation_hashes = hash_texts(relations)
    outgoing, incoming = triples[blank[triples[:, 0]]], triples[blank[triples[:, 2]]]
    own = np.concatenate([outgoing[:, 0], incoming[:, 2]])
    neighbour = np.concatenate([outgoing[:, 2], incoming[:, 0]])
    edge = np.concatenate([relation_hashes[outgoing[:, 1]], ~relation_hashes[incoming[:, 1]]])
    distinct = 0
    for _ in range(MAX_ROUNDS):
        np.add.at(hashes, own, mix(edge + mix(hashes[neighbour])))
        hashes[blank] = mix(hashes[blank] + GOLDEN)
        before, distinct = distinct, int(np.count_nonzero(np.diff(np.sort(hashes[blank])))) + 1
        if distinct == before:
            break
    return hashes
