"""The nodes' own vectors, of which a step reads and updates only the rows that it sampled."""

import numpy as np
import torch
from torch import Tensor

from kgalign.neural import kernels
from kgalign.neural.messages import as_arrays, has_kernels

MEMORY, EPSILON = 0.9, 1e-7
"""RMSprop's, here and for the encoder's weights."""


class Table:
    def __init__(self, vectors: Tensor, place: str, device: torch.device) -> None:
        self.device = device
        if place == "auto" and device.type == "cuda":
            fits = 2 * vectors.nbytes < torch.cuda.mem_get_info(device)[0] / 8
            place = "device" if fits else "host"
        self.vectors = vectors.to(device) if place == "device" else vectors
        self.squares = torch.zeros_like(self.vectors)

    def read(self, nodes: Tensor) -> Tensor:
        """(nodes, dimension) a copy on the training device."""
        return self.vectors.index_select(0, nodes.to(self.vectors.device)).to(self.device)

    def update(self, nodes: Tensor, gradient: Tensor, rate: float) -> None:
        """One step of RMSprop on the rows of distinct nodes."""
        nodes, gradient = nodes.to(self.vectors.device), gradient.to(self.vectors.device)
        if has_kernels(self.vectors):
            arrays = as_arrays(self.vectors, self.squares, nodes, gradient)
            kernels.rmsprop_rows(*arrays, *np.array([rate, MEMORY, EPSILON], np.float32))
        else:
            squares = self.squares[nodes].lerp_(gradient.square(), 1 - MEMORY)
            self.squares[nodes] = squares
            self.vectors.index_add_(0, nodes, gradient / (squares.sqrt() + EPSILON), alpha=-rate)
