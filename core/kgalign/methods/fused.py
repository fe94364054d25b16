"""The fused method: the evidence method, with trained embeddings as one more signal."""

from dataclasses import replace

import numpy as np

from kgalign.arrays import Floats, Offsets
from kgalign.matching.rounds import Matching
from kgalign.matching.schedule import LAST
from kgalign.matching.starting import Start
from kgalign.methods import evidence
from kgalign.methods.fused_settings import FusedSettings
from kgalign.neural.learning import learn
from kgalign.progress import Listener, Progress, within
from kgalign.search.csls import best_scores, mean_score
from kgalign.search.neighbours import similar_pairs
from kgalign.task import Beliefs, Pairs, Task

SURE = 0.97
"""Matches above this are trained on. Doubtful ones are not, or the embeddings would echo them."""
NEAREST, ROUNDS, BLOCK = 10, 2, 16_384


class Embeddings:
    """Advises by CSLS, standardised over the pairs in doubt so as to leave their mean unmoved."""

    def __init__(
        self, source: Floats, target: Floats, matching: Matching, settings: FusedSettings
    ) -> None:
        self._vectors, self._weight = (source, target), settings.embedding_weight
        xs, ys = (np.flatnonzero(side.is_open).astype(np.int32) for side in matching.prevalence)
        similar = similar_pairs(source[xs], target[ys], NEAREST, settings)
        near = Pairs(xs[similar.pairs.source], ys[similar.pairs.target])
        self._hubness = np.zeros(len(source), np.float32), np.zeros(len(target), np.float32)
        for hubness, nodes in zip(self._hubness, (near.source, near.target), strict=True):
            hubness[nodes] = mean_score(best_scores(nodes, similar.cosine, NEAREST))[nodes]
        self.candidates: Offsets = near.keys()[self._csls(near) > 0]
        scores, doubt = (
            self._csls(matching.pairs),
            matching.probability * (1 - matching.probability),
        )
        self._mean = (scores * doubt).sum() / (doubt.sum() + 1e-6)
        self._spread = np.sqrt(
            ((scores - self._mean) ** 2 * doubt).sum() / (doubt.sum() + 1e-6) + 0.01
        )

    def log_odds(self, pairs: Pairs) -> Floats:
        advice: Floats = self._weight * ((self._csls(pairs) - self._mean) / self._spread).clip(
            -4, 4
        )
        return advice

    def _csls(self, pairs: Pairs) -> Floats:
        scores: Floats = -self._hubness[0][pairs.source] - self._hubness[1][pairs.target]
        for first in range(0, len(pairs), BLOCK):
            some = pairs[first : first + BLOCK]
            cosine = np.vecdot(self._vectors[0][some.source], self._vectors[1][some.target])
            scores[first : first + BLOCK] += 2 * cosine
        return scores


def run(task: Task, settings: FusedSettings, listener: Listener) -> Beliefs:
    played = evidence.play(task, settings, within(listener, 0, 0.1))
    return refine(task, played, settings, within(listener, 0.1, 0.95))


def refine(task: Task, played: Start, settings: FusedSettings, listener: Listener) -> Beliefs:
    """Train on the seeds and the sure matches, then play on with the embeddings' advice."""
    matching = played.matching
    sure = matching.pairs[matching.probability > SURE]
    if "structure" not in played.signals or not len(sure) + len(task.seeds):
        beliefs = evidence.conclude(task, played)
        cause = (
            "No embeddings were trained, as there are no edges or no sure matches to learn from."
        )
        return replace(beliefs, warnings=(*beliefs.warnings, cause))
    extra = np.column_stack([sure.source, sure.target])
    embedded = learn(task, settings, within(listener, 0, 0.9), extra)
    listener(Progress("searching", 0.9))
    advice = Embeddings(embedded.source, embedded.target, matching, settings)
    for _ in range(ROUNDS):
        matching.play(replace(LAST, keep=max(LAST.keep, settings.top_k)), advice)
    matching.take_stock()
    beliefs = evidence.conclude(task, played)
    return replace(
        beliefs,
        arrays={"source_embeddings": embedded.source, "target_embeddings": embedded.target},
        findings={
            **beliefs.findings,
            "method": "fused",
            "signals": [*played.signals, "embeddings"],
        },
    )
