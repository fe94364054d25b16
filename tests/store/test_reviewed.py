"""Whatever reviewers decide, every way of reading a job agrees and keeps the answers' promises."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgalign.answer import SIDES
from kgalign.evaluation.generator import generate
from kgalign.evaluation.metrics import measure
from kgalign.evaluation.outcomes import OUTCOMES
from kgalign.matching.verdicts import answers
from kgalign.pipeline import align
from kgalign.store.blobs import BlobStore
from kgalign.store.results.listing import Selection, rows_to_review, select_rows
from kgalign.store.results.result import Result
from kgalign.store.results.reviewed import SEED, ReviewedResult, Ruling
from kgalign.store.results.writing import write_result
from kgalign.task import Pairs

KEYS = {
    "probability": lambda answer: [*(c["probability"] for c in answer["candidates"]), 0][0],
    "dangling_probability": lambda answer: answer["dangling_probability"],
    "outcome": lambda answer: -OUTCOMES.index(answer["outcome"]),
}


def with_ties(alignment):
    """Three sources and three targets that cannot be told apart, and a second ranking."""
    beliefs, task = alignment.beliefs, alignment.task
    x, y = (np.setdiff1d(np.arange(30, dtype=np.int32), seeds)[:3] for seeds in task.seeds.T)
    kept = ~np.isin(beliefs.pairs.source, x) & ~np.isin(beliefs.pairs.target, y)
    source = np.append(beliefs.pairs.source[kept], np.repeat(x, 3))
    target = np.append(beliefs.pairs.target[kept], np.tile(y, 3))
    probability = np.append(beliefs.probability[kept], np.full(9, 0.3, np.float32))
    order = np.lexsort((target, source))
    beliefs = replace(
        beliefs,
        pairs=Pairs(source[order], target[order]),
        probability=probability[order],
        scores={"plain": -probability[order]},
    )
    sides = {side: answers(task, beliefs, side, 4) for side in SIDES}
    return replace(alignment, beliefs=beliefs, **sides), x.tolist(), y.tolist()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    task = generate(120, dangling=0.3)
    alignment, x, y = with_ties(align(task.source, task.target, task.seeds, method="evidence"))
    folder = tmp_path_factory.mktemp("blobs")
    blobs = BlobStore(str(folder), folder)
    measurement = measure(alignment, task.gold, task.dangling_source, task.dangling_target)
    write_result(blobs, "jobs/j/1", alignment, measurement)
    result = Result(blobs, "j", 1)
    return result, x, [entity + result.sources for entity in y]


def rulings_from(result, choices):
    """Mostly on listed pairs, as reviewers decide, and never against each other or a seed."""
    rows, settled, pairs, rulings = len(result.values["counterpart"]), set(), set(), []
    for decision, row, rank in choices:
        others = range(result.sources, rows) if (row := row % rows) < result.sources else range(99)
        other = [*result.stored(row).candidates, *others][rank]
        named = frozenset([row] if decision == "dangling" else [row, other])
        seeded = any(result.stored(each).origin == SEED for each in named)
        if not (seeded or named in pairs or named & settled):
            rulings.append(Ruling(decision, tuple(sorted(named))))
            pairs.add(named)
            settled |= named if decision != "reject" else set()
    return rulings


def pages(select, limit):
    rows, cursor = [], 0
    while cursor is not None:
        page, cursor = select(cursor, limit)
        assert len(page) == limit or cursor is None
        rows += page
    return rows


def check_promises(answers):
    named = {(answer["side"], answer["entity"]): answer for answer in answers}
    chances, taken = {}, []
    for (side, entity), answer in named.items():
        other, listed = SIDES[side == "source"], answer["candidates"]
        assert sum(c["probability"] for c in listed) + answer["dangling_probability"] <= 1.001
        top = KEYS["probability"](answer)
        assert (answer["verdict"] == "matched") == (top > 0.5)
        assert (answer["verdict"] == "dangling") == (answer["dangling_probability"] > 0.5)
        if top > 0.5:
            taken.append((other, listed[0]["entity"]))
            assert named[taken[-1]]["candidates"][0]["entity"] == entity
        for rank, candidate in enumerate(listed, 1):
            pair = frozenset([(side, entity), (other, candidate["entity"])])
            assert chances.setdefault(pair, candidate["probability"]) == candidate["probability"]
            assert candidate["rank"] == rank
            assert named[other, candidate["entity"]]["origin"] == answer["origin"]
        for rival in answer["rivals"]:
            assert answer["verdict"] == "uncertain"
            assert entity in named[side, rival]["rivals"]
    assert len(taken) == len(set(taken))


CHOICES = st.tuples(
    st.sampled_from(["accept", "reject", "dangling"]), st.integers(0, 999), st.integers(0, 5)
)


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(choices=st.lists(CHOICES, min_size=10, max_size=80))
def test_any_decisions_keep_the_promises_and_show_in_every_view(saved, choices):
    rulings = rulings_from(saved[0], choices)
    result = ReviewedResult(saved[0], rulings)
    rows = range(len(result.values["counterpart"]))
    check_promises([result.answer(row) for row in rows])
    for ruling in rulings:
        for row, other in zip(ruling.rows, reversed(ruling.rows), strict=True):
            stored = result.stored(row)
            if ruling.decision == "reject":
                assert other not in stored.candidates
            else:
                expected = [other] if ruling.decision == "accept" else []
                assert (stored.candidates, result.answer(row)["origin"]) == (expected, "reviewed")

    for ranking in ("final", "plain"):
        now = [result.answer(row, ranking) for row in rows]
        exported = [row for batch in result.batches(ranking) for row in batch.to_pylist()]
        for answer, row in zip(now, exported, strict=True):
            assert all(answer[name] == row[name] for name in ("verdict", "origin", "rivals"))
            assert [(c["entity"], c["probability"]) for c in answer["candidates"]] == [
                (c["entity"], round(c["probability"], 5)) for c in row["candidates"]
            ]
            if answer["gold"]:
                first = [c["entity"] for c in answer["candidates"][:1]]
                assert (answer["outcome"] == "right") == (first == [answer["gold"]])
        filters = [{}, {"verdict": "uncertain"}, {"side": "target", "outcome": "missed"}]
        sorts = ["-probability", "dangling_probability", "outcome", "-label"]
        for equal, sort, floor in itertools.product(filters, sorts, [0, 0.4]):
            chosen = Selection(sort=sort, min_probability=floor, ranking=ranking, **equal)
            found = pages(lambda *at, chosen=chosen: select_rows(result, chosen, *at), 37)
            assert sorted(found) == [
                row
                for row in rows
                if KEYS["probability"](now[row]) >= floor and equal.items() <= now[row].items()
            ]
            if key := KEYS.get(sort.removeprefix("-")):
                keys = [key(now[row]) for row in found]
                assert keys == sorted(keys, reverse=sort.startswith("-"))

    offered = pages(lambda *at: rows_to_review(result, "source", *at), 7)
    assert not {row for ruling in rulings for row in ruling.rows} & set(offered)
    worth = result.alignment.source.review_worth[offered].tolist()
    assert worth == sorted(worth, reverse=True)


def test_rivals_remain_while_something_is_left_to_tie_for(saved):
    result, x, y = saved
    assert result.stored(x[0]).rivals == x[1:]
    once = ReviewedResult(result, [Ruling("accept", (x[0], y[0]))])
    assert [once.stored(row).rivals for row in x] == [[], [x[2]], [x[1]]]
    assert sorted(once.stored(x[1]).candidates) == y[1:]
    gone = ReviewedResult(result, [Ruling("dangling", (row,)) for row in y])
    assert [gone.stored(row).rivals for row in x] == [[], [], []]


def test_a_decision_touches_few_rows(saved):
    result, x, y = saved
    touched = ReviewedResult(result, [Ruling("accept", (x[0], y[0]))]).revised("final").row
    assert {x[0], y[0]} <= set(touched.tolist())
    assert len(touched) <= 8
