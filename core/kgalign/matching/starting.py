"""Setting up the rounds for a task: which signals there are, and where matching starts."""

from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from kgalign.matching.prevalence import first_guess
from kgalign.matching.rounds import Matching, Setup
from kgalign.matching.schedule import enough
from kgalign.matching.scorer import Scorer, shipped_scorer
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.progress import Listener, silent
from kgalign.signals.columns import column_rules
from kgalign.signals.opening import Ground, Opener
from kgalign.signals.registry import OPENERS
from kgalign.signals.signal import Constraint, Sample
from kgalign.signals.structure.layout import layout
from kgalign.task import Pairs, Task
from kgalign.threads import in_parallel

FEW_SEEDS = 1000
"""With fewer, their count says little of each band's share of entities with a counterpart."""


@dataclass(frozen=True, eq=False)
class Start:
    matching: Matching
    scorer: str
    """The name of the shipped scorer that it started from."""
    signals: list[str]
    """For the summary."""


def start(
    task: Task,
    settings: EvidenceSettings,
    listener: Listener = silent,
    scorer: Scorer | None = None,
) -> Start:
    """`scorer` takes the place of the shipped one."""
    graphs = task.source, task.target
    rules = column_rules(*graphs, settings)
    edges = [
        graph.triples[~ignored[graph.triples[:, 1]]] if ignored.any() else graph.triples
        for graph, ignored in zip(graphs, rules.ignored_relations, strict=True)
    ]
    source, target = in_parallel(
        lambda i: layout(edges[i], graphs[i].nodes, len(graphs[i].relations)), (0, 1)
    )
    seeds = Pairs(*(np.ascontiguousarray(column) for column in task.seeds.T))
    prevalence = [
        first_guess(source.degree, source.degree > 0, seeds.source),
        first_guess(target.degree, target.degree > 0, seeds.target),
    ]
    signals, used, anchors = {}, [], seeds[:0]
    rivals = Sample(seeds[:0], np.zeros(0, np.float32))
    constraints: list[Constraint] = [task.reviewed] if task.reviewed else []
    for name, place in OPENERS.items():
        open_signal: Opener = resolve_name(place)
        ground = Ground(task, settings, listener, rules, edges, (source, target), seeds, prevalence)
        if opening := open_signal(ground):
            signals[name], prevalence = opening.signal, opening.prevalence
            used += opening.used
            constraints += opening.constraints
            anchors, rivals = opening.anchors or anchors, opening.rivals or rivals
    few = len(seeds) < max(FEW_SEEDS, enough(prevalence))
    name = "literals" if len(signals) > 1 else "few_seeds" if few else "structure"
    scorer = scorer or shipped_scorer(name)
    setup = Setup(seeds, signals, scorer, prevalence, anchors, rivals, constraints, task.reviewed)
    return Start(Matching(setup), name, used)
