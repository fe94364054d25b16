import random
import subprocess
import sys

import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgalign
from kgalign import Decision, InputError, threads
from kgalign.shipped import EXAMPLE
from tests.core.graphs import (
    aligned,
    check_promises,
    generated,
    graph,
    matches,
    pairs_of,
    recall,
    triples_of,
)


def test_a_generated_task_is_aligned_about_as_precisely_as_claimed():
    task, alignment = generated(), aligned()
    check_promises(alignment)
    gold, seeds = dict(pairs_of(task.gold)), dict(pairs_of(task.seeds))
    right = [gold.get(s) == t for s, t in matches(alignment).items() if s not in seeds]
    assert sum(right) > 0.3 * len(gold)
    assert alignment.summary.expected_precision == pytest.approx(sum(right) / len(right), abs=0.08)


@pytest.mark.parametrize("dangling", [0, 0.3, 0.6])
def test_the_share_with_a_counterpart_is_estimated(dangling):
    summary = aligned(dangling=dangling).summary
    assert summary.source.with_counterpart / 2000 == pytest.approx(1 - dangling, abs=0.1)


def test_lack_of_evidence_is_not_called_dangling():
    summary = aligned(dangling=0, triples_per_entity=2).summary
    assert summary.source.uncertain > 300
    assert summary.source.dangling < 100


def test_answers_owe_nothing_to_the_order_of_rows_or_the_number_of_threads(monkeypatch):
    task, expected, shuffle = generated(), aligned().to_arrow(), random.Random(0).sample
    source, target, seeds = (
        shuffle(rows, len(rows))
        for rows in (triples_of(task.source), triples_of(task.target), pairs_of(task.seeds))
    )
    monkeypatch.setattr(threads, "THREADS", 5)
    assert kgalign.align(graph(source), graph(target), seeds).to_arrow() == expected


def test_equal_numbers_are_no_evidence():
    star = graph([("0", "r", str(leaf)) for leaf in range(1, 60)])
    alignment = kgalign.align(star, star, [("0", "0")])
    firsts = [a.candidates[0].entity == a.entity for a in alignment if a.candidates]
    assert matches(alignment) == {"0": "0"}
    assert sum(firsts) < 12


def test_unrelated_graphs_are_hardly_matched_and_the_summary_says_why():
    source, target = generated().source, generated(random_seed=1).target
    for first, count in ((0, 30), (30, 30), (210, 30), (0, 500)):
        seeds = [(f"s{i}", f"t{i}") for i in range(first, first + count)]
        summary = kgalign.align(source, target, seeds).summary
        assert summary.source.matched - count < 0.002 * (2000 - count)
        assert summary.diagnosis


def test_few_seeds_between_graphs_that_barely_overlap_bring_few_wrong_matches():
    task = generated(8000, dangling=0.95)
    seeds = pairs_of(task.seeds)
    found = set(matches(kgalign.align(task.source, task.target, seeds[:100])).items())
    assert len(found - {*seeds, *pairs_of(task.gold)}) < 0.01 * 8000


def test_wrong_seeds_are_reported_and_do_little_harm():
    task = generated(dangling=0, triples_per_entity=8)
    seeds = pairs_of(task.seeds)
    wrong = [(seeds[i][0], seeds[(i + 1) % 30][1]) for i in range(30)]
    alignment = kgalign.align(task.source, task.target, wrong + seeds[30:])
    doubted = {(seed.source, seed.target) for seed in alignment.summary.doubtful_seeds}
    assert len(doubted & set(wrong)) >= 10
    assert len(doubted - set(wrong)) <= 6
    clean = aligned(dangling=0, triples_per_entity=8)
    assert recall(alignment, pairs_of(task.gold)) > recall(clean, pairs_of(task.gold)) - 0.02
    assert alignment[wrong[0][0]].candidates[0].probability == 1


def test_every_entity_may_be_a_seed():
    seeds = {"a": "x", "b": "y"}
    alignment = kgalign.align(graph([("a", "r", "b")]), graph([("x", "s", "y")]), seeds.items())
    assert matches(alignment) == seeds
    assert {answer.origin for answer in alignment} == {"seed"}
    assert alignment.summary.expected_precision is None


def test_without_seeds_or_anything_in_common_the_advice_is_what_would_help():
    task = generated()
    with pytest.raises(InputError, match="Give a few known links, or add labels"):
        kgalign.align(task.source, task.target)


@pytest.mark.parametrize("copies", [2, 3, 8])
def test_entities_that_cannot_be_told_apart_are_each_others_rivals(copies):
    task = generated(dangling=0, triples_per_entity=8)
    before = aligned(dangling=0, triples_per_entity=8)
    original, counterpart = next(
        (s, t) for s, t in pairs_of(task.gold) if before[s].candidates[0].probability > 0.9999
    )
    twins = [original, *(f"copy{i}" for i in range(1, copies))]
    triples = [
        tuple(twin if term == original else term for term in triple)
        for triple in triples_of(task.source)
        for twin in twins
    ]
    alignment = kgalign.align(graph(triples), task.target, task.seeds)
    check_promises(alignment)
    for twin in twins:
        answer = alignment[twin]
        assert (answer.verdict, answer.candidates[0].entity) == ("uncertain", counterpart)
        assert answer.candidates[0].probability == pytest.approx(1 / copies, abs=0.02)
        assert sorted([twin, *answer.rivals]) == sorted(twins)


def test_a_hub_and_many_relations_are_no_obstacle():
    def star(prefix):
        leaves = [(f"{prefix}0", "has", f"{prefix}{i}") for i in range(1, 30_000)]
        return graph(leaves + [(f"{prefix}1", f"r{i}", f"{prefix}2") for i in range(5000)])

    alignment = kgalign.align(star("s"), star("t"), [("s0", "t0"), ("s1", "t1")])
    assert alignment["s2"].candidates[0].entity == "t2"
    assert alignment.summary.source.matched <= 3


_NODES = st.sampled_from(["0", "1", "2", "3", "_:b", "http://x.example/a", "Lyon"])
_GRAPHS = st.builds(
    lambda triples, literals: graph([("0", "r", "0"), *triples], literals),
    st.lists(st.tuples(_NODES, st.sampled_from("rs"), _NODES), max_size=8),
    st.lists(
        st.tuples(
            _NODES, st.sampled_from(["label", "a"]), st.sampled_from(["", "^", "Ré", "1.5", "北"])
        ),
        max_size=6,
    ),
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(_GRAPHS, _GRAPHS)
def test_any_tiny_graphs_keep_the_promises_and_can_be_explained(source, target):
    alignment = kgalign.align(source, target, [("0", "0")], top_k=100, name_meanings="never")
    check_promises(alignment)
    assert alignment.explain("0", "0").probability == 1


def test_decisions_are_obeyed_and_marked():
    task, found = generated(), matches(aligned())
    gold = pairs_of(task.gold)
    missed = next(pair for pair in gold if pair[0] not in found)
    refused, dropped = [pair for pair in gold if found.get(pair[0]) == pair[1]][:2]
    decisions = [
        Decision(decision="accept", source=missed[0], target=missed[1]),
        Decision(decision="reject", source=refused[0], target=refused[1]),
        Decision(decision="dangling", target=dropped[1]),
    ]
    alignment = kgalign.align(task.source, task.target, task.seeds, decisions=decisions)
    check_promises(alignment)
    assert (matches(alignment)[missed[0]], alignment[missed[0]].origin) == (missed[1], "reviewed")
    assert refused[1] not in [candidate.entity for candidate in alignment[refused[0]].candidates]
    answer = alignment[dropped[1]]
    assert (answer.dangling_probability, answer.origin, answer.candidates) == (1, "reviewed", [])


def test_a_decision_against_a_seed_is_refused():
    task = generated()
    against = Decision(decision="dangling", source=task.seeds.source[0].as_py())
    with pytest.raises(InputError, match="contradicts a seed"):
        kgalign.align(task.source, task.target, task.seeds, decisions=[against])


def test_the_answers_offered_for_review_are_in_doubt():
    offered = aligned().worth_reviewing(20)
    assert len(offered) == 20
    assert all(0.1 < answer.candidates[0].probability < 0.9 for answer in offered)


def test_what_is_offered_for_review_does_not_depend_on_top_k():
    task = generated()
    short = kgalign.align(task.source, task.target, task.seeds, top_k=1)
    assert (short.source.review_worth == aligned().source.review_worth).all()


def test_seeds_come_from_a_data_frame_and_answers_go_to_one():
    task = generated()
    seeds = polars.DataFrame(pairs_of(task.seeds), schema=["source", "target"], orient="row")
    frame = polars.from_arrow(kgalign.align(task.source, task.target, seeds).to_arrow())
    assert frame["verdict"].to_list() == [answer.verdict for answer in aligned()]


def test_an_alignment_exports_itself():
    rows = b"".join(aligned().export("links")).decode().splitlines()[1:]
    assert dict(row.split("\t")[:2] for row in rows) == matches(aligned())
    with pytest.raises(InputError, match="Did you mean 'side'"):
        aligned().export("links", sides="source")


def test_answers_one_by_one_are_the_rows_of_the_table():
    for answer, row in zip(aligned(), aligned().to_arrow().to_pylist(), strict=True):
        assert (answer.entity, answer.rivals) == (row["entity"], row["rivals"])
        assert [(c.rank, c.entity, c.probability) for c in answer.candidates] == [
            (rank, c["entity"], round(c["probability"], 5))
            for rank, c in enumerate(row["candidates"], 1)
        ]


def test_between_near_copies_things_of_one_kind_are_not_taken_for_each_other():
    graphs = (kgalign.read_graph(EXAMPLE / f"{side}.ttl") for side in ("source", "target"))
    alignment = kgalign.align(*graphs, kgalign.read_links(EXAMPLE / "seeds.tsv"))
    dangling = (EXAMPLE / "dangling_source.txt").read_text().split()
    assert sum(alignment[entity].verdict == "matched" for entity in dangling) <= 1
    assert recall(alignment, pairs_of(kgalign.read_links(EXAMPLE / "gold.tsv"))) > 0.97


def test_the_default_method_loads_neither_torch_nor_faiss():
    script = (
        "import sys, kgalign.warming as p; p.warm_up(); print({'torch', 'faiss'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_neural_warm_up_runs_every_neural_kernel():
    script = """
import runpy, sys
runpy.run_module("kgalign.neural.warming", run_name="__main__")
for module in [m for m in sys.modules if m.startswith(("kgalign.neural", "kgalign.search"))]:
    for name, kernel in vars(sys.modules[module]).items():
        if getattr(kernel, "targetoptions", {}).get("nogil"):
            print(name, len(kernel.signatures))
"""
    kernels = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert len(kernels) >= 10
    assert not [kernel for kernel in kernels if kernel.endswith(" 0")]
