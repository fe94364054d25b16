import csv
import io
from urllib.parse import quote

from tests.api.services import ATLAS, FILES, problem

ODD_IDS = ["007", "a/b", "a%2Fb", "x#y?z=1", "a//b/", "Café au lait", "🙂", "1+1", "two\nlines"]


def ring(ids):
    text = io.StringIO()
    rows = [(id_, "next", ids[n - 1]) for n, id_ in enumerate(ids)]
    csv.writer(text).writerows([("subject", "predicate", "object"), *rows])
    return ("ring.csv", text.getvalue())


def test_any_id_is_found_and_one_in_both_graphs_needs_its_side(embedded):
    seeds = ("seeds.tsv", "007\t007\n")
    job = embedded.run({"source": ring(ODD_IDS), "target": ring(ODD_IDS), "seeds": seeds})["id"]
    for id_ in ODD_IDS:
        path = f"/alignments/{quote(id_, safe='')}"
        choices = problem(embedded.http.get(path), 409)["choices"]
        assert choices == [{"job": job, "side": "source"}, {"job": job, "side": "target"}]
        answer = embedded.get(path, **choices[1])
        assert (answer["entity"], answer["side"]) == (id_, "target")


def test_the_newest_job_answers_unless_the_graphs_differ(service):
    path = f"/alignments/{ATLAS}Lyon"
    first = service.run()["id"]
    assert service.get(path)["job"] == first
    second = service.run(FILES | {"source": ("renamed.ttl", FILES["source"][1])})["id"]
    assert service.get(path)["job"] == second
    grown = ("target.ttl", FILES["target"][1] + b":n1 v:pays :n2 .\n")
    third = service.run(FILES | {"target": grown})["id"]
    assert [c["job"] for c in problem(service.http.get(path), 409)["choices"]] == [third, second]
    assert service.get("/alignments/http://catalogue.example/n1")["job"] == third
    assert len(service.get(path, job=first, k=1)["candidates"]) == 1
    assert problem(service.http.get(path, params={"k": 0}), 422)["part"] == "k"
    service.http.delete(f"/jobs/{third}")
    assert service.get(path)["job"] == second
    problem(service.http.get(path, params={"side": "target"}), 404)


def test_lists_are_filtered_searched_and_paged(embedded):
    path = f"/jobs/{embedded.run()['id']}/alignments"
    found = embedded.get(path, q="GENEV", sort="label")["items"]
    assert [answer["label"] for answer in found] == ["Geneva", "Genève"]
    filters = {"side": "source", "verdict": "matched", "min_probability": 0.9}
    whole, pages = (
        embedded.get(path, limit=1000, **filters),
        [embedded.get(path, limit=7, **filters)],
    )
    while pages[-1]["next"]:
        pages.append(embedded.get(path, limit=7, cursor=pages[-1]["next"], **filters))
    assert len(pages) > 5
    assert [answer for page in pages for answer in page["items"]] == whole["items"]
    assert problem(embedded.http.get(path, params={"verdic": "matched"}), 422)["part"] == "verdic"


def test_many_ids_are_looked_up_at_once(embedded):
    path = f"/jobs/{embedded.run()['id']}/alignments/lookup"
    asked = [f"{ATLAS}Rome", "Atlantis", f"{ATLAS}Lyon"]
    reply = embedded.http.post(path, json={"side": "source", "entities": asked}).json()
    assert [answer["label"] for answer in reply["items"]] == ["Rome", "Lyon"]
    assert reply["missing"] == ["Atlantis"]
    assert (
        problem(embedded.http.post(path, json={"entities": ["x"] * 1001}), 422)["part"]
        == "entities"
    )
