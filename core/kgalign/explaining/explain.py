"""Putting an explanation together."""

import math

import numpy as np

from kgalign.alignment import Alignment
from kgalign.answer import DECIMALS
from kgalign.explaining.contributions import contributions
from kgalign.explaining.neighbours import missing_neighbours, node, shared_neighbours
from kgalign.explaining.paths import path_names, path_values
from kgalign.explaining.stored_evidence import scorer_and_evidence
from kgalign.explanation import ComparedValues, Contribution, Explanation
from kgalign.graph.graph import Graph
from kgalign.matching.scoring import pair_features
from kgalign.signals.literals.comparison import COMPARED, WEIGHT, measure_fields
from kgalign.signals.literals.values.value_types import TYPES
from kgalign.signals.registry import AllEvidence
from kgalign.signals.structure.signal import MISSING, SHARED
from kgalign.task import Pairs


def _values(
    graphs: tuple[Graph, Graph], evidence: AllEvidence, pair: Pairs
) -> list[ComparedValues]:
    if not evidence.literals:
        return []
    given, structure = evidence.literals.compared, evidence.structure
    measures = measure_fields(given, pair.source, pair.target)[0]
    source = graphs[0], structure.source.graph, given.source, int(pair.source[0])
    target = graphs[1], structure.target.graph, given.target, int(pair.target[0])
    paths = given.fields.source.tolist(), given.fields.target.tolist()
    return [
        ComparedValues(
            source_path=path_names(graphs[0], given.source, paths[0][field]),
            target_path=path_names(graphs[1], given.target, paths[1][field]),
            source_values=path_values(*source, paths[0][field]),
            target_values=path_values(*target, paths[1][field]),
            type=TYPES[given.fields.type[field]],
            weight=round(float(measures[field, WEIGHT]), 3),
        )
        for field in np.argsort(-abs(measures[:, WEIGHT]), kind="stable")
        if measures[field, COMPARED]
    ]


def explain(alignment: Alignment, x: int, y: int) -> Explanation:
    """For the source's entity number x and the target's y."""
    scorer, evidence = scorer_and_evidence(alignment)
    graphs = alignment.source.graph, alignment.target.graph
    pair = Pairs(np.array([x], np.int32), np.array([y], np.int32))
    features = pair_features(evidence.parts, pair)
    parts = contributions(scorer, evidence, features)
    named = dict(zip(features.names, features.values[0].tolist(), strict=True))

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
        shared_neighbours=shared_neighbours(graphs, evidence.structure, x, y, parts.get(SHARED, 0)),
        missing_neighbours=missing_neighbours(
            graphs, evidence.structure, x, y, parts.get(MISSING, 0)
        ),
        name_likeness=round(named["name_likeness"], 3) if named.get("name_compared") else None,
        values=_values(graphs, evidence, pair),
        source_rivals=[c for c in source.candidates if c.entity != target.entity],
        target_rivals=[c for c in target.candidates if c.entity != source.entity],
    )
