"""Each kernel against a plain statement of what it computes."""

from collections import Counter, defaultdict

import numpy as np
import pytest

import kgalign
from kgalign.explaining.stored_evidence import scorer_and_evidence
from kgalign.matching.scoring import pair_features
from kgalign.signals.structure.agreement import correspondences
from kgalign.signals.structure.proposals import FEW_GROUPS, Query, available, propose
from kgalign.task import Pairs
from tests.core.graphs import aligned, graph


@pytest.fixture(scope="module")
def evidence():
    return scorer_and_evidence(aligned())[1].structure


@pytest.fixture(scope="module")
def arcs():
    """For each side: node → neighbour → directed relations."""
    sides = []
    for side in (aligned().source.graph, aligned().target.graph):
        sides.append(defaultdict(lambda: defaultdict(set)))
        for head, relation, tail in side.triples.tolist():
            if head != tail:
                sides[-1][head][tail].add(2 * relation)
                sides[-1][tail][head].add(2 * relation + 1)
    return sides


def beliefs(found, node):
    rows = slice(*found.start[node : node + 2])
    return dict(zip(found.partner[rows].tolist(), found.belief[rows].tolist(), strict=True))


def test_the_layout_lists_every_arc_with_its_fan(evidence, arcs):
    layout, plain = evidence.source.graph, arcs[0]
    for node in range(0, 2000, 7):
        edges = range(*layout.start[node : node + 2])
        assert layout.neighbour[edges].tolist() == sorted(plain[node])
        for edge in edges:
            neighbour, own = layout.neighbour[edge], range(*layout.arc_start[edge : edge + 2])
            assert set(layout.relation[own]) <= plain[node][neighbour]
            assert len(own) == min(len(plain[node][neighbour]), 12)
            for arc in own:
                fan = sum(layout.relation[arc] ^ 1 in each for each in plain[neighbour].values())
                assert layout.fan[arc] == fan


def test_agreement_counts_the_edges_that_recur(evidence, arcs):
    found, expected = evidence.source.found, Counter()
    for x, a in ((i, j) for i in np.flatnonzero(found.best >= 0) for j in arcs[0][i]):
        for own in arcs[0][x][a]:
            for other in arcs[1][found.best[x]].get(found.best[a], ()):
                expected[own, other] += found.certainty[x] * found.certainty[a]
    rows = correspondences(evidence.table)
    keys = zip(rows.source.tolist(), rows.target.tolist(), strict=True)
    assert len(expected) > 100
    assert dict(zip(keys, rows.together.tolist(), strict=True)) == pytest.approx(expected, rel=1e-3)


def test_with_room_enough_every_node_one_match_away_is_proposed(evidence, arcs):
    source, target, appeal = evidence.source, evidence.target, np.ones(2000, np.float32)
    offered, queries = available(target.graph, target.found, appeal), np.arange(300, dtype=np.int32)
    query = Query(queries, np.full(300, 2000, np.int32), from_source=True, split_ties=True)
    pairs = Pairs.of_keys(propose(source, offered, evidence.table, query))
    groups = np.diff(target.graph.group_start)
    for x in queries:
        partners = [item for a in arcs[0][x] for item in beliefs(source.found, a).items()]
        reachable = {y for b, _ in partners for y in arcs[1][b]}
        uncrowded = [b for b, p in partners if len(arcs[1][b]) <= 150 * p]
        wanted = {y for b in uncrowded if groups[b] <= FEW_GROUPS for y in arcs[1][b]}
        assert wanted <= set(pairs.target[pairs.source == x].tolist()) <= reachable


def test_a_neighbour_with_many_relations_leads_on_only_through_corresponding_ones():
    def star(side):
        spokes = [("hub", f"r{i}", f"{i}.{j}") for i in range(2 * FEW_GROUPS) for j in range(4)]
        return graph(
            [(side + head, side + relation, side + tail) for head, relation, tail in spokes]
        )

    known = ["hub", *(f"{i}.{j}" for i in range(2 * FEW_GROUPS) for j in range(3))]
    alignment = kgalign.align(star("s"), star("t"), [(f"s{id_}", f"t{id_}") for id_ in known])
    for i in range(2 * FEW_GROUPS):
        assert [candidate.entity for candidate in alignment[f"s{i}.3"].candidates] == [f"t{i}.3"]


def test_shared_neighbours_are_summed_for_hubs_and_leaves_alike(evidence, arcs):
    hubs = np.argsort(-evidence.target.graph.degree)[:3].tolist()
    listed = aligned().beliefs.pairs[:1500]
    rows = {*zip(listed.source.tolist(), listed.target.tolist(), strict=True)}
    pairs = Pairs(*np.int32(sorted(rows | {(x, y) for x in range(150) for y in hubs})).T.copy())
    names, values = pair_features([evidence], pairs)
    features = dict(zip(names, values.T, strict=True))
    for row, (x, y) in enumerate(zip(pairs.source.tolist(), pairs.target.tolist(), strict=True)):
        around = [beliefs(evidence.source.found, a) for a in arcs[0][x]]
        shared = sum(max(partners.get(b, 0) for partners in around) for b in arcs[1][y])
        assert features["shared"][row] == pytest.approx(shared, abs=1e-3)
        unshared = sum(min(sum(partners.values()), 1) for partners in around) - shared
        assert features["source_matched_neighbours"][row] == pytest.approx(unshared, abs=1e-2)
    assert (
        np.corrcoef(features["near"], features["source_overlap"] * features["target_overlap"])[0, 1]
        > 0.4
    )
