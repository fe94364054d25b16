import tarfile
from dataclasses import replace
from pathlib import Path

import pyoxigraph as ox
import pytest

from kgalign import InputError, read_graph
from kgalign.errors import LimitError
from kgalign.formats.detection import detect_format
from kgalign.formats.file import File
from kgalign.formats.rdf.syntaxes import read_rdf
from kgalign.formats.settings import ReadingSettings
from kgalign.graph.ordering import ordered
from kgalign.graph.tags import tagged_literals

SUITES = Path(__file__).parents[4] / "shared/standards/w3c-rdf11-tests.tar.gz"
TURTLE = """@prefix : <http://x/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:lyon a :City ; rdfs:label "里昂"@zh, "Lyon"@fr ; :motto "a > \\"b\\"\\n" ; :in :france ;
  :address [ :zip 69000 ] .
:in rdfs:label "in" .
"""
LINE = "<http://x/a> <http://x/p> <http://x/b> .\n"
XML = (
    '<?xml version="1.0" encoding="{}"?><!DOCTYPE r [{}]>'
    '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="http://x/">'
    '<r:Description r:about="#a"><x:p>&e;</x:p></r:Description></r:RDF>'
)


@pytest.mark.parametrize("syntax", ["nt", "nq", "ttl", "trig", "rdf", "jsonld"])
def test_every_syntax_gives_the_same_graph_whatever_its_name(syntax, save):
    content = ox.serialize(
        ox.parse(TURTLE, ox.RdfFormat.TURTLE), format=ox.RdfFormat.from_extension(syntax)
    )
    clean, graph = read_graph(save(TURTLE)), read_graph(save(b"\xef\xbb\xbf" + content, "g.nt"))
    shown = zip(graph.ids.to_pylist()[: graph.entities], graph.labels.to_pylist(), strict=False)
    assert dict(shown) == {"http://x/lyon": "Lyon", "http://x/france": None}
    assert sorted(graph.fingerprints) == sorted(clean.fingerprints)
    assert sorted(graph.values.to_pylist()) == sorted(clean.values.to_pylist())


def test_turtle_may_begin_far_into_a_file(save):
    assert read_graph(save(LINE * 3000 + TURTLE, "g.nt")).entities == 4


def test_invalid_iris_are_read_and_bad_lines_are_not(save):
    odd = '<http://x/a b|"c"> <http://x/p> <http://x/100%> .\n'
    path = save(LINE + '<http://x/a> <http://x/p> "open .\n' + odd)
    with pytest.raises(InputError, match=r"line 2.*skip_bad_lines"):
        read_graph(path)
    graph = read_graph(path, skip_bad_lines=True)
    assert {'http://x/a b|"c"', "http://x/100%"} < set(graph.ids.to_pylist())
    assert graph.report.files[0].skipped == 1


def test_blank_nodes_of_two_files_stay_apart(save):
    one, two = (save(f"<http://x/{n}> <http://x/p> _:b .\n", f"{n}.nt") for n in "ab")
    assert read_graph(one, two).nodes == 4


def test_xml_may_declare_its_encoding_and_entities(save, facts):
    content = XML.format("ISO-8859-1", "<!ENTITY d 'é'><!ENTITY e '&d;&amp;'>").encode("latin-1")
    assert facts(read_graph(save(content)))[1] == {("#a", "http://x/p", "é&")}


GROWING = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(15))
REFUSED = {
    "external": XML.format("utf-8", '<!ENTITY e SYSTEM "missing.txt">'),
    "remote": '{"@context": "context.jsonld", "@id": "http://x/a", "name": "A"}',
    "truncated or malformed": XML.format("utf-8", '<!ENTITY e "e">')[:-8],
    "followed by a dot": TURTLE[:-3],
    "unfinished": LINE + LINE[:20],
}
PAST_LIMITS = {
    "entity": XML.format("utf-8", GROWING),
    "xml": XML.format("utf-8", "").replace("&e;", "<x:a>" * 200),
    "json": '{"@id": "a", "p": ' + "[" * 200,
    "turtle": TURTLE + ":a :p " + "<<( :a :p\n" * 200,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals(cause, save):
    with pytest.raises(InputError, match=cause):
        read_graph(save(REFUSED[cause]))


@pytest.mark.parametrize("kind", PAST_LIMITS)
def test_limits(kind, save):
    with pytest.raises(LimitError):
        read_graph(save(PAST_LIMITS[kind]))


@pytest.mark.skipif(not SUITES.exists(), reason="needs the W3C test suites")
def test_valid_files_of_the_w3c_suites_give_what_a_strict_parser_finds(tmp_path):
    with tarfile.open(SUITES) as archive:
        archive.extractall(tmp_path, filter="data")
    checked, wrong = 0, []
    for path in sorted(tmp_path.rglob("*")):
        if path.suffix not in (".nt", ".nq", ".ttl", ".trig", ".rdf"):
            continue
        try:
            quads = list(ox.parse(path=path, base_iri="http://base/"))
        except SyntaxError:
            continue
        if not quads:
            continue
        checked += 1
        file = File(path, ReadingSettings())
        try:
            batches = list(read_rdf(file, detect_format(file)))
            assert detect_format(file) != "delimited"
        except (InputError, AssertionError) as error:
            wrong.append((path.name, str(error)))
            continue
        texts = sorted(t for facts in batches if facts.literal for t in facts.objects.to_pylist())
        expected = sorted(q.object.value for q in quads if isinstance(q.object, ox.Literal))
        iris = {i for facts in batches for i in facts.subjects.to_pylist()}
        absolute = {q.subject.value for q in quads if isinstance(q.subject, ox.NamedNode)}
        missing = {iri for iri in absolute - iris if not iri.startswith("http://base")}
        if sum(map(len, batches)) != len(quads) or texts != expected or missing:
            wrong.append((path.name, "misread"))
    assert checked > 800
    assert wrong == []


def test_turtle_goes_on_after_a_skipped_statement(save):
    content = "@prefix : <http://x/> .\n:a :p :b .\n:c :p no:d .\n:e :p :f .\n"
    graph = read_graph(save(content), skip_bad_lines=True)
    assert set(graph.ids.to_pylist()) == {f"http://x/{name}" for name in "abef"}
    assert graph.report.files[0].skipped_lines[0].line == 3


TAGGED = """@prefix : <http://x/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:a :name "Paris"@fr, "Paris"@en-GB, "a \\" b"^^xsd:string ; :size 5 ; :in [ :code "5" ] ."""


@pytest.mark.parametrize("syntax", ["nt", "nq", "ttl", "rdf", "jsonld", "tsv"])
def test_languages_and_datatypes_are_kept(syntax, save):
    quads = list(ox.parse(TAGGED, ox.RdfFormat.TURTLE))
    if syntax == "tsv":
        content = "".join(f"{q.subject}\t{q.predicate}\t{q.object}\n" for q in quads)
    else:
        content = ox.serialize(quads, format=ox.RdfFormat.from_extension(syntax))
    graph = ordered(read_graph(save(content)), "source")
    found = [
        (graph.values[graph.literals[row["literal"], 2]].as_py(), row["tag"])
        for row in tagged_literals(graph).to_pylist()
    ]
    integer = "^^http://www.w3.org/2001/XMLSchema#integer"
    expected = [("5", ""), ("5", integer), ("Paris", "@en-gb"), ("Paris", "@fr"), ('a " b', "")]
    assert sorted(found) == expected
    assert not len(tagged_literals(replace(graph, literals=graph.literals[:0])))


def test_an_iri_that_is_never_closed_is_refused(save):
    with pytest.raises(InputError, match="line break"):
        read_graph(save("@prefix : <http://x/> .\n:a :p <http://x/b .\n:c :p <http://x/d> .\n"))
