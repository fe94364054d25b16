"""Names compared by what they mean, with a multilingual sentence encoder."""

from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Offsets, thinned
from kgalign.graph.text import flags
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.packed import pair_keys
from kgalign.signals.literals.blocking import likest
from kgalign.signals.literals.corpus import Corpus
from kgalign.signals.literals.likeness import MEANING_LENGTH
from kgalign.signals.literals.lookalikes import SEARCHED
from kgalign.signals.literals.overlap import overlaps

SAMPLE = 300
ALIKE = 0.4
"""Names have little spelling in common if the typical one's likest is less alike than this."""


def wanted(corpus: Corpus, settings: EvidenceSettings) -> bool:
    shift = len(corpus.source.start) - 1
    named = np.flatnonzero(np.diff(corpus.names.start)).astype(np.int32)
    few, many = sorted((named[named < shift], named[named >= shift]), key=len)
    if settings.name_meanings == "never" or not len(few):
        return False
    if settings.name_meanings == "always":
        return True
    if not find_spec("sentence_transformers"):
        return False
    few = thinned(few, SAMPLE)
    best = likest(corpus.names, few, many, SEARCHED)
    query = np.nonzero(best >= 0)[0]
    alike = np.unique(query[overlaps(corpus.names, few[query], best[best >= 0])[:, 0] > ALIKE])
    return corpus.scripts_differ or 2 * len(alike) < len(best)


def meanings(corpus: Corpus, settings: EvidenceSettings) -> tuple[NDArray[np.int8], list[Offsets]]:
    """A vector for each node's name, and the pairs whose vectors are nearest. Imports torch."""
    from kgalign.neural.names import encode
    from kgalign.search.neighbours import similar_pairs
    from kgalign.search.settings import SearchSettings

    shift = len(corpus.source.start) - 1
    rows = np.flatnonzero(flags(corpus.written_names.is_valid())).astype(np.int32)
    names = corpus.written_names.drop_null().dictionary_encode()
    vectors = encode(names.dictionary.to_pylist(), settings.name_encoder, "auto")[
        names.indices.to_numpy()
    ]
    sides = np.split(vectors, [rows.searchsorted(shift)])
    for side in sides:
        # Each language has a direction of its own, which says nothing about any one name.
        side -= side.sum(axis=0) / (len(side) + 10)
        side /= np.linalg.norm(side, axis=1, keepdims=True)
    near = similar_pairs(sides[0], sides[1], SEARCHED, SearchSettings()).pairs
    table = np.zeros((len(corpus.written_names), vectors.shape[1]), np.int8)
    table[rows] = (vectors * MEANING_LENGTH).round().clip(-127, 127)
    return table, [pair_keys(rows[near.source], rows[len(sides[0]) + near.target] - shift)]
