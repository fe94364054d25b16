"""Measuring an alignment against gold links and lists of dangling entities."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kgalign.alignment import Alignment, Answers, Candidates
from kgalign.answer import DECIMALS, ORIGINS, SIDES, VERDICTS, Ranking, Side
from kgalign.arrays import Codes, Flags, Floats, Indices
from kgalign.evaluation.outcomes import OUTCOMES
from kgalign.evaluation.truth import Truth, completed, resolve_truth
from kgalign.graph.links import Links
from kgalign.task import Task

MATCHED, DANGLING = VERDICTS.index("matched"), VERDICTS.index("dangling")


@dataclass(frozen=True, eq=False)
class Measurement:
    metrics: dict[Ranking, dict[str, float]]
    """Empty where there was nothing to measure against."""
    counterpart: dict[Side, Indices]
    """(entities,) the gold counterpart, or -1."""
    outcome: dict[Ranking, dict[Side, Codes]]
    """(entities,) positions in OUTCOMES."""
    warnings: list[str]


def measure(
    alignment: Alignment,
    gold: Links | None = None,
    dangling_source: pa.Array | None = None,
    dangling_target: pa.Array | None = None,
    *,
    gold_complete: bool = False,
) -> Measurement:
    """Ranks and matches are judged from the source's side, as papers do.

    With `gold_complete`, an entity that is in neither the gold nor the seeds has no counterpart.
    """
    graphs = alignment.source.graph, alignment.target.graph
    truth = resolve_truth(*graphs, gold, dangling_source, dangling_target)
    if gold_complete and gold is not None:
        truth = completed(truth, _given_seeds(alignment.task))
    warnings = [*truth.warnings, *_given_away(alignment.task, truth)]
    metrics: dict[Ranking, dict[str, float]] = {}
    outcome: dict[Ranking, dict[Side, Codes]] = {}
    dangling_figures = _dangling_figures(alignment, truth)
    for ranking in alignment.rankings:
        ranks = {
            s: _ranks(alignment.side(s).candidates[ranking], truth.counterpart[s]) for s in SIDES
        }
        outcome[ranking] = {s: _outcomes(alignment.side(s), truth, s, ranks[s]) for s in SIDES}
        figures = _link_figures(alignment, ranking, truth, ranks["source"]) | dangling_figures
        if figures:
            metrics[ranking] = {name: round(float(value), 4) for name, value in figures.items()}
    return Measurement(metrics, truth.counterpart, outcome, warnings)


def _given_seeds(task: Task) -> Indices:
    """The seeds that no reviewer made, since the gold judges a reviewer's matches too."""
    accepted = task.reviewed.accepted[:, 0] if task.reviewed else task.seeds[:0, 0]
    given: Indices = task.seeds[~np.isin(task.seeds[:, 0], accepted)]
    return given


def _given_away(task: Task, truth: Truth) -> Iterator[str]:
    known = task.seeds[truth.counterpart["source"][task.seeds[:, 0]] >= 0, 0]
    accepted = int(np.isin(known, task.reviewed.accepted[:, 0]).sum()) if task.reviewed else 0
    for count, one, many in (
        (len(known) - accepted, "a seed entity", "seed entities"),
        (accepted, "an entity accepted in review", "entities accepted in review"),
    ):
        if count:
            links = f"1 link is of {one}" if count == 1 else f"{count:,} links are of {many}"
            yield f"gold: {links}, which flatters the metrics."


def auroc(scores: Floats, positive: Flags) -> float:
    """The chance that a positive outscores a negative, a tie counting half."""
    negatives, positives = np.sort(scores[~positive]), scores[positive]
    below, up_to = negatives.searchsorted(positives), negatives.searchsorted(positives, "right")
    return float((below + up_to).mean() / 2 / len(negatives))


def calibration_error(probability: Floats, right: Flags) -> float:
    """Expected calibration error over ten bins of equal width."""
    shown = probability.astype(np.float64).round(DECIMALS)
    gaps = np.bincount(np.minimum((shown * 10).astype(np.int64), 9), shown - right)
    return float(np.abs(gaps).sum() / max(len(shown), 1))


def _owners(candidates: Candidates) -> Indices:
    counts = np.diff(candidates.start)
    return np.repeat(np.arange(len(counts), dtype=np.int32), counts)


def _ranks(candidates: Candidates, counterpart: Indices) -> Floats:
    """(entities,) the counterpart's rank among the candidates, or infinity."""
    owners = _owners(candidates)
    rows = np.flatnonzero(candidates.entity == counterpart[owners])
    ranks = np.full(len(counterpart), np.inf, np.float32)
    ranks[owners[rows]] = rows - candidates.start[owners[rows]] + 1
    return ranks


def _scored_ranks(alignment: Alignment, ranking: Ranking, truth: Truth, rivals: Indices) -> Floats:
    """(source entities,) the same among these targets alone, over every pair that was scored."""
    beliefs, counterpart = alignment.beliefs, truth.counterpart["source"]
    scores = beliefs.probability if ranking == "final" else beliefs.scores[ranking]
    source, target = beliefs.pairs.source, beliefs.pairs.target
    keep = np.isin(source, np.flatnonzero(counterpart >= 0)) & (scores > -np.inf)
    keep &= np.isin(target, rivals)
    source, target, scores = source[keep], target[keep], scores[keep]
    right = target == counterpart[source]
    bar = np.full(len(counterpart), np.nan, np.float32)
    bar[source[right]] = scores[right]
    # The order of entities owes nothing to the other graph, so it breaks ties without favour.
    ahead = (scores > bar[source]) | ((scores == bar[source]) & (target < counterpart[source]))
    ranks = np.bincount(source[ahead], minlength=len(counterpart)) + 1
    return np.where(np.isnan(bar), np.inf, ranks).astype(np.float32)


def _outcomes(answers: Answers, truth: Truth, side: Side, ranks: Floats) -> Codes:
    dangling = truth.dangling[side]
    outcome = np.full(len(ranks), OUTCOMES.index("unjudged"), np.uint8)
    outcome[dangling | (truth.counterpart[side] >= 0)] = OUTCOMES.index("missed")
    outcome[ranks <= 10] = OUTCOMES.index("top10")
    outcome[(ranks == 1) | (dangling & (answers.verdict == DANGLING))] = OUTCOMES.index("right")
    return outcome


def _link_figures(
    alignment: Alignment, ranking: Ranking, truth: Truth, ranks: Floats
) -> dict[str, float]:
    linked = truth.counterpart["source"] >= 0
    if not linked.any():
        return {}
    answers, links = alignment.source, linked.sum()
    candidates = answers.candidates[ranking]
    judged = (linked | truth.dangling["source"]) & (np.diff(candidates.start) > 0)
    probability = candidates.probability[candidates.start[:-1][judged]]
    right, matched = ranks[judged] == 1, answers.verdict[judged] == MATCHED
    correct, matches = (right & matched).sum(), matched.sum()
    # Seeds are in no scored pair, but rank first.
    closed = np.minimum(
        ranks, _scored_ranks(alignment, ranking, truth, truth.counterpart["source"])
    )
    if (top_k := alignment.settings.top_k) < 10:  # The answers are too short to show these ranks.
        everyone = np.arange(alignment.target.graph.entities, dtype=np.int32)
        beyond = np.maximum(_scored_ranks(alignment, ranking, truth, everyone), top_k + 1)
        ranks = np.minimum(ranks, beyond)
    predicted = (answers.verdict == MATCHED) & (answers.origin != ORIGINS.index("seed"))
    return {
        "hits1": (ranks == 1).sum() / links,
        "hits10": (ranks <= 10).sum() / links,
        "mrr": (1 / ranks[ranks <= 10]).sum(dtype=np.float64) / links,
        "closed_hits1": (closed == 1).sum() / links,
        "closed_hits10": (closed <= 10).sum() / links,
        "closed_mrr": (1 / closed).sum(dtype=np.float64) / links,
        "precision": correct / max(matches, 1),
        "recall": correct / links,
        "f1": 2 * correct / (matches + links),
        "unjudged_matches": (predicted & ~judged).sum(),
        "claimed_precision": probability[matched].sum(dtype=np.float64) / max(matches, 1),
        "ece": calibration_error(probability, right),
        "false_dangling": (answers.verdict[linked] == DANGLING).mean(),
        "broken": sum(_broken(alignment.side(side), ranking) for side in SIDES),
    }


def _broken(answers: Answers, ranking: Ranking) -> int:
    """Answers that sum above 1, or are matched to an entity that another has taken."""
    candidates = answers.candidates[ranking]
    sums = np.bincount(_owners(candidates), candidates.probability, len(answers.verdict))
    final = answers.candidates["final"]
    taken = final.entity[final.start[:-1][answers.verdict == MATCHED]]
    shared = len(taken) - np.count_nonzero(np.bincount(taken))
    return int(np.count_nonzero(sums + answers.dangling_probability > 1.002) + shared)


def _dangling_figures(alignment: Alignment, truth: Truth) -> dict[str, float]:
    """Of the source's side, or the target's when only it has dangling entities."""
    side: Side = "source" if truth.dangling["source"].any() else "target"
    known = truth.dangling[side] | (truth.counterpart[side] >= 0)
    dangling, answers = truth.dangling[side][known], alignment.side(side)
    if not dangling.any():
        return {}
    called, chance = answers.verdict[known] == DANGLING, answers.dangling_probability[known]
    correct = (called & dangling).sum()
    recall = {"dangling_recall": correct / dangling.sum()}
    if dangling.all():
        return recall
    return recall | {
        "dangling_precision": correct / max(called.sum(), 1),
        "dangling_f1": 2 * correct / (called.sum() + dangling.sum()),
        "all_dangling_f1": 2 * dangling.sum() / (len(dangling) + dangling.sum()),
        "dangling_auroc": auroc(chance, dangling),
        "dangling_ece": calibration_error(chance, dangling),
    }
