import pytest

from kgalign import InputError, read_graph
from kgalign.graph.labels import label_ranks
from kgalign.graph.stated_links import stated_links
from kgalign.graph.terms import PREFIXES

HEADER = "".join(
    f"@prefix {prefix}: <{iri}> .\n"
    for prefix, iri in (PREFIXES | {"": "http://a/", "b": "http://b/", "c": "http://c/"}).items()
)
ANATOMY = """
<http://a/> a owl:Ontology ; owl:versionIRI <http://a/2024> .
:partOf a owl:ObjectProperty ; rdfs:label "part of" .
:Organ a owl:Class ; rdfs:label "organ" ; rdfs:subClassOf owl:Thing .
:Heart a owl:Class ; rdfs:label "heart" ; rdfs:subClassOf :Organ ; rdfs:seeAlso :page ;
  oboInOwl:hasRelatedSynonym :genid1 ; oboInOwl:hasDefinition [ rdfs:label "It pumps." ] ;
  oboInOwl:hasExactSynonym "ticker" ; oboInOwl:hasBroadSynonym "organ" .
:genid1 rdfs:label "cor" .
:axiom1 a owl:Axiom ; owl:annotatedSource :Heart ; owl:annotatedTarget "ticker" .
:Valve a owl:Class ; rdfs:subClassOf
  [ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :Heart ] .
:Mitral a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf
  ( :Valve [ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :Heart ] ) ] .
"""
CLASSES = {"Organ", "Heart", "Valve", "Mitral"}


@pytest.fixture
def read(tmp_path):
    def read(turtle, **settings):
        (tmp_path / "graph.ttl").write_text(HEADER + turtle)
        return read_graph(tmp_path / "graph.ttl", **settings)

    return read


def short(texts):
    return [text.replace("#", "/").rpartition("/")[2] for text in texts.to_pylist()]


def entities(graph):
    return set(short(graph.ids[: graph.entities]))


def literals(graph):
    ids, attributes, values = short(graph.ids), short(graph.attributes), graph.values.to_pylist()
    return {(ids[n], attributes[a], values[v]) for n, a, v in graph.literals}


def test_an_ontologys_classes_are_its_entities(read):
    graph = read(ANATOMY)
    assert (entities(graph), graph.report.entity_kind) == (CLASSES, "classes")
    assert sum(graph.report.not_entities.values()) == graph.nodes - graph.entities
    assert not {"genid1", "axiom1"} & set(short(graph.ids))


def test_synonyms_are_names_but_a_broader_term_is_not(read):
    graph = read(ANATOMY)
    assert {fact[1:] for fact in literals(graph) if fact[0] == "Heart"} == {
        ("label", "heart"),
        ("hasRelatedSynonym", "cor"),
        ("hasExactSynonym", "ticker"),
        ("hasDefinition", "It pumps."),
    }
    names = set(short(graph.attributes.filter(label_ranks(graph.attributes) >= 0)))
    assert names == {"label", "hasRelatedSynonym", "hasExactSynonym"}
    assert "heart" in graph.labels.to_pylist()


def test_restrictions_and_intersections_become_edges(read):
    graph = read(ANATOMY)
    ids, relations = short(graph.ids), short(graph.relations)
    edges = {(ids[h], relations[r], ids[t]) for h, r, t in graph.triples}
    assert {edge for edge in edges if {edge[0], edge[2]} <= CLASSES} == {
        ("Heart", "subClassOf", "Organ"),
        ("Valve", "partOf", "Heart"),
        ("Mitral", "subClassOf", "Valve"),
        ("Mitral", "partOf", "Heart"),
    }
    assert "blank nodes" not in graph.report.not_entities


def test_a_list_that_loops_is_read(read):
    looping = ":Odd owl:intersectionOf _:l . _:l rdf:first :Organ ; rdf:rest _:l ."
    assert entities(read(ANATOMY + looping + ":Odd a owl:Class .")) == CLASSES | {"Odd"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, CLASSES),
        ({"entities": "instances"}, {"mine", "page"}),
        ({"entities": "properties"}, {"partOf"}),
        ({"entities": "all"}, CLASSES | {"mine", "page", "partOf"}),
        ({"classes": "owl:Class"}, CLASSES),
        ({"classes": "owl:ObjectProperty"}, {"partOf"}),
        ({"classes": "http://a/Organ"}, {"mine"}),
        ({"classes": "http://a/Valve"}, {"Valve", "Mitral"}),
    ],
)
def test_the_kind_of_entity_can_be_chosen(read, settings, expected):
    assert entities(read(ANATOMY + ":mine a :Heart .", **settings)) == expected


def test_a_graph_with_many_instances_keeps_them_as_its_entities(read):
    assert entities(read(ANATOMY + ":x a :Heart . :y a :Heart .")) == {"x", "y", "page"}
    with pytest.raises(InputError, match=r"no properties.*1 instances.*`entities`"):
        read(":x a :Heart .", entities="properties")


def test_skos_xl_labels_are_their_concepts_names(read):
    graph = read(
        """:cat a skos:Concept ; skosxl:prefLabel :l1 ; skosxl:altLabel :l2 ; skos:inScheme :pets ;
          skos:definition [ rdf:value "It purrs." ] .
        :l1 a skosxl:Label ; skosxl:literalForm "cat"@en . :l2 skosxl:literalForm "puss"@en .""",
        classes="skos:Concept",
    )
    assert (entities(graph), graph.labels[0].as_py()) == ({"cat"}, "cat")
    assert {fact[1:] for fact in literals(graph)} == {
        ("prefLabel", "cat"),
        ("altLabel", "puss"),
        ("definition", "It purrs."),
    }


def test_only_the_items_of_a_wikidata_dump_are_entities(read):
    graph = read(
        """@base <http://www.wikidata.org/> .
        <entity/Q1> a wikibase:Item ; rdfs:label "Lyon" ; <prop/P1> <entity/statement/Q1-a> .
        <entity/statement/Q1-a> <prop/statement/P1> <entity/Q2> ; <prop/value/P1> <value/f3> ;
          <http://www.w3.org/ns/prov#wasDerivedFrom> <reference/9c> .
        <value/f3> wikibase:timeValue "1900" . <entity/P1> a wikibase:Property .
        :own a wikibase:Statement .
        <https://fr.wikipedia.org/wiki/Lyon> schema:about <entity/Q1> ; schema:name "Lyon" ;
          schema:isPartOf <https://fr.wikipedia.org/> ."""
    )
    assert entities(graph) == {"Q1", "Q2"}


def test_links_that_the_graphs_state_are_found(read):
    source = read(
        """:one rdfs:label "1" ; owl:sameAs b:uno ; skos:broadMatch b:dos .
        :two rdfs:label "2" . :three rdfs:label "3" ; skos:exactMatch c:drei .
        b:cuatro owl:sameAs :four . :four rdfs:label "4" .
        :either owl:sameAs b:cinco, b:seis ."""
    )
    target = read(
        """b:uno rdfs:label "a" . b:dos rdfs:label "b" ; skos:exactMatch :two .
        b:tres owl:sameAs c:drei . b:cuatro b:next b:cinco . b:cinco b:next b:seis ."""
    )
    assert entities(source) == {"one", "two", "three", "four", "either"}
    links = {(short(source.ids)[s], short(target.ids)[t]) for s, t in stated_links(source, target)}
    assert links == {("one", "uno"), ("two", "dos"), ("three", "tres"), ("four", "cuatro")}
