"""Applying a scorer to the evidence: the log-odds of pairs, and the chances that nodes dangle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgalign.answer import Side
from kgalign.arrays import Floats
from kgalign.matching.network import logistic
from kgalign.matching.scorer import Scorer
from kgalign.sharding import Piece, sharded
from kgalign.signals.features import Features
from kgalign.signals.registry import AllEvidence
from kgalign.signals.signal import Evidence
from kgalign.sorting import maxima, sums
from kgalign.task import Pairs
from kgalign.threads import in_parallel, shares

BLOCK = 2048
"""The most rows whose features exist at one time in a thread."""
SHARD = 16 * BLOCK
"""The fewest pairs that are worth sending to another worker."""
HOPELESS = -15.0
"""The log-odds of a node's best candidate, when it has none."""


def feature_blocks(parts: list[Evidence], pairs: Pairs) -> Iterator[tuple[slice, Features]]:
    """Give the pairs' features a block at a time. Each block may overwrite the one before."""
    parts = [part for part in parts if part.names()]
    writers, rows = [part.writer() for part in parts], min(BLOCK, len(pairs))
    blocks = [Features(p.names(), np.empty((rows, len(p.names())), np.float32)) for p in parts]
    for first in range(0, len(pairs), BLOCK):
        some = pairs[first : first + BLOCK]
        filled = [Features(block.names, block.values[: len(some)]) for block in blocks]
        for write, block in zip(writers, filled, strict=True):
            write(some.source, some.target, block.values)
        nothing = Features((), np.zeros((len(some), 0), np.float32))
        yield slice(first, first + len(some)), nothing.beside(*filled)


def pair_features(parts: list[Evidence], pairs: Pairs) -> Features:
    """Give the features of a few pairs, all at once."""
    names = tuple(name for part in parts for name in part.names())
    values = np.empty((len(pairs), len(names)), np.float32)

    def work(share: tuple[int, int]) -> None:
        for rows, block in feature_blocks(parts, pairs[slice(*share)]):
            values[slice(*share)][rows] = block.values

    in_parallel(work, shares(len(pairs)))
    return Features(names, values)


class Scoring(NamedTuple):
    scorer: Scorer
    evidence: AllEvidence
    pairs: Pairs


def scored(given: Scoring, first: int, last: int) -> list[Piece]:
    pairs = given.pairs[first:last]
    log_odds, support = np.empty(len(pairs), np.float32), np.empty(len(pairs), np.float32)

    def work(share: tuple[int, int]) -> None:
        own = slice(*share)
        for rows, features in feature_blocks(given.evidence.parts, pairs[own]):
            log_odds[own][rows] = given.scorer.log_odds(features)
            support[own][rows] = features.column("shared")

    in_parallel(work, shares(len(pairs)))
    return [(log_odds, support)]


def score_pairs(scorer: Scorer, evidence: AllEvidence, pairs: Pairs) -> tuple[Floats, Floats]:
    """Give each pair's log-odds, and its support: the belief in the neighbours that it shares."""
    columns = zip(
        *sharded(scored, Scoring(scorer, evidence, pairs), len(pairs), SHARD), strict=True
    )
    log_odds, support = (np.concatenate(c) if len(c) > 1 else c[0] for c in columns)
    return log_odds, support


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one side's nodes fared in the assignment."""

    side: Side
    found: Floats
    """(nodes,) the sum of the candidates' probabilities."""
    best: Floats
    """(nodes,) the highest log-odds of a candidate."""

    def features(self, evidence: AllEvidence, nodes: slice) -> Features:
        own = Features.of({"found": self.found[nodes], "best": self.best[nodes] - HOPELESS})
        return own.beside(*(part.node_features(self.side, nodes) for part in evidence.parts))


def outcome(side: Side, nodes: int, pairs: Pairs, log_odds: Floats, probability: Floats) -> Outcome:
    node = pairs.source if side == "source" else pairs.target
    found = sums(node, probability, nodes).clip(max=1)
    return Outcome(side, found, maxima(node, log_odds, nodes, HOPELESS))


def dangling_if_unmatched(scorer: Scorer, evidence: AllEvidence, result: Outcome) -> Floats:
    nodes = len(result.found)
    blocks = (slice(first, min(first + 8 * BLOCK, nodes)) for first in range(0, nodes, 8 * BLOCK))
    log_odds = np.concatenate([scorer.dangling(result.features(evidence, rows)) for rows in blocks])
    return logistic(log_odds)
