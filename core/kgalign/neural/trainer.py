"""Training a model on sampled batches of pairs."""

from collections.abc import Callable
from pkgutil import resolve_name

import numpy as np
import torch
from torch import Tensor

from kgalign.arrays import Indices
from kgalign.errors import InputError
from kgalign.neural.building import build_model, initial_vectors
from kgalign.neural.devices import choose_device
from kgalign.neural.joint import JointGraph
from kgalign.neural.layerwise import embed_all
from kgalign.neural.losses.batch import Batch
from kgalign.neural.losses.transport import transport_loss
from kgalign.neural.plugins import find_loss
from kgalign.neural.sampler import Sampler
from kgalign.neural.settings import NeuralSettings
from kgalign.neural.table import EPSILON, MEMORY, Table
from kgalign.neural.team import Team

LEAST_STEPS, LEAST_BATCH = 4, 64
"""Few seeds make smaller batches, so that an epoch still takes several steps."""


class Trainer:
    """A model and its optimisers. Nodes and pairs are numbered as in the joint graph."""

    def __init__(self, graph: JointGraph, settings: NeuralSettings, seeds: Indices) -> None:
        self.graph, self.settings = graph, settings
        self.device = choose_device(settings.device)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.random_seed)
            self.model = build_model(settings, graph)
            vectors = initial_vectors(settings, graph, seeds)
        if self.model.needs_cpu:
            self.device = torch.device("cpu")
        self.team = Team(self.device)
        self.table = Table(vectors, settings.table, self.device)
        self.model.to(self.device)
        self.sampler = Sampler(graph, self.device)
        self.loss: Callable[[Batch, NeuralSettings], Tensor] = resolve_name(
            find_loss(settings.loss)
        )
        self.squares = {name: torch.zeros_like(p) for name, p in self.model.named_parameters()}

    def epoch(self, pairs: Indices, number: int, transport_weight: float = 0.0) -> float:
        """One pass over one-to-one pairs. Its randomness depends only on its number.

        In a step, each member of the team takes one batch, and all apply the mean gradient.
        """
        random = np.random.default_rng([self.settings.random_seed, number])
        team, own = self.team, len(pairs) // self.team.size
        steps = max(-(-own // self.settings.batch_size), min(LEAST_STEPS, own // LEAST_BATCH))
        self.model.train()
        with torch.random.fork_rng(devices=[self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(int(random.integers(2**62)) + team.rank)
            batches = np.array_split(random.permutation(pairs), steps * team.size)
            batches = batches[team.rank :: team.size]
            random = random.spawn(team.rank)[-1] if team.rank else random
            losses = [self._step(batch, transport_weight, random) for batch in batches]
        loss = team.mean(torch.stack(losses).mean()).item()
        if not np.isfinite(loss):
            raise InputError("Training diverged. Lower `learning_rate`.", part="config")
        return loss

    def embed(self) -> Tensor:
        """(nodes, width) unit embeddings from whole neighbourhoods, in host memory."""
        self.model.eval()
        return embed_all(self.model, self.sampler, self.table)

    def embed_some(self, nodes: Indices) -> Tensor:
        """(nodes, width) unit embeddings of distinct nodes from sampled neighbourhoods."""
        self.model.eval()
        fan_out, random = 2 * self.settings.fan_out, np.random.default_rng(0)
        blocks = self.sampler.sample(nodes, self.model.hops, fan_out, random)
        with torch.no_grad():
            embeddings = self.model(blocks, self.table.read(blocks[0].nodes))
        return torch.nn.functional.normalize(embeddings)

    def state(self) -> dict[str, Tensor]:
        """Everything that training changes, not copied."""
        return (
            {"vectors": self.table.vectors, "squares": self.table.squares}
            | {f"model.{name}": value for name, value in self.model.state_dict().items()}
            | {f"squares.{name}": value for name, value in self.squares.items()}
        )

    def _step(self, pairs: Indices, transport_weight: float, random: np.random.Generator) -> Tensor:
        settings, ends = self.settings, pairs.T.ravel()
        wanted = max(settings.negatives, 4 - len(ends))
        drawn = random.choice(self.graph.nodes, min(wanted, self.graph.nodes), replace=False)
        outputs = np.concatenate([ends, drawn[~np.isin(drawn, ends)]], dtype=np.int32)
        blocks = self.sampler.sample(outputs, self.model.hops, settings.fan_out, random)
        vectors = self.table.read(blocks[0].nodes).requires_grad_()
        batch = Batch(_drop(self.model(blocks, vectors), settings.dropout), len(pairs))
        loss = self.loss(batch, settings)
        if transport_weight:
            loss = loss + transport_weight * transport_loss(batch)
        loss.backward()
        if vectors.grad is not None:
            rows = self.team.mean_rows(blocks[0].nodes, vectors.grad)
            self.table.update(*rows, settings.learning_rate)
        self._update_weights()
        return loss.detach()

    @torch.no_grad()
    def _update_weights(self) -> None:
        # torch.optim would import the compiler, which takes longer than a small job's training.
        for name, weights in self.model.named_parameters():
            if weights.grad is None and self.team.size > 1:
                weights.grad = torch.zeros_like(weights)
            if weights.grad is not None:
                self.team.mean(weights.grad)
                scale = self.squares[name].lerp_(weights.grad.square(), 1 - MEMORY).sqrt() + EPSILON
                weights.addcdiv_(weights.grad, scale, value=-self.settings.learning_rate)
                weights.grad = None


def _drop(embeddings: Tensor, share: float) -> Tensor:
    """Dropout from one random byte for each number, which is several times quicker on a CPU."""
    if embeddings.is_cuda or not share:
        return torch.nn.functional.dropout(embeddings, share)
    words = torch.empty(embeddings.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    draws = words.view(torch.uint8)[: embeddings.numel()].view(embeddings.shape)
    cut = int(256 * share)
    return embeddings * (draws >= cut).float().mul_(256 / (256 - cut))
