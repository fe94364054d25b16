"""The structure signal: candidates and their features, given the likely matches."""

from typing import NamedTuple

import numpy as np

from kgalign.answer import Side
from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.compute import in_parallel, together
from kgalign.matching.prevalence import Prevalence
from kgalign.signals.signal import Likely, Wanted, Writer, pair_keys
from kgalign.signals.structure.agreement import Agreement, correspondences, count_agreement
from kgalign.signals.structure.comparison import PAIR_FEATURES, Standing, compare, scratch
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import matches
from kgalign.signals.structure.proposals import available, propose
from kgalign.signals.structure.seeding import seeding
from kgalign.signals.structure.sketches import random_tags, sketch
from kgalign.signals.structure.traits import EXPECTED, MATCHED, describe

CONTEXT_FEATURES = (
    *(f"{side}_{name}" for side in ("source", "target") for name in ("matched_ends", "recurrence")),
    "known_share",
    "first_round",
)
NEWS = 0.2
"""A node looks for candidates again once its matched neighbours have changed by this share."""


class StructureEvidence(NamedTuple):
    source: Standing
    target: Standing
    table: Agreement
    history: Floats

    def names(self) -> tuple[str, ...]:
        return (*PAIR_FEATURES, *CONTEXT_FEATURES)

    def writer(self) -> Writer:
        work = scratch(self.target.graph)
        context = np.concatenate(
            [self.source.traits.context, self.target.traits.context, self.history]
        )

        def write(sources: Indices, targets: Indices, features: Floats) -> None:
            compare(self.source, self.target, self.table, context, sources, targets, work, features)

        return write

    def node_features(self, side: Side, nodes: slice) -> list[Floats]:
        own, other = (self.source, self.target) if side == "source" else (self.target, self.source)
        return [own.traits.node[nodes], own.traits.context, other.traits.context, self.history]


class Structure:
    def __init__(
        self, graphs: tuple[Layout, Layout], prevalence: list[Prevalence], random_seed: int
    ) -> None:
        self._graphs = graphs
        self._tags = random_tags(len(graphs[1].degree), random_seed)
        self._seeding = in_parallel(
            lambda i: seeding(graphs[i], prevalence[i].band, prevalence[i].is_seed), (0, 1)
        )
        self._last_asked = [np.zeros_like(graph.degree) for graph in graphs]

    def look(self, likely: Likely, wanted: Wanted) -> tuple[StructureEvidence, list[Offsets]]:
        graphs, ends = self._graphs, (likely.source, likely.target)
        found = in_parallel(
            lambda i: matches(
                ends[i], ends[1 - i], likely.belief, likely.support, len(graphs[i].degree)
            ),
            (0, 1),
        )
        target_sketches, source_sketches, (table, *counts) = together(
            lambda: sketch(graphs[1], found[1], self._tags, is_source=False),
            lambda: sketch(graphs[0], found[0], self._tags, is_source=True),
            lambda: count_agreement(*graphs, found[0], found[1]),
        )
        rows = correspondences(table)
        fit = np.sqrt(rows.forward * rows.backward)
        strong = (fit > 0.02) & (rows.together > 1)
        relations, sketches = (
            (rows.source[strong], rows.target[strong]),
            (source_sketches, target_sketches),
        )

        def standing(i: int) -> Standing:
            given = np.column_stack([self._seeding[i], likely.prevalence[i]])
            translations = relations[i], relations[1 - i], fit[strong]
            traits = describe(graphs[i], found[i], counts[i], *translations, given)
            return Standing(graphs[i], found[i], traits, sketches[i])

        sides = in_parallel(standing, (0, 1))
        history = [likely.seeds / max(likely.belief.sum(), 1), len(likely.belief) == likely.seeds]
        evidence = StructureEvidence(sides[0], sides[1], table, np.array(history, np.float32))
        return evidence, self._propose(sides, table, wanted)

    def _propose(self, sides: list[Standing], table: Agreement, wanted: Wanted) -> list[Offsets]:
        appeals = [
            _appeal(side, flags) for side, flags in zip(sides, wanted.available, strict=True)
        ]
        offered = in_parallel(
            lambda i: available(sides[i].graph, sides[i].found, appeals[i]), (0, 1)
        )
        keys = []
        for i, side in enumerate(sides):
            matched, before = side.traits.node[:, MATCHED], self._last_asked[i]
            news = (
                matched > 0
                if wanted.thorough
                else abs(matched - before) > NEWS * (0.3 + np.sqrt(before))
            )
            queries = np.flatnonzero(wanted.available[i] & news).astype(np.int32)
            before[queries] = matched[queries]
            best = propose(
                side.graph,
                side.found,
                offered[1 - i],
                appeals[1 - i],
                table,
                queries,
                wanted.keep,
                from_source=i == 0,
            )
            pairs = (queries[:, None], best) if i == 0 else (best, queries[:, None])
            keys.append(pair_keys(*pairs)[best >= 0])
        return keys


def _appeal(side: Standing, is_available: Flags) -> Floats:
    """A node is a poorer candidate if it is taken, or has many matched neighbours to account for."""
    free = 1.25 - side.found.certainty
    appeal: Floats = is_available * np.sqrt(free / np.sqrt(2 + side.traits.node[:, EXPECTED]))
    return appeal
