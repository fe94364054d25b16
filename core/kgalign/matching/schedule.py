"""How many rounds to play, and how boldly."""

from collections.abc import Iterator
from dataclasses import replace

from kgalign.matching.rounds import Matching
from kgalign.signals.signal import Plan

ORDINARY = Plan(keep=12, least=5)
LAST = Plan(keep=18, least=10, strays=6, thorough=True)
LAST_COST = 3
"""In ordinary rounds."""
SCARCE = 0.03
"""Starting from a smaller share of the smaller graph than this calls for optimism."""
OPTIMISM = 3.0
SPREADING = 1.04
"""Matches are still spreading while their total belief grows by this factor in a round."""
MOST_SPREADING = 24
FADING, SETTLING = 3, 3
STRAYS = 4


def schedule(matching: Matching, rounds: int | None, top_k: int) -> Iterator[tuple[Plan, float]]:
    """Each round's plan, and a guess at the share of the work done before it.

    The caller plays each plan before asking for the next.
    """

    def belief() -> float:
        return len(matching.seeds) + float(matching.probability.sum())

    scarce = belief() < SCARCE * min(int(side.is_open.sum()) for side in matching.prevalence)
    bold = replace(ORDINARY, optimism=OPTIMISM * scarce)
    fading = range(FADING * scarce, 0, -1)
    ending = [replace(bold, optimism=OPTIMISM * left / (FADING + 1)) for left in fading]
    ending += [replace(ORDINARY, strays=STRAYS)] * (SETTLING + 3 * scarce)
    ending += [replace(LAST, keep=max(LAST.keep, top_k), least=max(LAST.least, top_k))]
    ending = ending[-rounds:] if rounds else ending
    later, usual, played = len(ending) - 1 + LAST_COST, 8 if scarce else 3, 0
    while played < (rounds - len(ending) if rounds else MOST_SPREADING):
        before = belief()
        yield bold, played / (max(usual, played + 1) + later)
        played += 1
        if not rounds and belief() < SPREADING * before:
            break
    for done, plan in enumerate(ending, played):
        yield plan, done / (played + later)
