"""The neural methods: train an encoder, search its embeddings, and assign."""

from collections.abc import Callable

import numpy as np

from kgalign.neural.calibration import LEAST_TRUST, calibrate
from kgalign.neural.comparing import Embedded, compare, probabilities
from kgalign.neural.devices import choose_device
from kgalign.neural.learning import learn
from kgalign.neural.settings import NeuralSettings
from kgalign.progress import Listener, Progress, within
from kgalign.search.csls import among_best, csls
from kgalign.search.fusion import sparse_fusion
from kgalign.task import Beliefs, Pairs, Task

TRAINED, SEARCHED, NORMALISED = 0.75, 0.87, 0.95
"""The share of the work that is done after each stage."""
LEAST_KEPT = 10
LEAST_HELD_OUT = 10


def run(task: Task, settings: NeuralSettings, listener: Listener) -> Beliefs:
    embedded = learn(task, settings, within(listener, 0, TRAINED))
    return conclude(embedded, settings, listener)


def conclude(embedded: Embedded, settings: NeuralSettings, listener: Listener) -> Beliefs:
    """The three rankings of trained embeddings."""

    def stage(name: str, first: float, last: float) -> Callable[[float], None]:
        return lambda done: listener(Progress(name, first + (last - first) * done))

    graph, task = embedded.graph, embedded.graph.task
    k = max(settings.search_k, settings.top_k)
    comparison = compare(embedded, k, settings, stage("searching", TRAINED, SEARCHED))
    pairs, similarity = comparison.pairs, comparison.similarity
    if settings.inference == "clusterea":
        report = stage("normalising", SEARCHED, NORMALISED)
        normalised = sparse_fusion(
            graph, embedded.embeddings, embedded.seeds, pairs, similarity, settings, report
        )
    else:
        normalised = csls(pairs, similarity, settings.csls_k)
    listener(Progress("assigning", NORMALISED, {"search_recall": comparison.recall}))
    calibration = calibrate(embedded, comparison)
    odds = calibration.log_odds

    # The held-out seeds have served, and are seeds again.
    free = ~(np.isin(pairs.source, embedded.held_out) | np.isin(pairs.target, embedded.held_out))
    comparison, normalised, odds = comparison.only(free), normalised[free], odds[free]
    rankings = comparison.cosine, normalised, odds
    most = max(settings.top_k, LEAST_KEPT)
    kept = np.logical_or.reduce([among_best(comparison.pairs, score, most) for score in rankings])
    comparison = comparison.only(kept)
    pairs = comparison.pairs
    probability = probabilities(embedded, pairs, odds[kept]) * np.float32(calibration.trust)
    source_dangling, target_dangling = np.split(calibration.dangling, [task.source.nodes])
    return Beliefs(
        Pairs(pairs.source, pairs.target - np.int32(task.source.nodes)),
        probability,
        source_dangling,
        target_dangling,
        scores={"normalised": normalised[kept], "plain": comparison.cosine},
        arrays={"source_embeddings": embedded.source, "target_embeddings": embedded.target},
        warnings=_warnings(embedded, settings, calibration.trust, comparison.recall),
    )


def _warnings(
    embedded: Embedded, settings: NeuralSettings, trust: float, recall: float
) -> tuple[str, ...]:
    warnings = []
    if len(embedded.held_out) < LEAST_HELD_OUT:
        warnings.append(
            f"Only {len(embedded.held_out)} seeds could be held out, too few to check the"
            " probabilities. The `evidence` method does better with few seeds."
        )
    if trust < LEAST_TRUST:
        warnings.append(
            "Held-out seeds were seldom found again, so nothing was matched. The graphs may be"
            " unrelated, or the seeds wrong or too few."
        )
    if recall < 1:
        warnings.append(
            f"The search was approximate, and found {recall:.1%} of a sample's ten nearest"
            " neighbours. Raise `exact_search_limit` for an exact one."
        )
    if embedded.device != choose_device(settings.device):
        warnings.append("The model was trained on the CPU, because this DGL has no CUDA.")
    return tuple(warnings)
