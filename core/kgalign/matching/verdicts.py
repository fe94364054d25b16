"""From beliefs about pairs to an answer for every entity."""

from dataclasses import dataclass

import numpy as np

from kgalign.alignment import Answers, Candidates
from kgalign.answer import DECIMALS, ORIGINS, SIDES, VERDICTS, Ranking, Side
from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import kernel
from kgalign.graph.graph import Graph
from kgalign.matching.priority import review_worth
from kgalign.sorting import insert, maxima, offsets, ranges, sorted_order, sums
from kgalign.task import Beliefs, Task

TIE = 0.97
"""A probability at least this share of the best one ties with it."""
MOST_RIVALS = 20


@dataclass(frozen=True, eq=False)
class _View:
    """The pairs of entities, seeds included, as one side sees them."""

    graph: Graph
    own: Indices
    other: Indices
    other_entities: int
    probability: Floats


@kernel
def _best(own: Indices, score: Floats, start: Offsets, best: Indices, kept: Floats) -> None:
    for row in range(len(own)):
        first, last = start[own[row]], start[own[row] + 1]
        insert(kept[first:last], best[first:last], score[row], row)


def _candidates(view: _View, score: Floats, top_k: int) -> Candidates:
    ranked = slice(None) if score.min(initial=0) > -np.inf else score > -np.inf
    own, other, probability = view.own[ranked], view.other[ranked], view.probability[ranked]
    counts = np.minimum(np.diff(offsets(own, view.graph.entities)), top_k)
    start = np.concatenate([[0], np.cumsum(counts)])
    best, kept = np.empty(start[-1], np.int32), np.full(start[-1], -np.inf, np.float32)
    _best(own, score[ranked], start, best, kept)
    return Candidates(start, other.take(best), probability.take(best).round(DECIMALS))


def _ties(view: _View, top: Floats) -> tuple[Floats, Offsets, Indices]:
    """For entities that tie for a likely counterpart: the chance that one has it, and who."""
    rows = np.flatnonzero(view.probability >= TIE * top.take(view.own))
    rows = rows[top[view.own[rows]].round(DECIMALS) <= 0.5]
    best_bid = maxima(view.other[rows], view.probability[rows], view.other_entities)
    rows = rows[view.probability[rows] >= TIE * best_bid[view.other[rows]]]
    chance = np.bincount(view.other[rows], view.probability[rows], view.other_entities)
    rows = rows[chance[view.other[rows]].round(DECIMALS) > 0.5]
    rows = rows[sorted_order(view.other[rows], view.own[rows])]
    member, prize = view.own[rows], view.other[rows]
    start = offsets(prize, view.other_entities)

    # An entity in several ties names the members of the first.
    tied, place = np.unique(member, return_index=True)
    contested = np.zeros(view.graph.entities, np.float32)
    contested[tied] = chance[prize[place]]
    counts = np.minimum(np.diff(start)[prize[place]] - 1, MOST_RIVALS)
    owner, rival = ranges(start[prize[place]], counts)
    rival += rival >= place[owner]
    return contested, offsets(tied[owner], view.graph.entities), member[rival]


def answers(task: Task, beliefs: Beliefs, side: Side, top_k: int) -> Answers:
    pairs, seeds = beliefs.pairs, task.seeds
    # A node that is no entity is no answer, so its share of the probability counts as dangling.
    of_entities = (pairs.source < task.source.entities) & (pairs.target < task.target.entities)
    rows = slice(None) if of_entities.all() else of_entities
    seeds = seeds[(seeds[:, 0] < task.source.entities) & (seeds[:, 1] < task.target.entities)]

    def with_seeds(values: Floats, seed_value: float) -> Floats:
        return np.concatenate([values[rows], np.full(len(seeds), seed_value, np.float32)])

    source = np.concatenate([pairs.source[rows], seeds[:, 0]], dtype=np.int32)
    target = np.concatenate([pairs.target[rows], seeds[:, 1]], dtype=np.int32)
    probability = with_seeds(beliefs.probability, 1)
    if side == "source":
        view = _View(task.source, source, target, task.target.entities, probability)
        node, if_unmatched, seeded = pairs.source, beliefs.source_dangling, seeds[:, 0]
    else:
        view = _View(task.target, target, source, task.source.entities, probability)
        node, if_unmatched, seeded = pairs.target, beliefs.target_dangling, seeds[:, 1]
    entities = view.graph.entities

    scores: dict[Ranking, Floats] = {"final": probability}
    scores |= {ranking: with_seeds(score, 1) for ranking, score in beliefs.scores.items()}
    candidates = {ranking: _candidates(view, score, top_k) for ranking, score in scores.items()}

    top = maxima(view.own, probability, entities)
    contested, rival_start, rival = _ties(view, top)
    found = sums(view.own, probability, entities)
    elsewhere = np.bincount(node[~of_entities], beliefs.probability[~of_entities], entities)
    elsewhere = elsewhere[:entities]
    chance = elsewhere + (1 - found - elsewhere) * if_unmatched[:entities]
    dangling = np.minimum(chance, 1 - contested).clip(0, 1).astype(np.float32).round(DECIMALS)

    verdict = np.full(entities, VERDICTS.index("uncertain"), np.uint8)
    verdict[dangling > 0.5] = VERDICTS.index("dangling")
    verdict[top.round(DECIMALS) > 0.5] = VERDICTS.index("matched")
    origin = np.full(entities, ORIGINS.index("predicted"), np.uint8)
    origin[seeded] = ORIGINS.index("seed")
    if task.reviewed:
        settled = np.concatenate([task.reviewed.accepted, task.reviewed.dangling])
        decided = settled[:, SIDES.index(side)]
        origin[decided[decided >= 0]] = ORIGINS.index("reviewed")
    best = candidates["final"] if top_k > 1 else _candidates(view, probability, 2)
    worth = review_worth(view.graph, best)
    return Answers(view.graph, verdict, origin, dangling, candidates, rival_start, rival, worth)
