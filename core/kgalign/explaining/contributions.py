"""Sharing a pair's log-odds among kinds of evidence, by their Shapley values."""

from collections.abc import Callable
from math import comb

import numpy as np

from kgalign.arrays import Floats
from kgalign.signals.literals.fields import FIELD_FEATURES
from kgalign.signals.literals.likeness import LIKENESS_FEATURES
from kgalign.signals.structure.comparison import SKETCH_FEATURES
from kgalign.signals.structure.profiles import RELATION_FEATURES
from kgalign.signals.structure.witnesses import WITNESS_FEATURES

PRIOR, SHARED, MISSING = "prior", "shared neighbours", "missing neighbours"
KINDS = {
    SHARED: (*WITNESS_FEATURES, "source_overlap", "target_overlap"),
    MISSING: (
        *(
            f"{side}_{trait}_neighbours"
            for side in ("source", "target")
            for trait in ("matched", "expected")
        ),
        "contradictions",
    ),
    "relations used": (
        *RELATION_FEATURES[:-1],
        "source_expected_relations",
        "target_expected_relations",
        "size_gap",
    ),
    "wider surroundings": SKETCH_FEATURES,
    "names": tuple(f"name_{name}" for name in LIKENESS_FEATURES),
    "values": (*(f"description_{name}" for name in LIKENESS_FEATURES), *FIELD_FEATURES),
}


def contributions(
    scorer: Callable[[Floats], Floats], names: list[str], features: Floats
) -> dict[str, float]:
    """They sum to the log-odds. The prior is what is left with every kind's features at zero."""
    masks = {kind: np.isin(names, own) for kind, own in KINDS.items()}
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
