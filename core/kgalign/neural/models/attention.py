"""Graph attention over a node and its neighbours, which GAT, MuGNN and WOGCL share."""

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from kgalign.neural.messages import edge_softmax, pick, weighted_sum
from kgalign.neural.sampler import Block


def with_loops(block: Block) -> tuple[Tensor, Tensor]:
    """The block's receivers and senders, followed by an edge from each output to itself."""
    loops = torch.arange(block.outputs, device=block.receiver.device)
    return torch.cat([block.receiver, loops]), torch.cat([block.sender, loops])


def attend(block: Block, state: Tensor, attention: Tensor) -> Tensor:
    """Σ αᵢⱼ hⱼ, with α = softmax(LeakyReLU(a·[hᵢ ‖ hⱼ])) averaged over the heads.

    `state` has one channel, and `attention` is (2, dimension, heads).
    """
    receiver, sender = with_loops(block)
    of_self, of_neighbour = (state[:, 0] @ torch.cat([*attention], dim=1)).chunk(2, dim=1)
    scores = leaky_relu(pick(of_self, receiver) + pick(of_neighbour, sender), 0.2)
    weight = edge_softmax(scores, receiver, block.outputs).mean(dim=1, keepdim=True)
    return weighted_sum(receiver, sender, weight, state, block.outputs)
