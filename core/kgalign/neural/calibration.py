"""What the held-out seeds say about a job's probabilities.

They all have counterparts, so how often they are found scales up what was found among the rest.
"""

from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Floats
from kgalign.neural.comparing import Embedded, among, probabilities
from kgalign.task import Pairs

DOUBT = 0.5
"""Added to counts of held-out seeds, so that a few of them cannot decide everything."""
CONFIDENCE_POWER = 4
"""Picks out the confident pairs, whose probabilities carry over best from job to job."""
LIFTS = np.arange(0.25, 3.01, 0.25, dtype=np.float32)


@dataclass(frozen=True)
class Calibration:
    lift: float
    """To add to the log-odds, if the scorer is too cautious for this job."""
    trust: float
    """To multiply the probabilities by, if it is too bold: right claims over all, up to 1."""
    counterparts: float
    """How many pairs of counterparts there seem to be besides the seeds, found or not."""


def calibrate(embedded: Embedded, pairs: Pairs, log_odds: Floats) -> Calibration:
    nodes, held_out = embedded.graph.nodes, embedded.held_out
    right = among(pairs, held_out, nodes)
    is_held = np.zeros(nodes, np.float32)
    is_held[held_out] = 0.5
    held = is_held[pairs.source] + is_held[pairs.target]
    others = held == 0

    # Claims are weighed by their probability, which judges the ones that decide verdicts.
    def trust(chance: Floats) -> float:
        return float((chance[right].sum() + DOUBT**2) / ((held * chance**2).sum() + DOUBT**2))

    probability = probabilities(embedded, pairs, log_odds)
    trusted, confident = min(trust(probability), 1), probability**CONFIDENCE_POWER
    sure = (held * confident).sum() + DOUBT
    # Confident pairs are taken to be right about halfway between their claim and always.
    per_seed = (confident * np.sqrt(probability))[others].sum() / sure
    # A lift must hold even if the count of counterparts is half a standard error too high.
    at_least = per_seed * (1 - np.sqrt(max(1 / sure - 1 / (len(held_out) + DOUBT), 0)) / 2)
    lift = 0.0
    for tried in LIFTS:
        lifted = probabilities(embedded, pairs, log_odds + tried)
        if trust(lifted) < 1 or (lifted[others] ** 2).sum() >= at_least * lifted[right].sum():
            break
        lift, probability = float(tried), lifted

    # Of two estimates the higher is used: lack of evidence is not proof of dangling.
    by_candidates = trusted * probability[others].sum() / (right.sum() + DOUBT)
    by_confidence = confident[others].sum() / sure
    counterparts = max(by_candidates, by_confidence) * (len(held_out) + DOUBT)
    return Calibration(lift, trusted, float(counterparts))


def dangling_if_unmatched(calibration: Calibration, found: float, entities: int) -> float:
    """The chance of no counterpart for one of a side's non-seeds whose candidates are all wrong."""
    unfound = max(calibration.counterparts - found, 0)
    return float(np.clip(1 - unfound / max(entities - found, 1e-9), 0, 1))
