"""Two further charges against pairs that rest on their neighbours, unless their texts agree.

The scorers learned from graphs that share about two edges in three, and forgive accordingly. Where
nearly every edge recurs, a pair that lacks a good part of its own is two things of one kind.

Where many entities dangle, so do many that have the same neighbours. The scorer for literals, which
learned from tables too, allows too little for that.
"""

import numpy as np

from kgalign.answer import SIDES
from kgalign.arrays import Floats
from kgalign.matching.prevalence import Prevalence
from kgalign.signals.features import Features

LENIENT, STRICT = 0.8, 0.97
"""The shares of recurring edges at which the charge begins, and at which it is whole."""
CHARGE, DOUBT = 15.0, 5
"""In log-odds, for lacking everything; and the surprise that is imagined to have been explained."""
CAUTION, MOSTLY_MATCHED, WIDEST = 1.4, 0.8, 1.2
"""The second charge is CAUTION times the shortfall from MOSTLY_MATCHED in log-odds, to WIDEST."""


def caution(prevalence: list[Prevalence]) -> float:
    """Give the second charge, for a pair whose texts have nothing in common."""
    shares = [
        side.share[side.band[side.is_open]].mean() for side in prevalence if side.is_open.any()
    ]
    matched = min(float(max(shares, default=1)), MOSTLY_MATCHED)
    shortfall = np.log(MOSTLY_MATCHED / (1 - MOSTLY_MATCHED) * (1 - matched) / matched)
    return CAUTION * min(float(shortfall), WIDEST)


def unlikeness(features: Features) -> Floats:
    unlike: Floats = 1 - features.select(["name_likeness", "description_likeness"]).max(axis=1)
    return unlike


def _of_both(features: Features, name: str) -> Floats:
    return features.select([f"{side}_{name}" for side in SIDES])


def lacking(features: Features) -> Floats | float:
    """Give the share of the charge that each of some pairs of one round is to pay."""
    recurrence = float(_of_both(features.rows(slice(1)), "recurrence").min(initial=STRICT))
    if recurrence <= LENIENT:
        return 0.0
    lacked = _of_both(features, "expected_neighbours").sum(axis=1)
    share: Floats = lacked / (lacked + _of_both(features, "explained").sum(axis=1) + DOUBT)
    share *= unlikeness(features)
    return share * np.float32((recurrence - LENIENT) / (STRICT - LENIENT))
