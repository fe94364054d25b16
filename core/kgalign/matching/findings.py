"""What the evidence says about the graphs as a whole, for the summary."""

from typing import Any

import numpy as np

from kgalign.explaining.paths import path_names
from kgalign.matching.rounds import Matching
from kgalign.signals.literals.comparison import Compared
from kgalign.signals.literals.values.value_types import TYPES
from kgalign.signals.structure.agreement import correspondences
from kgalign.signals.structure.signal import StructureEvidence
from kgalign.summary import AttributeCorrespondence, DoubtfulSeed, RelationCorrespondence
from kgalign.task import Task

MOST_RELATIONS = 100
MOST_SEEDS = 1000


def relations(task: Task, structure: StructureEvidence) -> list[RelationCorrespondence]:
    rows = correspondences(structure.table)
    # Every edge is counted from both ends; the source relation's forward direction is enough.
    shown = (rows.source % 2 == 0) & (rows.together >= 2) & (rows.forward * rows.backward > 0.02)
    order = np.flatnonzero(shown)[np.argsort(-rows.together[shown], kind="stable")]
    return [
        RelationCorrespondence(
            source=task.source.relations[rows.source[row] // 2].as_py(),
            target=task.target.relations[rows.target[row] // 2].as_py(),
            inverse=rows.target[row] % 2 == 1,
            edges=round(float(rows.together[row])),
            source_share=round(float(rows.forward[row]), 3),
            target_share=round(float(rows.backward[row]), 3),
        )
        for row in order[:MOST_RELATIONS]
    ]


def _attributes(task: Task, given: Compared) -> list[AttributeCorrespondence]:
    fields, weights = given.fields, given.weights
    depth = given.source.depth[fields.source] + given.target.depth[fields.target]
    return [
        AttributeCorrespondence(
            source=path_names(task.source, given.source, fields.source[field]),
            target=path_names(task.target, given.target, fields.target[field]),
            type=TYPES[fields.type[field]],
            compared=round(float(weights.compared[field])),
            agreement=round(float(weights.agreed[field] / max(weights.compared[field], 1e-6)), 3),
            weight=round(float(weights.typical[field]), 2),
        )
        for field in np.lexsort((-weights.typical, depth))
    ]


def _diagnosis(task: Task, structure: StructureEvidence, has_literals: bool) -> str:
    seen, together = structure.table.source_seen.sum() / 2, structure.table.together.sum() / 2
    if seen >= 10 and together < 0.15 * seen:
        return (
            f"Of {seen:,.0f} edges between matched source entities, only {together:,.0f} recur in"
            " the target. The graphs seem unrelated, or the seeds are wrong."
        )
    if has_literals:
        return (
            "Few names and values agree, and the structure adds little. The graphs may describe"
            " different things. If they do not, give more seeds."
        )
    return (
        f"The {len(task.seeds):,} seeds share too few neighbours to tell other entities apart, and"
        " there are no names or values to compare. The graphs may be unrelated. If they are not,"
        " add labels, or give more seeds, best for well-connected entities."
    )


def findings(task: Task, matching: Matching) -> dict[str, Any]:
    structure, literals = matching.evidence.structure, matching.evidence.literals
    belief, seeds = matching.seed_belief, matching.seeds
    doubtful = np.argsort(belief, kind="stable")[: min(np.count_nonzero(belief < 0.5), MOST_SEEDS)]
    return {
        "relations": relations(task, structure),
        "attributes": _attributes(task, literals.compared) if literals else [],
        "diagnosis": _diagnosis(task, structure, bool(literals)),
        "doubtful_seeds": [
            DoubtfulSeed(
                source=task.source.ids[seeds.source[row]].as_py(),
                target=task.target.ids[seeds.target[row]].as_py(),
                probability=round(float(belief[row]), 3),
            )
            for row in doubtful
        ],
    }
