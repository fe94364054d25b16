"""RREA (Mao et al., CIKM 2020)."""

from torch import Tensor
from torch.nn.functional import normalize

from kgalign.neural.encoder import project, xavier
from kgalign.neural.joint import JointGraph
from kgalign.neural.messages import edge_dot, edge_softmax, gather_reflected, pick
from kgalign.neural.models.relational import RelationalEncoder
from kgalign.neural.sampler import Block
from kgalign.neural.settings import RreaSettings


class Rrea(RelationalEncoder):
    """hᵢ ← ReLU(Σ αᵢⱼ Mᵣhⱼ), with Mᵣ = I − 2rrᵀ and α = softmax(v·[hᵢ ‖ Mᵣhⱼ ‖ r]).

    The term in hᵢ is the same for all of a node's edges, so the softmax drops it.
    """

    def __init__(self, settings: RreaSettings, graph: JointGraph) -> None:
        super().__init__(settings, graph)
        self.attention = xavier(settings.layers, 2, 2, settings.dimension)

    def hop(self, number: int, block: Block, state: Tensor) -> Tensor:
        if number == 0:
            return self.surroundings(block, state).relu_()
        normals = normalize(self.relations)
        of_neighbour, of_relation = self.attention[number - 1]
        along = edge_dot(block.sender, block.relation, state, normals[:, None].expand(-1, 2, -1))
        scores = (
            pick(project(state, of_neighbour), block.sender)
            - 2 * along * pick(normals @ of_neighbour.T, block.relation)
            + pick(normals @ of_relation.T, block.relation)
        )
        weight = edge_softmax(scores, block.receiver, block.outputs)
        return gather_reflected(block, weight, state, normals).relu_()
