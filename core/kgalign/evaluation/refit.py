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

from kgalign.arrays import thinned
from kgalign.evaluation.damage import Solved
from kgalign.evaluation.episodes import literal_episodes, structure_episodes
from kgalign.matching.fitting import DanglingLesson, Fitter, Lesson, matching_lesson
from kgalign.matching.job_model import FITTED_FEATURES
from kgalign.matching.network import Network
from kgalign.matching.prevalence import FIRST_GUESS, RANGE
from kgalign.matching.rounds import SEED_CREDIT, Matching
from kgalign.matching.schedule import schedule
from kgalign.matching.scorer import Scorer
from kgalign.matching.scoring import pair_features
from kgalign.matching.starting import start
from kgalign.matching.strictness import CHARGE, lacking
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.shipped import WEIGHTS
from kgalign.signals.features import Features
from kgalign.signals.literals import evidence as literals
from kgalign.signals.structure import signal as structure
from kgalign.task import Pairs, Task

MOST_NODES, MOST_SEEDS = 1500, 300
PLAIN, MOST_PLAIN = 0.98, 400
"""A lesson keeps so many of the right pairs whose probability is already so high."""
FIRST_STEPS = 150
OFTEN_MISLED = 300
"""A wary scorer is mostly told a wrong prevalence where there are fewer seeds than this."""


@dataclass(frozen=True)
class Course:
    tasks: Callable[[Path, np.random.Generator], Iterator[tuple[Task, Solved]]]
    features: tuple[str, ...]
    """Those that the network of pairs reads."""
    sizes: tuple[int, int]
    episodes: int
    steps: int
    """Of training, after each episode."""
    batch: int = 1
    """The lessons in each step."""
    untaught: int = 1
    """So many episodes are played by FIRST_SCORER, and set the scales of the features."""
    told: int | None = None
    """After so many episodes the scorer estimates the prevalence, where until then it was told."""


_WITH_LITERALS = (*structure.FEATURES, *literals.FEATURES, *FITTED_FEATURES)
COURSES = {
    "structure": Course(structure_episodes, structure.FEATURES, (56, 28), 720, 36),
    "few_seeds": Course(
        partial(structure_episodes, wary=True), structure.FEATURES, (56, 28), 720, 30
    ),
    "literals": Course(literal_episodes, _WITH_LITERALS, (64, 32), 800, 6, 8, 40, 120),
}
FIRST_SCORER = Scorer(
    Network.linear({"shared": 4, "name_likeness": 8, "description_likeness": 8}, -4),
    Network.linear({}, 0),
)


class Pupil:
    """The two networks of a scorer, while they learn."""

    def __init__(self, course: Course, random: np.random.Generator) -> None:
        self._course, self._random = course, random
        self._fitters: dict[str, Fitter] = {}
        self._new: dict[str, list[tuple[Features, Lesson]]] = {"pairs": [], "dangling": []}

    def scorer(self) -> Scorer:
        if not self._fitters:
            return FIRST_SCORER
        return Scorer(self._fitters["pairs"].network(), self._fitters["dangling"].network())

    def study(self, rate: float) -> float:
        """Train on all lessons so far, and give the mean loss on pairs."""
        course, steps = self._course, self._course.steps
        if not self._fitters:
            pairs, nodes = ([features for features, _ in new] for new in self._new.values())
            self._fitters["pairs"] = Fitter(course.features, pairs, course.sizes)
            self._fitters["dangling"] = Fitter(nodes[0].names, nodes, (24, 12))
            steps = FIRST_STEPS
        for part, new in self._new.items():
            while new:
                self._fitters[part].add(*new.pop())
        self._fitters["dangling"].train(steps, rate / 2, course.batch)
        return self._fitters["pairs"].train(steps, rate, course.batch)

    def watch(self, matching: Matching, solved: Solved) -> None:
        """Keep the last round as lessons."""
        truth = np.full(solved.source.nodes, -1)
        truth[solved.links[:, 0]] = solved.links[:, 1]
        # Most pairs are plainly wrong. A sample of those stands for them all.
        chance = np.clip(matching.probability / 0.06, max(0.012, 600 / len(matching.pairs)), 1)
        chance[right := truth[matching.pairs.source] == matching.pairs.target] = 1
        drawn = self._random.random(len(chance)) < chance
        # Likewise most matches are plainly right. The others leave, and their rivals with them.
        plain = np.flatnonzero((chance == 1) & right & (matching.probability > PLAIN))
        left = matching.pairs[self._random.permutation(plain)[MOST_PLAIN:]]
        drawn &= ~np.isin(matching.pairs.source, left.source)
        rows = np.flatnonzero(drawn & ~np.isin(matching.pairs.target, left.target))
        stands_for = np.ones(len(chance), np.float32)
        stands_for[plain] = max(len(plain) / MOST_PLAIN, 1)
        # Some seeds too, with their credit, so that the scorer can tell the wrong ones.
        lists = (
            matching.pairs[rows],
            matching.seeds[thinned(np.arange(len(matching.seeds)), MOST_SEEDS)],
        )
        offset = np.concatenate([-np.log(chance[rows]), np.full(len(lists[1]), SEED_CREDIT)])
        described = [pair_features(matching.evidence.parts, some) for some in lists]
        features = Features(described[0].names, np.concatenate([each.values for each in described]))
        pairs = Pairs(
            np.concatenate([some.source for some in lists]),
            np.concatenate([some.target for some in lists]),
        )
        judged = solved.source_judged, solved.target_judged
        lesson = matching_lesson(
            pairs,
            truth[pairs.source] == pairs.target,
            *judged,
            offset - CHARGE * lacking(features),
            np.concatenate([stands_for[rows], np.ones(len(lists[1]), np.float32)]),
        )
        self._new["pairs"].append((matching.scorer.inputs(features), lesson))

        for i, prevalence in enumerate(matching.prevalence):
            result, dangles = matching.outcome(i), np.ones(len(judged[i]), np.bool_)
            dangles[solved.links[:, i]] = False
            nodes = np.flatnonzero(prevalence.is_open & (judged[i] | _mostly(judged[i])))
            nodes = self._random.permutation(nodes)[:MOST_NODES]
            features = result.features(matching.evidence, slice(0, len(dangles))).rows(nodes)
            if len(nodes):
                truths = (torch.from_numpy(a[nodes]) for a in (1 - result.found, dangles))
                self._new["dangling"].append((features, DanglingLesson(*truths)))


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
    pupil, episodes = Pupil(course, random), episodes or course.episodes
    for number, (task, solved) in enumerate(islice(course.tasks(data, random), episodes)):
        settings = EvidenceSettings(random_seed=number, name_meanings="never")
        begun = start(task, settings, scorer=pupil.scorer())
        if begun.scorer != name and {begun.scorer, name} != {"structure", "few_seeds"}:
            continue
        matching, estimates = begun.matching, course.told is not None and number > course.told
        if not estimates:
            _tell_prevalence(matching, solved, random, name == "few_seeds")
        scarce = len(task.seeds) + len(matching.pairs) < 0.03 * task.source.nodes
        slow = scarce and len(task.source.triples)
        rounds = (
            2 if number < course.untaught else int(random.integers(*(9, 14) if slow else (4, 8)))
        )
        watched = {random.integers(rounds), rounds - 1}
        for played, (plan, _) in enumerate(schedule(matching, rounds, 10)):
            matching.play(plan)
            if played in watched and len(matching.pairs):
                pupil.watch(matching, solved)
            if estimates and played and not plan.optimism:
                matching.take_stock()
        if number + 1 >= min(course.untaught, episodes):
            loss = pupil.study(0.01 * (1 - number / episodes) + 0.0003)
            typer.echo(f"episode {number + 1} of {episodes}: loss {loss:.3f}", err=True)
    scorer = pupil.scorer()
    scorer.pairs.save(out / f"{name}_pairs.npz")
    scorer.dangling.save(out / f"{name}_dangling.npz")


if __name__ == "__main__":
    typer.run(refit)
