"""How many rounds to play, and how boldly."""

from collections.abc import Iterator
from dataclasses import replace

from kgalign.matching.prevalence import Prevalence
from kgalign.matching.rounds import Matching
from kgalign.signals.signal import Plan

ORDINARY = Plan(keep=12, least=5)
LAST = Plan(keep=18, least=10, strays=6, thorough=True, settling=True)
LAST_COST = 3
"""In ordinary rounds."""
SCARCE = 0.03
"""Starting from a smaller share of the smaller graph than this calls for optimism."""
OPTIMISM = 3.0
SPREADING = 1.04
"""Matches are still spreading while their total belief grows by this factor in a round."""
SHEDDING = 0.97
MOST_SPREADING = 24
FADING, SETTLING = 3, 3
STRAYS = 4


def schedule(matching: Matching, rounds: int | None, top_k: int) -> Iterator[tuple[Plan, float]]:
    """Each round's plan, and a guess at the share of the work done before it.

    The caller plays each plan before asking for the next.
    """
    scarce = _has_edges(matching) and _belief(matching) < enough(matching.prevalence)
    last = replace(LAST, keep=max(LAST.keep, top_k), least=max(LAST.least, top_k))
    done = 0.0
    for plan, done in _plans(matching, rounds and rounds - 1, scarce):
        yield plan, done
    if scarce and not rounds and (matching.probability > 0.5).sum() < enough(matching.prevalence):
        # Boldness led nowhere, and what little it found may only be confirming itself.
        matching.restart()
        yield from ((plan, done) for plan, _ in _plans(matching, None, False))
    yield last, done + (1 - done) / (1 + LAST_COST)


def enough(prevalence: list[Prevalence]) -> float:
    """The fewest matches that spread without optimism."""
    return SCARCE * min(int(side.is_open.sum()) for side in prevalence)


def _has_edges(matching: Matching) -> bool:
    return all(side.degree.any() for side in matching.prevalence)


def _belief(matching: Matching) -> float:
    return len(matching.seeds) + float(matching.probability.sum())


def _plans(matching: Matching, rounds: int | None, scarce: bool) -> Iterator[tuple[Plan, float]]:
    """All but the last round."""
    bold = replace(ORDINARY, optimism=OPTIMISM * scarce)
    fading = range(FADING * scarce, 0, -1)
    ending = [replace(bold, optimism=OPTIMISM * left / (FADING + 1)) for left in fading]
    ending += [replace(ORDINARY, strays=STRAYS, settling=True)] * (
        SETTLING + 3 * scarce if _has_edges(matching) else 1
    )
    if rounds is not None:
        ending = ending[max(len(ending) - rounds, 0) :]
    later, usual, played = len(ending) + LAST_COST, 8 if scarce else 3, 0
    while played < (MOST_SPREADING if rounds is None else rounds - len(ending)):
        before = _belief(matching)
        yield bold, played / (max(usual, played + 1) + later)
        played += 1
        # Without edges, a fall is the job's model shedding look-alikes, and that may go on.
        shedding = not _has_edges(matching) and _belief(matching) < SHEDDING * before
        if rounds is None and _belief(matching) < SPREADING * before and not shedding:
            break
    for done, plan in enumerate(ending, played):
        yield plan, done / (played + later)
