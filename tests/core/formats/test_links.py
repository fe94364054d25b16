import re

import polars
import pyarrow as pa
import pytest

from kgalign import InputError, read_graph, read_links
from kgalign.formats.reading import read_ids
from kgalign.graph.resolve import find_entities, resolve_links
from kgalign.graph.text import text

A, B, X, Y = "http://s/Café", "http://s/b", "http://t/x", "http://t/y"
SAME = "<http://www.w3.org/2002/07/owl#sameAs>"
CLEAN = f"{A}\t{X}\n{B}\t{Y}\n"
SAVED = {
    "clean": CLEAN,
    "repeated": CLEAN * 2,
    "header": f"source,target\n{A},{X}\n{B},{Y}\n",
    "header in another order": f"target;source\n{X};{A}\n{Y};{B}\n",
    "unknown header": "shop\twikidata\n" + CLEAN,
    "scores": f"{A},{X},0.9\n{B},{Y},1\n",
    "brackets and escapes": f"<http://s/Caf%C3%A9>\t<{X}>\n<{B}>\t<{Y}>\n",
    "sameAs": f"<{A}> {SAME} <{X}> .\n<{B}> {SAME} <{Y}> .\n<{B}> <http://p> <{X}> .\n",
    "sssom": "#curie_map:\n#  s: http://s/\n#  t: http://t/\n"
    "subject_id\tsubject_label\tpredicate_id\tobject_id\n"
    "s:Café\t\tskos:exactMatch\tt:x\ns:b\tB\tskos:exactMatch\tt:y\n"
    "s:c\t\tskos:exactMatch\tsssom:NoTermFound\n",
}


@pytest.fixture
def resolved():
    source, target = (
        read_graph(pa.table({"head": ids[:1], "relation": ["r"], "tail": ids[1:]}))
        for ids in ([A, B], [X, Y])
    )

    def resolved(given):
        found = resolve_links(read_links(given), source, target, "seeds")
        pairs = {(source.ids[s].as_py(), target.ids[t].as_py()) for s, t in found.pairs.tolist()}
        return pairs, " ".join(found.warnings)

    return resolved


@pytest.mark.parametrize("form", SAVED)
def test_links_are_the_same_however_saved(form, save, resolved):
    assert resolved(save(SAVED[form])) == ({(A, X), (B, Y)}, "")


def test_links_from_a_data_frame(resolved):
    assert resolved(polars.DataFrame({"a": [A, B], "b": [X, Y]})) == ({(A, X), (B, Y)}, "")


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (f"{X}\t{A}\n{Y}\t{B}\n", "swapped"),
        (CLEAN + f"http://s/gone\t{X}\n", "1 of 3 links name unknown entities.*gone"),
        (f"left,right,label\n{A},{X},1\n{B},{Y},1\n{A},{Y},0\n", "1 rows do not say"),
    ],
)
def test_what_was_mended_is_told(content, warning, save, resolved):
    pairs, warnings = resolved(save(content))
    assert pairs == {(A, X), (B, Y)}
    assert re.search(warning, warnings)


@pytest.mark.parametrize("content", ["1\t2\n3\t4\n", f"{A}\t{X}\n{A}\t{Y}\n"])
def test_mostly_unusable_links_are_refused_with_examples(content, save, resolved):
    with pytest.raises(InputError, match=f"seeds: Most links.*{A}.*{X}"):
        resolved(save(content))


def test_a_near_match_must_be_the_only_one():
    ids = pa.table({"head": ["a%20b", "a b"], "relation": ["r", "r"], "tail": ["c d", "c d"]})
    wanted = text(["a b", "a%20b", "<a b>", "c%20d"])
    graph = read_graph(ids)
    assert find_entities(wanted, graph).tolist() == [1, 0, -1, 2]


@pytest.mark.parametrize(
    ("content", "ids"), [("", []), ("id\r\n007\r\n\r\n", ["007"]), ("a, b\nc\n", ["a, b", "c"])]
)
def test_lists_of_ids(content, ids, save):
    assert read_ids(save(content)).to_pylist() == ids


@pytest.mark.parametrize("header", ["source,target,label\n", "source,target,human\n", ""])
@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "-1"), ("1.0", "0.0"), ("Y", "N"), ("match", "non-match"), ("TRUE", "False")],
)
def test_only_what_states_a_match_is_a_link(header, yes, no, save, resolved):
    pairs, warnings = resolved(save(f"{header}{A},{X},{yes}\n{B},{Y},{no}\n"))
    assert pairs == {(A, X)}
    assert "1 rows do not say" in warnings


def test_a_pair_with_a_low_score_or_no_label_is_no_link(save, resolved):
    assert resolved(save(f"source,target,score\n{A},{X},90%\n{B},{Y},0.1\n"))[0] == {(A, X)}
    assert resolved(save(f"source,target,label\n{A},{X},1\n{B},{Y},\n"))[0] == {(A, X)}


def test_a_label_that_is_not_understood_is_refused_until_stated(save):
    path = save(f"source,target,label,ok\n{A},{X},1,0\n{B},{Y},Lyon,1\n")
    with pytest.raises(InputError, match=r"line 3.*'Lyon'.*label_column"):
        read_links(path)
    assert len(read_links(path, label_column="none")) == 2
    assert read_links(path, label_column="ok").source.to_pylist() == [B]


@pytest.mark.parametrize("row", [f"reject,{B},{Y}", f"dangling,{B},"])
def test_decisions_are_not_seeds(row, save):
    with pytest.raises(InputError, match="file of decisions"):
        read_links(save(f"decision,source,target\naccept,{A},{X}\n{row}\n"))


def test_a_number_finds_the_only_id_that_is_that_number():
    graph = read_graph(pa.table({"id": ["94.0", "00900", "07", "7.0", "5"], "name": list("abcde")}))
    wanted = text(["94", "900", "7", "5.0", "9", "940"])
    assert find_entities(wanted, graph).tolist() == [0, 1, -1, 4, -1, -1]
