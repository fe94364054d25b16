"""Comparing the relations that two nodes have, whoever is at the other end."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Flags, Floats, Indices
from kgalign.compute import HALF, ZERO, inline
from kgalign.signals.structure.layout import group_size
from kgalign.signals.structure.standing import Standing
from kgalign.signals.structure.traits import TRANSLATABLE

RELATION_FEATURES = (
    "source_relations_explained",
    "target_relations_explained",
    "source_relations_gain",
    "target_relations_gain",
    "source_relations_covered",
    "target_relations_covered",
    "relations_shared",
    "both_matched",
    "both_open",
    "counts_alike",
    "contradictions",
)
MOST_GROUPS = 400
"""Of a target node, which keeps the work for a pair bounded."""


class Profile(NamedTuple):
    """The current source node's relations. All zero between source nodes."""

    has: Flags
    """(source relations,)"""
    group: Indices
    """(target relations,) the node's group that best stands for the relation."""
    fit: Floats
    """(target relations,) how well."""
    gain: Floats
    """(target relations,) the Usage of the node's relations that translate to it."""
    cost: Floats


@inline
def note_profile(source: Standing, x: int, profile: Profile, present: bool) -> None:
    """Fill the profile in, or clear it again."""
    graph, traits = source.graph, source.traits
    for group in range(graph.group_start[x], graph.group_start[x + 1]):
        own = graph.group_relation[group]
        profile.has[own] = present
        for row in range(traits.translation_start[own], traits.translation_start[own + 1]):
            other = traits.translation[row]
            if not present:
                profile.fit[other] = profile.gain[other] = profile.cost[other] = 0
                continue
            if traits.translation_fit[row] > profile.fit[other]:
                profile.group[other], profile.fit[other] = group, traits.translation_fit[row]
            if other == traits.usage.translation[own]:
                profile.gain[other] += traits.usage.gain[own]
                profile.cost[other] += traits.usage.cost[own]


@inline
def compare_profiles(
    source: Standing, target: Standing, x: int, y: int, profile: Profile, agreed: float, out: Floats
) -> None:
    """Write RELATION_FEATURES. `agreed` is the weight of single-valued relations that agree."""
    graph, usage = target.graph, target.traits.usage
    cost = far_cost = gain = far_gain = covered = far_covered = ZERO
    shared = matched = unmatched = single = alike = ZERO
    first = graph.group_start[y]
    for far in range(first, min(graph.group_start[y + 1], first + MOST_GROUPS)):
        relation = graph.group_relation[far]
        if usage.translation[relation] >= 0 and profile.has[usage.translation[relation]]:
            far_cost += usage.cost[relation]
            far_gain += usage.gain[relation]
        fit = profile.fit[relation]
        if fit > 0:
            group = profile.group[relation]
            size, far_size = group_size(source.graph, group), group_size(graph, far)
            mass, far_mass = source.traits.group_mass[group], target.traits.group_mass[far]
            cost += profile.cost[relation]
            gain += profile.gain[relation]
            covered += fit * source.traits.rarity[source.graph.group_relation[group]]
            far_covered += fit * target.traits.rarity[relation]
            shared += fit
            matched += fit * min(mass, far_mass)
            unmatched += fit * min(size - mass, far_size - far_mass)
            single += fit * mass * far_mass / (size * far_size)
            alike += fit * min(size, far_size) / max(size, far_size)
    row = (
        cost,
        far_cost,
        gain,
        far_gain,
        covered / (source.traits.node[x, TRANSLATABLE] + HALF),
        far_covered / (target.traits.node[y, TRANSLATABLE] + HALF),
        shared,
        matched,
        unmatched,
        alike / (shared + np.float32(0.1)),
        single - agreed,
    )
    for column in range(len(row)):
        out[column] = row[column]
