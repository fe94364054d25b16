"""Refit the shipped embedding scorer: `python -m kgalign.neural.refit TASKS CACHE`.

TASKS holds a folder for each task named below. CACHE keeps checkpoints between runs.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from kgalign.arrays import Flags
from kgalign.evaluation.damage import Solved, read_solved
from kgalign.formats.reading import read_links
from kgalign.graph.resolve import resolve_links
from kgalign.matching.fitting import DanglingLesson, Fitter, matching_lesson
from kgalign.matching.prevalence import RANGE, Prevalence
from kgalign.matching.scorer import Scorer, shipped_scorer
from kgalign.methods.registry import method_settings
from kgalign.neural.calibration import first_guesses, scored_features, weigh
from kgalign.neural.comparing import Comparison, Embedded, among, compare
from kgalign.neural.learning import TURN_SEARCH_K, learn
from kgalign.neural.settings import NeuralSettings
from kgalign.shipped import WEIGHTS
from kgalign.signals.embeddings import with_prevalence
from kgalign.signals.features import Features
from kgalign.task import Pairs, Task

SINGLE_TURNS: list[tuple[str, dict[str, Any]]] = [
    ("dbp15k-zh", {"method": "dual-amn"}),
    ("dbp15k-zh", {"method": "gat"}),
    ("dbp15k-zh", {"method": "rrea"}),
    ("openea-dw-dangling", {"method": "mraea"}),
    ("openea-dw-dangling", {"method": "wogcl", "turns": 1}),
    ("dbpedia-zh-dangling", {"method": "wogcl", "turns": 1}),
    ("contea-zh", {"method": "wogcl", "turns": 1}),
]
SEVERAL_TURNS: list[tuple[str, dict[str, Any]]] = [
    (name, {"method": "wogcl"})
    for name in ("dbp15k-zh", "openea-dw-dangling", "dbpedia-zh-dangling")
]
"""These choose their matches with a scorer, so one is first fitted without them."""
THINNINGS = [(0, 0), (0.9, 0), (0, 0.35)]
"""Shares to hide of the entities that have no counterpart, and of the links' ends."""
SCHEDULE = [(100, 1e-2), (60, 3e-3), (40, 5e-4)]
MOST_NODES = 8000


@dataclass(frozen=True, eq=False)
class Example:
    """A run's scored pairs with their truth. Nodes are those of the joint graph."""

    embedded: Embedded
    pairs: Pairs
    features: Features
    prevalence: list[Prevalence]
    right: Flags
    """(pairs,)"""
    linked: Flags
    """(nodes,)"""
    judged: Flags
    """(nodes,) known to have a counterpart, or known to have none."""


def run(folder: Path, values: dict[str, Any], cache: Path) -> tuple[Solved, Embedded, Comparison]:
    settings, solved = cast(NeuralSettings, method_settings(values)), read_solved(folder)
    graphs = solved.source, solved.target
    seeds = resolve_links(read_links(folder / "seeds.tsv"), *graphs, "seeds").pairs
    embedded = learn(Task(*graphs, seeds, cache), settings)
    comparison = compare(embedded, TURN_SEARCH_K, settings)
    return solved, replace(embedded, embeddings=torch.empty(0)), comparison


def examples(solved: Solved, embedded: Embedded, comparison: Comparison) -> Iterator[Example]:
    """With some entities hidden, so that the prevalence does not just tell which task this is."""
    graph, random = embedded.graph, np.random.default_rng(0)
    links, cut = graph.pairs(solved.links), [graph.task.source.nodes]
    judged = np.concatenate([solved.source_judged, solved.target_judged])
    for of_dangling, of_links in THINNINGS:
        shown = random.random(graph.nodes) >= of_dangling
        shown[links] = True
        broken = links[random.random(len(links)) < of_links]
        shown[random.permuted(broken, axis=1)[:, 0]] = False
        linked = np.zeros(graph.nodes, np.bool_)
        linked[links[shown[links].all(axis=1)]] = True
        kept = comparison.only(shown[comparison.pairs.source] & shown[comparison.pairs.target])
        scored, features = scored_features(embedded, kept)
        prevalence, error = [], random.normal(0, 0.05)
        for side, present, has in zip(
            first_guesses(embedded), np.split(shown, cut), np.split(linked, cut), strict=True
        ):
            # The true prevalence, a little off, as it will be when it is estimated.
            side = replace(side, is_open=side.is_open & present)
            share = side.counted(side.count(has & side.is_open)).share
            share *= np.exp(error + random.normal(0, 0.05, len(share)))
            prevalence.append(replace(side, share=share.clip(*RANGE)))
        pairs = kept.pairs[scored]
        right = among(pairs, links, graph.nodes)
        yield Example(embedded, pairs, features, prevalence, right, linked, judged)


def fit(known: list[Example], effort: int) -> None:
    random = np.random.default_rng(0)

    def taught(lessons: list[tuple[Features, Any]], name: str) -> Any:
        fitter = Fitter(lessons[0][0].names, [features for features, _ in lessons], (24, 12))
        for lesson in lessons:
            fitter.add(*lesson)
        for steps, rate in SCHEDULE:
            print(f"{name}: loss {fitter.train(effort * steps, rate):.4f}", flush=True)
        fitter.network().save(WEIGHTS / f"embeddings_{name}.npz")
        return fitter.network()

    pairs = taught([_pair_lesson(example, random) for example in known], "pairs")
    taught([_dangling_lesson(each, Scorer(pairs, pairs), random) for each in known], "dangling")
    shipped_scorer.cache_clear()


def _pair_lesson(example: Example, random: np.random.Generator) -> tuple[Features, Any]:
    # Most pairs trail far behind a rival at both ends. A sample of those stands for them all.
    lead = example.features.column("higher_scaled_margin")
    chance = np.where(example.right, 1, np.exp(3 * lead.clip(-1, 0))).astype(np.float32)
    rows = random.random(len(chance)) < chance
    pairs, judged = example.pairs[rows], example.judged
    lesson = matching_lesson(pairs, example.right[rows], judged, judged, -np.log(chance[rows]))
    return with_prevalence(example.features.rows(rows), pairs, example.prevalence), lesson


def _dangling_lesson(
    example: Example, scorer: Scorer, random: np.random.Generator
) -> tuple[Features, Any]:
    """Nodes without a link are taken to dangle, as they are in the prevalence."""
    weighing = weigh(scorer, example.embedded, example.pairs, example.features, example.prevalence)
    is_open = np.concatenate([side.is_open for side in example.prevalence])
    nodes = random.permutation(np.flatnonzero(is_open))[:MOST_NODES]
    truths = (torch.from_numpy(values[nodes]) for values in (1 - weighing.found, ~example.linked))
    return weighing.node_features.rows(nodes), DanglingLesson(*truths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    known: list[Example] = []
    for runs, effort in ((SINGLE_TURNS, 1), (SEVERAL_TURNS, 5)):
        for name, values in runs:
            known += examples(*run(arguments.tasks / name, values, arguments.cache))
        fit(known, effort)


if __name__ == "__main__":
    main()
