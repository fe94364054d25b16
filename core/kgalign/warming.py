"""Loading every kernel of the default method at once, and compiling those that are not cached."""

from dataclasses import replace

import numpy as np

from kgalign.evaluation.generator import generate
from kgalign.graph.text import text
from kgalign.graph.text_table import TextTable
from kgalign.pipeline import align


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
