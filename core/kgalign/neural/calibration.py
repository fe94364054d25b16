"""What the held-out seeds say about a job's probabilities."""

from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Floats
from kgalign.neural.comparing import Embedded, among
from kgalign.task import Pairs

DOUBT = 0.5
"""Added to counts of held-out seeds, so that a few of them cannot decide everything."""
CONFIDENCE_POWER = 4


@dataclass(frozen=True)
class Calibration:
    trust: float
    """Multiplies every probability: right matches of held-out seeds over claimed ones, up to 1."""
    counterparts: float
    """How many pairs of counterparts there seem to be besides the seeds, found or not."""


def calibrate(embedded: Embedded, pairs: Pairs, probability: Floats) -> Calibration:
    nodes, held_out = embedded.graph.nodes, embedded.held_out
    right = among(pairs, held_out, nodes)
    is_held = np.zeros(nodes, np.float32)
    is_held[held_out] = 0.5
    held = is_held[pairs.source] + is_held[pairs.target]
    # Weighing by the probability judges the claims that decide verdicts.
    earned, claimed = probability[right].sum(), (held * probability**2).sum()
    trust = min(1.0, (earned + DOUBT**2) / (claimed + DOUBT**2))

    # Held-out seeds all have counterparts, so how often they are found scales up what was found.
    # Of two such estimates the higher is used: lack of evidence is not proof of dangling.
    others, confident = held == 0, probability**CONFIDENCE_POWER
    seeds = len(held_out) + DOUBT
    by_candidates = trust * probability[others].sum() * seeds / (right.sum() + DOUBT)
    by_confidence = confident[others].sum() * seeds / ((held * confident).sum() + DOUBT)
    return Calibration(float(trust), float(max(by_candidates, by_confidence)))


def dangling_if_unmatched(calibration: Calibration, found: float, entities: int) -> float:
    """The chance of no counterpart for one of a side's non-seeds whose candidates are all wrong."""
    unfound = max(calibration.counterparts - found, 0)
    return float(np.clip(1 - unfound / max(entities - found, 1e-9), 0, 1))
