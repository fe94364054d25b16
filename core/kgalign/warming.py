"""Loading every kernel of the default method at once, and compiling all after an install."""

import subprocess
import sys
from dataclasses import replace

import numpy as np

from kgalign.evaluation.generator import generate
from kgalign.graph.text import text
from kgalign.graph.text_table import TextTable
from kgalign.pipeline import align


def compile_all() -> None:
    warm_up()
    # Apart, so that this process stays free of torch. If it fails, they compile at their first use.
    command = [sys.executable, "-m", "kgalign.neural.warming"]
    subprocess.run(command, check=False, capture_output=True)


def warm_up() -> None:
    TextTable().number(text(["a"]))
    task = generate(200)
    source, target = (
        replace(
            graph,
            attributes=text(["label", "code"]),
            values=text(["a", "b"]),
            literals=np.array([[0, 0, 0], [0, 1, 1]], np.int32),
        )
        for graph in (task.source, task.target)
    )
    alignment = align(source, target, task.seeds, method="evidence", name_meanings="never")
    alignment.explain(source.ids[0].as_py(), target.ids[0].as_py())
