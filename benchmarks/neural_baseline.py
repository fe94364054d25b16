"""Time to Hits@1 .70, against a plain full-batch Dual-AMN.

    python -m benchmarks.neural_baseline TASK

Both are judged alike after each epoch: open Hits@1 in the `final` ranking and with CSLS alone. Only
training is timed, by the clock and by the CPU time of all the process's threads.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import dropout, normalize

from benchmarks.neural import read_task
from kgalign.arrays import Indices
from kgalign.graph.resolve import resolve_links
from kgalign.neural.calibration import calibrate
from kgalign.neural.comparing import Embedded, among, compare, probabilities
from kgalign.neural.encoder import xavier
from kgalign.neural.joint import JointGraph, joint_graph
from kgalign.neural.learning import TURN_SEARCH_K
from kgalign.neural.messages import edge_softmax
from kgalign.neural.settings import DualAmnSettings
from kgalign.neural.trainer import Trainer
from kgalign.packed import run_starts
from kgalign.search.csls import csls
from kgalign.task import Task

SIZE, BATCH = 128, 1024
SETTINGS = DualAmnSettings(device="cpu")


class FullBatch(nn.Module):
    """Every node and edge in every step, with every entity as a negative."""

    def __init__(self, graph: JointGraph) -> None:
        super().__init__()
        self.edges = [
            torch.from_numpy(a).long() for a in (graph.owner(), graph.neighbour, graph.relation)
        ]
        self.degree = torch.from_numpy(graph.degree)[:, None] + 1
        self.entities = nn.Parameter(torch.empty(graph.nodes, SIZE).uniform_(-0.05, 0.05))
        self.relations = nn.Parameter(torch.empty(graph.relations, SIZE).uniform_(-0.05, 0.05))
        self.attention = xavier(2, 2, SIZE, 1)
        self.proxies, self.gates = xavier(2, 64, 3 * SIZE), xavier(2, 3 * SIZE, 3 * SIZE)
        self.optimiser = torch.optim.RMSprop(self.parameters(), 0.005, alpha=0.9, eps=1e-7)

    def forward(self) -> Tensor:
        node, neighbour, relation = self.edges
        zeros, relations = torch.zeros_like(self.entities), self.relations.index_select(0, relation)
        starts = (
            self.entities.index_add(0, node, self.entities.index_select(0, neighbour)),
            zeros.index_add(0, node, relations),
        )
        normals, channels = normalize(relations), []
        for channel, start in enumerate(starts):
            states = [(start / self.degree).tanh()]
            for attention in self.attention[channel]:
                sent = states[-1].index_select(0, neighbour)
                sent = sent - 2 * (sent * normals).sum(1, keepdim=True) * normals
                weight = edge_softmax(normals @ attention, node, len(zeros))
                states.append(zeros.index_add(0, node, weight * sent).tanh())
            state, proxies = torch.cat(states, 1), self.proxies[channel]
            difference = state - (normalize(state) @ normalize(proxies).T).softmax(1) @ proxies
            channels.append(difference.lerp(state, (difference @ self.gates[channel]).sigmoid()))
        return torch.cat(channels, 1)

    def epoch(self, seeds: Tensor) -> None:
        for pairs in seeds[torch.randperm(len(seeds))].split(BATCH):
            out, both = dropout(self(), 0.3), torch.cat([pairs, pairs.flip(1)])
            anchor, partner = out[both[:, 0]], out[both[:, 1]]
            distance = (
                anchor.square().sum(1, keepdim=True) + out.square().sum(1) - 2 * anchor @ out.T
            )
            losses = (anchor - partner).square().sum(1, keepdim=True) - distance + 1
            losses = losses.scatter(1, both, 0)
            deviation, mean = torch.std_mean(losses.detach(), 1, keepdim=True)
            self.optimiser.zero_grad()
            (30 * (losses - mean) / deviation + 10).logsumexp(1).mean().backward()
            self.optimiser.step()


def hits(graph: JointGraph, embeddings: Tensor, gold: Indices) -> dict[str, float]:
    seeds = graph.pairs(graph.task.seeds)
    embedded = Embedded(
        graph, normalize(embeddings), seeds, seeds[:0], seeds[:0], embeddings.device
    )
    comparison = compare(embedded, TURN_SEARCH_K, SETTINGS)
    pairs = comparison.pairs
    right = among(pairs, gold, graph.nodes)
    scores = {
        "final": probabilities(embedded, pairs, calibrate(embedded, comparison).log_odds),
        "csls": csls(pairs, comparison.cosine, SETTINGS.csls_k),
    }
    first = run_starts(pairs.source)
    return {
        name: round(float(right[np.lexsort((-score, pairs.source))[first]].sum() / len(gold)), 3)
        for name, score in scores.items()
    }


def clocks() -> NDArray[np.float64]:
    return np.array([time.perf_counter(), time.process_time()])


def race(
    name: str,
    epoch: Callable[[int], object],
    judge: Callable[[], dict[str, float]],
    arguments: argparse.Namespace,
) -> NDArray[np.float64]:
    """Wall and CPU seconds of training until the goal is met, or NaN if it never is."""
    seconds = np.zeros(2)
    for number in range(arguments.epochs):
        started = clocks()
        epoch(number)
        seconds += clocks() - started
        with torch.no_grad():
            reached = judge()
        spent = "{:.0f} s, {:.0f} CPU s".format(*seconds)
        print(f"{name}: epoch {number + 1}, {spent}, Hits@1 {reached}", flush=True)
        if reached[arguments.ranking] >= arguments.goal:
            return seconds
    print(f"{name}: never reached {arguments.goal}")
    return np.full(2, np.nan)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path)
    parser.add_argument("--goal", type=float, default=0.7)
    parser.add_argument("--ranking", choices=("final", "csls"), default="final")
    parser.add_argument("--epochs", type=int, default=30)
    arguments = parser.parse_args()
    data = read_task(arguments.task)
    links = [
        resolve_links(each, data.source, data.target, "links").pairs
        for each in (data.seeds, data.gold)
    ]
    graph = joint_graph(Task(data.source, data.target, links[0]))
    seeds, gold = map(graph.pairs, links)
    torch.manual_seed(0)
    trainer, plain = Trainer(graph, SETTINGS, seeds), FullBatch(graph)
    sampled = race(
        "sampled",
        lambda number: trainer.epoch(seeds, number),
        lambda: hits(graph, trainer.embed(), gold),
        arguments,
    )
    full = race(
        "full batch",
        lambda number: plain.epoch(torch.from_numpy(seeds).long()),
        lambda: hits(graph, plain(), gold),
        arguments,
    )
    wall, cpu = full / sampled
    print(f"Sampled training is {wall:.1f} times sooner, and {cpu:.1f} times in CPU time.")


if __name__ == "__main__":
    main()
