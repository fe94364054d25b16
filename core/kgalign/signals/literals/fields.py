"""Fields: the pairs of columns that are compared, and what each degree of agreement is worth.

A field is a path of the source with a path of the target. As in Fellegi and Sunter's model, the
weight of a level of agreement is the log of how much more often matches reach it than others do.
"""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Codes, Flags, Floats, Indices, Offsets

COSINE_BOUNDS = np.array([0.12, 0.25, 0.4, 0.55, 0.75], np.float32)
"""These divide the lower levels of agreement between texts."""
ONE_EDIT = len(COSINE_BOUNDS) + 1
EQUAL = ONE_EDIT + 1
NEARNESS_LEVELS = 11
"""Quantities are nearer by half a power of ten at each level. The last has no limit."""
NO_MARKS, SAME_MARKS, EXTRA_MARKS, OTHER_MARKS = range(4)
"""How two texts' marks compare: `Rocky 2` has one more than `Rocky`, and `Rocky 3` another."""


class Fields(NamedTuple):
    """The fields, the most telling first."""

    source: Indices
    """(fields,) paths."""
    target: Indices
    type: Codes
    """(fields,) the commonest type of the values."""
    spread: Floats
    """(fields,) the usual distance between two quantities taken at random."""
    translates: Flags
    """(fields,) some of the field's values are in `translations`."""
    translations: Offsets
    """The keys of values that are spelled differently and go together, as ascending `pair_keys`."""


class FieldWeights(NamedTuple):
    by_level: Floats
    """(fields, EQUAL + 1) at EQUAL, the value's own rarity is still to be added."""
    by_nearness: Floats
    """(fields, NEARNESS_LEVELS)"""
    mark_surprise: Floats
    """(fields, 4) minus the log of the share of matches whose marks compare in each way."""
    compared: Floats
    """(fields,) the number of sampled matches that have the field."""
    agreed: Floats
    """(fields,) those whose values are equal or nearly."""
    typical: Floats
    """(fields,) the mean weight that a match gets from the field."""


def no_weights(fields: Fields) -> FieldWeights:
    count = len(fields.source)
    tables = (np.zeros((count, size), np.float32) for size in (EQUAL + 1, NEARNESS_LEVELS, 4))
    return FieldWeights(*tables, *np.zeros((3, count), np.float32))
