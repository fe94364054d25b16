"""Sharing a pair's log-odds among kinds of evidence, by their Shapley values."""

from math import comb

import numpy as np

from kgalign.matching.scorer import Scorer
from kgalign.signals.features import Features
from kgalign.signals.registry import AllEvidence

PRIOR = "prior"


def contributions(scorer: Scorer, evidence: AllEvidence, pair: Features) -> dict[str, float]:
    """They sum to the log-odds. The prior is what is left with every kind's features at zero."""
    kinds = {kind: own for part in evidence.parts for kind, own in part.kinds().items()}
    masks = {kind: np.isin(pair.names, own) for kind, own in kinds.items()}
    masks = {kind: mask for kind, mask in masks.items() if pair.values[0, mask].any()}
    subsets = np.arange(1 << len(masks))
    rows = np.tile(pair.values, (len(subsets), 1))
    for bit, mask in enumerate(masks.values()):
        rows[np.ix_(subsets >> bit & 1 == 0, mask)] = 0
    log_odds = scorer.log_odds(Features(pair.names, rows))
    shares = {PRIOR: float(log_odds[0])}
    for bit, kind in enumerate(masks):
        without = subsets[subsets >> bit & 1 == 0]
        orders = [
            len(masks) * comb(len(masks) - 1, int(size)) for size in np.bitwise_count(without)
        ]
        shares[kind] = float(((log_odds[without | 1 << bit] - log_odds[without]) / orders).sum())
    return shares
