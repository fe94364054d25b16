from itertools import pairwise

import numpy as np
import torch

from kgalign.neural.sampler import Sampler

CPU = torch.device("cpu")


def edges(block):
    ends = block.nodes[block.receiver], block.relation, block.nodes[block.sender]
    return list(zip(*(end.tolist() for end in ends), strict=True))


def test_blocks_chain_and_hold_distinct_real_edges_up_to_the_fan_out(graph, random):
    outputs = random.permutation(graph.nodes)[:20].astype(np.int32)
    blocks = Sampler(graph, CPU).sample(outputs, 3, 4, random)
    real = set(zip(graph.owner(), graph.relation, graph.neighbour, strict=True))
    assert blocks[-1].nodes[:20].tolist() == outputs.tolist()
    for outer, inner in pairwise(blocks):
        assert torch.equal(outer.nodes[: outer.outputs], inner.nodes)
    for block in blocks:
        assert len(block.nodes.unique()) == len(block.nodes)
        assert len(set(edges(block)) & real) == len(block.sender)
        assert torch.equal(block.sampled, block.degree[: block.outputs].clamp(max=4))


def test_every_edge_of_a_hub_is_drawn_in_time(graph, random):
    hub, sampler = np.array([graph.degree.argmax()], np.int32), Sampler(graph, CPU)
    seen = {edge for _ in range(300) for edge in edges(sampler.sample(hub, 1, 8, random)[0])}
    assert seen == set(edges(sampler.whole(hub)))
