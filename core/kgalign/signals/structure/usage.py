"""What it says of a pair that one node has a relation and the other has its translation, or not."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices
from kgalign.compute import kernel
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches


class Usage(NamedTuple):
    """Each is (directed relations,)."""

    translation: Indices
    """The other graph's relation that fits best, or -1."""
    gain: Floats
    """The log of how much more often a counterpart has the translation than any node does."""
    cost: Floats
    """The surprise if a counterpart lacks it."""


@kernel
def _count(
    graph: Layout,
    other: Layout,
    found: Matches,
    translation: Indices,
    user: Indices,
    counts: Floats,
) -> None:
    for x in range(len(found.best)):
        y = found.best[x]
        if y < 0:
            continue
        for relation in other.group_relation[other.group_start[y] : other.group_start[y + 1]]:
            user[relation] = y
        for relation in graph.group_relation[graph.group_start[x] : graph.group_start[x + 1]]:
            if translation[relation] >= 0:
                counts[int(user[translation[relation]] == y), relation] += found.certainty[x]


def usage(graph: Layout, other: Layout, found: Matches, translation: Indices) -> Usage:
    lacks, has = counts = np.zeros((2, len(translation)), np.float32)
    _count(graph, other, found, translation, np.full(len(other.users), -1, np.int32), counts)
    chance = (np.append(other.users, np.float32(0))[translation] + 1) / (len(other.degree) + 2)
    # One agreement is discounted, as it may be the very pair that is being judged.
    rate = np.maximum((np.maximum(has - 1, 0) + 3 * chance) / (has + lacks + 3), chance)
    return Usage(translation, np.log(rate / chance), np.log((1 - chance) / (1 - rate)))
