"""Sharing a pair's log-odds among kinds of evidence, by their Shapley values."""

from collections.abc import Callable
from math import comb

import numpy as np

from kgalign.arrays import Floats
from kgalign.signals.signal import Evidence

PRIOR = "prior"


def contributions(
    scorer: Callable[[Floats], Floats], evidence: list[Evidence], features: Floats
) -> dict[str, float]:
    """They sum to the log-odds. The prior is what is left with every kind's features at zero."""
    names = [name for part in evidence for name in part.names()]
    masks = {kind: np.isin(names, own) for part in evidence for kind, own in part.kinds().items()}
    masks = {kind: mask for kind, mask in masks.items() if features[mask].any()}
    subsets = np.arange(1 << len(masks))
    rows = np.tile(features, (len(subsets), 1))
    for bit, mask in enumerate(masks.values()):
        rows[np.ix_(subsets >> bit & 1 == 0, mask)] = 0
    log_odds = scorer(rows)
    shares = {PRIOR: float(log_odds[0])}
    for bit, kind in enumerate(masks):
        without = subsets[subsets >> bit & 1 == 0]
        orders = [
            len(masks) * comb(len(masks) - 1, int(size)) for size in np.bitwise_count(without)
        ]
        shares[kind] = float(((log_odds[without | 1 << bit] - log_odds[without]) / orders).sum())
    return shares
