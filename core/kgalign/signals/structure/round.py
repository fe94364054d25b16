"""One round's view of the structure: candidates and their features, given the likely matches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.compute import together
from kgalign.signals.structure.agreement import correspondences, count_agreement
from kgalign.signals.structure.comparison import PAIR_FEATURES, Standing, compare, scratch
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import matches
from kgalign.signals.structure.proposals import available, propose
from kgalign.signals.structure.sketches import Vectors, sketch
from kgalign.signals.structure.traits import EXPECTED, describe
from kgalign.task import Pairs

CONTEXT_FEATURES = (
    *(
        f"{side}_{name}"
        for side in ("source", "target")
        for name in ("matched_ends", "matched_nodes", "recurrence")
    ),
    "known_share",
    "first_round",
)
FEATURES = (*PAIR_FEATURES, *CONTEXT_FEATURES)
BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Likely:
    """Pairs with enough belief to count as evidence for their neighbours, seeds among them."""

    source: Indices
    target: Indices
    belief: Floats
    support: Floats


class Round:
    def __init__(
        self, source: Layout, target: Layout, tags: Vectors, likely: Likely, seeds: int
    ) -> None:
        rest = likely.belief, likely.support
        s_found, t_found = together(
            lambda: matches(likely.source, likely.target, *rest, len(source.degree)),
            lambda: matches(likely.target, likely.source, *rest, len(target.degree)),
        )
        t_sketches, s_sketches, (self.table, s_counts, t_counts) = together(
            lambda: sketch(target, t_found, tags, is_source=False),
            lambda: sketch(source, s_found, tags, is_source=True),
            lambda: count_agreement(source, target, s_found, t_found),
        )
        self.relations = rows = correspondences(self.table)
        fit = np.sqrt(rows.forward * rows.backward)
        strong = (fit > 0.02) & (rows.together > 1)
        s_relation, t_relation, fit = rows.source[strong], rows.target[strong], fit[strong]
        s_traits, t_traits = together(
            lambda: describe(source, s_found, s_counts, s_relation, t_relation, fit),
            lambda: describe(target, t_found, t_counts, t_relation, s_relation, fit),
        )
        self.source = Standing(source, s_found, s_traits, s_sketches)
        self.target = Standing(target, t_found, t_traits, t_sketches)
        history = [seeds / max(likely.belief.sum(), 1), len(likely.belief) == seeds]
        self.context = np.concatenate([s_traits.context, t_traits.context, history])

    def proposals(self, source_open: Flags, target_open: Flags, keep: int) -> list[Offsets]:
        """Pairs among the open nodes, as source << 32 | target: `keep` for each node at most."""

        def appeal(side: Standing, is_open: Flags) -> Floats:
            free = 1.25 - side.found.certainty
            return (is_open * np.sqrt(free / np.sqrt(2 + side.traits.node[:, EXPECTED]))).astype(
                np.float32
            )

        appeals = appeal(self.source, source_open), appeal(self.target, target_open)
        offered = together(
            lambda: available(self.source.graph, self.source.found, appeals[0]),
            lambda: available(self.target.graph, self.target.found, appeals[1]),
        )
        keys = []
        for side, is_open, other in ((self.source, source_open, 1), (self.target, target_open, 0)):
            queries = np.flatnonzero(is_open & (side.traits.node[:, 0] > 0)).astype(np.int32)
            best = propose(
                side.graph,
                side.found,
                offered[other],
                appeals[other],
                self.table,
                queries,
                keep,
                from_source=other == 1,
            )
            pair = (queries[:, None], best) if other == 1 else (best, queries[:, None])
            keys.append((pair[0].astype(np.int64) << 32 | pair[1])[best >= 0])
        return keys

    def features(self, pairs: Pairs, first: int, last: int) -> Iterator[tuple[slice, Floats]]:
        """The FEATURES of a run of pairs, a block at a time. Each block overwrites the one before."""
        work = scratch(self.target.graph)
        block = np.empty((BLOCK, len(FEATURES)), np.float32)
        block[:, len(PAIR_FEATURES) :] = self.context
        for start in range(first, last, BLOCK):
            rows = slice(start, min(start + BLOCK, last))
            features = block[: rows.stop - start]
            source, target = pairs.source[rows], pairs.target[rows]
            compare(self.source, self.target, self.table, source, target, work, features)
            yield rows, features
