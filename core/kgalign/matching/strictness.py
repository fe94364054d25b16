"""A further charge for missing neighbours, where the two graphs are close to being copies.

The scorers learned from graphs that share about two edges in three, and forgive accordingly. Where
nearly every edge recurs, a pair that lacks a good part of its own is two things of one kind, unless
their texts say otherwise.
"""

import numpy as np

from kgalign.arrays import Floats
from kgalign.signals.literals import signal as literals
from kgalign.signals.registry import AllEvidence
from kgalign.signals.structure import signal as structure

LENIENT, STRICT = 0.8, 0.97
"""The shares of recurring edges at which the charge begins, and at which it is whole."""
CHARGE, DOUBT = 15.0, 5
"""In log-odds, for lacking everything; and the surprise that is imagined to have been explained."""

_FEATURES = (*structure.FEATURES, *literals.FEATURES)
_RECURRENCE, _LACKED, _EXPLAINED = (
    [_FEATURES.index(f"{side}_{name}") for side in ("source", "target")]
    for name in ("recurrence", "expected_neighbours", "explained")
)
_LIKENESS = [_FEATURES.index(f"{view}_likeness") for view in literals.VIEWS]


def lacking(features: Floats, evidence: AllEvidence) -> Floats | float:
    """The share of the charge that each of some pairs of one round is to pay."""
    recurrence = float(features[:1, _RECURRENCE].min(initial=STRICT))
    if recurrence <= LENIENT:
        return 0.0
    lacked, explained = (features[:, columns].sum(axis=1) for columns in (_LACKED, _EXPLAINED))
    share: Floats = lacked / (lacked + explained + DOUBT)
    if evidence.literals:
        share *= 1 - features[:, _LIKENESS].max(axis=1)
    return share * np.float32((recurrence - LENIENT) / (STRICT - LENIENT))
