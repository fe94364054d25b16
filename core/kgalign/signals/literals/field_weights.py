"""Estimating what each level of agreement in a field is worth, from matches and random pairs."""

import numpy as np

from kgalign.arrays import Doubles, Floats, Indices
from kgalign.signals.literals.comparison import (
    COMPARED,
    LEVEL,
    MARKS,
    NEARNESS_LEVEL,
    RARITY,
    Compared,
    measure_fields,
)
from kgalign.signals.literals.fields import EQUAL, NEARNESS_LEVELS, FieldWeights
from kgalign.signals.literals.pairing import PathIndex

RANDOM_PAIRS = 3000
# These imagined observations are all that a job of a few records has to go by.
_MATCH_LEVELS = np.array([0.3, 0.1, 0.1, 0.1, 0.1, 0.1, 0.2, 1])
_RANDOM_LEVELS = np.array([1.5, 0.3, 0.1, 0.04, 0.02, 0.01, 0.01, 0.02])
_MATCH_NEARNESS = np.array([0.1, 0.1, *[0.15] * (NEARNESS_LEVELS - 3), 0.6])
_RANDOM_NEARNESS = 1.2 * 0.4 ** np.arange(NEARNESS_LEVELS)
_MATCH_MARKS = np.array([0.8, 0.8, 0.3, 0.1])


def _counts(measures: Floats, measure: int, size: int, belief: Floats | None = None) -> Doubles:
    """(fields, size) how often the measure has each whole value."""
    pair, field = np.nonzero((measures[:, :, COMPARED] > 0) & (measures[:, :, measure] >= 0))
    cell = field * size + measures[pair, field, measure].astype(np.int64)
    weights = None if belief is None else belief[pair]
    return np.bincount(cell, weights, measures.shape[1] * size).reshape(-1, size).astype(np.float64)


def _log_shares(counts: Doubles, prior: Doubles) -> Doubles:
    shares: Doubles = np.log((counts + prior) / (counts + prior).sum(axis=1, keepdims=True))
    return shares


def chance_agreement(given: Compared, indexes: list[PathIndex]) -> tuple[Doubles, Doubles]:
    """Give the log of how often random pairs reach each level, and each level of nearness."""
    fields, random = given.fields, np.random.default_rng(0)
    each = RANDOM_PAIRS // max(len(fields.source), 1)
    ends = [
        records.start.searchsorted(index.draw(paths, each, random).ravel(), "right") - 1
        for records, index, paths in zip(given[:2], indexes, fields[:2], strict=True)
    ]
    pairs = np.unique(np.stack(ends), axis=1).astype(np.int32)
    measures = measure_fields(given, *pairs)
    return (
        _log_shares(_counts(measures, LEVEL, EQUAL + 1), _RANDOM_LEVELS),
        _log_shares(_counts(measures, NEARNESS_LEVEL, NEARNESS_LEVELS), _RANDOM_NEARNESS),
    )


def weigh_fields(
    given: Compared, chance: tuple[Doubles, Doubles], xs: Indices, ys: Indices, belief: Floats
) -> FieldWeights:
    """Estimate the weights from the matches of `xs` with `ys`, each counted by its belief."""
    measures = measure_fields(given, xs, ys)
    levels = _counts(measures, LEVEL, EQUAL + 1, belief)
    by_level = _log_shares(levels, _MATCH_LEVELS)
    by_level[:, :EQUAL] = np.maximum.accumulate((by_level - chance[0])[:, :EQUAL], axis=1)
    nearness = _counts(measures, NEARNESS_LEVEL, NEARNESS_LEVELS, belief)
    by_nearness = np.maximum.accumulate(_log_shares(nearness, _MATCH_NEARNESS) - chance[1], axis=1)
    mark_surprise = -_log_shares(_counts(measures, MARKS, 4, belief), _MATCH_MARKS)

    compared = levels.sum(axis=1)
    as_texts = (levels * by_level).sum(axis=1) + (belief[:, None] * measures[:, :, RARITY]).sum(
        axis=0
    )
    typical = np.maximum(as_texts, (nearness * by_nearness).sum(axis=1)) / np.maximum(compared, 1)
    close = (measures[:, :, LEVEL] >= EQUAL - 3) | (measures[:, :, NEARNESS_LEVEL] >= 3)
    agreed = (belief[:, None] * close).sum(axis=0)
    arrays = by_level, by_nearness, mark_surprise, compared, agreed, typical
    return FieldWeights(*(array.astype(np.float32) for array in arrays))
