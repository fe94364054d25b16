"""How the default method bears bad seeds, and how much review helps.

    python -m benchmarks.trust DATA

DATA holds dbp15k-fr, dbp15k-fr-dangling, dbp15k-zh-few-seeds and ga16k.
"""

import sys
from pathlib import Path
from random import Random
from statistics import mean

import kgalign
from kgalign.evaluation.metrics import measure

Pair = tuple[str, str]
REVIEWS, DRAWS = 200, 8


def read(task: Path) -> tuple[kgalign.Graph, kgalign.Graph, list[Pair], list[Pair]]:
    source, target = (kgalign.read_graph(*task.glob(f"{side}.*")) for side in ("source", "target"))
    seeds, gold = (
        list(zip(links.source.to_pylist(), links.target.to_pylist(), strict=True))
        for links in (kgalign.read_links(task / name) for name in ("seeds.tsv", "gold.tsv"))
    )
    return source, target, seeds, gold


def hits1(alignment: kgalign.Alignment, gold: list[Pair]) -> float:
    return measure(alignment, kgalign.Links.of(gold)).metrics["final"]["hits1"]


def wrong_seeds(task: Path) -> None:
    source, target, seeds, gold = read(task)
    seeds, count = Random(0).sample(seeds, len(seeds)), len(seeds) // 20
    wrong = [(seeds[i][0], seeds[i - 1 if i else count - 1][1]) for i in range(count)]
    clean, spoilt = (kgalign.align(source, target, s) for s in (seeds, wrong + seeds[count:]))
    doubted = {(seed.source, seed.target) for seed in spoilt.summary.doubtful_seeds}
    print(
        f"{task.name}, {count} wrong seeds: Hits@1 {hits1(clean, gold):.3f} to"
        f" {hits1(spoilt, gold):.3f}; {len(doubted & set(wrong))} of them reported,"
        f" and {len(doubted - set(wrong))} right ones"
    )


def unrelated(first: Path, second: Path) -> None:
    source, target = read(first)[0], read(second)[1]
    for count in (100, 1000, 4500):
        ends = (Random(count).sample(graph.ids.to_pylist(), count) for graph in (source, target))
        matched = kgalign.align(source, target, zip(*ends, strict=True)).summary.source.matched
        share = (matched - count) / (min(source.entities, target.entities) - count)
        print(f"{first.name} against {second.name}, {count} random seeds: {share:.2%} matched")


def review(task: Path) -> None:
    """A reviewer who knows the gold links judges first candidates, and the job runs again.

    With few seeds, `random_seed` alone moves Hits@1 as much as the reviews do, so it is varied.
    """
    source, target, seeds, gold = read(task)
    truth, gains = dict(gold), {"offered": [], "random": []}
    for draw in range(DRAWS):
        first = kgalign.align(source, target, seeds, random_seed=draw)
        judged = [a for a in first if a.side == "source" and a.entity in truth and a.candidates]
        offered = [a for a in first.worth_reviewing(10 * REVIEWS) if a.entity in truth][:REVIEWS]
        for name, answers in ("offered", offered), ("random", Random(draw).sample(judged, REVIEWS)):
            decisions = [
                kgalign.Decision(
                    decision="accept" if truth[a.entity] == a.candidates[0].entity else "reject",
                    source=a.entity,
                    target=a.candidates[0].entity,
                )
                for a in answers
            ]
            again = kgalign.align(source, target, seeds, decisions=decisions, random_seed=draw)
            gains[name].append(hits1(again, gold) - hits1(first, gold))
    for name, gain in gains.items():
        print(
            f"{task.name}, {REVIEWS} {name} reviews: Hits@1 {mean(gain):+.4f},"
            f" from {min(gain):+.4f} to {max(gain):+.4f}"
        )


if __name__ == "__main__":
    data = Path(sys.argv[1])
    wrong_seeds(data / "dbp15k-fr")
    unrelated(data / "dbp15k-fr", data / "ga16k")
    for name in ("dbp15k-zh-few-seeds", "dbp15k-fr", "dbp15k-fr-dangling"):
        review(data / name)
