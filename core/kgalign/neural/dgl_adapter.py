"""Hands real DGL blocks to a model that is written as `forward(blocks)`."""

import os
from typing import Any

import torch
from torch import Tensor, nn

from kgalign.errors import InputError
from kgalign.neural.encoder import Encoder
from kgalign.neural.models.attention import with_loops
from kgalign.neural.sampler import Block


def import_dgl() -> Any:
    # Without this, DGL's first import prints a notice and writes to the home folder.
    os.environ.setdefault("DGLBACKEND", "pytorch")
    try:
        import dgl
    except ImportError:
        raise InputError(
            "This model needs DGL. Install kgalign with the `dgl` extra.", part="config"
        ) from None
    return dgl


def dgl_has_cuda() -> bool:
    dgl = import_dgl()
    try:
        dgl.graph(([0], [0])).to("cuda")
    except (dgl.DGLError, AssertionError, RuntimeError):
        return False
    return True


class DglAdapter(Encoder):
    """The first block has `srcdata["feature"]`; each has `edata["weight"]` and `["relation"]`.

    Every output has an edge to itself, whose relation is the last. An output's weights sum to 1.
    """

    def __init__(self, model: nn.Module, hops: int, relations: int) -> None:
        super().__init__()
        self.model, self.hops, self.loop_relation = model, hops, relations
        self.needs_cpu = torch.cuda.is_available() and not dgl_has_cuda()

    def forward(self, blocks: list[Block], vectors: Tensor) -> Tensor:
        converted = [self._convert(block) for block in blocks]
        converted[0].srcdata["feature"] = vectors
        converted[0].dstdata["feature"] = vectors[: blocks[0].outputs]
        # The batch comes first in every block, so a model may use fewer blocks than it is given.
        embeddings: Tensor = self.model(converted)[: blocks[-1].outputs]
        return embeddings.flatten(1)

    def _convert(self, block: Block) -> Any:
        dgl, (receiver, sender) = import_dgl(), with_loops(block)
        converted = dgl.create_block(
            (sender, receiver), num_src_nodes=len(block.nodes), num_dst_nodes=block.outputs
        )
        converted.srcdata[dgl.NID] = block.nodes
        converted.dstdata[dgl.NID] = block.nodes[: block.outputs]
        converted.edata["weight"] = 1 / (block.sampled + 1)[receiver]
        converted.edata["relation"] = nn.functional.pad(
            block.relation, (0, block.outputs), value=self.loop_relation
        )
        return converted
