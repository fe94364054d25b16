"""Giving each worker GPUs of its own, so that a GPU runs one job at a time."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import gettempdir

VISIBLE = "CUDA_VISIBLE_DEVICES"


@contextmanager
def own_gpus(most: int) -> Iterator[list[str]]:
    """The first GPUs that no other worker holds. Jobs started meanwhile see only those."""
    with ExitStack() as locks:
        gpus = list(islice((gpu for gpu in _visible() if _lock(gpu, locks)), most))
        os.environ[VISIBLE] = ",".join(gpus)
        yield gpus


def _visible() -> list[str]:
    """Without loading torch, which the worker itself never does."""
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    try:
        present = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()
    except (OSError, subprocess.CalledProcessError):
        present = []
    if VISIBLE not in os.environ:
        return present
    # A number is turned into the GPU's own name, by which other workers know it.
    names = dict(zip(map(str, range(len(present))), present, strict=True))
    given = os.environ[VISIBLE].replace(",", " ").split()
    return [names.get(gpu, gpu) for gpu in given if re.fullmatch(r"\d+|(GPU|MIG)-[\w-]+", gpu)]


def _lock(gpu: str, locks: ExitStack) -> bool:
    """The system frees the lock when its holder dies."""
    import fcntl

    try:
        path = Path(gettempdir(), f"kgalign-gpu-{gpu}.lock")
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644)
        locks.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
