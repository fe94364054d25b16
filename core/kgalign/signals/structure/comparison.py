"""The features of a candidate pair. They mean the same in any graph, so one scorer serves all."""

import numpy as np

from kgalign.arrays import Floats, Indices
from kgalign.compute import HALF, inline, kernel
from kgalign.prefetch import prefetch
from kgalign.signals.structure.agreement import Agreement
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.profiles import (
    RELATION_FEATURES,
    Profile,
    compare_profiles,
    note_profile,
)
from kgalign.signals.structure.sketches import cosine
from kgalign.signals.structure.standing import Standing
from kgalign.signals.structure.traits import EXPECTED, EXPECTED_RELATIONS, MATCHED, SIZE, TRAITS
from kgalign.signals.structure.witnesses import (
    SHARED,
    SINGLE_VALUED,
    SOURCE_EXPLAINED,
    TARGET_EXPLAINED,
    WITNESS_FEATURES,
    Witnesses,
    note_witnesses,
    sum_witnesses,
)

SKETCH_FEATURES = ("near", "far", "near_far", "far_near", "kind", "company")
PAIR_FEATURES = (
    *WITNESS_FEATURES,
    *RELATION_FEATURES,
    *SKETCH_FEATURES,
    "source_overlap",
    "target_overlap",
    "size_gap",
    *(f"{side}_{trait}" for side in ("source", "target") for trait in TRAITS),
)
_RELATIONS, _SKETCHES, _OVERLAP, _SOURCE, _TARGET = map(
    PAIR_FEATURES.index,
    (RELATION_FEATURES[0], "near", "source_overlap", f"source_{TRAITS[0]}", f"target_{TRAITS[0]}"),
)
_TRAITS = len(TRAITS)
_AHEAD = 3


def scratch(source: Layout, target: Layout) -> tuple[Witnesses, Profile]:
    """One thread's working space."""
    relations = len(target.users)
    has, group = np.zeros(len(source.users), np.bool_), np.zeros(relations, np.int32)
    witnesses = Witnesses(*np.zeros((4, len(target.degree)), np.int32))
    return witnesses, Profile(has, group, *np.zeros((3, relations), np.float32))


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
    out[_OVERLAP + 2] = abs(out[_SOURCE + SIZE] - out[_TARGET + SIZE])
    # From here on these traits count only what the pair fails to share.
    out[_SOURCE + MATCHED] -= out[SHARED]
    out[_TARGET + MATCHED] -= out[SHARED]
    out[_SOURCE + EXPECTED] -= out[SOURCE_EXPLAINED]
    out[_TARGET + EXPECTED] -= out[TARGET_EXPLAINED]
    out[_SOURCE + EXPECTED_RELATIONS] -= out[_RELATIONS]
    out[_TARGET + EXPECTED_RELATIONS] -= out[_RELATIONS + 1]


@inline
def _look_ahead(
    source: Standing, target: Standing, sources: Indices, targets: Indices, pair: int
) -> None:
    """Prefetch for coming pairs in three steps, each telling where the next one's data is."""
    graph, y = target.graph, targets[pair + 3 * _AHEAD]
    prefetch(graph.start, y)
    prefetch(graph.group_start, y)
    prefetch(graph.degree, y)
    for row in (y, np.int32(y + 1)):
        prefetch(target.traits.node, row)
    for sketch in target.sketches:
        prefetch(sketch, y)
    edge, group = (
        graph.start[targets[pair + 2 * _AHEAD]],
        graph.group_start[targets[pair + 2 * _AHEAD]],
    )
    prefetch(graph.neighbour, edge)
    prefetch(graph.arc_start, edge)
    prefetch(target.traits.edge_cost, edge)
    prefetch(graph.group_relation, group)
    prefetch(graph.member_start, group)
    prefetch(target.traits.group_mass, group)
    arc = graph.arc_start[graph.start[targets[pair + _AHEAD]]]
    prefetch(graph.relation, arc)
    prefetch(graph.fan, arc)
    prefetch(graph.near_group, arc)

    graph, found = source.graph, source.found
    for ahead in (pair + _AHEAD, pair + 3 * _AHEAD):
        x = sources[ahead]
        if x != sources[ahead - 1]:
            for a in graph.neighbour[graph.start[x] : min(graph.start[x + 1], graph.start[x] + 8)]:
                if ahead == pair + _AHEAD:
                    prefetch(found.partner, found.start[a])
                    prefetch(found.belief, found.start[a])
                    prefetch(found.support, found.start[a])
                else:
                    prefetch(found.start, a)
                    prefetch(graph.degree, a)


@kernel
def compare(
    source: Standing,
    target: Standing,
    table: Agreement,
    context: Floats,
    sources: Indices,
    targets: Indices,
    work: tuple[Witnesses, Profile],
    features: Floats,
) -> None:
    """Write PAIR_FEATURES and then the context, for pairs sorted by source."""
    (noted, profile), count = work, 0
    for pair in range(len(sources)):
        x, y, out = sources[pair], targets[pair], features[pair]
        if pair + 3 * _AHEAD < len(sources):
            _look_ahead(source, target, sources, targets, pair)
        if pair == 0 or x != sources[pair - 1]:
            count = note_witnesses(source, x, noted)
            note_profile(source, x, profile, True)
        sum_witnesses(source, target, table, x, y, noted, count, out)
        compare_profiles(source, target, x, y, profile, out[SINGLE_VALUED], out[_RELATIONS:])
        _compare_nodes(source, target, x, y, out)
        for column in range(len(context)):
            out[_TARGET + _TRAITS + column] = context[column]
        if pair == len(sources) - 1 or x != sources[pair + 1]:
            note_profile(source, x, profile, False)
            for place in range(count):
                noted.place[noted.partner[place]] = 0
