"""The structure signal: candidates and their features, given the likely matches."""

from typing import NamedTuple

import numpy as np

from kgalign.answer import SIDES, Side
from kgalign.arrays import Floats, Indices, Offsets
from kgalign.matching.prevalence import Prevalence
from kgalign.signals.features import Features
from kgalign.signals.opening import Ground, Opening
from kgalign.signals.signal import Likely, Plan, Writer
from kgalign.signals.structure.agreement import Agreement, correspondences, count_agreement
from kgalign.signals.structure.comparison import PAIR_FEATURES, SKETCH_FEATURES, compare, scratch
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches, matches
from kgalign.signals.structure.profiles import RELATION_FEATURES
from kgalign.signals.structure.proposals import Available, Query, available, propose
from kgalign.signals.structure.seeding import seeding
from kgalign.signals.structure.sketches import random_tags, sketch
from kgalign.signals.structure.standing import Standing
from kgalign.signals.structure.strays import resembling, users
from kgalign.signals.structure.traits import EXPECTED, MATCHED, TRAITS, Translations, describe
from kgalign.signals.structure.witnesses import WITNESS_FEATURES
from kgalign.threads import in_parallel, together

_OF_A_SIDE, _OVERALL = (
    ("matched_ends", "recurrence"),
    ("known_share", "first_round", "degree_spread"),
)
CONTEXT_FEATURES = (*(f"{side}_{name}" for side in SIDES for name in _OF_A_SIDE), *_OVERALL)
NODE_CONTEXT = (*(f"{side}_{name}" for side in ("own", "other") for name in _OF_A_SIDE), *_OVERALL)
FEATURES = (*PAIR_FEATURES, *CONTEXT_FEATURES)
SHARED, MISSING = "shared neighbours", "missing neighbours"
KINDS = {
    SHARED: (*WITNESS_FEATURES, "source_overlap", "target_overlap"),
    MISSING: (
        *(f"{side}_{trait}_neighbours" for side in SIDES for trait in ("matched", "expected")),
        "contradictions",
    ),
    "relations used": (
        *RELATION_FEATURES[:-1],
        *(f"{side}_expected_relations" for side in SIDES),
        "size_gap",
    ),
    "wider surroundings": SKETCH_FEATURES,
}
NEWS = 0.2
"""A node looks for candidates again once its matched neighbours have changed by about this much."""
PROMISING, UNPROMISING = 1.5, -0.5
"""Log-odds of a counterpart. Above the one a node always looks; below the other, less far."""
STRAY = 0.6
"""A node whose likely matches add up to less than this has found nothing convincing."""


class StructureEvidence(NamedTuple):
    source: Standing
    target: Standing
    table: Agreement
    overall: Floats
    """The CONTEXT_FEATURES that belong to neither side."""

    def names(self) -> tuple[str, ...]:
        """Unless both graphs have edges, there is nothing to say of a pair."""
        return FEATURES if len(self.source.graph.member) and len(self.target.graph.member) else ()

    def adaptive(self) -> tuple[str, ...]:
        return ()

    def kinds(self) -> dict[str, tuple[str, ...]]:
        return KINDS

    def writer(self) -> Writer:
        source, target = self.source, self.target
        work = scratch(source.graph, target.graph)
        context = np.concatenate([source.traits.context, target.traits.context, self.overall])

        def write(sources: Indices, targets: Indices, features: Floats) -> None:
            compare(source, target, self.table, context, sources, targets, work, features)

        return write

    def node_features(self, side: Side, nodes: slice) -> Features:
        own, other = (self.source, self.target) if side == "source" else (self.target, self.source)
        context = np.concatenate([own.traits.context, other.traits.context, self.overall])
        return Features(TRAITS, own.traits.node[nodes]).beside(
            Features(NODE_CONTEXT, context[None])
        )


def open_structure(ground: Ground) -> Opening:
    signal = Structure(ground.layouts, ground.prevalence, ground.settings.random_seed)
    has_edges = all(len(graph.member) for graph in ground.layouts)
    return Opening(signal, ["structure"] * has_edges, ground.prevalence)


class Structure:
    """Lists of two hold the source's and then the target's."""

    def __init__(
        self, graphs: tuple[Layout, Layout], prevalence: list[Prevalence], random_seed: int
    ) -> None:
        self._graphs = graphs
        self._tags, *self._seeding = together(
            lambda: random_tags(graphs[1], random_seed),
            lambda: seeding(graphs[0], prevalence[0].band, prevalence[0].is_seed),
            lambda: seeding(graphs[1], prevalence[1].band, prevalence[1].is_seed),
        )
        self._last_asked = [np.zeros_like(graph.degree) for graph in graphs]

    def look(self, likely: Likely, plan: Plan) -> tuple[StructureEvidence, list[Offsets]]:
        evidence = self.evidence(likely)
        if not (evidence.names() and plan.keep):
            return evidence, []
        sides = evidence.source, evidence.target

        def prepare(i: int) -> tuple[Query, Available]:
            side, prevalence = sides[i], likely.prevalence[i]
            matched, before = side.traits.node[:, MATCHED], self._last_asked[i]
            if likely.fresh:
                before[:] = 0
            news = abs(matched - before) > NEWS * (0.3 + np.sqrt(before))
            asks = (matched > 0) & (news | plan.thorough | (prevalence > PROMISING))
            nodes = np.flatnonzero(likely.available[i] & asks).astype(np.int32)
            before[nodes] = matched[nodes]
            keep = np.where(prevalence[nodes] < UNPROMISING, plan.least, plan.keep)
            # A node is a poorer candidate if it is taken, or has much to account for.
            free = (1.25 - side.found.certainty) / np.sqrt(2 + side.traits.node[:, EXPECTED])
            query = Query(nodes, keep.astype(np.int32), i == 0, plan.thorough)
            return query, available(side.graph, side.found, likely.available[i] * np.sqrt(free))

        queries, offers = zip(*in_parallel(prepare, (0, 1)), strict=True)
        keys = []
        for side, offer, query in zip(sides, offers[::-1], queries, strict=True):
            keys += propose(side, offer, evidence.table, query)
        if plan.strays:
            keys += _among_strays(sides, likely, plan)
        return evidence, keys

    def evidence(self, likely: Likely) -> StructureEvidence:
        graphs, ends = self._graphs, (likely.source, likely.target)

        def side_matches(i: int) -> Matches:
            nodes = len(graphs[i].degree)
            return matches(ends[i], ends[1 - i], likely.belief, likely.support, nodes)

        found = in_parallel(side_matches, (0, 1))
        target_sketches, source_sketches, (table, *counts) = together(
            lambda: sketch(graphs[1], found[1], self._tags, is_source=False),
            lambda: sketch(graphs[0], found[0], self._tags, is_source=True),
            lambda: count_agreement(*graphs, found[0], found[1]),
        )
        rows = correspondences(table)
        fit = np.sqrt(rows.forward * rows.backward)
        strong = (fit > 0.02) & (rows.together > 1)
        relations = rows.source[strong], rows.target[strong]
        sizes, spread = _comparable_degrees(graphs, likely)

        def standing(i: int) -> Standing:
            given = [self._seeding[i], sizes[i][:, None], likely.prevalence[i][:, None]]
            translations = Translations(relations[i], relations[1 - i], fit[strong])
            traits = describe(graphs[i], graphs[1 - i], found[i], counts[i], translations, given)
            return Standing(graphs[i], found[i], traits, (source_sketches, target_sketches)[i])

        source, target = in_parallel(standing, (0, 1))
        known = likely.seeds / max(likely.belief.sum(), 1)
        overall = np.array([known, len(likely.belief) == likely.seeds, spread], np.float32)
        return StructureEvidence(source, target, table, overall)


def _among_strays(sides: tuple[Standing, Standing], likely: Likely, plan: Plan) -> list[Offsets]:
    flags = (
        is_available & (side.found.mass < STRAY) & (prevalence > UNPROMISING)
        for side, is_available, prevalence in zip(
            sides, likely.available, likely.prevalence, strict=True
        )
    )
    strays, keys = [np.flatnonzero(each).astype(np.int32) for each in flags], []
    for i, nodes in enumerate(strays):
        query = Query(nodes, np.full(len(nodes), plan.strays, np.int32), i == 0, plan.thorough)
        keys += resembling(sides[i], sides[1 - i], users(sides[1 - i], strays[1 - i]), query)
    return keys


def _comparable_degrees(
    graphs: tuple[Layout, Layout], likely: Likely
) -> tuple[list[Floats], float]:
    """Log degrees, shifted to agree on average across the matches, and how far those differ."""
    source, target = (np.log(graph.degree + np.float32(0.5)) for graph in graphs)
    gap, total = source[likely.source] - target[likely.target], likely.belief.sum() + 5
    shift = (gap * likely.belief).sum() / total
    spread = ((abs(gap - shift) * likely.belief).sum() + 2.5) / total
    return [source - shift / 2, target + shift / 2], float(spread)
