"""The features of a candidate pair. They mean the same in any graph, so one scorer serves all."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import inline, kernel
from kgalign.signals.signal import KNOWN
from kgalign.signals.structure.agreement import DOUBT, Agreement, slot
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches
from kgalign.signals.structure.sketches import Sketches, cosine
from kgalign.signals.structure.traits import EXPECTED, MATCHED, TRAITS, TRANSLATABLE, Traits

WITNESS_FEATURES = (
    "shared",
    "source_explained",
    "target_explained",
    "shared_single_valued",
    "shared_by_degree",
    "shared_by_root_degree",
    "shared_forward",
    "shared_backward",
    "shared_fit",
    "shared_root_weight",
    "shared_fourth_root_weight",
    "best_witness",
    "shared_cubed",
    "shared_independent",
    "shared_independent_weight",
    "shared_faint",
)
RELATION_FEATURES = (
    "source_relations_covered",
    "target_relations_covered",
    "relations_shared",
    "both_matched",
    "both_open",
    "contradictions",
    "counts_alike",
)
SKETCH_FEATURES = ("near", "far", "near_far", "far_near", "kind", "company")
PAIR_FEATURES = (
    *WITNESS_FEATURES,
    *RELATION_FEATURES,
    *SKETCH_FEATURES,
    "source_overlap",
    "target_overlap",
    *(f"{side}_{trait}" for side in ("source", "target") for trait in TRAITS),
)
SHARED, _SOURCE_EXPLAINED, _TARGET_EXPLAINED, _SINGLE_VALUED = range(4)
_RELATIONS = len(WITNESS_FEATURES)
_SKETCHES = _RELATIONS + len(RELATION_FEATURES)
_OVERLAP = PAIR_FEATURES.index("source_overlap")
_TRAITS = len(TRAITS)
_SOURCE, _TARGET = _OVERLAP + 2, _OVERLAP + 2 + _TRAITS
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)


class Standing(NamedTuple):
    """All that a round knows about one graph."""

    graph: Layout
    found: Matches
    traits: Traits
    sketches: Sketches


class Scratch(NamedTuple):
    """The current source node's surroundings, translated to the target graph. Empty between nodes."""

    witness: Indices
    """(target nodes,) one more than a place in the next three, or 0."""
    partner: Indices
    edge: Indices
    row: Indices
    group: Indices
    """(target relations,) the source node's group that best stands for the relation."""
    fit: Floats
    """(target relations,) how well, or 0."""


def scratch(target: Layout) -> Scratch:
    nodes, relations = len(target.degree), len(target.users)
    lists = (np.empty(nodes, np.int32) for _ in range(3))
    by_relation = np.zeros(relations, np.int32), np.zeros(relations, np.float32)
    return Scratch(np.zeros(nodes, np.int32), *lists, *by_relation)


@inline
def _size(graph: Layout, group: int) -> np.float32:
    return np.float32(graph.member_start[group + 1] - graph.member_start[group])


@inline
def _translate(source: Standing, x: int, work: Scratch) -> int:
    graph, found, traits, count = source.graph, source.found, source.traits, 0
    for edge in range(graph.start[x], graph.start[x + 1]):
        a = graph.neighbour[edge]
        for row in range(found.start[a], found.start[a + 1]):
            b = found.partner[row]
            if work.witness[b] == 0:
                count += 1
                work.witness[b] = count
            elif found.belief[row] <= found.belief[work.row[work.witness[b] - 1]]:
                continue
            place = work.witness[b] - 1
            work.partner[place], work.edge[place], work.row[place] = b, edge, row
    for group in range(graph.group_start[x], graph.group_start[x + 1]):
        own = graph.group_relation[group]
        for row in range(traits.translation_start[own], traits.translation_start[own + 1]):
            other = traits.translation[row]
            if traits.translation_fit[row] > work.fit[other]:
                work.group[other], work.fit[other] = group, traits.translation_fit[row]
    return count


@inline
def _forget(source: Standing, x: int, count: int, work: Scratch) -> None:
    graph, traits = source.graph, source.traits
    for place in range(count):
        work.witness[work.partner[place]] = 0
    for own in graph.group_relation[graph.group_start[x] : graph.group_start[x + 1]]:
        for row in range(traits.translation_start[own], traits.translation_start[own + 1]):
            work.fit[traits.translation[row]] = 0


@inline
def _witness(
    source: Standing,
    target: Standing,
    table: Agreement,
    edge: int,
    row: int,
    far: int,
    previous: float,
    out: Floats,
) -> None:
    """Add one shared neighbour a ≈ b, reached by the source's `edge` and the target's `far`."""
    s, t = source.graph, target.graph
    belief, support = source.found.belief[row], source.found.support[row]
    # If the pair was matched already, its own edge is in the table, and is taken out again.
    own = previous * belief if previous > HALF and belief > HALF else ZERO
    forward = backward = fit = single = ZERO
    for arc in range(s.arc_start[edge], s.arc_start[edge + 1]):
        for far_arc in range(t.arc_start[far], t.arc_start[far + 1]):
            shared = table.together[slot(table.key, s.relation[arc], t.relation[far_arc])] - own
            if shared > np.float32(0.01):
                there = shared / (table.source_seen[s.relation[arc]] - own + DOUBT)
                back = shared / (table.target_seen[t.relation[far_arc]] - own + DOUBT)
                forward = max(forward, there / t.fan[far_arc])
                backward = max(backward, back / s.fan[arc])
                both = np.sqrt(there * back)
                fit = max(fit, both)
                single += both / (_size(s, s.near_group[arc]) * _size(t, t.near_group[far_arc]))
    rarity = ONE / np.sqrt(s.degree[s.neighbour[edge]] * t.degree[t.neighbour[far]])
    weight = np.sqrt(forward * backward)
    root = np.sqrt(weight)
    # The neighbours' belief may itself rest on this pair: this is what would be left without it.
    rest = max(support - previous, ZERO)
    independent = belief * rest * (support + HALF) / ((rest + HALF) * support + np.float32(1e-6))
    sums = (
        belief,
        belief * source.traits.edge_cost[edge],
        belief * target.traits.edge_cost[far],
        belief * single,
        belief * rarity,
        belief * np.sqrt(rarity),
        belief * forward,
        belief * backward,
        belief * fit,
        belief * root,
        belief * np.sqrt(root),
        max(belief * weight - out[11], ZERO),
        belief * belief * belief if support < KNOWN else belief,
        independent,
        independent * root,
        np.sqrt(belief) * root,
    )
    for column in range(len(sums)):
        out[column] += sums[column]


@inline
def _compare_relations(
    source: Standing, target: Standing, x: int, y: int, work: Scratch, out: Floats
) -> None:
    graph = target.graph
    covered = far_covered = shared = matched = unmatched = single = alike = ZERO
    first = graph.group_start[y]
    for far in range(first, min(graph.group_start[y + 1], first + 400)):
        relation = graph.group_relation[far]
        fit = work.fit[relation]
        if fit > 0:
            group = work.group[relation]
            size, far_size = _size(source.graph, group), _size(graph, far)
            mass, far_mass = source.traits.group_mass[group], target.traits.group_mass[far]
            covered += fit * source.traits.rarity[source.graph.group_relation[group]]
            far_covered += fit * target.traits.rarity[relation]
            shared += fit
            matched += fit * min(mass, far_mass)
            unmatched += fit * min(size - mass, far_size - far_mass)
            single += fit * mass * far_mass / (size * far_size)
            alike += fit * min(size, far_size) / max(size, far_size)
    row = (
        covered / (source.traits.node[x, TRANSLATABLE] + HALF),
        far_covered / (target.traits.node[y, TRANSLATABLE] + HALF),
        shared,
        matched,
        unmatched,
        single - out[_SINGLE_VALUED],
        alike / (shared + np.float32(0.1)),
    )
    for column in range(len(row)):
        out[_RELATIONS + column] = row[column]


@inline
def _compare_nodes(source: Standing, target: Standing, x: int, y: int, out: Floats) -> None:
    own, other = source.sketches, target.sketches
    out[_SKETCHES] = cosine(own.near, x, other.near, y)
    out[_SKETCHES + 1] = cosine(own.far, x, other.far, y)
    out[_SKETCHES + 2] = cosine(own.near, x, other.far, y)
    out[_SKETCHES + 3] = cosine(own.far, x, other.near, y)
    out[_SKETCHES + 4] = cosine(own.kind, x, other.kind, y)
    out[_SKETCHES + 5] = cosine(own.company, x, other.company, y)
    for trait in range(_TRAITS):
        out[_SOURCE + trait] = source.traits.node[x, trait]
        out[_TARGET + trait] = target.traits.node[y, trait]
    out[_OVERLAP] = out[SHARED] / (out[_SOURCE + MATCHED] + HALF)
    out[_OVERLAP + 1] = out[SHARED] / (out[_TARGET + MATCHED] + HALF)
    # From here on these two traits count only what the pair fails to share.
    out[_SOURCE + MATCHED] -= out[SHARED]
    out[_TARGET + MATCHED] -= out[SHARED]
    out[_SOURCE + EXPECTED] -= out[_SOURCE_EXPLAINED]
    out[_TARGET + EXPECTED] -= out[_TARGET_EXPLAINED]


@inline
def _edge_to(graph: Layout, node: int, neighbour: int) -> int:
    low, high = graph.start[node], graph.start[node + 1] - 1
    while low < high:
        middle = (low + high) // 2
        if graph.neighbour[middle] < neighbour:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def compare(
    source: Standing,
    target: Standing,
    table: Agreement,
    context: Floats,
    sources: Indices,
    targets: Indices,
    work: Scratch,
    features: Floats,
) -> None:
    """Write PAIR_FEATURES and then the context, for pairs sorted by source."""
    graph, found, count = target.graph, source.found, 0
    for pair in range(len(sources)):
        x, y, out = sources[pair], targets[pair], features[pair]
        if pair == 0 or x != sources[pair - 1]:
            count = _translate(source, x, work)
        previous = ZERO
        for row in range(found.start[x], found.start[x + 1]):
            if found.partner[row] == y:
                previous = found.belief[row]
        for column in range(_RELATIONS):
            out[column] = 0
        # A hub is searched for the few witnesses; any other node is read through.
        search = graph.degree[y] > 32 + 12 * count
        for step in range(count if search else graph.start[y + 1] - graph.start[y]):
            far = _edge_to(graph, y, work.partner[step]) if search else graph.start[y] + step
            place = work.witness[graph.neighbour[far]] - 1
            if place >= 0 and (place == step or not search):
                _witness(
                    source, target, table, work.edge[place], work.row[place], far, previous, out
                )
        _compare_relations(source, target, x, y, work, out)
        _compare_nodes(source, target, x, y, out)
        for column in range(len(context)):
            out[_TARGET + _TRAITS + column] = context[column]
        if pair == len(sources) - 1 or x != sources[pair + 1]:
            _forget(source, x, count, work)


@kernel
def witness_features(
    source: Standing,
    target: Standing,
    table: Agreement,
    edges: Offsets,
    rows: Offsets,
    far_edges: Offsets,
    features: Floats,
) -> None:
    """Each shared neighbour's own WITNESS_FEATURES, for explanations."""
    for i in range(len(edges)):
        _witness(source, target, table, edges[i], rows[i], far_edges[i], ZERO, features[i])
