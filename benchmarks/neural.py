"""Accuracy of neural methods under each ranking: `python -m benchmarks.neural TASK METHOD...`.

TASK is a folder as `kgalign generate` writes it, or a published benchmark's folder or zip. A
METHOD may carry settings: `wogcl,turns=1`. `--ablations` runs WOGCL's, which with DBP2.0 are the
paper's tables: `closed_*` is its relaxed evaluation, and the rest its consolidated one.
"""

import argparse
import json
import resource
import time
from pathlib import Path

import kgalign
from kgalign.evaluation.datasets import Dataset, load_dataset
from kgalign.evaluation.metrics import measure
from kgalign.formats.reading import read_ids

OF_RANKINGS = ("hits1", "closed_hits1", "closed_hits10", "closed_mrr")
OF_VERDICTS = (
    *("precision", "recall", "f1", "claimed_precision", "ece", "false_dangling"),
    *("dangling_precision", "dangling_recall", "dangling_f1", "all_dangling_f1"),
)
ABLATIONS = [
    turns + part
    for turns in (",turns=1", "")
    for part in ("", ",transport_weight=0", ",higher_order_weight=0")
]


def read_task(path: Path, split: str | None = None) -> Dataset:
    if not (path / "gold.tsv").exists():
        return load_dataset(path, split, names=False)
    source, target = (kgalign.read_graph(*path.glob(f"{side}.*")) for side in ("source", "target"))
    seeds, gold = (kgalign.read_links(path / name) for name in ("seeds.tsv", "gold.tsv"))
    dangling = (read_ids(path / f"dangling_{side}.txt") for side in ("source", "target"))
    return Dataset(path.name, source, target, seeds, kgalign.Links.of([]), gold, *dangling)


def figures(task: Dataset, run: str, workspace: Path | None) -> dict[str, object]:
    method, *assignments = run.split(",")
    settings = dict(each.split("=") for each in assignments)
    started = time.perf_counter()
    alignment = kgalign.align(
        task.source, task.target, task.seeds, method=method, workspace=workspace, **settings
    )
    seconds = round(time.perf_counter() - started, 1)
    metrics = measure(alignment, task.gold, task.dangling_source, task.dangling_target).metrics
    return {
        "run": f"{task.split} {run}",
        **{ranking: [each[name] for name in OF_RANKINGS] for ranking, each in metrics.items()},
        **{name: metrics["final"][name] for name in OF_VERDICTS if name in metrics["final"]},
        "seconds": seconds,
        "peak_gb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, 1),
        "warnings": alignment.warnings,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path)
    parser.add_argument("runs", nargs="+", metavar="METHOD")
    parser.add_argument("--split")
    parser.add_argument("--ablations", action="store_true")
    parser.add_argument("--workspace", type=Path, help="Keeps checkpoints, and resumes from them.")
    arguments = parser.parse_args()
    task = read_task(arguments.task, arguments.split)
    print("Each ranking lists", ", ".join(OF_RANKINGS))
    for run in arguments.runs:
        for ablation in ABLATIONS if arguments.ablations else [""]:
            print(json.dumps(figures(task, run + ablation, arguments.workspace)), flush=True)


if __name__ == "__main__":
    main()
