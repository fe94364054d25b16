"""Putting an explanation together."""

import math

import numpy as np

from kgalign.alignment import Alignment
from kgalign.answer import DECIMALS
from kgalign.explaining.contributions import contributions
from kgalign.explaining.keeping import Kept, restore
from kgalign.explaining.neighbours import missing_neighbours, node, shared_neighbours
from kgalign.explaining.paths import path_names, path_values
from kgalign.explanation import ComparedValues, Contribution, Explanation
from kgalign.graph.graph import Graph
from kgalign.matching.scorer import pair_features
from kgalign.signals.literals.fields import FIELD_FEATURES
from kgalign.signals.structure.signal import MISSING, SHARED
from kgalign.task import Pairs


def _values(graphs: tuple[Graph, Graph], kept: Kept, pair: Pairs) -> list[ComparedValues]:
    if not (literals := kept.literals):
        return []
    weights = literals.weigh_fields(
        pair.source, pair.target, np.zeros((1, len(FIELD_FEATURES)), np.float32)
    )
    source = graphs[0], kept.structure.source.graph, literals.source, int(pair.source[0])
    target = graphs[1], kept.structure.target.graph, literals.target, int(pair.target[0])
    paths = literals.fields.source.tolist(), literals.fields.target.tolist()
    return [
        ComparedValues(
            source_path=path_names(graphs[0], literals.source, paths[0][field]),
            target_path=path_names(graphs[1], literals.target, paths[1][field]),
            source_values=path_values(*source, paths[0][field]),
            target_values=path_values(*target, paths[1][field]),
            weight=round(float(weights[field]), 3),
        )
        for field in np.argsort(-abs(weights), kind="stable")[: np.count_nonzero(weights)]
    ]


def explain(alignment: Alignment, x: int, y: int) -> Explanation:
    """For the source's entity number x and the target's y."""
    kept, graphs = (
        restore(alignment.beliefs.evidence),
        (alignment.source.graph, alignment.target.graph),
    )
    pair = Pairs(np.array([x], np.int32), np.array([y], np.int32))
    names = [name for part in kept.evidence for name in part.names()]
    features = next(pair_features(kept.evidence, pair, range(1)))[1][0]
    parts = contributions(kept.log_odds, kept.evidence, features)
    named = dict(zip(names, features.tolist(), strict=True))

    source, target = alignment.answer_at("source", x), alignment.answer_at("target", y)
    listed = [c for c in source.candidates if c.entity == target.entity]
    listed += [c for c in target.candidates if c.entity == source.entity]
    probability = listed[0].probability if listed else 0.0
    if probability:
        # Answers are rounded, so a probability of 1 stands for any log-odds past the last place.
        own, bounded = sum(parts.values()), min(probability, 1 - 0.5 / 10**DECIMALS)
        final = math.log(bounded / (1 - bounded))
        if source.origin != "predicted":
            cause = "given as a seed" if source.origin == "seed" else "accepted in review"
        else:
            cause = "rivals" if alignment.summary.method == "evidence" else "embeddings and rivals"
        parts[cause] = (max(final, own) if probability == 1 else final) - own
    return Explanation(
        source=node(graphs[0], x),
        target=node(graphs[1], y),
        probability=probability,
        contributions=[
            Contribution(name=name, log_odds=round(value, 3)) for name, value in parts.items()
        ],
        shared_neighbours=shared_neighbours(graphs, kept.structure, x, y, parts.get(SHARED, 0)),
        missing_neighbours=missing_neighbours(graphs, kept.structure, x, y, parts.get(MISSING, 0)),
        name_likeness=round(named["name_likeness"], 3) if named.get("name_compared") else None,
        values=_values(graphs, kept, pair),
        source_rivals=[c for c in source.candidates if c.entity != target.entity],
        target_rivals=[c for c in target.candidates if c.entity != source.entity],
    )
