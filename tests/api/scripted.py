"""The `kgalign` command with one more method, which waits, fails or leaves files on demand.

A job's process imports this module too, as the main module of its parent.
"""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgalign.methods import registry
from kgalign.progress import Progress
from kgalign.settings import Settings
from kgalign.store.blobs import BlobStore


class ScriptedSettings(Settings, frozen=True):
    gate: str | None = None
    fault: bool = False
    device: str = "cpu"


def run(task, settings, listener):
    from kgalign_worker import reporting

    reporting.WORKSPACE_SECONDS = 0
    (task.workspace / "logs").mkdir(exist_ok=True)
    with (task.workspace / "logs" / "starts.txt").open("a") as log:
        log.write("started\n")
    if settings.device != "cpu":
        (task.workspace / "gpu.txt").write_text(os.environ["CUDA_VISIBLE_DEVICES"])
    listener(Progress("waiting", 0.1, {"pid": os.getpid(), "loss": float("nan")}))
    while settings.gate and not Path(settings.gate).exists():
        time.sleep(0.02)
    if settings.fault:
        raise ZeroDivisionError("a secret of the server")
    method = registry.find_method("evidence")
    beliefs = method.load()(task, method.settings(), listener)
    embeddings = np.arange(task.source.entities * 2, dtype=np.float32).reshape(-1, 2)
    scores = {"plain": -beliefs.probability}
    return replace(beliefs, arrays={"source_embeddings": embeddings}, scores=scores)


def save_and_hold(blobs, key, save=BlobStore.save):
    """While the file `hold` names the end of a key, whoever has saved that key waits."""
    save(blobs, key)
    hold = Path(os.environ["HOLD"])
    with suppress(FileNotFoundError):
        if key.endswith(hold.read_text()):
            hold.with_name("holder").write_text(str(os.getpid()))
            while hold.exists():
                time.sleep(0.02)


BlobStore.save = save_and_hold
built_in = registry._built_in
scripted = registry.Method("For tests.", ScriptedSettings, "__main__:run")
registry._built_in = lambda: built_in() | {"scripted": scripted}

if __name__ == "__main__":
    from kgalign_cli.main import main

    main()
