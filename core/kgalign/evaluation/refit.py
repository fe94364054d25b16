"""Refit the evidence method's shipped weights.

    python -m kgalign.evaluation.refit structure|few_seeds|literals DATA

DATA holds the tasks that `episodes.py` names. The scorer plays rounds on damaged tasks and learns
from the very candidates that its own earlier rounds lead to.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, TypeAlias

import numpy as np
import torch
import typer

from kgalign.arrays import thinned
from kgalign.evaluation.damage import Solved
from kgalign.evaluation.episodes import literal_episodes, structure_episodes
from kgalign.matching.fitting import DanglingLesson, Fitter, Lesson, matching_lesson
from kgalign.matching.network import Network
from kgalign.matching.prevalence import FIRST_GUESS, RANGE
from kgalign.matching.rounds import SEED_CREDIT, Matching
from kgalign.matching.schedule import schedule
from kgalign.matching.scorer import DERIVED_FEATURES, Scorer, shipped_scorer
from kgalign.matching.scoring import pair_features
from kgalign.matching.starting import start
from kgalign.matching.strictness import CHARGE, lacking
from kgalign.methods.evidence_settings import EvidenceSettings
from kgalign.shipped import WEIGHTS
from kgalign.signals.features import Features
from kgalign.signals.literals import evidence as literals
from kgalign.signals.structure import signal as structure
from kgalign.task import Pairs, Task
from kgalign.threads import streamed

MOST_NODES, MOST_SEEDS = 1500, 300
PLAIN, MOST_PLAIN = 0.98, 400
"""A lesson keeps so many of the right pairs whose probability is already so high."""
FIRST_STEPS, LAST_RATE = 150, 0.0003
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
    """So many episodes are played by FIRST_PAIRS, and set the scales of the features."""
    told: int | None = None
    """After so many episodes the scorer estimates the prevalence, where until then it was told."""
    rate: float = 0.01
    decay: float = 0.03
    jittered: bool = False
    """Tasks with literals differ so much that a network would otherwise learn each by heart."""


_WITH_LITERALS = (*structure.FEATURES, *literals.FEATURES, *DERIVED_FEATURES)
_OF_THE_JOB = (
    *literals.CONTEXT_FEATURES,
    "degree_spread",
    "fitted_low",
    "fitted_middle",
    "fitted_matches",
)
JITTER = defaultdict(
    lambda: 0.07,
    {
        name: 0.4
        for name in _OF_THE_JOB
        if not name.endswith("matched_share") and "usual_name" not in name
    },
)
"""Features of a whole job are shifted further, but for the few that calibration depends on."""
COURSES = {
    "structure": Course(structure_episodes, structure.FEATURES, (56, 28), 720, 36),
    "few_seeds": Course(
        partial(structure_episodes, wary=True), structure.FEATURES, (56, 28), 720, 30
    ),
    "literals": Course(
        literal_episodes,
        _WITH_LITERALS,
        (96, 48),
        2400,
        1,
        batch=10,
        untaught=60,
        told=150,
        rate=0.003,
        decay=0.1,
        jittered=True,
    ),
}
FIRST_PAIRS = Network.linear({"shared": 4, "name_likeness": 8, "description_likeness": 8}, -4)
Lessons: TypeAlias = list[tuple[str, Features, Lesson]]
"""Each is for the network of `pairs` or that of `dangling` nodes."""


class Pupil:
    """The two networks of a scorer, while they learn."""

    def __init__(self, course: Course, shipped: Scorer) -> None:
        self._course, self._fitters = course, dict[str, Fitter]()
        self._first = replace(shipped, pairs=FIRST_PAIRS, dangling=Network.linear({}, 0))

    def scorer(self) -> Scorer:
        if not self._fitters:
            return self._first
        pairs, dangling = (fitter.network() for fitter in self._fitters.values())
        return replace(self._first, pairs=pairs, dangling=dangling)

    def study(self, lessons: Lessons, steps: int, rate: float) -> float:
        """Train on these lessons and all earlier ones, and give the mean loss on pairs."""
        course = self._course
        if not self._fitters:
            pairs, nodes = (
                [f for p, f, _ in lessons if p == part] for part in ("pairs", "dangling")
            )
            networks = {
                "pairs": (course.features, pairs, course.sizes),
                "dangling": (nodes[0].names, nodes, (24, 12)),
            }
            for part, (names, samples, sizes) in networks.items():
                jitter = {name: JITTER[name] for name in names if course.jittered}
                self._fitters[part] = Fitter(names, samples, sizes, jitter, course.decay)
            steps = FIRST_STEPS
        for part, features, lesson in lessons:
            self._fitters[part].add(features, lesson)
        self._fitters["dangling"].train(steps, rate / 2, course.batch)
        return self._fitters["pairs"].train(steps, rate, course.batch)


def _pair_lesson(
    matching: Matching, solved: Solved, random: np.random.Generator
) -> tuple[Features, Lesson]:
    truth = np.full(solved.source.nodes, -1)
    truth[solved.links[:, 0]] = solved.links[:, 1]
    right = truth[matching.pairs.source] == matching.pairs.target
    # Most pairs are plainly wrong. A sample of those stands for them all.
    chance = np.clip(matching.probability / 0.06, max(0.012, 400 / len(matching.pairs)), 1)
    chance[right] = 1
    drawn = random.random(len(chance)) < chance
    # Likewise most matches are plainly right. The others leave, and their rivals with them.
    plain = np.flatnonzero(right & (matching.probability > PLAIN))
    left = matching.pairs[random.permutation(plain)[MOST_PLAIN:]]
    drawn &= ~np.isin(matching.pairs.source, left.source)
    rows = np.flatnonzero(drawn & ~np.isin(matching.pairs.target, left.target))
    stands_for = np.ones(len(chance), np.float32)
    stands_for[plain] = max(len(plain) / MOST_PLAIN, 1)
    # Some seeds too, with their credit, so that the scorer can tell the wrong ones.
    some = matching.pairs[rows]
    seeds = matching.seeds[thinned(np.arange(len(matching.seeds)), MOST_SEEDS)]
    described = [pair_features(matching.evidence.parts, each) for each in (some, seeds)]
    features = Features(described[0].names, np.concatenate([each.values for each in described]))
    pairs = Pairs(np.append(some.source, seeds.source), np.append(some.target, seeds.target))
    offset = np.append(-np.log(chance[rows]), np.full(len(seeds), SEED_CREDIT)).astype(np.float32)
    lesson = matching_lesson(
        pairs,
        truth[pairs.source] == pairs.target,
        solved.source_judged,
        solved.target_judged,
        np.subtract(offset, CHARGE * lacking(features), dtype=np.float32),
        np.append(stands_for[rows], np.ones(len(seeds), np.float32)),
    )
    return matching.scorer.inputs(features), lesson


def _lessons(matching: Matching, solved: Solved, random: np.random.Generator) -> Lessons:
    """Turn the last round into lessons."""
    lessons: Lessons = [("pairs", *_pair_lesson(matching, solved, random))]
    for i, judged in enumerate((solved.source_judged, solved.target_judged)):
        result, dangles = matching.outcome(i), np.ones(len(judged), np.bool_)
        dangles[solved.links[:, i]] = False
        # Names show that many of the nodes which nobody has judged do have counterparts.
        known = judged | (_mostly(judged) and not matching.evidence.literals)
        nodes = random.permutation(np.flatnonzero(matching.prevalence[i].is_open & known))
        if len(nodes := nodes[:MOST_NODES]):
            features = result.features(matching.evidence, slice(0, len(dangles))).rows(nodes)
            truths = (torch.from_numpy(a[nodes]) for a in (1 - result.found, dangles))
            lessons.append(("dangling", features, DanglingLesson(*truths)))
    return lessons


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


def _episode(name: str, number: int, task: Task, solved: Solved, scorer: Scorer) -> Lessons:
    """Play the rounds on one task, and give the lessons of the last round and of another."""
    course, random = COURSES[name], np.random.default_rng(number)
    begun = start(task, EvidenceSettings(random_seed=number, name_meanings="never"), scorer=scorer)
    if (begun.scorer == "literals") != (name == "literals"):
        return []
    matching, estimates = begun.matching, course.told is not None and number > course.told
    if not estimates:
        _tell_prevalence(matching, solved, random, name == "few_seeds")
    scarce = len(task.seeds) + len(matching.pairs) < 0.03 * task.source.nodes
    span = (9, 14) if scarce else (4, 9)
    rounds = int(random.integers(*(span if len(task.source.triples) else (3, 6))))
    rounds = 2 if number < course.untaught else rounds
    watched, lessons = {random.integers(rounds), rounds - 1}, []
    for played, (plan, _) in enumerate(schedule(matching, rounds, 10)):
        matching.play(plan)
        if played in watched and len(matching.pairs):
            lessons += _lessons(matching, solved, random)
        if estimates and 0 < played < rounds - 1 and not plan.optimism:
            matching.take_stock()
    return lessons


def refit(
    name: Annotated[str, typer.Argument(help=" | ".join(COURSES))],
    data: Path,
    episodes: Annotated[int | None, typer.Option(min=2, help="Fewer, for a trial.")] = None,
    out: Path = WEIGHTS,
) -> None:
    if name not in COURSES:
        raise typer.BadParameter(f"The scorers are {', '.join(COURSES)}.")
    course = COURSES[name]
    pupil, episodes = Pupil(course, shipped_scorer(name)), episodes or course.episodes
    tasks = enumerate(islice(course.tasks(data, np.random.default_rng(1)), episodes))
    # The next few episodes are played while the pupil studies.
    begun = ((number, *task, pupil.scorer()) for number, task in tasks)
    lessons: Lessons = []
    for number, new in enumerate(streamed(lambda given: _episode(name, *given), begun), 1):
        lessons += new
        if number >= min(course.untaught, episodes):
            loss = pupil.study(
                lessons, course.steps, course.rate * (1 - number / episodes) + LAST_RATE
            )
            typer.echo(f"episode {number} of {episodes}: loss {loss:.3f}", err=True)
            lessons = []
    pupil.study([], episodes // 2, LAST_RATE)
    scorer = pupil.scorer()
    scorer.pairs.save(out / f"{name}_pairs.npz")
    scorer.dangling.save(out / f"{name}_dangling.npz")


if __name__ == "__main__":
    typer.run(refit)
