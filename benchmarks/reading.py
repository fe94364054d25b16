"""Reading a graph, beside the bare library call on the same file.

    python benchmarks/reading.py [--entities N] [FILE ...]

Without files it writes a TSV, an N-Triples and a Turtle file of five triples an entity. Each
measurement runs in a fresh process, after its imports and kernels have loaded,
and the best of three is shown.
"""

import argparse
import gzip
import resource
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow.csv
import pyoxigraph as ox

import kgalign.formats.rdf.syntaxes  # noqa: F401 (its import is not to be timed)
from kgalign.formats.reading import read_graph
from kgalign.graph.text import text
from kgalign.graph.text_table import TextTable
from kgalign.startup import keep_pandas_out

TEMPLATES = {
    "graph.tsv": ("", "e{}\tr{}\te{}\n"),
    "graph.nt": ("", "<http://x.example/e{}> <http://x.example/r{}> <http://x.example/e{}> .\n"),
    "graph.ttl": ("@prefix : <http://x.example/> .\n", ":e{} :r{} :e{} .\n"),
}


def bare(path: Path) -> None:
    suffix = path.name.removesuffix(".gz").rpartition(".")[2]
    if suffix == "tsv":
        names = pyarrow.csv.ReadOptions(autogenerate_column_names=True)
        pyarrow.csv.read_csv(path, names, pyarrow.csv.ParseOptions(delimiter="\t"))
        return
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
        deque(ox.parse(stream, ox.RdfFormat.from_extension(suffix)), maxlen=0)


def measured(ours: bool, path: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    keep_pandas_out()
    TextTable().number(text(["loaded with the engine, in a real run"]))
    started = time.perf_counter()
    (read_graph if ours else bare)(path)
    return time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def write_examples(folder: Path, entities: int) -> list[Path]:
    for name, (opening, line) in TEMPLATES.items():
        rng = np.random.default_rng(0)
        with (folder / name).open("w") as file:
            file.write(opening)
            for _ in range(50):
                rows = rng.integers(0, [entities, 500, entities], (entities // 10, 3))
                file.writelines(line.format(*row) for row in rows.tolist())
    return [folder / name for name in TEMPLATES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--entities", type=int, default=200_000)
    options = parser.parse_args()
    print("file\tbare s\tkgalign s\tratio\tbare MB\tkgalign MB")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for path in options.files or write_examples(Path(folder), options.entities):
            base, ours = (
                min(pool.submit(measured, which, path).result() for _ in range(3))
                for which in (False, True)
            )
            times = f"{base[0]:.3f}\t{ours[0]:.3f}\t{ours[0] / base[0]:.2f}"
            print(f"{path.name}\t{times}\t{base[1]:.0f}\t{ours[1]:.0f}")


if __name__ == "__main__":
    main()
