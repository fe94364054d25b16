"""From evidence to log-odds, by the shipped networks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from kgalign.answer import Side
from kgalign.arrays import Floats
from kgalign.explaining.keeping import Kept
from kgalign.matching.network import Network, logistic
from kgalign.sharding import Piece, sharded
from kgalign.shipped import WEIGHTS
from kgalign.signals.signal import Evidence
from kgalign.sorting import maxima, sums
from kgalign.task import Pairs
from kgalign.threads import in_parallel, shares

BLOCK = 2048
"""Rows whose features exist at one time in a thread."""
SHARD = 16 * BLOCK
"""The fewest pairs that are worth sending to another worker."""
HOPELESS = -15.0
"""The log-odds of a node's best candidate, when it has none."""


@dataclass(frozen=True)
class Scorer:
    pairs: Callable[[Floats], Floats]
    """The log-odds of a pair, against both of its nodes having no candidate that is right."""
    dangling: Callable[[Floats], Floats]
    """The log-odds that a node with no right candidate has no counterpart."""


@cache
def shipped_scorer(name: str) -> Scorer:
    """`name` is "structure", "few_seeds", "literals" or "embeddings"."""
    return Scorer(*(Network.load(WEIGHTS / f"{name}_{part}.npz") for part in ("pairs", "dangling")))


def pair_features(
    evidence: Sequence[Evidence], pairs: Pairs, rows: range
) -> Iterator[tuple[slice, Floats]]:
    """A block at a time. Each block overwrites the one before."""
    writers = [part.writer() for part in evidence]
    blocks = [np.empty((BLOCK, len(part.names())), np.float32) for part in evidence]
    for first in rows[::BLOCK]:
        some = slice(first, min(first + BLOCK, rows.stop))
        filled = [block[: some.stop - first] for block in blocks]
        for write, block in zip(writers, filled, strict=True):
            write(pairs.source[some], pairs.target[some], block)
        yield some, filled[0] if len(filled) == 1 else np.hstack(filled)


class Scoring(NamedTuple):
    kept: Kept
    pairs: Pairs


def scored(given: Scoring, first: int, last: int) -> list[Piece]:
    kept, pairs = given.kept, given.pairs[first:last]
    log_odds, support = np.empty(len(pairs), np.float32), np.empty(len(pairs), np.float32)

    def work(share: tuple[int, int]) -> None:
        for rows, features in pair_features(kept.evidence, pairs, range(*share)):
            log_odds[rows], support[rows] = kept.log_odds(features), features[:, 0]

    in_parallel(work, shares(len(pairs)))
    return [(log_odds, support)]


def score_pairs(
    scorer: Scorer, evidence: Mapping[str, Evidence], pairs: Pairs
) -> tuple[Floats, Floats]:
    """Each pair's log-odds, and its first feature: the belief in the neighbours that it shares."""
    given = Scoring(Kept.of(scorer.pairs, evidence), pairs)
    columns = zip(*sharded(scored, given, len(pairs), SHARD), strict=True)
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

    def features(self, evidence: Sequence[Evidence], nodes: slice) -> Floats:
        parts = [part.node_features(self.side, nodes) for part in evidence]
        own = np.column_stack([self.found[nodes], self.best[nodes] - HOPELESS])
        columns = [parts[0][0], own, *parts[0][1:], *(c for part in parts[1:] for c in part)]
        return np.hstack([np.broadcast_to(c, (len(own), c.shape[-1])) for c in columns])


def outcome(side: Side, nodes: int, pairs: Pairs, log_odds: Floats, probability: Floats) -> Outcome:
    node = pairs.source if side == "source" else pairs.target
    found = sums(node, probability, nodes).clip(max=1)
    return Outcome(side, found, maxima(node, log_odds, nodes, HOPELESS))


def dangling_if_unmatched(scorer: Scorer, evidence: Sequence[Evidence], result: Outcome) -> Floats:
    nodes = len(result.found)
    blocks = (slice(first, min(first + 8 * BLOCK, nodes)) for first in range(0, nodes, 8 * BLOCK))
    log_odds = np.concatenate([scorer.dangling(result.features(evidence, rows)) for rows in blocks])
    return logistic(log_odds)
