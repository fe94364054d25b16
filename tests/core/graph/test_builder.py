import random

import numpy as np
import pytest

from kgalign.graph import vocabulary
from kgalign.graph.builder import GraphBuilder
from kgalign.graph.hashing import hash_texts
from kgalign.graph.report import ReadingReport
from kgalign.graph.text import text
from kgalign.graph.text_table import TextTable
from kgalign.packed import distinct_rows


def build(triples, literals=(), **narrowing):
    builder = GraphBuilder()
    for add, rows in ((builder.add_triples, triples), (builder.add_literals, literals)):
        for row in rows:
            add(*(text([term]) for term in row.split()))
    return builder.build(ReadingReport(format="test"), **narrowing)


def entities(graph):
    return set(graph.ids[: graph.entities].to_pylist())


def test_blank_nodes_classes_and_predicates_are_not_entities():
    graph = build(["a rdf:type City", "a x:p _:b", "x:p x:q a", "loop r loop"], ["lone name L"])
    assert (entities(graph), graph.nodes) == ({"a", "loop", "lone"}, 6)


def test_a_numbered_relation_is_not_the_entity_of_that_number():
    assert entities(build(["0 0 1", "1 1 2"])) == {"0", "1", "2"}


def test_answers_can_be_narrowed_to_classes_and_prefixes():
    triples = ["a1 rdf:type City", "b1 rdf:type Place", "a2 in b1", "City rdfs:subClassOf Place"]
    assert entities(build(triples, classes=["Place"])) == {"a1", "b1"}
    assert entities(build(triples, classes=["Place"], prefixes=["a"])) == {"a1"}


def test_fingerprints_and_labels_ignore_row_order_and_blank_ids(monkeypatch):
    monkeypatch.setattr(vocabulary, "PENDING_BYTES", 0)
    seen = set()
    for seed in range(5):
        rng = random.Random(seed)
        blanks = [f"_:{n}" for n in rng.sample(range(99), 4)]
        triples = ["a p {0}", "a p {1}", "{0} q {2}", "{1} q {3}"]
        literals = ["{2} v 1", "{3} v 2", "a name One", "a name Two", "a alias Three"]
        rows = ([r.format(*blanks) for r in rng.sample(x, len(x))] for x in (triples, literals))
        graph = build(*rows)
        seen.add((frozenset(graph.fingerprints.tolist()), graph.labels[0].as_py()))
    ((fingerprints, label),) = seen
    assert len(fingerprints) == 5
    assert label in ("One", "Two")


@pytest.mark.parametrize("scale", [1, 2**28])
def test_distinct_rows_agree_with_numpy(scale):
    rows = np.random.default_rng(0).integers(0, 5, (200, 3), np.int32) * scale
    assert (np.unique(rows, axis=0) == distinct_rows(*rows.T).T).all()


def test_a_hash_depends_on_its_text_alone():
    texts = ["", "\0", "a", "a\0", "12345678", "12345678abcdefgh", "abcdefgh12345678", "é" * 99]
    hashes = hash_texts(text(["before", *texts])[1:]).tolist()
    assert hashes == [hash_texts(text([one]))[0] for one in texts]
    assert len(set(hashes)) == len(texts)


def test_the_text_table_numbers_as_a_dict_does():
    rng, table, expected = random.Random(0), TextTable(), {}
    for size in (0, 1, 3, 500, 2, 5000, 100, 100):
        batch = [
            "é\0"[rng.randrange(2)] * rng.randrange(20) + "7" * rng.randrange(size)
            for _ in range(size)
        ]
        numbers = [expected.setdefault(one, len(expected)) for one in batch]
        assert table.number(text(["before", *batch])[1:]).tolist() == numbers
    assert table.texts().to_pylist() == list(expected)
