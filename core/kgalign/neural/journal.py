"""What training leaves in the workspace: a checkpoint of plain arrays, and TensorBoard logs."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from zipfile import BadZipFile

import numpy as np
import torch
from tensorboardX import SummaryWriter

from kgalign.arrays import Indices
from kgalign.neural.trainer import Trainer

CHECKPOINT_SECONDS = 30.0
NOT_OF_TRAINING = {"top_k", "device", "table", "inference", "part_size"}


@dataclass(frozen=True, eq=False)
class Position:
    epochs: int
    """How many are done."""
    guesses: Indices
    """(pairs, 2) what the last of them trained on besides the seeds."""


class Journal:
    """Keeps nothing when the task has no workspace."""

    def __init__(self, trainer: Trainer, given: Indices) -> None:
        task = trainer.graph.task
        self.trainer, self.folder, self.saved_at = trainer, task.workspace, time.monotonic()
        self.writer: SummaryWriter | None = None
        if self.folder is not None:
            self.folder.mkdir(parents=True, exist_ok=True)
            digest = hashlib.sha256(
                trainer.settings.model_dump_json(exclude=NOT_OF_TRAINING).encode()
            )
            for side in (task.source, task.target):
                digest.update(side.fingerprints.tobytes() + side.triples.tobytes())
            digest.update(task.seeds.tobytes() + given.tobytes())
            # Named for its input, so that another job in the same folder never resumes from it.
            name = digest.hexdigest()[:16]
            self.path = self.folder / f"checkpoint-{name}.npz"
            self.logs = self.folder / "tensorboard" / name

    def resume(self) -> Position | None:
        """Load the last checkpoint into the trainer, if there is a whole one."""
        if self.folder is None:
            return None
        state = self.trainer.state()
        try:
            with self.path.open("rb") as file, np.load(file) as saved:
                arrays = {name: saved[name] for name in [*state, "epochs", "guesses"]}
        except (OSError, BadZipFile, KeyError, ValueError, EOFError):
            return None
        for name, tensor in state.items():
            tensor.copy_(torch.from_numpy(arrays[name]))
        return Position(int(arrays["epochs"]), arrays["guesses"])

    def record(self, position: Position, figures: Mapping[str, float], *, keep: bool) -> None:
        """Log an epoch, and save a checkpoint if one is due or `keep` asks for it."""
        if self.folder is None:
            return
        self.writer = self.writer or SummaryWriter(str(self.logs), purge_step=position.epochs)
        for name, value in figures.items():
            self.writer.add_scalar(name, value, position.epochs)
        self.writer.flush()
        if keep or time.monotonic() - self.saved_at >= CHECKPOINT_SECONDS:
            arrays = {name: tensor.cpu().numpy() for name, tensor in self.trainer.state().items()}
            partial = self.path.with_suffix(".partial")
            with partial.open("wb") as file:
                np.savez(
                    file,
                    allow_pickle=False,
                    epochs=position.epochs,
                    guesses=position.guesses,
                    **arrays,
                )
            partial.replace(self.path)
            self.saved_at = time.monotonic()

    def close(self) -> None:
        if self.writer is not None:
            self.writer.close()
