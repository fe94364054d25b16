"""Refit the evidence method's shipped weights.

    python -m kgalign.evaluation.refit structure|few_seeds|literals DATA

DATA holds the tasks that `episodes.py` names. The scorer plays rounds on damaged tasks and learns
from the very candidates that its own earlier rounds lead to.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from kgalign.arrays import Floats, thinned
from kgalign.evaluation.damage import Solved
from kgalign.evaluation.episodes import literal_episodes, structure_episodes
from kgalign.matching.fitting import DanglingLesson, Fitter, matching_lesson
from kgalign.matching.prevalence import FIRST_GUESS, RANGE
from kgalign.matching.rounds import SEED_CREDIT, Matching
from kgalign.matching.schedule import schedule
from kgalign.matching.scorer import Scorer, pair_features
from kgalign.matching.starting import start
from kgalign.matching.strictness import CHARGE, lacking
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.shipped import WEIGHTS
from kgalign.task import Pairs, Task

MOST_NODES, MOST_SEEDS = 3000, 600
OFTEN_MISLED = 300
"""A wary scorer is mostly told a wrong prevalence where there are fewer seeds than this."""


@dataclass(frozen=True)
class Course:
    tasks: Callable[[Path, np.random.Generator], Iterator[tuple[Task, Solved]]]
    sizes: tuple[int, int]
    episodes: int
    steps: int
    """Of training, after each episode."""


COURSES = {
    "structure": Course(structure_episodes, (56, 28), 720, 36),
    "few_seeds": Course(partial(structure_episodes, wary=True), (56, 28), 720, 30),
    "literals": Course(literal_episodes, (64, 32), 240, 24),
}


class Pupil:
    """The two networks of a scorer, while they learn."""

    def __init__(self, sizes: tuple[int, int], random: np.random.Generator) -> None:
        self.fitters: dict[str, Fitter] = {}
        self._sizes, self._random = sizes, random

    def scorer(self) -> Scorer:
        def by_shared_neighbours(features: Floats) -> Floats:
            return 3 * features[:, 0] - 4

        pairs = self.fitters["pairs"].network() if self.fitters else by_shared_neighbours
        return Scorer(pairs, pairs)

    def watch(self, matching: Matching, solved: Solved) -> None:
        """Keep the last round as lessons."""
        kept = matching.all_evidence()
        truth = np.full(solved.source.nodes, -1)
        truth[solved.links[:, 0]] = solved.links[:, 1]
        # Most pairs are plainly wrong. A sample of those stands for them all.
        chance = np.clip(matching.probability / 0.06, 0.012 if len(matching.pairs) > 5000 else 1, 1)
        chance[truth[matching.pairs.source] == matching.pairs.target] = 1
        rows = np.flatnonzero(self._random.random(len(chance)) < chance)
        # Some seeds too, with their credit, so that the scorer can tell the wrong ones.
        lists = (
            matching.pairs[rows],
            matching.seeds[thinned(np.arange(len(matching.seeds)), MOST_SEEDS)],
        )
        offset = np.concatenate([-np.log(chance[rows]), np.full(len(lists[1]), SEED_CREDIT)])
        features = np.concatenate(
            [
                block.copy()
                for some in lists
                for _, block in pair_features(kept.evidence, some, range(len(some)))
            ]
        )
        pairs = Pairs(
            np.concatenate([some.source for some in lists]),
            np.concatenate([some.target for some in lists]),
        )
        judged = solved.source_judged, solved.target_judged
        lesson = matching_lesson(
            pairs,
            truth[pairs.source] == pairs.target,
            *judged,
            offset - CHARGE * lacking(features, kept),
        )
        self._fitter("pairs", features, self._sizes).add(features, lesson)

        for i, prevalence in enumerate(matching.prevalence):
            result, dangles = matching.outcome(i), np.ones(len(judged[i]), np.bool_)
            dangles[solved.links[:, i]] = False
            nodes = np.flatnonzero(prevalence.is_open & (judged[i] | _mostly(judged[i])))
            nodes = self._random.permutation(nodes)[:MOST_NODES]
            features = result.features(kept.evidence, slice(0, len(dangles)))[nodes]
            if len(nodes) > 1:
                truths = (torch.from_numpy(a[nodes]) for a in (1 - result.found, dangles))
                self._fitter("dangling", features, (24, 12)).add(features, DanglingLesson(*truths))

    def _fitter(self, name: str, features: Floats, sizes: tuple[int, int]) -> Fitter:
        if name not in self.fitters:
            self.fitters[name] = Fitter(features, sizes)
        return self.fitters[name]


def _mostly(judged: np.ndarray) -> bool:
    """Where most nodes are judged, the rest are taken to dangle. Elsewhere they are unknown."""
    return bool(judged.mean() > 0.6)


def _tell_prevalence(
    matching: Matching, solved: Solved, random: np.random.Generator, misleading: bool
) -> None:
    """Give the true prevalence, a little off, as it will be when it is estimated.

    From few seeds the estimate stays near the first guess: their scorer must not lean on it.
    """
    error, guessed = random.normal(0, 0.05), 0.0
    if misleading:
        few = len(matching.seeds) < OFTEN_MISLED
        guessed = random.uniform(0.3, 1) * (random.random() < (0.7 if few else 0.1))
    for i, judged in enumerate((solved.source_judged, solved.target_judged)):
        side = matching.prevalence[i]
        linked = np.bincount(solved.links[:, i], minlength=len(judged)) > 0
        if not _mostly(judged):
            linked = linked | ~judged & (random.random(len(judged)) < 0.8)
        share = side.counted(side.count(linked & side.is_open)).share
        if not len(solved.links):
            # The estimate starts high, and the scorer must see for itself that nothing matches.
            share = np.full_like(share, random.choice([0.05, 0.3, 0.7, 0.7]))
        share = (guessed * FIRST_GUESS + (1 - guessed) * share) * np.exp(
            error + random.normal(0, 0.04, len(share))
        )
        matching.prevalence[i] = replace(side, share=share.clip(*RANGE))


def refit(
    name: Annotated[str, typer.Argument(help=" | ".join(COURSES))],
    data: Path,
    episodes: Annotated[int | None, typer.Option(min=2, help="Fewer, for a trial.")] = None,
    out: Path = WEIGHTS,
) -> None:
    if name not in COURSES:
        raise typer.BadParameter(f"The scorers are {', '.join(COURSES)}.")
    random, course = np.random.default_rng(1), COURSES[name]
    pupil, episodes, steps = Pupil(course.sizes, random), episodes or course.episodes, course.steps
    for number, (task, solved) in enumerate(islice(course.tasks(data, random), episodes)):
        begun = start(task, EvidenceSettings(random_seed=number, name_meanings="never"))
        if begun.scorer != name and {begun.scorer, name} != {"structure", "few_seeds"}:
            continue
        matching, scorer = begun.matching, pupil.scorer()
        _tell_prevalence(matching, solved, random, name == "few_seeds")
        scarce = len(task.seeds) + len(matching.pairs) < 0.03 * task.source.nodes
        rounds = (
            2 if number < 2 else int(random.integers(9, 14) if scarce else random.integers(4, 8))
        )
        watched = {random.integers(rounds), rounds - 1}
        for played, (plan, _) in enumerate(schedule(matching, rounds, 10)):
            matching.play(scorer, plan)
            if played in watched and len(matching.pairs) > 2:
                pupil.watch(matching, solved)
        rate = 0.01 * (1 - number / episodes) + 0.0003
        loss = pupil.fitters["pairs"].train(steps * (5 if number < 2 else 1), rate)
        pupil.fitters["dangling"].train(steps, rate / 2)
        typer.echo(f"episode {number + 1} of {episodes}: loss {loss:.3f}", err=True)
    for part, fitter in pupil.fitters.items():
        fitter.network().save(out / f"{name}_{part}.npz")


if __name__ == "__main__":
    typer.run(refit)
