"""Pairing the columns of two graphs, by how well they agree among the matches."""

from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Doubles, Flags, Indices, Offsets
from kgalign.packed import pair_keys, run_starts, unpaired
from kgalign.signals.literals.corpus import Corpus
from kgalign.signals.literals.fields import Fields
from kgalign.signals.literals.overlap import overlaps
from kgalign.signals.literals.records import Records
from kgalign.signals.literals.values.value_types import NUMBER, TYPES
from kgalign.sorting import maxima, offsets, ranges, sorted_order

MOST_FIELDS = 96
MOST_COMPARISONS = 150_000
"""The most pairs of facts that are looked at to find the fields."""
CLOSE_COSINE, CONTAINED = 0.55, 0.8
"""Two texts agree if their cosine is above the one, or if the other share of either is in both."""
NEAR = 0.1
"""Two quantities agree if they are within this share of the distance of random ones."""
LEAST_TRANSLATED, LEAST_CORRELATION = 3, 0.6
"""Two values translate each other if so many matches have them, and they correlate so well."""


@dataclass(frozen=True, eq=False)
class PathIndex:
    """One graph's facts by path, for drawing some at random."""

    start: Offsets
    """(paths + 1,)"""
    fact: Indices

    @classmethod
    def of(cls, records: Records) -> "PathIndex":
        return cls(offsets(records.path, len(records.depth)), sorted_order(records.path))

    def has(self, paths: Indices) -> Flags:
        return self.start[paths + 1] > self.start[paths]

    def draw(self, paths: Indices, count: int, random: np.random.Generator) -> Indices:
        """(paths, count) facts."""
        bounds = self.start[paths, None], self.start[paths + 1, None]
        return self.fact[random.integers(*bounds, (len(paths), count))]


def _distances(corpus: Corpus, i: Indices | Offsets, j: Indices | Offsets) -> Doubles:
    """Between facts of the source and of the target. NaN unless they are quantities of one type."""
    a, b, values = corpus.source.text[i], corpus.target.text[j], corpus.values
    alike = (values.type[a] == values.type[b]) & (values.type[a] >= NUMBER)
    distance = np.full(a.shape, np.nan)
    distance[alike] = np.linalg.norm(values.position[a[alike]] - values.position[b[alike]], axis=1)
    return distance


def _spreads(corpus: Corpus, drawn: list[Indices]) -> Doubles:
    """Give the median distance of each row's unequal quantities, or 1 if it has none."""
    distance = _distances(corpus, *drawn)
    distance = np.sort(np.where(distance > 0, distance, np.inf), axis=1)
    middle = distance[np.arange(len(distance)), np.isfinite(distance).sum(axis=1) // 2]
    return np.where(np.isfinite(middle), middle, 1)


def _repeats(field: Indices, *keys: Indices) -> Doubles:
    """Count for each row the rows of its field that have the same keys."""
    order = sorted_order(field, *keys)
    sizes = np.diff(run_starts(*(column[order] for column in (field, *keys))), append=len(order))
    repeats = np.empty(len(order))
    repeats[order] = np.repeat(sizes, sizes)
    return repeats


def _translated(field: Indices, a: Indices, b: Indices) -> Flags:
    """Flag the rows whose two values go together, as `GB` and `United Kingdom` do."""
    both = _repeats(field, a, b)
    own, other, total = _repeats(field, a), _repeats(field, b), np.bincount(field)[field]
    variance = own * other * (total - own) * (total - other)
    correlated = both * total - own * other > LEAST_CORRELATION * np.sqrt(variance)
    translated: Flags = (a != b) & (both >= LEAST_TRANSLATED) & correlated
    return translated


def pair_columns(
    corpus: Corpus,
    indexes: list[PathIndex],
    matches: tuple[Indices, Indices],
    stated: Offsets,
    namesakes: Offsets,
) -> Fields:
    """Give each path the one in the other graph that tells most about the `matches`.

    The matches come in random order. Fields are given as `pair_keys` of their paths. Those that
    the user has `stated` are kept, and their paths get no others. `namesakes` are columns of the
    same name, which are paired unless the matches show something better.
    """
    source, target, values, (xs, ys) = corpus.source, corpus.target, corpus.values, matches
    rows, columns = np.diff(source.start)[xs], np.diff(target.start)[ys]
    counts = rows * columns
    counts[counts.cumsum() > MOST_COMPARISONS] = 0
    pair, cell = ranges(np.zeros_like(counts), counts)
    i = source.start[xs[pair]] + cell // columns[pair]
    j = target.start[ys[pair]] + cell % columns[pair]
    seen = pair_keys(source.path[i], target.path[j])
    keys = np.unique(np.concatenate([seen, stated, namesakes]))
    keys = keys[indexes[0].has(unpaired(keys)[0]) & indexes[1].has(unpaired(keys)[1])]
    paths, field = unpaired(keys), keys.searchsorted(seen).astype(np.int32)

    def drawn(chosen: Offsets | slice, count: int) -> list[Indices]:
        random = np.random.default_rng(0)
        return [ix.draw(own[chosen], count, random) for ix, own in zip(indexes, paths, strict=True)]

    a, b = values.key[source.text[i]], values.key[target.text[j]]
    cosine, *covered = overlaps(values.grams.vectors, source.text[i], target.text[j]).T
    rarity = -np.log(np.maximum(source.share[i], target.share[j]))
    translated = _translated(field, a, b)
    distance = _distances(corpus, i, j) / _spreads(corpus, drawn(slice(None), 15))[field]
    degrees = (
        a == b,
        0.9 * (cosine > CLOSE_COSINE),
        0.8 * translated,
        0.6 * (np.maximum(*covered) > CONTAINED),
        0.9 * (distance < NEAR) * np.minimum(-np.log(distance + 1e-9) / (rarity + 1e-9), 1),
    )
    agreement = np.fmax.reduce(degrees).astype(np.float32)

    # Of a field's several values in one match, the best two count.
    order = sorted_order(field, pair.astype(np.int32))
    starts = run_starts(field[order], pair[order])
    owner = field[order[starts]]
    group = np.repeat(np.arange(len(starts), dtype=np.int32), np.diff(starts, append=len(order)))
    agrees, surprise = (
        maxima(group, v[order], len(starts)) for v in (agreement, agreement * rarity)
    )
    compared, agreed = (np.bincount(owner, v, len(keys)) for v in (None, agrees > 0))
    worth = np.bincount(owner, surprise, len(keys)) * agreed / (compared + 3)
    worth *= agreed >= np.maximum(min(2, len(xs)), 0.15 * compared)

    worth += np.isin(keys, namesakes) * (1e-3 + worth)
    is_stated = np.isin(keys, stated)
    chosen = is_stated.copy()
    for own, named in zip(paths, unpaired(stated), strict=True):
        worth[np.isin(own, named) & ~is_stated] = 0
    ranked = np.lexsort((-worth, ~is_stated))
    for own in paths:
        chosen[ranked[np.unique(own[ranked], return_index=True)[1]]] = True
    kept = ranked[(chosen & (is_stated | (worth > 0)))[ranked]][:MOST_FIELDS]

    samples = drawn(kept, 301)
    types = values.type[np.hstack([source.text[samples[0]], target.text[samples[1]]])]
    translated &= np.isin(field, kept)
    return Fields(
        paths[0][kept],
        paths[1][kept],
        (types[:, :, None] == np.arange(len(TYPES))).sum(axis=1).argmax(axis=1).astype(np.uint8),
        _spreads(corpus, samples).astype(np.float32),
        np.isin(kept, field[translated]),
        np.unique(pair_keys(a[translated], b[translated])),
    )
