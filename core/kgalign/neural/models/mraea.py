"""MRAEA (Mao et al., WSDM 2020)."""

from torch import Tensor
from torch.nn.functional import leaky_relu

from kgalign.neural.encoder import project, xavier
from kgalign.neural.joint import JointGraph
from kgalign.neural.messages import edge_softmax, gather, pick
from kgalign.neural.models.relational import RelationalEncoder
from kgalign.neural.sampler import Block
from kgalign.neural.settings import MraeaSettings


class Mraea(RelationalEncoder):
    """hᵢ ← ReLU(Σ αᵢⱼ hⱼ), with α = softmax(LeakyReLU(v·[hᵢ ‖ hⱼ ‖ r])), a head per channel."""

    def __init__(self, settings: MraeaSettings, graph: JointGraph) -> None:
        super().__init__(settings, graph)
        self.attention = xavier(settings.layers, 3, 2, settings.dimension)

    def hop(self, number: int, block: Block, state: Tensor) -> Tensor:
        if number == 0:
            return self.surroundings(block, state).relu_()
        of_self, of_neighbour, of_relation = self.attention[number - 1]
        scores = (
            pick(project(state, of_self), block.receiver)
            + pick(project(state, of_neighbour), block.sender)
            + pick(self.relations @ of_relation.T, block.relation)
        )
        weight = edge_softmax(leaky_relu(scores, 0.2), block.receiver, block.outputs)
        return gather(block, weight, state).relu_()
