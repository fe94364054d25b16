"""Neighbour sampling: the blocks of edges that one batch's embeddings depend on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgalign.arrays import Indices, Offsets
from kgalign.compute import kernel
from kgalign.neural.joint import JointGraph


@dataclass(frozen=True, eq=False)
class Block:
    """One hop of edges, from inputs to outputs. The outputs are the first of the inputs."""

    nodes: Tensor
    """(inputs,) in the joint graph."""
    outputs: int
    receiver: Tensor
    """(edges,) positions among the outputs, ascending."""
    sender: Tensor
    """(edges,) positions among the inputs."""
    relation: Tensor
    """(edges,) directed relations of the joint graph."""
    degree: Tensor
    """(inputs,) in the whole graph, as float32."""

    @cached_property
    def sampled(self) -> Tensor:
        """(outputs,) how many edges each output has here, as float32."""
        return torch.bincount(self.receiver, minlength=self.outputs).float()


class Sampler:
    """Keeps the graph in host memory and hands blocks to the device."""

    def __init__(self, graph: JointGraph, device: torch.device) -> None:
        self.graph, self.device = graph, device
        self._position = np.full(graph.nodes, -1, np.int32)

    def sample(
        self, outputs: Indices, hops: int, fan_out: int, random: np.random.Generator
    ) -> list[Block]:
        """Blocks from the farthest hop to the nearest. `outputs` must be distinct."""
        graph, blocks = self.graph, []
        for _ in range(hops):
            counts = np.minimum(graph.degree[outputs], min(fan_out, len(graph.neighbour)))
            draws = random.random(counts.sum(), np.float32)
            nodes = np.concatenate([outputs, np.empty(len(draws), np.int32)], dtype=np.int32)
            sender, edge = np.empty((2, len(draws)), np.int64)
            found = _sample_hop(
                graph.start, graph.neighbour, counts, draws, self._position, nodes, sender, edge
            )
            nodes = nodes[:found]
            blocks.append(
                Block(
                    nodes=self._tensor(nodes).long(),
                    outputs=len(outputs),
                    receiver=self._tensor(np.repeat(np.arange(len(outputs)), counts)),
                    sender=self._tensor(sender),
                    relation=self._tensor(graph.relation[edge]).long(),
                    degree=self._tensor(graph.degree[nodes]).float(),
                )
            )
            outputs = nodes
        return blocks[::-1]

    def whole(self, outputs: Indices) -> Block:
        """One hop with every edge."""
        return self.sample(outputs, 1, len(self.graph.neighbour), np.random.default_rng(0))[0]

    def _tensor(self, array: NDArray[np.integer]) -> Tensor:
        return torch.from_numpy(array).to(self.device)


@kernel
def _sample_hop(
    start: Offsets,
    neighbour: Indices,
    counts: Offsets,
    draws: NDArray[np.float32],
    position: Indices,
    nodes: Indices,
    sender: Offsets,
    edge: Offsets,
) -> int:
    """Draw one edge from each of `count` equal runs of a node's edges.

    No edge is drawn twice, and a hub costs no more than any other node.
    `nodes` begins with the outputs and gains their neighbours; the result is how many it holds.
    `position` is scratch space: all -1 before and after.
    """
    found, drawn = len(counts), 0
    for i in range(found):
        position[nodes[i]] = i
    for i in range(len(counts)):
        node = nodes[i]
        degree = start[node + 1] - start[node]
        for run in range(counts[i]):
            first, last = run * degree // counts[i], (run + 1) * degree // counts[i]
            edge[drawn] = start[node] + first + int(np.float64(draws[drawn]) * (last - first))
            other = neighbour[edge[drawn]]
            if position[other] < 0:
                position[other], nodes[found] = found, other
                found += 1
            sender[drawn] = position[other]
            drawn += 1
    for i in range(found):
        position[nodes[i]] = -1
    return found
