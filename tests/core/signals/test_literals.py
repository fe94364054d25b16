from random import Random

import numpy as np
import pytest

import kgalign
from kgalign.graph.text import text
from kgalign.signals.literals.blocking import likest
from kgalign.signals.literals.grams import vectorise
from kgalign.signals.literals.overlap import overlaps
from tests.core.graphs import (
    align,
    generated,
    graph,
    in_order,
    matches,
    pairs_of,
    recall,
    table,
    triples_of,
    words,
)

LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def vectors_of(texts):
    count = len(texts)
    return vectorise(text(texts), np.ones(count, bool), np.ones((2, count), np.float32), count)[
        0
    ].vectors


def test_cosines_and_blocking_agree_with_dense_vectors():
    names = words(100)
    vectors, rows = (
        vectors_of(names + [f"{name[1:]} x" for name in names]),
        np.arange(200, dtype=np.int32),
    )
    grams, column = np.unique(vectors.gram, return_inverse=True)
    dense = np.zeros((200, len(grams)), np.float32)
    dense[np.repeat(rows, np.diff(vectors.start)), column] = vectors.weight
    assert np.linalg.norm(dense, axis=1) == pytest.approx(1, abs=1e-5)
    every = dense[:100] @ dense[100:].T
    assert overlaps(vectors, rows[:100], rows[100:])[:, 0] == pytest.approx(
        every.diagonal(), abs=1e-5
    )
    assert (likest(vectors, rows[:100], rows[100:], 3)[:, 0] == 100 + every.argmax(axis=1)).all()


def test_blocking_finds_texts_made_only_of_common_words():
    parts = words(40)
    names = [f"{first} {last}" for first in parts[:20] for last in parts[20:]] * 8
    texts = [f"{parts[20]} {parts[0]}", *names]
    rows = np.arange(len(texts), dtype=np.int32)
    (best,) = likest(vectors_of(texts), rows[:1], rows[1:], 1)[0]
    assert best > 0
    assert {parts[0], parts[20]} & set(names[best - 1].split())


def test_records_align_without_seeds_and_their_columns_are_paired():
    random, towns = Random(0), words(12, 1)
    people = [
        (name, random.choice(towns), 1900 + i // 3, 1 + i % 28) for i, name in enumerate(words(300))
    ]
    source = table(
        "s", ["who", "town", "born"], [(n, t, f"{y}-05-{d:02}") for n, t, y, d in people[:250]]
    )
    rows = [
        (n[:3] + n[4:], t.upper(), f"{d} May {y}") for n, t, y, d in people[:200] + people[250:]
    ]
    alignment = align(source, table("t", ["qui", "ville", "né"], rows))
    assert matches(alignment) == dict(in_order(200))
    assert alignment.summary.source.dangling >= 45
    paired = {(*each.source, *each.target) for each in alignment.summary.attributes}
    assert paired >= {("town", "ville"), ("born", "né")}


def test_three_records_a_side_are_enough():
    rows = [("Lyon", "69000"), ("Marseille", "13000"), ("Toulouse", "31000")]
    alignment = align(table("s", ["name", "code"], rows), table("t", ["name", "zip"], rows))
    assert matches(alignment) == dict(in_order(3))


@pytest.mark.parametrize("copies", [2, 3])
def test_identical_records_are_uncertain_rivals(copies):
    rows = list(zip(words(50), words(50, 1), strict=True))
    source = table("s", ["name", "code"], rows + rows[:1] * (copies - 1))
    alignment = align(source, table("t", ["name", "code"], rows))
    twins = ["s0", *(f"s{50 + i}" for i in range(copies - 1))]
    assert len({alignment[twin].candidates[0].probability for twin in twins}) == 1
    for twin in twins:
        assert alignment[twin].verdict == "uncertain"
        assert sorted([twin, *alignment[twin].rivals]) == twins


def test_facts_behind_blank_nodes_are_reached():
    values = words(60)
    nested = graph(
        [(f"s{i}", "address", f"_:a{i}") for i in range(60)],
        [(f"_:a{i}", "street", value) for i, value in enumerate(values)],
    )
    alignment = align(nested, table("t", ["rue"], [(value,) for value in values]))
    assert matches(alignment) == dict(in_order(60))


def test_ids_are_names_only_where_they_are_words():
    def chain(base, endings):
        return graph(
            [
                (base + a, base + "next", base + b)
                for a, b in zip(endings[::2], endings[1::2], strict=True)
            ]
        )

    names = words(40)
    alignment = align(chain("http://a.example/", names), chain("http://b.example/", names))
    assert len(matches(alignment)) == 40
    serials = [f"item{number}" for number in range(40)]
    with pytest.raises(kgalign.InputError, match="no seeds"):
        align(chain("http://a.example/", serials), chain("http://b.example/", serials))


def test_structure_overrules_namesakes_and_names_can_be_turned_off():
    task = generated(dangling=0, triples_per_entity=8)
    links, names = pairs_of(task.gold) + pairs_of(task.seeds), words(2000)
    swapped = names[40:80] + names[:40] + names[80:]
    source = graph(
        triples_of(task.source), [(s, LABEL, n) for (s, _), n in zip(links, names, strict=True)]
    )
    target = graph(
        triples_of(task.target), [(t, LABEL, n) for (_, t), n in zip(links, swapped, strict=True)]
    )
    alignment = align(source, target, task.seeds)
    assert recall(alignment, links[80:]) > 0.98
    assert recall(alignment, links[:80]) > 0.5
    assert align(source, target, task.seeds, names=False).summary.signals == ["structure"]


def test_shared_iris_are_weighed_unless_told_otherwise():
    rows = list(zip(words(100), words(100, 1), strict=True))
    source = table("http://x.example/", ["name", "code"], rows)
    target = table("http://x.example/", ["name", "code"], rows[1:50] + rows[:1] + rows[50:])
    moved = "http://x.example/7"
    assert matches(align(source, target))[moved] == "http://x.example/6"
    assert matches(align(source, target, shared_ids="same"))[moved] == moved

    bare = graph([(f"http://x.example/{i}", "r", f"http://x.example/{i + 1}") for i in range(30)])
    assert matches(align(bare, bare)) == {id_: id_ for id_ in bare.ids.to_pylist()}
    with pytest.raises(kgalign.InputError, match="no seeds"):
        align(bare, bare, shared_ids="ignore")


def test_unrelated_records_are_hardly_matched():
    source, target = (
        table(prefix, ["name", "code"], zip(words(500, seed), words(500, seed + 1), strict=True))
        for prefix, seed in (("s", 0), ("t", 2))
    )
    summary = align(source, target).summary
    assert summary.source.matched < 5
    assert "different things" in summary.diagnosis
