"""Setting up the rounds for a task: which signals there are, and where matching starts."""

from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Offsets
from kgalign.matching.prevalence import first_guess
from kgalign.matching.rounds import Matching
from kgalign.matching.schedule import enough
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.progress import Listener, Progress, silent
from kgalign.signals.literals import meanings
from kgalign.signals.literals.corpus import read_corpus
from kgalign.signals.literals.lookalikes import Nodes
from kgalign.signals.literals.signal import Literals
from kgalign.signals.signal import Signal
from kgalign.signals.structure.layout import layout
from kgalign.signals.structure.signal import Structure
from kgalign.task import Pairs, Task
from kgalign.threads import in_parallel

FEW_SEEDS = 1000
"""With fewer, their count says little of each band's share of entities with a counterpart."""


@dataclass(frozen=True, eq=False)
class Start:
    matching: Matching
    scorer: str
    """The name of the shipped scorer that reads these signals."""
    signals: list[str]
    """For the summary."""


def start(task: Task, settings: EvidenceSettings, listener: Listener = silent) -> Start:
    graphs = task.source, task.target
    source, target = in_parallel(lambda g: layout(g.triples, g.nodes, len(g.relations)), graphs)
    seeds = Pairs(*(np.ascontiguousarray(column) for column in task.seeds.T))
    corpus = read_corpus(task, (source, target), settings)
    described = [source.degree > 0, target.degree > 0]
    if corpus:
        named = np.split(np.diff(corpus.names.start) > 0, [task.source.nodes])
        for has, names, records in zip(
            described, named, (corpus.source, corpus.target), strict=True
        ):
            has |= names | (np.diff(records.start) > 0)
    prevalence = [
        first_guess(source.degree, described[0], seeds.source),
        first_guess(target.degree, described[1], seeds.target),
    ]
    signals: list[Signal] = [Structure((source, target), prevalence, settings.random_seed)]
    used = ["structure"] * bool(len(source.member) and len(target.member))
    if not corpus:
        matching = Matching(seeds, seeds[:0], signals, prevalence, task.reviewed)
        few = len(seeds) < max(FEW_SEEDS, enough(matching))
        return Start(matching, "few_seeds" if few else "structure", used)

    used += ["names"] * all(side.any() for side in named)
    used += ["values"] * bool(len(corpus.descriptions.gram)) + ["shared ids"] * bool(
        len(corpus.twins)
    )
    vectors = np.zeros((len(corpus.written_names), 0), np.int8)
    near: list[Offsets] = []
    if meanings.wanted(corpus, settings):
        listener(Progress("encoding names", 0.03))
        vectors, near = meanings.meanings(corpus, settings)
        used.append("name meanings")
    is_open = np.concatenate([side.is_open for side in prevalence])
    is_entity = np.concatenate([np.arange(graph.nodes) < graph.entities for graph in graphs])
    literals = Literals(corpus, Nodes(is_open, is_entity, task.source.nodes, seeds), vectors, near)
    matching = Matching(seeds, literals.anchors, [*signals, literals], prevalence, task.reviewed)
    if not len(seeds) + len(literals.candidates):
        used = []
    return Start(matching, "literals", used)
