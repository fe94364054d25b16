"""What the trainer needs from a model."""

import torch
from torch import Tensor, nn

from kgalign.neural.sampler import Block


class Encoder(nn.Module):
    """A network written hop by hop, so that it can embed a whole graph one layer at a time.

    States are (nodes, channels, dimension). The nodes' own vectors are the first state, with one
    channel. A subclass's constructor takes the settings and the joint graph.
    """

    hops: int
    needs_cpu = False

    def hop(self, number: int, block: Block, state: Tensor) -> Tensor:
        """The next state of the block's outputs, from the state of its inputs."""
        raise NotImplementedError

    def readout(self, states: list[Tensor]) -> Tensor:
        """(nodes, width) embeddings, from the same nodes' states after each hop."""
        return torch.cat(states, dim=2).flatten(1)

    def forward(self, blocks: list[Block], vectors: Tensor) -> Tensor:
        state, states = vectors[:, None], []
        for number, block in enumerate(blocks):
            state = self.hop(number, block, state)
            states.append(state[: blocks[-1].outputs])
        return self.readout(states)


def xavier(*shape: int) -> nn.Parameter:
    """Weights drawn as Glorot and Bengio do for a matrix of the last two sizes."""
    bound = (6 / sum(shape[-2:])) ** 0.5
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def project(state: Tensor, directions: Tensor) -> Tensor:
    """(nodes, channels) each channel's component along its row of `directions`."""
    return state.flatten(1) @ torch.t(torch.block_diag(*directions))
