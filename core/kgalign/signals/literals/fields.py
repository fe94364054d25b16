"""Which attributes correspond, and what their agreeing is worth (Fellegi and Sunter's weights).

A *field* is a source path with a target path. Its weight at each level of likeness is the log of
how much more often matched nodes reach that level than nodes taken at random.
"""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices
from kgalign.compute import inline, kernel
from kgalign.packed import run_starts
from kgalign.signals.literals.grams import Vectors
from kgalign.signals.literals.overlap import Noted, cosines, overlap
from kgalign.signals.literals.records import Records
from kgalign.sorting import ranges, sorted_order

FIELD_FEATURES = (
    "own_for",
    "own_against",
    "reached_for",
    "reached_against",
    "best_field",
    "fields_compared",
    "fields_equal",
)
BOUNDS = np.array([0.12, 0.25, 0.4, 0.55, 0.75], np.float32)
EQUAL = len(BOUNDS) + 1
"""The level of equal texts, above those that BOUNDS divides."""
_MATCHED_PRIOR = np.array([0.4, 0.1, 0.1, 0.1, 0.1, 0.2, 1], np.float32)
_RANDOM_PRIOR = np.array([1.5, 0.3, 0.1, 0.04, 0.02, 0.01], np.float32)
MOST_FIELDS = 96
MOST_COMPARISONS = 400_000
"""Pairs of facts looked at to find the fields."""


class Fields(NamedTuple):
    source: Indices
    """(fields,) paths, ascending."""
    target: Indices
    weight: Floats
    """(fields, EQUAL + 1) at EQUAL, before the text's own rarity is added."""
    compared: Floats
    """(fields,) sampled matches that have the field."""
    agreed: Floats
    """(fields,) those whose texts are equal or nearly."""


def _levels(vectors: Vectors, left: Indices, right: Indices) -> Indices:
    level = BOUNDS.searchsorted(cosines(vectors, left, right))
    return np.where(left == right, EQUAL, level).astype(np.int32)


def learn_fields(
    source: Records, target: Records, vectors: Vectors, xs: Indices, ys: Indices
) -> Fields:
    """From matched nodes `xs` and `ys`, in random order."""
    rows, columns = np.diff(source.start)[xs], np.diff(target.start)[ys]
    counts = rows * columns
    counts[counts.cumsum() > MOST_COMPARISONS] = 0
    pair, cell = ranges(np.zeros_like(counts), counts)
    i = source.start[xs[pair]] + cell // columns[pair]
    j = target.start[ys[pair]] + cell % columns[pair]
    level = _levels(vectors, source.text[i], target.text[j])

    # Of a field's several values in one match, the likest pair counts.
    order = sorted_order(source.path[i], target.path[j], pair.astype(np.int32), EQUAL - level)
    best = order[run_starts(source.path[i[order]], target.path[j[order]], pair[order])]
    i, j, level = i[best], j[best], level[best]
    first = run_starts(source.path[i], target.path[j])
    compared = np.diff(first, append=len(i))
    field = np.repeat(np.arange(len(first)), compared)
    close = level >= EQUAL - 2
    agreed = np.bincount(field, close, len(first))
    surprise = np.bincount(
        field, close * -np.log(np.maximum(source.share[i], target.share[j])), len(first)
    )
    worth = surprise * agreed / (compared + 3) * (agreed >= np.maximum(2, 0.08 * compared))

    chosen = np.zeros(len(first), np.bool_)
    ranked = np.argsort(-worth, kind="stable")
    for path in (source.path[i[first]], target.path[j[first]]):
        chosen[ranked[np.unique(path[ranked], return_index=True)[1]]] = True
    kept = np.sort(ranked[(chosen & (worth > 0))[ranked]][:MOST_FIELDS])

    field, row = ranges(first[kept], compared[kept])
    other = np.where(row + 1 == (first + compared)[kept][field], first[kept][field], row + 1)
    by_chance = _levels(vectors, source.text[i[row]], target.text[j[other]])
    matched, random = (
        np.bincount(field * (EQUAL + 1) + levels, minlength=len(kept) * (EQUAL + 1)).reshape(
            -1, EQUAL + 1
        )
        for levels in (level[row], by_chance)
    )
    weight = np.log((matched + _MATCHED_PRIOR) / (compared[kept, None] + 2))
    weight[:, :EQUAL] -= np.log((random[:, :EQUAL] + _RANDOM_PRIOR) / (compared[kept, None] + 2))
    weight[:, :EQUAL] = np.maximum.accumulate(weight[:, :EQUAL], axis=1)
    figures = (array.astype(np.float32) for array in (weight, compared[kept], agreed[kept]))
    return Fields(source.path[i[first[kept]]], target.path[j[first[kept]]], *figures)


class Compared(NamedTuple):
    source: Records
    target: Records
    vectors: Vectors
    fields: Fields


@inline
def _weigh(given: Compared, field: int, i: int, y: int, noted: Noted, best: Floats) -> None:
    """Raise `best`, a weight and a flag of equality, by a source fact against a target's own."""
    source, target, vectors, fields = given
    for j in range(target.start[y], target.start[y + 1]):
        if target.path[j] != fields.target[field]:
            continue
        rarity = -np.log(max(source.share[i], target.share[j]))
        if source.text[i] == target.text[j]:
            best[0], best[1] = max(best[0], fields.weight[field, EQUAL] + rarity, 0), 1
        else:
            cosine, level = overlap(vectors, source.text[i], target.text[j], noted)[0], 0
            for bound in BOUNDS:
                level += cosine > bound
            best[0] = max(best[0], min(fields.weight[field, level], rarity))


@kernel
def compare_fields(
    given: Compared,
    sources: Indices,
    targets: Indices,
    noted: Noted,
    best: Floats,
    weights: Floats,
    features: Floats,
) -> None:
    """Write FIELD_FEATURES, a source at a time. `best` is working space of (pairs, 2).

    For a single pair, `weights` is left holding the weight of each field that it has.
    """
    source, target, _, fields = given
    features[:], end = 0, 0
    while end < len(sources):
        begin, x = end, sources[end]
        while end < len(sources) and sources[end] == x:
            end += 1
        first, last = source.start[x], source.start[x + 1]
        for field in range(len(fields.source)):
            while first < last and source.path[first] < fields.source[field]:
                first += 1
            if first == last or source.path[first] != fields.source[field]:
                continue
            best[begin:end, 0], best[begin:end, 1], i = -np.inf, 0, first
            while i < last and source.path[i] == fields.source[field]:
                for pair in range(begin, end):
                    _weigh(given, field, i, targets[pair], noted, best[pair])
                i += 1
            reached = source.depth[fields.source[field]] + target.depth[fields.target[field]] > 0
            for pair in range(begin, end):
                weight, out = best[pair, 0], features[pair]
                if weight > -np.inf:
                    weights[field] = weight
                    out[2 * reached + (weight < 0)] += abs(weight)
                    out[4], out[5], out[6] = max(out[4], weight), out[5] + 1, out[6] + best[pair, 1]
