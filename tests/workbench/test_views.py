"""The routes behind the page, against what the answers themselves say."""

import subprocess
import sys

import pytest

from tests.api.services import ATLAS, FILES, problem


def answers(served, job):
    found = served.get(f"/jobs/{job}/alignments", side="source", limit=1000)["items"]
    return {answer["entity"]: answer for answer in found}


def conclusion(answer):
    return answer["verdict"], answer["verdict"] == "matched" and answer["candidates"][0]["entity"]


def test_the_histogram_agrees_with_the_answers_summary_and_metrics(served, unsure):
    histogram, job = served.get(f"/jobs/{unsure}/histogram"), served.get(f"/jobs/{unsure}")
    predicted = [a for a in answers(served, unsure).values() if a["origin"] == "predicted"]
    chances = [a["candidates"][0]["probability"] for a in predicted if a["verdict"] == "matched"]
    assert sum(histogram["counts"]) == len(predicted)
    for threshold in histogram["thresholds"]:
        kept = [chance for chance in chances if chance >= threshold["min_probability"]]
        assert threshold["matches"] == len(kept)
        mean = sum(kept) / len(kept) if kept else None
        assert threshold["expected_precision"] == pytest.approx(mean, abs=1e-3)
    lowest = histogram["thresholds"][0]
    assert lowest["expected_recall"] == pytest.approx(job["summary"]["expected_recall"], abs=1e-3)
    assert all(lowest[name] == job["metrics"][name] for name in ("precision", "recall"))


def test_a_neighbourhood_has_literals_and_edges_in_both_directions(served, named):
    path, known = f"/jobs/{named}/neighbourhood", answers(served, named)
    lyon = served.get(path, side="source", entity=f"{ATLAS}Lyon")
    around = {node["id"].removeprefix(ATLAS): node for node in lyon["neighbours"]}
    assert [literal["value"] for literal in lyon["literals"]] == ["Lyon"]
    assert around["Rhone"]["relations"] == [f"{ATLAS}terms#onRiver"]
    assert around["Antoine_de_Saint-Exupery"]["relations"] == [f"^{ATLAS}terms#bornIn"]
    assert around["Rhone"]["match"] == conclusion(known[f"{ATLAS}Rhone"])[1]
    assert lyon["gold"] == known[f"{ATLAS}Lyon"]["gold"]
    city = served.get(path, side="source", node=around["terms#City"]["node"], limit=3)
    assert (city["verdict"], len(city["neighbours"])) == (None, 3)
    assert city["neighbour_count"] == FILES["source"][1].count(b" a v:City")
    problem(served.http.get(path, params={"side": "source"}), 422)
    problem(served.http.get(path, params={"side": "source", "node": 10**30}), 404)


def test_a_neighbour_without_a_label_shows_its_values(served):
    nested = FILES["source"][1] + b':Lyon v:census [ v:year "1999" ] .\n'
    job = served.run(FILES | {"source": ("source.ttl", nested)})["id"]
    lyon = served.get(f"/jobs/{job}/neighbourhood", side="source", entity=f"{ATLAS}Lyon")
    assert [node["values"] for node in lyon["neighbours"] if node["values"]] == [["1999"]]


def test_both_sides_of_a_hub_list_the_same_shared_neighbours_first(served, named):
    path = f"/jobs/{named}/neighbourhood"
    ids = f"{ATLAS}France", answers(served, named)[f"{ATLAS}France"]["candidates"][0]["entity"]
    source = served.get(path, side="source", entity=ids[0], beside=ids[1], limit=5)["neighbours"]
    target = served.get(path, side="target", entity=ids[1], beside=ids[0], limit=5)["neighbours"]
    assert [node["match"] for node in source] == [node["id"] for node in target]


def test_differences_are_found_by_id_even_when_the_graphs_differ(served, named, unsure):
    lines = FILES["source"][1].splitlines()
    fewer = b"\n".join(line for line in lines if not line.startswith(b":Albert_Einstein"))
    files = {part: FILES[part] for part in ("target", "seeds")} | {"source": ("less.ttl", fewer)}
    for other in (named, served.run(files)["id"]):
        own, theirs = answers(served, unsure), answers(served, other)
        expected = [e for e in theirs if conclusion(own[e]) != conclusion(theirs[e])]
        pages = [served.get(f"/jobs/{unsure}/differences", other=other, limit=1)]
        while cursor := pages[-1]["next"]:
            pages.append(served.get(f"/jobs/{unsure}/differences", other=other, cursor=cursor))
        found = [item["other"]["entity"] for page in pages for item in page["items"]]
        assert sorted(found) == sorted(expected)
        assert (pages[0]["differing"], pages[0]["compared"]) == (len(expected), len(theirs))
        assert len(pages) == 2
    assert len(theirs) == len(own) - 1
    assert served.get(f"/jobs/{named}/differences", other=named)["items"] == []


def test_the_projection_pairs_seeds_and_gold_links(served, neural):
    points, known = served.get(f"/jobs/{neural}/projection")["points"], answers(served, neural)
    sources = [point for point in points if point["side"] == "source"]
    assert {point["entity"] for point in sources} == set(known)
    for point in sources:
        answer = known[point["entity"]]
        partner = point["partner"] is not None and points[point["partner"]]["entity"]
        assert partner == (answer["gold"] or conclusion(answer)[1])


def test_the_page_forbids_inline_scripts_and_only_its_own_files_are_served(served):
    policy = served.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy
    for path in ("/static/widgetbundle.js", "/static/..%2Fapp.py", "/example/demo.py"):
        problem(served.http.get(path), 404)


def test_the_views_load_nothing_heavy():
    code = (
        "import sys, kgalign_api.app; sys.exit(bool({'numba', 'torch', 'plotly'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
