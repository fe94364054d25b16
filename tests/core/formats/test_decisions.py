import gzip

import pyarrow as pa
import pytest

from kgalign import InputError, read_graph
from kgalign.errors import LimitError
from kgalign.formats.decisions import applicable, read_decisions, write_decisions
from kgalign.review import Decision

ODD = ["=1+1", 'say "a"', "tab\there", "two\nlines", "a,b;c", "北京", "007", "NULL"]


@pytest.mark.parametrize("count", [0, 1, 2 * len(ODD)])
def test_written_decisions_read_back_exactly(count, tmp_path):
    decisions = [Decision(decision="dangling", target=id_) for id_ in ODD]
    decisions += [Decision(decision="reject", source=id_, target="x") for id_ in ODD]
    (tmp_path / "decisions.tsv").write_bytes(write_decisions(decisions[:count]))
    assert read_decisions(tmp_path / "decisions.tsv") == decisions[:count]


def test_a_data_frame_of_decisions_is_read():
    frame = pa.table(
        {"target": ["b", None], "source": ["a", "c"], "decision": ["accept", "dangling"]}
    )
    assert [(each.source, each.target) for each in read_decisions(frame)] == [
        ("a", "b"),
        ("c", None),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("accept,a,b\n", "header names"),
        ("decision,source,target\naccept,a,b\nmaybe,c,d\n", "line 3: The decision should be"),
        ("My review,,\n\ndecision,source,target\naccept,a,\n", "line 4: `accept` takes both"),
    ],
)
def test_a_mistake_is_named(rows, message, tmp_path):
    (tmp_path / "decisions.csv").write_text(rows)
    with pytest.raises(InputError, match=message):
        read_decisions(tmp_path / "decisions.csv")


def test_decisions_about_unknown_entities_are_left_out_unless_most_are(tmp_path):
    (tmp_path / "graph.tsv").write_text("a\tr\tb\nb\tr\tc\n")
    graph = read_graph(tmp_path / "graph.tsv")
    known, gone = (Decision(decision="accept", source="a", target=id_) for id_ in ("b", "z"))
    kept, [warning] = applicable([known, gone], graph, graph)
    assert (kept, "'z'" in warning) == ([known], True)
    with pytest.raises(InputError, match="1 of 1"):
        applicable([gone], graph, graph)


def test_blank_lines_are_not_decisions_and_the_unpacked_size_is_bounded(tmp_path, monkeypatch):
    rows = "decision,source,target\naccept,a,b\n" + "\n" * 3_000_000
    (path := tmp_path / "decisions.csv.gz").write_bytes(gzip.compress(rows.encode()))
    assert len(read_decisions(path)) == 1
    monkeypatch.setattr("kgalign.formats.decisions.MOST_BYTES", 1 << 20)
    with pytest.raises(LimitError, match="more than 1 MiB"):
        read_decisions(path)
