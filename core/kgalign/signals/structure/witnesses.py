"""Witnesses of a pair x, y: neighbours a of x and b of y that are matched to each other."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import HALF, ONE, ZERO, inline, kernel
from kgalign.signals.structure.agreement import DOUBT, Agreement, slot
from kgalign.signals.structure.layout import group_size
from kgalign.signals.structure.matches import BELIEVED
from kgalign.signals.structure.standing import Standing
from kgalign.sorting import place_of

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
SHARED, SOURCE_EXPLAINED, TARGET_EXPLAINED, SINGLE_VALUED = range(4)
_BEST = WITNESS_FEATURES.index("best_witness")
_COLUMNS = len(WITNESS_FEATURES)


class Witnesses(NamedTuple):
    """The partners of the current source node's neighbours. Each is (target nodes,)."""

    place: Indices
    """For each target node, one more than its place in the next three; 0 between source nodes."""
    partner: Indices
    edge: Indices
    row: Indices


@inline
def note_witnesses(source: Standing, x: int, noted: Witnesses) -> int:
    """Gives their number. Of several neighbours with one partner, the likeliest counts."""
    graph, found, count = source.graph, source.found, 0
    for edge in range(graph.start[x], graph.start[x + 1]):
        a = graph.neighbour[edge]
        for row in range(found.start[a], found.start[a + 1]):
            b = found.partner[row]
            if noted.place[b] == 0:
                count += 1
                noted.place[b] = count
            elif found.belief[row] <= found.belief[noted.row[noted.place[b] - 1]]:
                continue
            place = noted.place[b] - 1
            noted.partner[place], noted.edge[place], noted.row[place] = b, edge, row
    return count


@inline
def _witness(
    source: Standing,
    target: Standing,
    table: Agreement,
    edge: int,
    row: int,
    far: int,
    previous: np.float32,
    out: Floats,
) -> None:
    """Add one shared neighbour a ≈ b, reached by the source's `edge` and the target's `far`."""
    s, t = source.graph, target.graph
    belief, support = source.found.belief[row], source.found.support[row]
    # If the pair was matched already, its own edge is in the table, and is taken out again.
    own = previous * belief if previous > BELIEVED and belief > BELIEVED else ZERO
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
                single += both / (
                    group_size(s, s.near_group[arc]) * group_size(t, t.near_group[far_arc])
                )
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
        max(belief * weight - out[_BEST], ZERO),
        belief * belief * belief,
        independent,
        independent * root,
        np.sqrt(belief) * root,
    )
    for column in range(len(sums)):
        out[column] += sums[column]


@inline
def sum_witnesses(
    source: Standing,
    target: Standing,
    table: Agreement,
    x: int,
    y: int,
    noted: Witnesses,
    count: int,
    out: Floats,
) -> None:
    """Write WITNESS_FEATURES."""
    graph, found, previous = target.graph, source.found, ZERO
    for row in range(found.start[x], found.start[x + 1]):
        if found.partner[row] == y:
            previous = found.belief[row]
    for column in range(_COLUMNS):
        out[column] = 0
    # A hub is searched for the few witnesses; any other node is read through.
    search = graph.degree[y] > 32 + 12 * count
    first, last = graph.start[y], graph.start[y + 1]
    for step in range(count if search else last - first):
        far = first + step
        if search:
            far = place_of(graph.neighbour, first, last, noted.partner[step])
        place = noted.place[graph.neighbour[far]] - 1
        if place >= 0 and (place == step or not search):
            _witness(source, target, table, noted.edge[place], noted.row[place], far, previous, out)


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
