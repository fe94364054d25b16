"""A further charge for missing neighbours, where the two graphs are close to being copies.

The scorers learned from graphs that share about two edges in three, and forgive accordingly. Where
nearly every edge recurs, a pair that lacks a good part of its own is two things of one kind, unless
their texts say otherwise.
"""

import numpy as np

from kgalign.answer import SIDES
from kgalign.arrays import Floats
from kgalign.signals.features import Features

LENIENT, STRICT = 0.8, 0.97
"""The shares of recurring edges at which the charge begins, and at which it is whole."""
CHARGE, DOUBT = 15.0, 5
"""In log-odds, for lacking everything; and the surprise that is imagined to have been explained."""


def _of_both(features: Features, name: str) -> Floats:
    return features.select([f"{side}_{name}" for side in SIDES])


def lacking(features: Features) -> Floats | float:
    """Give the share of the charge that each of some pairs of one round is to pay."""
    recurrence = float(_of_both(features.rows(slice(1)), "recurrence").min(initial=STRICT))
    if recurrence <= LENIENT:
        return 0.0
    lacked = _of_both(features, "expected_neighbours").sum(axis=1)
    share: Floats = lacked / (lacked + _of_both(features, "explained").sum(axis=1) + DOUBT)
    share *= 1 - features.select(["name_likeness", "description_likeness"]).max(axis=1)
    return share * np.float32((recurrence - LENIENT) / (STRICT - LENIENT))
