"""What can be said of each node alone, given the matches so far."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import kernel
from kgalign.packed import run_starts
from kgalign.prefetch import prefetch
from kgalign.signals.structure.agreement import Recurrence, by_relation
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches
from kgalign.signals.structure.seeding import SEEDING
from kgalign.signals.structure.usage import Usage, usage
from kgalign.sorting import offsets

TRAITS = (
    "matched_neighbours",
    "expected_neighbours",
    "translatable",
    "expected_relations",
    "degree",
    "relations",
    "known_neighbours",
    "open_neighbours",
    "relations_matchable",
    "siblings_matched",
    "neighbours_degree",
    "clues",
    *SEEDING,
    "size",
    "prevalence",
)
GIVEN = TRAITS.index(SEEDING[0])
SIZE = TRAITS.index("size")
MATCHED, EXPECTED, TRANSLATABLE, EXPECTED_RELATIONS = range(4)
PRIOR = np.float32(3)
"""How many observations a relation's rate is worth, when estimating the rate of one group."""
TRANSLATIONS = 4
"""Relations of the other graph that each relation is taken to stand for, at most."""


class Translations(NamedTuple):
    """Relations of this graph and of the other that correspond, and how well."""

    own: Indices
    other: Indices
    fit: Floats


class Traits(NamedTuple):
    node: Floats
    """(nodes, TRAITS)"""
    edge_cost: Floats
    """(edges,) the surprise, -log(chance), if the counterpart lacked an edge to a matched node."""
    group_mass: Floats
    """(groups,) the members' total belief."""
    rarity: Floats
    """(relations,) inverse document frequency."""
    translation_start: Offsets
    """(relations + 1,)"""
    translation: Indices
    """(rows,) relations of the other graph."""
    translation_fit: Floats
    """(rows,)"""
    usage: Usage
    context: Floats
    """For the whole graph: the matched share of edge ends, and the share of edges that recur."""


@kernel
def _group_masses(graph: Layout, mass: Floats, group_mass: Floats, matchable: Floats) -> None:
    for node in range(len(graph.degree)):
        if mass[node] > 0:
            for arc in range(
                graph.arc_start[graph.start[node]], graph.arc_start[graph.start[node + 1]]
            ):
                group_mass[graph.far_group[arc]] += mass[node]
            for group in range(graph.group_start[node], graph.group_start[node + 1]):
                matchable[graph.group_relation[group]] += mass[node]


@kernel
def _describe(
    graph: Layout,
    found: Matches,
    counts: Recurrence,
    recurs: Floats,
    matchable: Floats,
    translatable: Floats,
    typical: float,
    out: Traits,
) -> None:
    for x in range(len(graph.degree)):
        matched = expected = known = unmatched = siblings = reach = clues = np.float32(0)
        for edge in range(graph.start[x], graph.start[x + 1]):
            a, soon = graph.neighbour[edge], min(edge + 12, len(graph.neighbour) - 1)
            prefetch(found.mass, graph.neighbour[soon])
            prefetch(graph.degree, graph.neighbour[soon])
            prefetch(out.group_mass, graph.far_group[graph.arc_start[soon]])
            soon = min(edge + 6, len(graph.neighbour) - 1)
            if found.mass[graph.neighbour[soon]] > 0:
                prefetch(counts.group_seen, graph.far_group[graph.arc_start[soon]])
                prefetch(counts.group_mirrored, graph.far_group[graph.arc_start[soon]])
                prefetch(found.certainty, graph.neighbour[soon])
            mass, usual, rate, company = found.mass[a], np.float32(0), np.float32(0), np.float32(0)
            for arc in range(graph.arc_start[edge], graph.arc_start[edge + 1]):
                relation, group = graph.relation[arc], graph.far_group[arc]
                usual = max(usual, recurs[relation])
                # The node's own part in each count is taken out, or it would vouch for itself.
                others = out.group_mass[group] - found.mass[x] + PRIOR * matchable[relation]
                company = max(company, others / (graph.fan[arc] - 1 + PRIOR))
                if mass > 0:
                    seen = counts.group_seen[group] - found.certainty[x] * found.certainty[a]
                    mirrored = counts.group_mirrored[group] - counts.edge_mirrored[edge]
                    rate = max(rate, (mirrored + PRIOR * recurs[relation]) / (seen + PRIOR))
            if mass > 0:
                out.edge_cost[edge] = -np.log(np.float32(1) - min(rate, np.float32(0.98)))
                matched += mass
                expected += mass * out.edge_cost[edge]
                known += found.known[a]
                clues += mass * rate / np.sqrt(graph.fan[graph.arc_start[edge]])
            unmatched += (1 - mass) * usual
            siblings += company
            reach += np.sqrt(np.sqrt(graph.degree[a]))
        first, last = graph.group_start[x], graph.group_start[x + 1]
        translated = kinds = costs = np.float32(0)
        for relation in graph.group_relation[first:last]:
            translated += translatable[relation]
            costs += out.usage.cost[relation]
            kinds += matchable[relation]
        degree = max(graph.degree[x], np.float32(1))
        row = (
            matched,
            expected,
            translated,
            costs,
            graph.degree[x],
            np.float32(last - first),
            np.float32(known),
            np.float32(unmatched),
            np.float32(kinds / max(last - first, 1) / typical),
            np.float32(siblings / degree / typical),
            reach / degree,
            np.float32(2 * clues),
        )
        for column in range(len(row)):
            out.node[x, column] = row[column]


def describe(
    graph: Layout,
    opposite: Layout,
    found: Matches,
    counts: Recurrence,
    translations: Translations,
    given: list[Floats],
) -> Traits:
    """`given` holds the columns of the last TRAITS, from GIVEN on."""
    own, other, fit = translations
    nodes, relations = len(graph.degree), len(graph.users)
    linked = int(np.count_nonzero(graph.degree))
    seen, mirrored = counts.relation_seen, by_relation(graph, counts.group_mirrored)
    recurrence = (mirrored.sum() + 1) / (seen.sum() + 2)
    recurs = (mirrored + 2 * recurrence) / (seen + 2.5)

    group_mass = np.zeros(len(graph.group_relation), np.float32)
    matchable = np.zeros(relations, np.float32)
    _group_masses(graph, found.mass, group_mass, matchable)
    typical = (matchable.sum() + 1) / (graph.users.sum() + 1)
    matchable = (matchable + 10 * typical) / (graph.users + 10)

    order = np.lexsort((-fit, own))
    order = order[np.arange(len(own)) - offsets(own, relations)[own[order]] < TRANSLATIONS]
    rarity = np.log((1 + linked) / (0.5 + graph.users))
    translatable = np.zeros(relations, np.float32)
    np.maximum.at(translatable, own, fit)

    best = np.full(relations, -1, np.int32)
    firsts = order[run_starts(own[order])]
    best[own[firsts]] = other[firsts]

    matched_ends = (found.mass * graph.degree).sum() / (graph.degree.sum() + 1)
    traits = Traits(
        np.empty((nodes, len(TRAITS)), np.float32),
        np.zeros(len(graph.neighbour), np.float32),
        group_mass,
        rarity,
        offsets(own[order], relations),
        other[order],
        fit[order],
        usage(graph, opposite, found, best),
        np.array([matched_ends, recurrence], np.float32),
    )
    _describe(graph, found, counts, recurs, matchable, translatable * rarity, typical, traits)
    np.concatenate(given, axis=1, out=traits.node[:, GIVEN:])
    return traits
