import itertools
import unicodedata
import zlib
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from kgalign.answer import Answer
from kgalign.evaluation.generator import generate
from kgalign.evaluation.metrics import measure
from kgalign.evaluation.outcomes import OUTCOMES
from kgalign.pipeline import align
from kgalign.store.blobs import BlobStore
from kgalign.store.results.ids import id_hash, index_ids, likely_rows
from kgalign.store.results.listing import Selection, rows_named, select_rows
from kgalign.store.results.names import NameIndex
from kgalign.store.results.result import Result
from kgalign.store.results.writing import write_result

WORDS = ["Rhône", "RHINE", "北京", "北海", "a", "São_Paulo", "=1+1", "%", "sea", "Seattle", ""]


def labelled(graph, random):
    labels = [
        " ".join(random.choice(WORDS, random.integers(1, 4))) if random.random() < 0.9 else None
        for _ in range(graph.nodes)
    ]
    return replace(graph, labels=pa.array(labels, pa.large_string()))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    task, random = generate(1500), np.random.default_rng(0)
    alignment = align(task.source, task.target, task.seeds, method="evidence")
    source, target = (
        replace(side, graph=labelled(side.graph, random))
        for side in (alignment.source, alignment.target)
    )
    alignment = replace(alignment, source=source, target=target)
    folder = tmp_path_factory.mktemp("blobs")
    blobs = BlobStore(str(folder), folder)
    measurement = measure(alignment, task.gold, task.dangling_source, task.dangling_target)
    write_result(blobs, "jobs/j/1", alignment, measurement)
    result = Result(blobs, "j", 1)
    rows = source.graph.entities + target.graph.entities
    return alignment, result, [result.answer(row) for row in range(rows)], task


def all_pages(result, limit, **selection):
    rows, cursor = [], 0
    while cursor is not None:
        page, cursor = select_rows(result, Selection(**selection), cursor, limit)
        assert len(page) == limit or cursor is None
        rows += page
    return rows


def plain(text):
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(letters).lower().replace("_", " ")


def first_probability(answer):
    return answer["candidates"][0]["probability"] if answer["candidates"] else 0


def test_saved_answers_are_the_engines(saved):
    alignment, result, answers, _ = saved
    assert [Answer(**answer) for answer in answers] == list(alignment) == list(result.alignment)
    assert result.alignment.summary == alignment.summary
    assert np.array_equal(result.alignment.beliefs.probability, alignment.beliefs.probability)


def test_every_entity_is_found_by_its_id(saved):
    _, result, answers, _ = saved
    assert [result.find(a["entity"], a["side"]) for a in answers] == [
        [row] for row in range(len(answers))
    ]
    assert result.find("no such id") == []


def test_ids_with_the_same_hash_are_both_offered():
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    entries = index_ids(pa.array(["x", "plumless", "buckeroo"], pa.large_string())).tolist()
    assert likely_rows(entries, id_hash("buckeroo")) == [1, 2]


def test_gold_is_kept(saved):
    _, result, _, task = saved
    kept, given = (
        set(zip(links.source.to_pylist(), links.target.to_pylist(), strict=True))
        for links in (result.gold(), task.gold)
    )
    assert kept == given


@pytest.mark.parametrize(
    ("sort", "key"),
    [
        ("probability", first_probability),
        ("-probability", lambda answer: -first_probability(answer)),
        ("dangling_probability", lambda answer: answer["dangling_probability"]),
        ("-dangling_probability", lambda answer: -answer["dangling_probability"]),
        ("outcome", lambda answer: -OUTCOMES.index(answer["outcome"])),
    ],
)
def test_pages_hold_every_answer_in_order(saved, sort, key):
    _, result, answers, _ = saved
    rows = all_pages(result, 500, sort=sort)
    assert sorted(rows) == list(range(len(answers)))
    keys = [key(answers[row]) for row in rows]
    assert keys == sorted(keys)


@pytest.mark.parametrize("sort", ["-probability", "probability", "label", "-dangling_probability"])
def test_filters_and_searches_equal_a_plain_scan(saved, sort):
    _, result, answers, _ = saved
    order, names = all_pages(result, 1000, sort=sort), result.names.names.to_pylist()
    assert all(plain(a["label"]) == n for a, n in zip(answers, names, strict=True) if a["label"])
    filters = [{}, {"side": "target"}, {"verdict": "uncertain"}, {"outcome": "top10"}]
    floors = [0, 0.3, first_probability(answers[order[700]]), 1]
    texts = ["", "a", "北", "rhone", "SAO p", "e rhine", "%", "zzz", answers[5]["entity"]]
    for equal, floor, q in itertools.product(filters, floors, texts):
        text = plain(q)
        expected = [
            row
            for row in order
            if (text in names[row] or q == answers[row]["entity"])
            and first_probability(answers[row]) >= floor
            and all(answers[row][name] == value for name, value in equal.items())
        ]
        limit = max(len(expected) // 12, 2)
        found = all_pages(result, limit, sort=sort, min_probability=floor, q=q, **equal)
        assert found == expected, (equal, floor, q)


def test_a_page_of_a_search_checks_few_names(saved, monkeypatch):
    checked, hold = [], NameIndex.hold
    monkeypatch.setattr(NameIndex, "hold", lambda *a: checked.append(len(a[1])) or hold(*a))
    for q in ("a", "seattle", "zzz"):
        checked.clear()
        select_rows(saved[1], Selection(q=q), 0, 5)
        assert sum(checked) < 200 < len(saved[2]) / 10


def test_namesakes_are_found_by_their_whole_name(saved):
    _, result, answers, _ = saved
    expected = [r for r, a in enumerate(answers) if (a["label"], a["side"]) == ("Rhône", "target")]
    assert len(expected) > 1
    assert rows_named(result, "target", "RHONE") == expected
