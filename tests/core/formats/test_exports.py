import csv
import io
import subprocess
import sys
import zipfile
from collections import Counter
from urllib.parse import unquote
from xml.etree import ElementTree

import polars
import pyarrow as pa
import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgalign import Links, align, read_graph, read_links
from kgalign.answer import ANSWER_SCHEMA
from kgalign.formats.exports import ExportInput, ExportOptions, export
from kgalign.formats.exports.iris import iri, iris
from kgalign.graph.resolve import resolve_links
from kgalign.graph.text import text

ODD, LYON, TWIN = 'a\t"b"\né', "http://t/Lyon?a&b", "http://t/x y"
LABELS = {ODD: "=1+1", "s2": "<script>\n^", LYON: "a;@b"}
ANSWERS = [
    ("source", ODD, "matched", 0.01, [(LYON, 0.9), (TWIN, 0.00001)]),
    ("source", "s2", "matched", 0.0, [(TWIN, 0.6)]),
    ("source", "s3", "dangling", 0.8, []),
    ("target", LYON, "matched", 0.0, [(ODD, 0.9)]),
    ("target", TWIN, "matched", 0.0, [("s2", 0.6), (ODD, 0.00001)]),
    ("target", "t3", "dangling", 0.7, []),
]
IRIS = {
    ("urn:kgalign:source:a%09%22b%22%0A%C3%A9", LYON),
    ("urn:kgalign:source:s2", "http://t/x%20y"),
}


def graphs():
    return tuple(
        read_graph(
            pa.table({"head": ids[:2], "relation": ["r", "r"], "tail": ids[1:]}),
            pa.table({"id": ids[:1], "name": [LABELS[ids[0]]]}),
        )
        for ids in ([ODD, "s2", "s3"], [LYON, TWIN, "t3"])
    )


def exported(format, **options):
    rows = [
        {"side": side, "entity": id_, "label": LABELS.get(id_), "verdict": verdict}
        | {"origin": "predicted", "dangling_probability": dangling, "rivals": []}
        | {
            "candidates": [
                {"entity": e, "label": LABELS.get(e), "probability": p} for e, p in found
            ]
        }
        for side, id_, verdict, dangling, found in ANSWERS
    ]
    batch = pa.RecordBatch.from_pylist(rows, ANSWER_SCHEMA)
    batches = [batch[:1], batch[1:1], batch[1:]]
    answers = ExportInput(lambda: iter(batches), graphs, lambda: Links.of([(ODD, LYON)]))
    return b"".join(export(format, answers, ExportOptions(**options)))


def table(content, delimiter="\t"):
    return list(
        csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter)
    )


def test_candidates_keep_text_exact():
    assert table(exported("candidates", side="source"))[1:] == [
        ["source", ODD, "matched", "0.01000", "1", LYON, "0.90000", "predicted"],
        ["source", ODD, "matched", "0.01000", "2", TWIN, "0.00001", "predicted"],
        ["source", "s2", "matched", "0.00000", "1", TWIN, "0.60000", "predicted"],
        ["source", "s3", "dangling", "0.80000", "", "", "", "predicted"],
    ]


def test_filters():
    def entities(**options):
        return [row[1] for row in table(exported("candidates", **options))[1:]]

    assert entities(min_probability=0.8) == [ODD, "s3", LYON]
    assert entities(verdict="dangling") == ["s3", "t3"]
    assert entities(verdict="uncertain") == []
    assert entities(verdict="matched") == [ODD, "s2", LYON, TWIN]
    assert table(exported("links", min_probability=0.9))[1:] == [
        [ODD, LYON, "0.90000", "predicted"]
    ]


def test_the_spreadsheet_runs_no_formula():
    first = table(exported("csv"), ",")[1]
    assert (first[1], first[2], first[7]) == (ODD, "'=1+1", "a;'@b")


def test_sameas_and_alignment_are_strict_rdf():
    quads = ox.parse(exported("sameas"), ox.RdfFormat.N_TRIPLES)
    assert {(quad.subject.value, quad.object.value) for quad in quads} == IRIS
    assert list(ox.parse(exported("alignment"), ox.RdfFormat.RDF_XML))
    cells = ElementTree.fromstring(exported("alignment")).iterfind(".//{*}Cell")
    assert {(*cell[0].attrib.values(), *cell[1].attrib.values()) for cell in cells} == IRIS
    ontologies = ElementTree.fromstring(exported("alignment")).iterfind(".//{*}Ontology")
    names = [name for each in ontologies for name in each.attrib.values()]
    assert names == ["urn:kgalign:source:", "urn:kgalign:target:"]
    assert b"<http://shop/s2>" in exported("sameas", source_base="http://shop/")


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["http://a.b/", "#", "%", "41", "é", "北", "&", "[", " ", "\n", ":"]))
)
def test_whole_columns_become_the_same_iris_as_single_ids(pieces):
    ids = ["".join(pieces) or "a", "http://a.b/" + "".join(pieces), "s1"]
    assert iris(text(ids), "urn:x:").to_pylist() == [iri(id_, "urn:x:") for id_ in ids]


@pytest.mark.parametrize("format", ["links", "sameas", "sssom", "alignment"])
def test_matches_serve_as_seeds_again(format, save):
    found = resolve_links(read_links(save(exported(format))), *graphs(), "seeds")
    assert (found.pairs.tolist(), found.warnings) == ([[0, 0], [1, 1]], [])


def test_parquet():
    frame = polars.read_parquet(exported("parquet"))
    assert frame["probability"].to_list() == [0.9, 0.00001, 0.6, None, 0.9, 0.6, 0.00001, None]
    assert frame["label"][0] == "=1+1"
    assert polars.read_parquet(exported("parquet", verdict="uncertain")).columns == frame.columns


VALIDATE = """
import sys
from sssom.parsers import parse_sssom_table
from sssom.validators import validate
mappings = parse_sssom_table(sys.argv[1])
validate(mappings, fail_on_error=True)
for row in mappings.df.itertuples():
    print(mappings.converter.expand(row.subject_id), mappings.converter.expand(row.object_id))
"""


def test_sssom_passes_its_validator(save):
    path = save(exported("sssom"), "out.sssom.tsv")
    shown = subprocess.check_output([sys.executable, "-c", VALIDATE, path], text=True)
    nothing = "https://w3id.org/sssom/NoTermFound"
    dangling = {("urn:kgalign:source:s3", nothing), (nothing, "urn:kgalign:target:t3")}
    assert {tuple(line.split()) for line in shown.splitlines()} == IRIS | dangling


def test_sssom_keeps_ids_that_are_not_ascii_or_in_its_own_namespaces(save):
    ids = [
        *("http://x/北京市", "http://x/Saint-Exupéry", "http://www.w3.org/2002/07/owl#Thing"),
        *("http://www.w3.org/2004/02/skos/core#Concept", "http://www.w3.org/ns/prov#Agent"),
    ]
    graph = read_graph(pa.table({"id": ids, "name": ids}))
    path = save(b"".join(align(graph, graph, zip(ids, ids, strict=True)).export("sssom")), "o.tsv")
    shown = subprocess.check_output([sys.executable, "-c", VALIDATE, path], text=True)
    assert {unquote(line.split()[0]) for line in shown.splitlines()} == set(ids)
    assert len(resolve_links(read_links(path), graph, graph, "seeds").pairs) == len(ids)


def test_alignment_xml_names_an_ontology_by_its_header(save):
    owl = "http://www.w3.org/2002/07/owl#"
    graph = read_graph(
        save(f"<http://x/o> a <{owl}Ontology> . <http://x/A> a <{owl}Class> .", "o.ttl")
    )
    written = b"".join(export("alignment", ExportInput(lambda: iter([]), lambda: (graph, graph))))
    assert b'<onto2>\n    <Ontology rdf:about="http://x/o"/>' in written


def test_neo4j_edges_join_nodes_of_their_id_spaces():
    archive = zipfile.ZipFile(io.BytesIO(exported("neo4j", min_probability=0.5)))
    tables = {n: table(archive.read(n), ",") for n in archive.namelist() if n.endswith(".csv")}
    assert archive.read("import.sh").endswith(b'"$@"\n')
    nodes, ends, types = [], [], []
    for name, (header, *rows) in tables.items():
        assert name in archive.read("import.sh").decode()
        assert all(len(row) == len(header) for row in rows)
        for place, field in enumerate(header):
            kind, _, space = field.partition(":")[2].partition("(")
            found = {"ID": nodes, "START_ID": ends, "END_ID": ends, "TYPE": types}.get(kind, [])
            found += [(space, row[place]) for row in rows]
    assert len(nodes) == len(set(nodes)) == 8
    assert set(ends) == set(nodes)
    assert Counter(name for _, name in types) == {"RELATED": 4, "HAS": 2, "CANDIDATE": 4, "GOLD": 1}
