import math

import pytest

import kgalign
from kgalign.shipped import EXAMPLE
from tests.core.graphs import aligned, table

ATLAS = "http://atlas.example/"


@pytest.fixture(scope="module")
def example():
    folder = EXAMPLE
    graphs = [kgalign.read_graph(folder / f"{side}.ttl") for side in ("source", "target")]
    return kgalign.align(*graphs, kgalign.read_links(folder / "seeds.tsv"), name_meanings="never")


def by_label(alignment, label):
    return next(a.entity for a in alignment if a.side == "target" and a.label == label)


def test_a_match_is_explained_by_what_it_shares(example):
    explanation = example.explain(ATLAS + "Cologne", by_label(example, "Cologne"))
    shared = {(n.source.label, n.target.label) for n in explanation.shared_neighbours}
    assert shared >= {("Rhine", "Rhin"), ("Germany", "Allemagne")}
    parts = {part.name: part.log_odds for part in explanation.contributions}
    assert parts["names"] > 0
    total = sum(n.log_odds for n in explanation.shared_neighbours)
    assert total == pytest.approx(parts["shared neighbours"], abs=0.01)
    assert explanation.name_likeness == 1


def test_a_wrong_pair_is_explained_by_what_is_missing(example):
    explanation = example.explain(ATLAS + "Cologne", by_label(example, "Arles"))
    missing = {(n.side, n.neighbour.label) for n in explanation.missing_neighbours}
    assert missing >= {("source", "Germany"), ("target", "France")}
    parts = {part.name: part.log_odds for part in explanation.contributions}
    assert parts["missing neighbours"] < 0
    assert sum(parts.values()) < 0
    assert explanation.source_rivals[0].label == "Cologne"


def test_the_waterfall_ends_at_the_probability():
    for answer in aligned().worth_reviewing(5):
        explanation = aligned().explain(answer.entity, answer.candidates[0].entity)
        total = sum(part.log_odds for part in explanation.contributions)
        assert 1 / (1 + math.exp(-total)) == pytest.approx(
            answer.candidates[0].probability, abs=0.002
        )


def test_values_are_shown_as_they_were_written():
    source = table("s", ["born"], [(f"{year}-05-20",) for year in range(1900, 1950)])
    target = table("t", ["date"], [(f"20 May {year}",) for year in range(1900, 1950)])
    (values,) = kgalign.align(source, target).explain("s3", "t3").values
    assert (values.source_path, values.source_values) == (["born"], ["1903-05-20"])
    assert (values.target_path, values.target_values) == (["date"], ["20 May 1903"])
    assert values.weight > 2
