"""The evidence method."""

from pathlib import Path

import numpy as np

from kgalign.matching.network import Network
from kgalign.matching.rounds import Matching, Plan
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.progress import Listener, Progress
from kgalign.task import Beliefs, Task

WEIGHTS = Path(__file__).parent.parent / "weights"


def run(task: Task, settings: EvidenceSettings, listener: Listener) -> Beliefs:
    matching = Matching(task, Network.load(WEIGHTS / "structure.npz"), settings.random_seed)
    rounds = settings.rounds or 8
    for done in range(rounds):
        listener(Progress("matching", 0.05 + 0.9 * done / rounds, {"round": done + 1}))
        matching.play(Plan(8, max(0, 1 - done / 5), done == rounds - 1))
    dangling = (np.full(graph.nodes, 0.7, np.float32) for graph in (task.source, task.target))
    return Beliefs(matching.pairs, matching.probability, *dangling, findings={"method": "evidence"})
