"""The `kgalign` command with one more method, which waits, fails or leaves files on demand.

A job's process imports this module too, as the main module of its parent.
"""

import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgalign.methods import registry
from kgalign.progress import Progress
from kgalign.settings import Settings


class ScriptedSettings(Settings, frozen=True):
    gate: str | None = None
    fault: bool = False


def run(task, settings, listener):
    from kgalign_worker import reporting

    reporting.WORKSPACE_SECONDS = 0
    (task.workspace / "logs").mkdir(exist_ok=True)
    with (task.workspace / "logs" / "starts.txt").open("a") as log:
        log.write("started\n")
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


built_in = registry._built_in
scripted = registry.Method("For tests.", ScriptedSettings, "__main__:run")
registry._built_in = lambda: built_in() | {"scripted": scripted}

if __name__ == "__main__":
    from kgalign_cli.main import main

    main()
