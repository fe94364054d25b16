"""Processes that each hold a copy of the model, and keep the copies equal by sharing gradients."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch import distributed as dist


@dataclass(frozen=True)
class Team:
    """One process's place among them. Every member must make the same calls in the same order."""

    device: torch.device
    rank: int = 0
    size: int = 1

    def mean(self, values: Tensor) -> Tensor:
        """Overwrites `values`."""
        if self.size > 1:
            dist.all_reduce(values)
            values /= self.size
        return values

    def mean_rows(self, nodes: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The nodes that any member has, and their mean rows. A missing row counts as zero."""
        if self.size == 1:
            return nodes, rows
        counts = self._gathered(nodes.new_tensor([len(nodes)]), [1] * self.size)
        sizes = [int(count) for count in counts]
        distinct, places = torch.cat(self._gathered(nodes, sizes)).unique(return_inverse=True)
        mean = rows.new_zeros(len(distinct), rows.shape[1])
        # One member's rows at a time, so that every copy rounds alike.
        for place, part in zip(places.split(sizes), self._gathered(rows, sizes), strict=True):
            mean.index_add_(0, place, part, alpha=1 / self.size)
        return distinct, mean

    def copy_first(self, tensors: Iterable[Tensor]) -> None:
        """Overwrite each with the first member's. A host table passes through in parts."""
        for tensor in tensors:
            for part in tensor.view(-1).split(1 << 24):
                sent = part.to(self.device)
                dist.broadcast(sent, 0)
                part.copy_(sent)

    def _gathered(self, own: Tensor, sizes: list[int]) -> list[Tensor]:
        parts = [own.new_zeros(max(sizes), *own.shape[1:]) for _ in sizes]
        padded = torch.zeros_like(parts[0])
        padded[: len(own)] = own
        dist.all_gather(parts, padded)
        return [part[:size] for part, size in zip(parts, sizes, strict=True)]
