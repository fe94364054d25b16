"""Refit the shipped embedding scorer: `python -m kgalign.neural.refit TASKS CACHE`.

TASKS holds a folder for each task named below. CACHE keeps checkpoints and features between runs.
"""

import argparse
from pathlib import Path
from typing import Any, cast

import numpy as np

from kgalign.evaluation.damage import read_solved
from kgalign.formats.reading import read_links
from kgalign.graph.resolve import resolve_links
from kgalign.matching.fitting import Fitter, matching_lesson
from kgalign.methods.registry import method_settings
from kgalign.neural.comparing import among, compare, scored_features
from kgalign.neural.learning import TURN_SEARCH_K, learn
from kgalign.neural.settings import NeuralSettings
from kgalign.signals.embeddings import SCORER
from kgalign.task import Pairs, Task

SINGLE_TURNS: list[tuple[str, dict[str, Any]]] = [
    ("dbp15k-zh", {"method": "dual-amn"}),
    ("dbp15k-zh", {"method": "gat"}),
    ("openea-dw-dangling", {"method": "mraea"}),
    ("openea-dw-dangling", {"method": "wogcl", "turns": 1}),
    ("dbpedia-zh-dangling", {"method": "wogcl", "turns": 1}),
]
SEVERAL_TURNS: list[tuple[str, dict[str, Any]]] = [
    (name, {"method": "wogcl"})
    for name in ("dbp15k-zh", "openea-dw-dangling", "dbpedia-zh-dangling")
]
"""These choose their matches with a scorer, so one is first fitted without them."""
SCHEDULE = [(100, 1e-2), (60, 3e-3), (40, 5e-4)]


def example(folder: Path, values: dict[str, Any], cache: Path) -> dict[str, Any]:
    """One run's scored pairs with their features and truth."""
    settings = cast(NeuralSettings, method_settings(values))
    path = cache / f"{folder.name}-{settings.method}-{settings.turns}.npz"
    if not path.exists():
        solved = read_solved(folder)
        graphs = solved.source, solved.target
        seeds = resolve_links(read_links(folder / "seeds.tsv"), *graphs, "seeds").pairs
        embedded = learn(Task(*graphs, seeds, cache), settings)
        comparison = compare(embedded, TURN_SEARCH_K, settings)
        scored, features = scored_features(embedded, comparison)
        pairs, graph = comparison.only(scored).pairs, embedded.graph
        right = among(pairs, graph.pairs(solved.links), graph.nodes)
        judged = np.concatenate([solved.source_judged, solved.target_judged])
        np.savez(path, features=features, right=right, judged=judged, **vars(pairs))
    with np.load(path) as arrays:
        return dict(arrays)


def fit(examples: list[dict[str, Any]], effort: int) -> None:
    fitter = Fitter(np.concatenate([each["features"][::10] for each in examples]), (24, 12))
    for each in examples:
        pairs, judged = Pairs(each["source"], each["target"]), each["judged"]
        fitter.add(each["features"], matching_lesson(pairs, each["right"], judged, judged))
    for steps, rate in SCHEDULE:
        print(f"loss {fitter.train(effort * steps, rate):.4f}", flush=True)
    fitter.network().save(SCORER)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    examples: list[dict[str, Any]] = []
    for runs, effort in ((SINGLE_TURNS, 1), (SEVERAL_TURNS, 3)):
        examples += [example(arguments.tasks / name, run, arguments.cache) for name, run in runs]
        fit(examples, effort)


if __name__ == "__main__":
    main()
