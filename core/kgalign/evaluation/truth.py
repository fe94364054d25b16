"""What the gold says of each entity."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kgalign.answer import SIDES, Side
from kgalign.arrays import Flags, Indices
from kgalign.errors import InputError
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.resolve import find_entities, resolve_links
from kgalign.graph.text import text


@dataclass(frozen=True, eq=False)
class Truth:
    counterpart: dict[Side, Indices]
    """(entities,) or -1."""
    dangling: dict[Side, Flags]
    """(entities,) known to have no counterpart."""
    warnings: list[str]


def resolve_truth(
    source: Graph,
    target: Graph,
    gold: Links | None,
    dangling_source: pa.Array | None,
    dangling_target: pa.Array | None,
) -> Truth:
    """Raises InputError for unusable gold, so call it before long work as well."""
    resolved = resolve_links(Links.of([]) if gold is None else gold, source, target, "gold")
    truth = Truth({}, {}, resolved.warnings)
    for column, (graph, ids) in enumerate([(source, dangling_source), (target, dangling_target)]):
        side = SIDES[column]
        counterpart = np.full(graph.entities, -1, np.int32)
        counterpart[resolved.pairs[:, column]] = resolved.pairs[:, 1 - column]
        dangling = np.zeros(graph.entities, np.bool_)
        if ids is not None and len(ids):
            dangling[_listed(text(ids), graph, f"dangling_{side}", truth.warnings)] = True
        if both := np.count_nonzero(dangling & (counterpart >= 0)):
            truth.warnings.append(
                f"dangling_{side}: {both:,} entities have a gold link too, and count as linked."
            )
        truth.counterpart[side], truth.dangling[side] = counterpart, dangling & (counterpart < 0)
    return truth


def completed(truth: Truth, seeds: Indices) -> Truth:
    """The truth if every entity without a gold link or a seed has no counterpart."""
    dangling = {side: truth.counterpart[side] < 0 for side in SIDES}
    for side, seeded in zip(SIDES, seeds.T, strict=True):
        dangling[side][seeded[seeded < len(dangling[side])]] = False
    return Truth(truth.counterpart, dangling, truth.warnings)


def _listed(ids: pa.Array, graph: Graph, part: str, warnings: list[str]) -> Indices:
    found = find_entities(ids, graph)
    if len(unknown := np.flatnonzero(found < 0)):
        problem = (
            f"{len(unknown):,} of {len(ids):,} ids name no entity,"
            f" such as {ids[int(unknown[0])].as_py()!r}."
        )
        if 2 * len(unknown) > len(ids):
            raise InputError(
                f"{problem} The graph's look like {graph.ids[0].as_py()!r}.", part=part
            )
        warnings.append(f"{part}: {problem} They were left out.")
    return found[found >= 0]
