"""Training on several GPUs of one machine: a process for each, joined by torch.distributed.

The job's own process is the first. It sends each epoch's pairs down a pipe to the others, which do
nothing but train, and which end when that pipe closes.
"""

import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, TypeAlias, cast

import torch
from torch import distributed as dist

from kgalign.arrays import Indices
from kgalign.errors import InputError
from kgalign.neural.team import Team
from kgalign.neural.trainer import LEAST_BATCH, Trainer

Epoch: TypeAlias = Callable[[Indices, int, float], float]
"""As `Trainer.epoch`."""


@contextmanager
def shared_training(trainer: Trainer, pairs: Indices) -> Iterator[Epoch]:
    """Epochs that the settings' `processes` share, on at least as many pairs as these."""
    wanted, on_gpu = trainer.settings.processes, trainer.device.type == "cuda"
    present = torch.cuda.device_count() if on_gpu else max(os.cpu_count() or 1, 2)
    if wanted > present:
        cause = f"processes: this job can use at most {present}, one for each GPU or else core."
        raise InputError(cause, part="config")
    size = min(wanted, len(pairs) // LEAST_BATCH)
    if size < 2:
        yield trainer.epoch
        return
    # The state is copied from this process, so the others need not encode names.
    settings = trainer.settings.model_copy(
        update={"initialisation": "random", "device": trainer.device.type}
    )
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        others = [stack.enter_context(_started()) for _ in range(1, size)]
        for rank, other in enumerate(others, 1):
            _send(other, (trainer.graph, settings, pairs, folder, rank, size))
        while len(list(folder.glob("ready-*"))) < len(others):
            if any(other.poll() is not None for other in others):
                raise RuntimeError("A training process failed to start.")
            time.sleep(0.05)
        stack.enter_context(_joined(trainer, folder, 0, size))

        def epoch(pairs: Indices, number: int, transport_weight: float) -> float:
            for other in others:
                _send(other, (pairs, number, transport_weight))
            return trainer.epoch(pairs, number, transport_weight)

        yield epoch


@contextmanager
def _started() -> Iterator["subprocess.Popen[bytes]"]:
    # Not multiprocessing, which would run the caller's script again.
    process = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def _send(process: "subprocess.Popen[bytes]", message: tuple[Any, ...]) -> None:
    pipe = cast(IO[bytes], process.stdin)
    pickle.dump(message, pipe)
    pipe.flush()


@contextmanager
def _joined(trainer: Trainer, folder: Path, rank: int, size: int) -> Iterator[None]:
    backend = "nccl" if trainer.device.type == "cuda" else "gloo"
    # The first interface is the loopback. By default they would listen on a public one.
    os.environ.setdefault(f"{backend.upper()}_SOCKET_IFNAME", socket.if_indextoname(1))
    dist.init_process_group(backend, f"file://{folder}/store", rank=rank, world_size=size)
    try:
        trainer.team = Team(trainer.device, rank, size)
        trainer.team.copy_first(trainer.state().values())
        yield
    finally:
        trainer.team = Team(trainer.device)
        dist.destroy_process_group()


def _follow(orders: IO[bytes]) -> None:
    graph, settings, pairs, folder, rank, size = pickle.load(orders)
    torch.set_num_threads(max(1, torch.get_num_threads() // size))
    if settings.device == "cuda":
        torch.cuda.set_device(rank)
    trainer = Trainer(graph, settings, pairs)
    (folder / f"ready-{rank}").touch()
    with _joined(trainer, folder, rank, size), suppress(EOFError):
        while True:
            trainer.epoch(*pickle.load(orders))


if __name__ == "__main__":
    _follow(sys.stdin.buffer)
