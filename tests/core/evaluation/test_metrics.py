from pathlib import Path

import numpy as np
import pytest

from kgalign import Links, align
from kgalign.evaluation.generator import generate
from kgalign.evaluation.metrics import auroc, measure
from kgalign.evaluation.outcomes import OUTCOMES
from kgalign.review import Decision

PREDICTED_MATCH = "source", "matched", "predicted"


@pytest.fixture(scope="module")
def measured():
    task = generate(500)
    alignment = align(task.source, task.target, task.seeds)
    return (
        task,
        alignment,
        measure(alignment, task.gold, task.dangling_source, task.dangling_target),
    )


def test_outcomes_follow_from_the_answers(measured):
    task, alignment, measurement = measured
    gold = dict(zip(task.gold.source.to_pylist(), task.gold.target.to_pylist(), strict=True))
    dangling, expected = set(task.dangling_source.to_pylist()), []
    for answer in (answer for answer in alignment if answer.side == "source"):
        found = [candidate.entity for candidate in answer.candidates]
        if answer.entity in dangling:
            expected.append("right" if answer.verdict == "dangling" else "missed")
        elif answer.entity not in gold:
            expected.append("unjudged")
        elif gold[answer.entity] in found:
            expected.append("right" if found[0] == gold[answer.entity] else "top10")
        else:
            expected.append("missed")
    assert [OUTCOMES[code] for code in measurement.outcome["final"]["source"]] == expected
    assert set(expected) == set(OUTCOMES)


def test_closed_ranks_count_only_gold_targets(measured):
    _, alignment, measurement = measured
    counterpart, beliefs = measurement.counterpart["source"], alignment.beliefs
    among_gold, reciprocal = np.isin(beliefs.pairs.target, counterpart), []
    for entity in np.flatnonzero(counterpart >= 0):
        rows = among_gold & (beliefs.pairs.source == entity)
        ranked = beliefs.pairs.target[rows][np.argsort(-beliefs.probability[rows], kind="stable")]
        reciprocal.append((1 / (1 + np.flatnonzero(ranked == counterpart[entity]))).sum())
    assert measurement.metrics["final"]["closed_mrr"] == pytest.approx(
        np.mean(reciprocal), abs=2e-3
    )


def test_nothing_is_measured_without_gold(measured):
    measurement = measure(measured[1])
    assert measurement.metrics == {}
    assert not measurement.outcome["final"]["target"].any()


def test_gold_among_the_seeds_is_pointed_out(measured):
    task, alignment, _ = measured
    assert measure(alignment, task.seeds).warnings == [
        f"gold: {len(task.seeds)} links are of seed entities, which flatters the metrics."
    ]


def test_gold_accepted_in_review_is_not_called_a_seed(measured):
    task = measured[0]
    source, target = task.gold.source[0].as_py(), task.gold.target[0].as_py()
    decisions = [Decision(decision="accept", source=source, target=target)]
    alignment = align(task.source, task.target, task.seeds, decisions=decisions)
    assert measure(alignment, task.gold).warnings == [
        "gold: 1 link is of an entity accepted in review, which flatters the metrics."
    ]


def test_auroc_counts_a_tie_as_half():
    assert auroc(np.float32([0.1, 0.5, 0.5, 0.9]), np.array([False, False, True, True])) == 0.875


def test_matches_that_the_gold_does_not_mention_are_counted_or_judged(measured):
    task, alignment, _ = measured
    half = Links(task.gold.source[::2], task.gold.target[::2])
    named = set(half.source.to_pylist())
    matched = [a for a in alignment if (a.side, a.verdict, a.origin) == PREDICTED_MATCH]
    unjudged = sum(answer.entity not in named for answer in matched)
    partial = measure(alignment, half).metrics["final"]
    complete = measure(alignment, half, gold_complete=True).metrics["final"]
    assert (partial["unjudged_matches"], complete["unjudged_matches"]) == (unjudged, 0)
    assert complete["precision"] == pytest.approx(
        partial["precision"] * (1 - unjudged / len(matched)), abs=1e-3
    )


def test_ranks_to_ten_do_not_depend_on_top_k(measured):
    task, _, measurement = measured
    short = measure(align(task.source, task.target, task.seeds, top_k=1), task.gold).metrics[
        "final"
    ]
    assert short["hits10"] > short["hits1"]
    for name in ("hits1", "hits10", "mrr"):
        assert short[name] == pytest.approx(measurement.metrics["final"][name], abs=2e-3)


def test_every_figure_is_defined_in_the_docs(measured):
    page = (Path(__file__).parents[3] / "docs/metrics.md").read_text()
    assert [name for name in measured[2].metrics["final"] if f"`{name}`" not in page] == []
