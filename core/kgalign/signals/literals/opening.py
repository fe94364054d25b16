"""Setting up the literal signal for a task."""

from dataclasses import replace

import numpy as np

from kgalign.arrays import Offsets
from kgalign.progress import Progress
from kgalign.signals.literals import meanings
from kgalign.signals.literals.corpus import read_corpus
from kgalign.signals.literals.lookalikes import Nodes
from kgalign.signals.literals.signal import Literals
from kgalign.signals.opening import Ground, Opening


def open_literals(ground: Ground) -> Opening | None:
    task, settings, seeds = ground.task, ground.settings, ground.seeds
    if not (corpus := read_corpus(task, ground.layouts, settings)):
        return None
    named = np.split(np.diff(corpus.names.start) > 0, [task.source.nodes])
    described = (
        named[0] | (np.diff(corpus.source.start) > 0),
        named[1] | (np.diff(corpus.target.start) > 0),
    )
    prevalence = [
        replace(side, is_open=side.is_open | has & ~side.is_seed)
        for side, has in zip(ground.prevalence, described, strict=True)
    ]
    vectors = np.zeros((len(corpus.written_names), 0), np.int8)
    near: list[Offsets] = []
    if encoded := meanings.wanted(corpus, settings):
        ground.listener(Progress("encoding names", 0.03))
        vectors, near = meanings.meanings(corpus, settings)
    is_open = np.concatenate([side.is_open for side in prevalence])
    is_entity = np.concatenate(
        [np.arange(g.nodes) < g.entities for g in (task.source, task.target)]
    )
    literals = Literals(corpus, Nodes(is_open, is_entity, task.source.nodes, seeds), vectors, near)
    found = {
        "names": all(side.any() for side in named),
        "values": len(corpus.descriptions.gram),
        "shared ids": len(corpus.twins),
        "name meanings": encoded,
    }
    leads = len(seeds) + len(literals.candidates)
    used = [name for name, there in found.items() if there and leads]
    return Opening(literals, used, prevalence, literals.anchors)
