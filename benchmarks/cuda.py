"""Check every CUDA path against its CPU result, and time both: `python -m benchmarks.cuda`.

Exits with 1 if a result differs, and with 2 if there is no GPU to check. `--entities N` then
aligns a generated pair of that size on the GPU, and reports its time and peak memory.
"""

import argparse
import importlib.util
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import distributed

import kgalign
from kgalign.evaluation.generator import GeneratedTask, generate
from kgalign.evaluation.metrics import measure
from kgalign.graph.resolve import resolve_links
from kgalign.methods.registry import find_method, method_settings
from kgalign.neural.dgl_adapter import DglAdapter, dgl_has_cuda, import_dgl
from kgalign.neural.joint import JointGraph, joint_graph
from kgalign.neural.losses.batch import Batch
from kgalign.neural.losses.transport import transport_loss
from kgalign.neural.plugins import LOSSES
from kgalign.neural.processes import shared_training
from kgalign.neural.sampler import Sampler
from kgalign.neural.trainer import Trainer
from kgalign.search.indexes import TorchIndex, approximate_index, exact_index, has_gpu_faiss
from kgalign.search.sinkhorn import sinkhorn
from kgalign.task import Task

MODELS = ("gcn-align", "gat", "mraea", "mugnn", "rrea", "dual-amn", "wogcl")
Path = Callable[[str], object]
"""Computes an array on the named device."""


def random_rows(rows: int, width: int = 64) -> torch.Tensor:
    drawn = torch.randn(rows, width, generator=torch.Generator().manual_seed(rows))
    return torch.nn.functional.normalize(drawn)


def trainer_on(graph: JointGraph, device: str, **settings: object) -> Trainer:
    chosen = method_settings({"method": "dual-amn", "device": device} | settings)
    return Trainer(graph, chosen, graph.pairs(graph.task.seeds))


def embeddings(graph: JointGraph, settings: dict[str, object], device: str) -> torch.Tensor:
    return trainer_on(graph, device, **settings).embed()


def gradient(graph: JointGraph, settings: dict[str, object], device: str) -> torch.Tensor:
    trainer = trainer_on(graph, device, **settings)
    nodes = np.arange(512, dtype=np.int32)
    blocks = trainer.sampler.sample(nodes, trainer.model.hops, 8, np.random.default_rng(0))
    vectors = trainer.table.read(blocks[0].nodes).requires_grad_()
    out = trainer.model(blocks, vectors)
    return torch.autograd.grad(out, vectors, random_rows(*out.shape).to(device))[0]


def loss_gradient(graph: JointGraph, name: str, device: str) -> torch.Tensor:
    trainer = trainer_on(graph, device, loss=name)
    rows = random_rows(1024).to(device).requires_grad_()
    batch = Batch(rows, 256)
    return torch.autograd.grad(trainer.loss(batch, trainer.settings) + transport_loss(batch), rows)[
        0
    ]


def table_update(graph: JointGraph, place: str, device: str) -> torch.Tensor:
    table, nodes = trainer_on(graph, device, table=place).table, torch.arange(99, device=device)
    table.update(nodes, random_rows(99, 128).to(device), 0.1)
    return table.read(nodes)


def searched(build: Callable[..., object], device: str) -> np.ndarray:
    return build(random_rows(20_000).numpy(), torch.device(device)).search(
        random_rows(2_000).numpy(), 10
    )[0]


def approximate(keys: np.ndarray, device: torch.device) -> object:
    return approximate_index(keys, random_rows(2_000).numpy(), 10, 0.9, device)[0]


def dgl_output(graph: JointGraph, device: str) -> torch.Tensor:
    class Sum(torch.nn.Module):
        def forward(self, blocks: list) -> torch.Tensor:
            first = blocks[0]
            return import_dgl().ops.u_mul_e_sum(
                first, first.srcdata["feature"], first.edata["weight"]
            )

    nodes = np.arange(512, dtype=np.int32)
    block = Sampler(graph, torch.device(device)).whole(nodes)
    return DglAdapter(Sum(), 1, graph.relations)([block], random_rows(len(block.nodes)).to(device))


def accuracy(task: GeneratedTask, settings: dict[str, object], device: str) -> list[float]:
    alignment = kgalign.align(task.source, task.target, task.seeds, device=device, **settings)
    return [ranking["hits1"] for ranking in measure(alignment, task.gold).metrics.values()]


def shared_loss(graph: JointGraph, place: str, device: str) -> list[float]:
    """Of the first epochs in two processes. Without dropout, the device changes no random draw."""
    trainer = trainer_on(graph, device, processes=2, table=place, dropout=0)
    pairs = graph.pairs(graph.task.seeds)
    with shared_training(trainer, pairs) as epoch:
        return [epoch(pairs, number, 0) for number in range(3)]


def paths(with_dgl: bool, with_two: bool) -> Iterator[tuple[str, Path, float]]:
    """Each path's name, its function, and the relative error allowed. bfloat16 needs 2%."""
    task = generate(4_000)
    seeds = resolve_links(task.seeds, task.source, task.target, "seeds").pairs
    graph = joint_graph(Task(task.source, task.target, seeds))
    for settings in [{"method": name} for name in MODELS] + [
        {"method": "wogcl", "encoder": "paper"}
    ]:
        name = " ".join(settings.values())
        yield f"{name}: gradient", partial(gradient, graph, settings), 0.02
        for place in ("host", "device"):
            chosen = settings | {"table": place}
            yield f"{name}: layer-wise, {place} table", partial(embeddings, graph, chosen), 0.02
    for name in LOSSES:
        yield f"{name} and transport losses", partial(loss_gradient, graph, name), 0.1
    for place in ("host", "device"):
        yield f"update of a {place} table", partial(table_update, graph, place), 1e-4
    yield "torch top-k", partial(searched, TorchIndex), 1e-4
    yield "exact index", partial(searched, exact_index), 1e-4
    yield "approximate index", partial(searched, approximate), 0.03
    yield (
        "Sinkhorn",
        lambda on: sinkhorn((random_rows(900) @ random_rows(800).T).to(on), 0.05, 20),
        1e-3,
    )
    if with_dgl:
        yield "DGL blocks", partial(dgl_output, graph), 1e-4
    for place in ("host", "device") if with_two else ():
        yield f"two processes: loss, {place} table", partial(shared_loss, graph, place), 0.02
    for settings in ({"method": "dual-amn", "part_size": 1000}, {"method": "wogcl", "turns": 2}):
        yield f"{settings['method']}: Hits@1", partial(accuracy, task, settings), 0.05


def timed(path: Path, device: str) -> tuple[torch.Tensor, float]:
    started = time.perf_counter()
    return torch.as_tensor(path(device)).detach().cpu(), time.perf_counter() - started


def at_scale(entities: int, device: str) -> None:
    task, settings = generate(entities), find_method("dual-amn").suggested["a million entities"]
    hits, seconds = timed(partial(accuracy, task, {"method": "dual-amn", **settings}), device)
    peak = torch.cuda.max_memory_reserved() / 2**30 if device == "cuda" else 0
    print(
        f"{entities:,} entities: Hits@1 {hits[0]:.3f}, {seconds:.0f} s, torch's peak {peak:.1f} GB"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int)
    parser.add_argument("--rehearse", action="store_true", help="Compare the CPU with itself.")
    arguments = parser.parse_args()
    has_dgl = importlib.util.find_spec("dgl") is not None
    present = {
        "CUDA": torch.cuda.is_available(),
        "GPU FAISS": has_gpu_faiss(),
        "DGL with CUDA": has_dgl and dgl_has_cuda(),
        "Two GPUs with NCCL": torch.cuda.device_count() > 1 and distributed.is_nccl_available(),
    }
    for name, found in present.items():
        print(f"{name}: {'present' if found else 'ABSENT, so its paths are not checked'}")
    if not present["CUDA"] and not arguments.rehearse:
        return 2
    device, failed = "cpu" if arguments.rehearse else "cuda", False
    with_dgl = has_dgl if arguments.rehearse else present["DGL with CUDA"]
    for name, path, allowed in paths(with_dgl, arguments.rehearse or present["Two GPUs with NCCL"]):
        (expected, slow), (found, fast) = timed(path, "cpu"), timed(path, device)
        error = float((found - expected).norm() / expected.norm())
        failed |= not error <= allowed
        verdict = "ok" if error <= allowed else "DIFFERS"
        print(f"{verdict:8}{name:48}error {error:.1e}  cpu {slow:.2f} s  {device} {fast:.2f} s")
    if arguments.entities:
        at_scale(arguments.entities, device)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
