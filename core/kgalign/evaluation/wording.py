"""Invented names and attributes for a task with known answers, as noisy as real ones can be."""

from dataclasses import dataclass, replace
from random import Random

import numpy as np

from kgalign.evaluation.damage import Solved
from kgalign.graph.graph import Graph
from kgalign.graph.labels import choose_labels
from kgalign.graph.text import text

LETTERS = "aeioubcdfghklmnprstvz"


@dataclass(frozen=True)
class _Noise:
    """How one graph words one attribute: the chance of each thing befalling a value."""

    missing: float
    mistaken: float
    """Replaced by another thing's value."""
    unrelated: float
    """Replaced by other words, as in a translation."""
    shortened: float
    misspelt: float
    typos: float
    """The chance for each letter of a misspelt value."""

    def __call__(self, value: str, others: list[str], random: Random) -> str:
        if random.random() < self.missing:
            return ""
        if random.random() < self.mistaken:
            value = random.choice(others)
        if random.random() < self.unrelated:
            words = [random.choice(random.choice(others).split()) for _ in value.split()]
            value = " ".join(
                word if random.random() < 0.8 else old
                for word, old in zip(words, value.split(), strict=True)
            )
        if random.random() < self.shortened:
            short = value.split(" (")[0].split(",")[0]
            value = (
                short
                if short != value
                else " ".join(random.sample(value.split(), max(1, value.count(" "))))
            )
        if random.random() < self.misspelt:
            value = "".join(
                "".join(random.choices(LETTERS, k=random.choice([0, 1, 1, 2])))
                if random.random() < self.typos
                else letter
                for letter in value
            )
        return value


def _noise(random: Random, *, name: bool) -> _Noise:
    return _Noise(
        missing=random.choice([0, 0, 0, 0, 0.1, 0.5, 0.95] if name else [0, 0, 0.1, 0.3, 0.6]),
        mistaken=random.choice([0, 0, 0, 0.01, 0.04]),
        unrelated=random.choice(
            [0, 0, 0.01, 0.05, 0.1, 0.3, 0.7] if name else [0, 0.02, 0.05, 0.2]
        ),
        shortened=random.choice([0, 0, 0.1, 0.3, 0.9] if name else [0, 0, 0.2]),
        misspelt=random.choice([0, 0, 0.05, 0.2, 0.6]),
        typos=random.choice([0.05, 0.1, 0.25]),
    )


def _names(solved: Solved, thing: list[np.ndarray], pool: list[str], random: Random) -> list[str]:
    """Real labels where the target has them. Neighbours share words, and some things a name."""
    count = max(int(numbers.max()) for numbers in thing) + 1
    words = [word for name in pool for word in name.split()]
    names = [
        " ".join(random.choices(words, k=random.choice([1, 2, 2, 2, 3, 4]))) for _ in range(count)
    ]
    kinship, namesakes = random.choice([0, 0.1, 0.3]), random.choice([0, 0.02, 0.1, 0.4])
    for graph, numbers in zip((solved.source, solved.target), thing, strict=True):
        edges = numbers[graph.triples[:, [0, 2]]].tolist()
        for head, tail in random.sample(edges, min(len(edges), int(kinship * graph.nodes))):
            names[head] = f"{names[head].split()[0]} {names[tail].split()[-1]}"
    for number in random.sample(range(count), int(namesakes * count)):
        names[number] = f"{random.choice(names).split(' (')[0]} ({random.choice(words)})"
    for number, label in zip(thing[1], solved.target.labels.to_pylist(), strict=True):
        names[number] = label or names[number]
    return names


def _attribute(count: int, pool: list[str], random: Random) -> list[str]:
    """A category, a number or some text for each thing."""
    distinct = random.choice([2, 10, 100, 1000, 10 * count])
    if random.random() < 0.5:
        return [str(1000 + int(distinct * random.random() ** 2) * 7) for _ in range(count)]
    length = random.choice([1, 1, 1, 3, 8])
    texts = [" ".join(random.choices(pool, k=length)) for _ in range(min(distinct, 3 * count))]
    return [texts[int(len(texts) * random.random() ** 2)] for _ in range(count)]


def with_columns(graph: Graph, columns: dict[str, list[str]]) -> Graph:
    """Replace the literals by columns with a value, or an empty text, for each node."""
    values = text([value for column in columns.values() for value in column])
    present = np.flatnonzero([value != "" for column in columns.values() for value in column])
    attribute, node = np.divmod(present, graph.nodes)
    literals, attributes = (
        np.stack([node, attribute, present], axis=1, dtype=np.int32),
        text(columns),
    )
    labels = choose_labels(graph.nodes, attributes, values, literals)
    return replace(graph, attributes=attributes, values=values, literals=literals, labels=labels)


def reworded(solved: Solved, pool: list[str], seed: int, *, strange: bool = False) -> Solved:
    """With new literals made of the names in `pool`: a label, other attributes, or both.

    If `strange`, there are only labels, and the two graphs' have nothing to do with each other.
    """
    random, graphs = Random(seed), (solved.source, solved.target)
    thing = [np.arange(graphs[0].nodes), np.arange(graphs[1].nodes) + graphs[0].nodes]
    if strange:
        names = [{"label": random.choices(pool, k=graph.nodes)} for graph in graphs]
        source, target = map(with_columns, graphs, names)
        return replace(solved, source=source, target=target)
    thing[1][solved.links[:, 1]] = solved.links[:, 0]
    attributes = random.choice([0, 0, 1, 2, 4, 7] if len(graphs[0].triples) else [0, 2, 3, 5, 8])
    truth = {
        f"a{i}": _attribute(sum(g.nodes for g in graphs), pool, random) for i in range(attributes)
    }
    if not attributes or random.random() < 0.6:
        truth["label"] = _names(solved, thing, pool, random)
    worded = []
    for graph, numbers in zip(graphs, thing, strict=True):
        columns = {}
        for attribute, values in truth.items():
            noise = _noise(random, name=attribute == "label")
            if graph is graphs[1] and random.random() < 0.6:
                noise = replace(noise, unrelated=0, misspelt=0, shortened=0)
            elif random.random() < 0.3:
                noise = replace(noise, unrelated=0, misspelt=0, shortened=0, missing=0)
            columns[attribute] = [
                noise(values[number], values, random) for number in numbers.tolist()
            ]
        worded.append(with_columns(graph, columns))
    source, target = worded
    if random.random() < 0.15:
        source = _nested(source, random)
        judged = np.append(solved.source_judged, np.ones(source.nodes - graphs[0].nodes, np.bool_))
        return replace(solved, source=source, target=target, source_judged=judged)
    if random.random() < 0.15:
        source, target = _sharing_iris(source, target, thing, random)
    return replace(solved, source=source, target=target)


def translated(solved: Solved, pool: list[str], seed: int) -> Solved:
    """With the target's real labels in the source too, as a kindred language might spell them."""
    random, labels = Random(seed), solved.target.labels.to_pylist()
    noise = _Noise(
        missing=0,
        mistaken=random.choice([0, 0, 0.003, 0.03]),
        unrelated=random.choice([0, 0.02, 0.05, 0.1, 0.25]),
        shortened=random.choice([0, 0.1, 0.3]),
        misspelt=random.choice([0.05, 0.3, 0.5]),
        typos=random.choice([0.1, 0.25]),
    )
    names = [random.choice(pool)[::-1] for _ in range(solved.source.nodes)]
    for source, target in solved.links.tolist():
        names[source] = noise(labels[target] or names[source], pool, random)
    return replace(solved, source=with_columns(solved.source, {"label": names}))


def _nested(graph: Graph, random: Random) -> Graph:
    """Some attributes move to a blank node that hangs from the entity."""
    moved = np.array([random.random() < 0.6 for _ in graph.attributes])[graph.literals[:, 1]]
    owners, blank = np.unique(graph.literals[moved, 0], return_inverse=True)
    literals, nodes = graph.literals.copy(), graph.nodes + len(owners)
    literals[moved, 0] = graph.nodes + blank
    edges = [owners, np.full(len(owners), len(graph.relations)), np.arange(graph.nodes, nodes)]
    return replace(
        graph,
        ids=text([*graph.ids.to_pylist(), *(f"_:{owner}" for owner in owners)]),
        fingerprints=np.resize(graph.fingerprints, nodes),
        labels=choose_labels(nodes, graph.attributes, graph.values, literals),
        relations=text([*graph.relations.to_pylist(), "details"]),
        triples=np.concatenate([graph.triples, np.stack(edges, axis=1)], dtype=np.int32),
        literals=literals,
    )


def _sharing_iris(
    source: Graph, target: Graph, thing: list[np.ndarray], random: Random
) -> tuple[Graph, Graph]:
    """Some things get one IRI in both graphs, and some IRIs are given to the wrong thing."""
    shared, wrong = random.choice([0.05, 0.3, 1]), random.choice([0, 0, 0.05, 0.5])
    numbers = thing[1].tolist()
    muddled = random.sample(range(len(numbers)), int(wrong * len(numbers)))
    for place, number in zip(muddled, [numbers[i] for i in muddled[1:] + muddled[:1]], strict=True):
        numbers[place] = number
    target_ids = [f"urn:thing:{n}" if random.random() < shared else f"t{n}" for n in numbers]
    source_ids = [f"urn:thing:{number}" for number in thing[0].tolist()]
    return replace(source, ids=text(source_ids)), replace(target, ids=text(target_ids))
