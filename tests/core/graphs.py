"""Small graphs for tests, and the promises that every alignment keeps."""

from collections import Counter
from functools import cache
from random import Random

import kgalign
from kgalign.evaluation.generator import generate
from kgalign.graph.builder import GraphBuilder
from kgalign.graph.report import ReadingReport
from kgalign.graph.text import text


def graph(triples=(), literals=(), alone=()):
    builder = GraphBuilder()
    for add, rows in ((builder.add_triples, list(triples)), (builder.add_literals, list(literals))):
        if rows:
            add(*(text(column) for column in zip(*rows, strict=True)))
    builder.add_nodes(text(alone))
    return builder.build(ReadingReport(format="test"))


def table(prefix, columns, rows):
    """A graph of records: entity `prefix`0 has the first row's values, and so on."""
    return graph(
        literals=[
            (f"{prefix}{number}", column, value)
            for number, row in enumerate(rows)
            for column, value in zip(columns, row, strict=True)
        ]
    )


def words(count, seed=0):
    random = Random(seed)
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return ["".join(random.choices(syllables, k=4)) for _ in range(count)]


def align(source, target, seeds=None, **settings):
    alignment = kgalign.align(source, target, seeds, name_meanings="never", **settings)
    check_promises(alignment)
    return alignment


def in_order(count):
    return [(f"s{i}", f"t{i}") for i in range(count)]


def triples_of(some):
    ids, relations = some.ids.to_pylist(), some.relations.to_pylist()
    return [(ids[h], relations[r], ids[t]) for h, r, t in some.triples.tolist()]


def pairs_of(links):
    return list(zip(links.source.to_pylist(), links.target.to_pylist(), strict=True))


@cache
def generated(entities=2000, random_seed=0, **options):
    return generate(entities, random_seed, **options)


@cache
def aligned(**options):
    task = generated(**options)
    return kgalign.align(task.source, task.target, task.seeds)


def matches(alignment):
    return {
        answer.entity: answer.candidates[0].entity
        for answer in alignment
        if answer.side == "source" and answer.verdict == "matched"
    }


def recall(alignment, links):
    found = matches(alignment)
    return sum(found.get(source) == target for source, target in links) / len(links)


def check_promises(alignment):
    answers = list(alignment)
    assert len(answers) == alignment.source.graph.entities + alignment.target.graph.entities
    seen, taken = {}, Counter()
    given = {(a.side, a.entity) for a in answers if a.origin == "seed"}
    for answer in answers:
        chances = [candidate.probability for candidate in answer.candidates]
        assert chances == sorted(chances, reverse=True)
        assert answer.dangling_probability >= 0
        assert answer.dangling_probability + sum(chances) <= 1.001
        verdict = "dangling" if answer.dangling_probability > 0.5 else "uncertain"
        assert answer.verdict == ("matched" if chances and chances[0] > 0.5 else verdict)
        other = "target" if answer.side == "source" else "source"
        for candidate in answer.candidates:
            assert ((other, candidate.entity) in given) == (answer.origin == "seed")
            pair = frozenset([(answer.side, answer.entity), (other, candidate.entity)])
            assert seen.setdefault(pair, candidate.probability) == candidate.probability
        if answer.verdict == "matched":
            taken[other, answer.candidates[0].entity] += 1
    assert set(taken.values()) <= {1}
