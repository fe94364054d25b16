"""Compiles the neural methods' kernels: `python -m kgalign.neural.warming`."""

from kgalign.evaluation.generator import generate
from kgalign.graph.resolve import resolve_links
from kgalign.methods.neural import run
from kgalign.neural.settings import WogclSettings
from kgalign.progress import silent
from kgalign.task import Task

if __name__ == "__main__":
    task = generate(200)
    seeds = resolve_links(task.seeds, task.source, task.target, "seeds").pairs
    settings = WogclSettings(epochs=1, turns=1, device="cpu")
    run(Task(task.source, task.target, seeds, None), settings, silent)
