"""Setting up the rounds for a task: which signals there are, and where matching starts."""

from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from kgalign.matching.prevalence import first_guess
from kgalign.matching.rounds import Matching
from kgalign.matching.schedule import enough
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.progress import Listener, silent
from kgalign.signals.opening import Ground, Opener
from kgalign.signals.registry import OPENERS
from kgalign.signals.structure.layout import layout
from kgalign.task import Pairs, Task
from kgalign.threads import in_parallel

FEW_SEEDS = 1000
"""With fewer, their count says little of each band's share of entities with a counterpart."""


@dataclass(frozen=True, eq=False)
class Start:
    matching: Matching
    scorer: str
    """The shipped scorer that reads these signals. It is named for those beside the structure."""
    signals: list[str]
    """For the summary."""


def start(task: Task, settings: EvidenceSettings, listener: Listener = silent) -> Start:
    graphs = task.source, task.target
    source, target = in_parallel(lambda g: layout(g.triples, g.nodes, len(g.relations)), graphs)
    seeds = Pairs(*(np.ascontiguousarray(column) for column in task.seeds.T))
    prevalence = [
        first_guess(source.degree, source.degree > 0, seeds.source),
        first_guess(target.degree, target.degree > 0, seeds.target),
    ]
    signals, used, anchors = {}, [], seeds[:0]
    for name, place in OPENERS.items():
        open_signal: Opener = resolve_name(place)
        ground = Ground(task, settings, listener, (source, target), seeds, prevalence)
        if opening := open_signal(ground):
            signals[name], prevalence = opening.signal, opening.prevalence
            used += opening.used
            anchors = opening.anchors or anchors
    matching = Matching(seeds, anchors, signals, prevalence, task.reviewed)
    few = len(seeds) < max(FEW_SEEDS, enough(matching))
    further = "_".join(list(signals)[1:])
    return Start(matching, further or ("few_seeds" if few else "structure"), used)
