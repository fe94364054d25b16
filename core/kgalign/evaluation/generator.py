"""Synthetic tasks of any size: two partial, differently worded views of one random world."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from kgalign.answer import SIDES
from kgalign.arrays import Doubles, Flags, Indices
from kgalign.graph.builder import GraphBuilder
from kgalign.graph.graph import Graph
from kgalign.graph.links import Links
from kgalign.graph.report import ReadingReport

KINDS = 12
RELATIONS_PER_KIND = 25
COMMUNITY, SPRAWL = 30, 0.6
"""The least number of places that a tail is drawn from, and the exponent of that number's tail."""
COMMON_FACTS = 0.46
"""The chance that a graph states a given fact about things that it has."""


@dataclass(frozen=True, eq=False)
class GeneratedTask:
    source: Graph
    target: Graph
    seeds: Links
    gold: Links
    dangling_source: pa.Array
    dangling_target: pa.Array

    def write(self, folder: Path) -> None:
        """As source.tsv.gz, target.tsv.gz, seeds.tsv, gold.tsv and the two dangling lists."""
        folder.mkdir(parents=True, exist_ok=True)
        files = {
            "seeds.tsv": [self.seeds.source, self.seeds.target],
            "gold.tsv": [self.gold.source, self.gold.target],
            "dangling_source.txt": [self.dangling_source],
            "dangling_target.txt": [self.dangling_target],
        }
        for side, graph in zip(SIDES, (self.source, self.target), strict=True):
            texts = graph.ids, graph.relations, graph.ids
            files[f"{side}.tsv.gz"] = [t.take(graph.triples[:, i]) for i, t in enumerate(texts)]
        options = pyarrow.csv.WriteOptions(
            include_header=False, delimiter="\t", quoting_style="none"
        )
        for name, columns in files.items():
            table = pa.table(columns, names=[str(i) for i in range(len(columns))])
            codec = pa.Codec("gzip", compression_level=1) if name.endswith(".gz") else None
            text = pa.BufferOutputStream()
            pyarrow.csv.write_csv(table, text, options)
            (folder / name).write_bytes(
                codec.compress(text.getvalue()) if codec else text.getvalue()
            )


def _zipf(random: np.random.Generator, choices: int, size: int) -> Indices:
    weights = 1 / np.arange(1, choices + 1)
    return random.choice(choices, size, p=weights / weights.sum()).astype(np.int32)


def _facts(random: np.random.Generator, fame: Doubles, heads: Indices) -> Indices:
    """A relation and a tail for each head. Things of one kind have consecutive numbers.

    A relation leads to one kind of thing. Most tails are near the head's place among its own kind,
    which makes communities; all are drawn by fame, which makes hubs.
    """
    things = len(fame)
    kind, place = np.divmod(heads * (KINDS / things), 1)
    relation = kind.astype(np.int32) * RELATIONS_PER_KIND + _zipf(
        random, RELATIONS_PER_KIND, len(heads)
    )
    tail_kind = _zipf(random, KINDS, KINDS * RELATIONS_PER_KIND)[relation]
    reach = np.minimum(0.5, COMMUNITY / things * (1 + random.pareto(SPRAWL, len(heads))))
    low, high = (
        ((tail_kind + np.clip(place + sign * reach, 0, 1)) * (things / KINDS)).astype(np.int64)
        for sign in (-1, 1)
    )
    total = np.concatenate([[0], fame.cumsum()])
    drawn = total[low] + random.random(len(heads)) * (total[np.minimum(high, things)] - total[low])
    tails = np.minimum(total.searchsorted(drawn, "right") - 1, things - 1)
    return np.stack([heads, relation, tails], axis=1).astype(np.int32)


def _view(random: np.random.Generator, facts: Indices, has: Flags, triples: int) -> Indices:
    """Some of the facts, with relations merged, split and inverted, and no thing left out."""
    facts = facts[has[facts[:, 0]] & has[facts[:, 2]] & (facts[:, 0] != facts[:, 2])]
    stated = facts[random.permutation(len(facts))[:triples]]
    things = np.flatnonzero(has)
    silent = np.setdiff1d(things, stated[:, [0, 2]])
    filler = facts[random.integers(len(facts), size=len(silent))]
    filler[:, 0] = silent
    rows = np.concatenate([stated, filler])

    relations = KINDS * RELATIONS_PER_KIND
    words = random.integers(3 * relations // 2, size=(relations, 2))
    synonym = random.random(len(rows)) < (random.random(relations) ** 3 / 2)[rows[:, 1]]
    inverted = (random.random(relations) < 0.15)[rows[:, 1]]
    rows[:, 1] = words[rows[:, 1], synonym.astype(np.int8)]
    rows[inverted] = rows[inverted, ::-1]
    return rows


def _texts(prefix: str, numbers: NDArray[np.integer]) -> pa.Array:
    digits = pa.array(numbers).cast(pa.large_string())
    return pc.binary_replace_slice(digits, 0, 0, prefix)


def generate(
    entities: int,
    random_seed: int = 0,
    *,
    triples_per_entity: float = 5,
    dangling: float = 0.6,
    seeds: float = 0.3,
) -> GeneratedTask:
    """Two graphs of `entities` each, a share `dangling` of them with no counterpart.

    `seeds` is the share of the links that is given; the rest is gold. Ids are shuffled.
    """
    random = np.random.default_rng(random_seed)
    common = max(1, round(entities * (1 - dangling)))
    things = 2 * entities - common
    fame = np.minimum(1 + random.pareto(1.1, things), things / 20)
    # Famous things are more often in both graphs.
    by_chance = np.argsort(-np.log(fame) - 1.5 * random.gumbel(size=things))
    linked, *apart = np.split(
        np.concatenate([random.permutation(part) for part in np.split(by_chance, [common])]),
        [common, entities],
    )
    has = [np.isin(np.arange(things), np.concatenate([linked, own]), kind="table") for own in apart]

    def draw(count: int) -> Indices:
        activity = np.sqrt(fame)
        heads = np.repeat(np.arange(things), random.multinomial(count, activity / activity.sum()))
        return _facts(random, fame, heads.astype(np.int32))

    triples = round(entities * triples_per_entity)
    visible = has[0][draw(20_000)[:, [0, 2]]].all(axis=1).mean()
    facts = draw(round(triples / COMMON_FACTS / visible))

    graphs, ids = [], []
    for letter, own in zip("st", has, strict=True):
        number = np.zeros(things, np.int32)
        number[own] = random.permutation(entities)
        ids.append(_texts(letter, number))
        rows = _view(random, facts, own, triples)
        builder = GraphBuilder()
        for part in np.array_split(rows, 1 + len(rows) // 2**20):
            head, relation, tail = part.T
            builder.add_triples(
                ids[-1].take(head), _texts(f"{letter}r", relation), ids[-1].take(tail)
            )
        graphs.append(builder.build(ReadingReport(format="generated")))
    given, hidden = (
        Links(ids[0].take(part), ids[1].take(part))
        for part in np.split(linked, [max(1, round(common * seeds))])
    )
    return GeneratedTask(
        graphs[0], graphs[1], given, hidden, ids[0].take(apart[0]), ids[1].take(apart[1])
    )
