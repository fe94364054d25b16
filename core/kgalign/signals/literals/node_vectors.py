"""A node's texts added up to one vector."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.compute import kernel
from kgalign.signals.literals.grams import (
    CHUNK,
    GRAM_CLASSES,
    MOST_GRAMS,
    SLOTS,
    TextVectors,
    Vectors,
    slot_of,
)
from kgalign.threads import in_parallel

BY_DEPTH = np.array([1, 0.5, 0.3, 0.2], np.float32)
"""What a text counts for, by the number of relations that lead to it."""
ALL, FINDABLE = range(2)


class NodeTexts(NamedTuple):
    """Node i has the texts in rows start[i] to start[i + 1]."""

    start: Offsets
    text: Indices
    depth: Indices


@kernel
def _add_up(
    nodes: NodeTexts,
    texts: TextVectors,
    findable: Flags,
    table: Indices,
    place: Indices,
    slots: Indices,
    out: Vectors,
    totals: Floats,
) -> int:
    """`out.start` gets each row's number of grams."""
    start, grams, weight = texts.vectors
    end = 0
    for node in range(len(nodes.start) - 1):
        count = 0
        for item in range(nodes.start[node], nodes.start[node + 1]):
            text = nodes.text[item]
            # A text counts by the root of its length, so that a description cannot drown a title.
            factor = BY_DEPTH[nodes.depth[item]] * np.sqrt(texts.length[text])
            for at in range(start[text], start[text + 1]):
                gram = grams[at]
                slot = slot_of(table, gram)
                if table[slot] >= 0:
                    out.weight[end + place[slot]] = max(
                        out.weight[end + place[slot]], factor * weight[at]
                    )
                elif count < MOST_GRAMS:
                    table[slot], place[slot], slots[count] = gram, count, slot
                    out.gram[end + count], out.weight[end + count] = gram, factor * weight[at]
                    count += 1
                    totals[node, ALL, gram & 3] += weight[at] * texts.length[text]
                    totals[node, FINDABLE, gram & 3] += (
                        findable[gram] * weight[at] * texts.length[text]
                    )
        square = np.float32(0)
        for at in range(count):
            table[slots[at]] = -1
        for at in range(count):
            square += out.weight[end + at] ** 2
        for at in range(end, end + count):
            out.weight[at] /= np.sqrt(square)
        out.start[node] = count
        end += count
    return end


def node_vectors(nodes: NodeTexts, texts: TextVectors, findable: Flags) -> tuple[Vectors, Floats]:
    """Give each node's vector, and the weight of its grams as (nodes, 2, GRAM_CLASSES).

    That weight is given for ALL grams, and for the FINDABLE ones, which the other graph has too.
    """
    totals = np.zeros((len(nodes.start) - 1, 2, len(GRAM_CLASSES)), np.float32)

    def chunk(first: int) -> Vectors:
        part = nodes._replace(start=nodes.start[first : first + CHUNK + 1])
        room = CHUNK * MOST_GRAMS
        counts = np.empty(len(part.start) - 1, np.int64)
        out = Vectors(counts, np.empty(room, np.int32), np.empty(room, np.float32))
        work = np.full((3, SLOTS), -1, np.int32)
        end = _add_up(part, texts, findable, work[0], work[1], work[2], out, totals[first:])
        return Vectors(counts, out.gram[:end].copy(), out.weight[:end].copy())

    chunks = in_parallel(chunk, range(0, len(nodes.start), CHUNK))
    counts, grams, weights = map(np.concatenate, zip(*chunks, strict=True))
    return Vectors(np.concatenate([[0], counts.cumsum()]), grams, weights), totals
