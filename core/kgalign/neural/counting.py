"""The share of all links that the seeds are, counted among the pairs that are easy to find.

Training pulls a seed's ends together, so embeddings cannot judge seeds and matches alike. The seeds
that both ends have as neighbours can. They are used only for this count, never to match.
"""

from dataclasses import replace

import numpy as np

from kgalign.arrays import Floats, Indices
from kgalign.matching.prevalence import SURE, SeedShare, seed_share
from kgalign.neural.comparing import Embedded, among
from kgalign.neural.joint import JointGraph
from kgalign.sorting import ranges
from kgalign.task import Pairs

POOLING = 60
"""Held-out seeds' worth of belief that the wrong matches make up for the missed ones."""


class SeedCount:
    """Counts one fixed set of matches, so that the estimate cannot feed on itself."""

    def __init__(self, embedded: Embedded, matches: Pairs) -> None:
        graph, seeds, held_out = embedded.graph, embedded.seeds, embedded.held_out
        links = np.concatenate([seeds, held_out, np.column_stack([matches.source, matches.target])])
        cuts = [len(seeds), len(seeds) + len(held_out)]
        of_seeds, of_held_out, of_matches = np.split(support(graph, seeds, links), cuts)
        seed_degree, _, degree = np.split(graph.degree[links].sum(axis=1, dtype=np.float32), cuts)
        self._counted = seed_share(of_seeds, seed_degree, of_matches, degree)
        self._easy = of_matches > SURE
        self._held_out = np.count_nonzero(of_held_out > SURE)
        self._found = np.count_nonzero(among(matches, held_out, graph.nodes) & self._easy)

    def share(self, probability: Floats) -> SeedShare:
        """Less the matches that are probably wrong, plus as many as the held-out seeds missed."""
        if not self._easy.any():
            return self._counted
        precision = max(float(probability[self._easy].mean()), 1e-3)
        recall = (self._found + POOLING * precision) / (self._held_out + POOLING)
        others = (1 / self._counted.share - 1) * precision / recall
        return replace(self._counted, share=float(1 / (1 + others)))


def support(graph: JointGraph, seeds: Indices, pairs: Indices) -> Floats:
    """(pairs,) the surprise, in nats, of the seeds that both ends touch, less 1 for each other."""
    row, rows = np.full(graph.nodes, -1), max(len(seeds), 1)
    row[seeds] = np.arange(len(seeds))[:, None]
    keys = []
    for end in pairs.T:
        pair, edge = ranges(graph.start[end], graph.degree[end])
        reached = row[graph.neighbour[edge]]
        keys.append(np.unique((pair * rows + reached)[reached >= 0]))
    both, ends = np.unique(np.concatenate(keys), return_counts=True)
    pair, seed = np.divmod(both, rows)
    surprise = np.log(graph.nodes / 2 / graph.degree[seeds].max(axis=1).clip(min=1))
    weight = np.where(ends == 2, surprise[seed], -1)
    return np.bincount(pair, weight, len(pairs)).astype(np.float32)
