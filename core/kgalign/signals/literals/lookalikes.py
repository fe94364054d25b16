"""The pairs that read most alike, and those among them that stand out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.packed import pair_keys
from kgalign.signals.literals.blocking import likest
from kgalign.signals.literals.grams import Vectors
from kgalign.signals.literals.likeness import Likeness, measure, present
from kgalign.sorting import offsets, sorted_order
from kgalign.task import Pairs
from kgalign.threads import together

SEARCHED, KEPT = 12, 6
ALIKE = 0.4
"""A pair that is less alike than this does not stand out, however far ahead of its rivals."""


@dataclass(frozen=True, eq=False)
class Nodes:
    """Who takes part. Flags have the source's nodes and then the target's."""

    is_open: Flags
    is_entity: Flags
    shift: int
    """The row of the target's first node."""
    seeds: Pairs


@dataclass(frozen=True, eq=False)
class Lookalikes:
    view: Likeness
    pairs: Pairs
    """Each node with its likest open nodes. A seed is paired with its rivals, too."""
    likeness: Floats
    """(pairs,)"""
    outstanding: Pairs
    """One-to-one: those that read clearly more alike than either's next best."""


def lookalikes(
    vectors: Vectors, meanings: NDArray[np.int8], more: list[Offsets], nodes: Nodes
) -> Lookalikes:
    """`more` holds pairs found by other means."""
    rows, shift = len(nodes.is_open), nodes.shift
    view = Likeness(vectors, meanings, *np.zeros((5, rows), np.float32))
    worded = np.flatnonzero(present(view)).astype(np.int32)
    sources, targets = worded[worded < shift], worded[worded >= shift]
    forward, backward = together(
        lambda: likest(vectors, sources, targets[nodes.is_open[targets]], SEARCHED),
        lambda: likest(vectors, targets, sources[nodes.is_open[sources]], SEARCHED),
    )
    seeds = nodes.seeds.keys()
    found = pair_keys(sources[:, None], forward - shift)[forward >= 0]
    found_back = pair_keys(backward, targets[:, None] - shift)[backward >= 0]
    pairs = Pairs.of_keys([found, found_back, seeds, *more])
    # A blank node reads like the entity that it belongs to, and must not take that entity's match.
    pairs = pairs[nodes.is_entity[pairs.source] == nodes.is_entity[pairs.target + shift]]
    ends = pairs.source, pairs.target + np.int32(shift)
    value = measure(view, *ends)

    # A seed has its rivals too, so that it can be scored like any pair, but is nobody's rival.
    is_seed = np.isin(pairs.keys(), seeds, assume_unique=True)
    kept = np.zeros(len(pairs), np.bool_)
    for own, other in (ends, ends[::-1]):
        counted = np.flatnonzero(nodes.is_open[other] | is_seed)
        kept[counted[_rank(view, own[counted], value[counted])]] = True
    rival = np.maximum(view.second[ends[0]], view.second[ends[1]])
    clear = nodes.is_open[ends[0]] & nodes.is_open[ends[1]] & (value > 1.1 * rival + 0.02)
    return Lookalikes(view, pairs[kept], value[kept], pairs[kept & clear & (value > ALIKE)])


def _rank(view: Likeness, row: Indices, value: Floats) -> Flags:
    """Note each row's best in the view, and flag the pairs worth keeping."""
    order = sorted_order(row, ((1 - value.clip(max=1)) * 2**18).astype(np.int32))
    rank = np.arange(len(row)) - offsets(row, len(view.best))[row[order]]
    for place, scores in ((0, view.best), (1, view.second), (KEPT - 1, view.least)):
        scores[row[order[rank == place]]] = value[order[rank == place]]
    crowd = order[(rank >= 2) & (rank < 6)]
    view.crowding[:] += np.bincount(row[crowd], value[crowd], len(view.best)) / 4
    tied = value > 0.95 * view.best[row]
    view.namesakes[:] += np.bincount(row[tied], minlength=len(view.best))
    return tied | (value >= view.least[row])
