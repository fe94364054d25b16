import csv
import io
import math
import zipfile

import pytest

from tests.api.services import ATLAS, FILES, problem

RHINE, LYON = f"{ATLAS}Rhine", f"{ATLAS}Lyon"
SEED = FILES["seeds"][1].decode().splitlines()[-1].split("\t")


class Reviewer:
    def __init__(self, service, job):
        self.service, self.http, self.job, self.path = service, service.http, job, f"/jobs/{job}"

    def answer(self, entity):
        reply = self.http.post(f"{self.path}/alignments/lookup", json={"entities": [entity]})
        return reply.json()["items"][0]

    def first(self, entity):
        return self.answer(entity)["candidates"][0]["entity"]

    def decide(self, decision, source=None, target=None):
        body = {"decision": decision, "source": source, "target": target}
        return self.http.post(f"{self.path}/decisions", json=body)

    def links(self):
        text = self.http.get(f"{self.path}/export", params={"format": "links"}).text
        return {row["source"]: row for row in csv.DictReader(io.StringIO(text), delimiter="\t")}


@pytest.fixture
def reviewer(service):
    return Reviewer(service, service.run()["id"])


def test_a_decision_shows_everywhere_at_once_and_can_be_undone(reviewer):
    service, path, before = reviewer.service, reviewer.path, reviewer.links()
    taken = reviewer.first(LYON)
    reply = reviewer.decide("accept", RHINE, taken)
    assert reply.status_code == 201, reply.text
    answer = service.get(f"/alignments/{RHINE}")
    assert (answer["verdict"], answer["origin"], answer["outcome"]) == (
        "matched",
        "reviewed",
        "missed",
    )
    assert [(c["entity"], c["probability"]) for c in answer["candidates"]] == [(taken, 1)]
    assert reviewer.first(taken) == RHINE
    assert reviewer.answer(LYON)["verdict"] == "uncertain"
    uncertain = service.get(f"{path}/alignments", verdict="uncertain", q="lyon", side="source")
    assert LYON in [each["entity"] for each in uncertain["items"]]
    links = reviewer.links()
    assert (links[RHINE]["target"], links[RHINE]["origin"]) == (taken, "reviewed")
    assert LYON not in links
    [found] = service.get(f"{path}/reconcile/source", queries='{"q": {"query": "Rhine"}}')["q"][
        "result"
    ]
    assert (found["id"], found["score"], found["match"]) == (taken, 100, True)

    assert service.http.delete(reply.headers["location"]).status_code == 204
    assert reviewer.links() == before
    problem(service.http.delete(reply.headers["location"]), 404)
    assert reviewer.decide("dangling", RHINE).json()["number"] > reply.json()["number"]


def test_contradictions_are_refused(reviewer):
    rhin, lyon = reviewer.first(RHINE), reviewer.first(LYON)
    made = reviewer.decide("accept", RHINE, rhin).json()
    assert reviewer.decide("accept", f" {RHINE} ", rhin).json() == made
    assert reviewer.decide("accept", *SEED).status_code == 201
    assert reviewer.answer(SEED[0])["origin"] == "seed"
    for clash in [
        ("reject", RHINE, rhin),
        ("accept", LYON, rhin),
        ("accept", RHINE, lyon),
        ("dangling", None, rhin),
    ]:
        assert f"decision {made['number']}" in problem(reviewer.decide(*clash), 409)["detail"]
    for clash in [("reject", *SEED), ("accept", SEED[0], lyon), ("dangling", None, SEED[1])]:
        assert "A seed links" in problem(reviewer.decide(*clash), 409)["detail"]
    assert problem(reviewer.decide("accept", LYON, "Atlantis"), 404)["part"] == "target"
    problem(reviewer.decide("accept", LYON), 422)
    assert len(reviewer.service.get(f"{reviewer.path}/decisions")["items"]) == 2


def test_decisions_travel_as_a_file_and_into_a_later_job(reviewer):
    service, rhin, lyon = reviewer.service, reviewer.first(RHINE), reviewer.first(LYON)
    reviewer.decide("accept", RHINE, lyon)
    reviewer.decide("dangling", None, rhin)
    file = service.http.get(f"{reviewer.path}/decisions/export").content
    assert (
        file.decode() == f"decision\tsource\ttarget\naccept\t{RHINE}\t{lyon}\ndangling\t\t{rhin}\n"
    )

    other = Reviewer(service, service.run()["id"])
    clashing = file + f"reject\t{RHINE}\t{lyon}\n".encode()
    problem(service.http.post(f"{other.path}/decisions/import", files={"file": clashing}), 409)
    assert service.get(f"{other.path}/decisions")["items"] == []
    assert service.http.post(f"{other.path}/decisions/import", files={"file": file}).is_success
    assert other.links() == reviewer.links()

    job = service.run({}, based_on=reviewer.job)
    assert (job["based_on"], job["summary"]["seeds"]) == (reviewer.job, 11)
    assert job["metrics"]["hits1"] > 0.5
    service.http.delete(reviewer.path)
    later = Reviewer(service, job["id"])
    assert (later.first(RHINE), later.answer(RHINE)["origin"]) == (lyon, "reviewed")
    assert later.answer(rhin)["verdict"] == "dangling"
    problem(later.decide("accept", LYON, lyon), 409)
    page = service.get(f"{later.path}/decisions", limit=1)
    assert (page["items"][0]["inherited"], page["next"]) == (True, "1")
    assert service.http.delete(f"{later.path}/decisions/1").status_code == 204
    assert later.answer(RHINE)["verdict"] == "uncertain"
    assert later.decide("accept", LYON, lyon).status_code == 201
    last = Reviewer(service, service.run({}, {"top_k": 2}, based_on=later.job)["id"])
    assert (last.first(LYON), last.answer(RHINE)["origin"]) == (lyon, "predicted")


def test_the_review_queue_drops_what_is_decided(embedded):
    reviewer = Reviewer(embedded, embedded.run()["id"])
    page = embedded.get(f"{reviewer.path}/review", limit=2)
    rest = embedded.get(f"{reviewer.path}/review", cursor=page["next"], limit=1)["items"]
    assert page["items"] + rest == embedded.get(f"{reviewer.path}/review", limit=3)["items"]
    first = page["items"][0]
    assert 0 < first["candidates"][0]["probability"] < 1
    reviewer.decide("reject", first["entity"], first["candidates"][0]["entity"])
    assert embedded.get(f"{reviewer.path}/review", limit=2)["items"] == page["items"][1:] + rest


def test_a_pair_is_explained(reviewer):
    path, first = f"{reviewer.path}/explanation", reviewer.answer(RHINE)["candidates"][0]
    found = reviewer.service.get(path, source=RHINE, target=first["entity"])
    assert (found["probability"], found["target"]["label"]) == (first["probability"], "Rhin")
    assert found["shared_neighbours"]
    odds = math.exp(sum(part["log_odds"] for part in found["contributions"]))
    assert odds / (1 + odds) == pytest.approx(first["probability"], abs=0.01)
    unknown = reviewer.http.get(path, params={"source": RHINE, "target": RHINE})
    assert problem(unknown, 404)["part"] == "target"


def test_a_zipped_benchmark_is_a_job(embedded, benchmark_folder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in benchmark_folder.rglob("*"):
            archive.write(path, path.relative_to(benchmark_folder))
    files = {"dataset": ("ids.zip", packed.getvalue())}
    assert "721_5fold/2" in problem(embedded.post(files, {"split": "3"}), 422)["detail"]
    problem(embedded.post(files | FILES), 422)
    job = embedded.run(files, {"split": "2"})
    assert (job["config"]["split"], job["summary"]["seeds"]) == ("721_5fold/2", 80)
    assert job["metrics"]["hits1"] > 0.5
    again = embedded.run({}, {"top_k": 10}, based_on=job["id"])
    assert (again["metrics"], again["source_id"]) == (job["metrics"], job["source_id"])
    embedded.clear()
    assert embedded.stored() == []
