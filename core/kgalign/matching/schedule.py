"""How many rounds to play, and how boldly."""

from collections.abc import Iterator

from kgalign.matching.rounds import Matching, Plan

KEEP, LAST_KEEP = 8, 12
SCARCE = 0.03
"""Starting from a smaller share of the smaller graph than this calls for optimism."""
OPTIMISM = 3.0
SPREADING = 1.04
"""Matches are still spreading while their total belief grows by this factor in a round."""
MOST_SPREADING = 24
FADING, SETTLING = 4, 2


def schedule(matching: Matching, rounds: int | None, top_k: int) -> Iterator[tuple[Plan, float]]:
    """Each round's plan, and a guess at the share of the work done before it.

    The caller plays each plan before asking for the next.
    """

    def belief() -> float:
        return len(matching.seeds) + float(matching.probability.sum())

    scarce = belief() < SCARCE * min(side.is_open.sum() for side in matching.prevalence)
    optimism = OPTIMISM * scarce
    ending = [Plan(KEEP, optimism * left / (FADING + 1)) for left in range(FADING * scarce, 0, -1)]
    ending += [Plan(KEEP)] * SETTLING
    ending += [Plan(max(LAST_KEEP, top_k), thorough=True)]
    ending = ending[-rounds:] if rounds else ending
    # The thorough round costs about three of the others.
    later, expected, played = len(ending) + 2, 12 if scarce else 4, 0
    for played in range(1, 1 + (rounds - len(ending) if rounds else MOST_SPREADING)):
        before = belief()
        yield Plan(KEEP, optimism), (played - 1) / (max(expected, played + 1) + later)
        if not rounds and belief() < SPREADING * before:
            break
    for done, plan in enumerate(ending, played):
        yield plan, done / (min(max(expected, played + 1), played + 1) + later)
