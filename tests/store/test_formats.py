"""Data that any release stored opens whole, on either database."""

import json
import math
import zipfile

import pytest
from sqlalchemy import MetaData, insert
from starlette.testclient import TestClient

from kgalign.store.queue import claim_work
from kgalign_api.app import create_app
from kgalign_migrations import upgrade
from kgalign_worker.embedded import EmbeddedWorker
from kgalign_worker.work import work
from tests.store.recording import FORMATS, RHINE, reply_to


def as_recorded(now, then):
    """`now`, without the members that replies have gained since, and with `then`'s last digits."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_recorded(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_recorded, now, then))
    return then if isinstance(then, float) and now == pytest.approx(then, abs=2e-3) else now


def check_explanation(now, then):
    """The weights are today's, but they explain the same answer by the same facts."""
    for member in ("source", "target", "probability", "source_rivals", "target_rivals"):
        assert as_recorded(now[member], then[member]) == then[member]
    assert now["contributions"][0]["name"] == "prior"
    if 0 < now["probability"] < 1:
        total = sum(part["log_odds"] for part in now["contributions"])
        assert 1 / (1 + math.exp(-total)) == pytest.approx(now["probability"], abs=2e-3)
    shared = [
        {
            (n["source"]["id"], n["target"]["id"])
            for n in reply["shared_neighbours"]
            if n["belief"] > 0.9
        }
        for reply in (now, then)
    ]
    assert shared[0] == shared[1]


@pytest.mark.parametrize("name", ["1", "2"])
def test_stored_data_gives_the_replies_that_it_gave(name, empty_store, tmp_path):
    store, tables = empty_store, MetaData()
    with zipfile.ZipFile(FORMATS / f"{name}.zip") as archive:
        archive.extractall(tmp_path)
    recording = json.loads((tmp_path / "recording.json").read_text())
    upgrade(store.database, recording["revision"])
    with store.database.writing() as connection:
        tables.reflect(connection)
        for table, rows in recording["rows"].items():
            if rows:
                connection.execute(insert(tables.tables[table]), rows)
    upgrade(store.database)

    headers = {"Authorization": f"Bearer {recording['key']}"}
    with TestClient(create_app(store, EmbeddedWorker(store)), headers=headers) as http:
        for path, parameters, then in recording["replies"]:
            now = reply_to(http, path, parameters)
            if path.endswith("/explanation"):
                check_explanation(now, then)
            else:
                assert as_recorded(now, then) == then, path

        # Its graphs, links, settings and decisions still make a job.
        oldest = http.get("/jobs").json()["items"][-1]["id"]
        job = http.post("/jobs", data={"based_on": oldest}).json()["id"]
        work(store, claim_work(store, job))
        assert reply_to(http, f"/alignments/{RHINE}", {"job": job})["origin"] == "reviewed"
        for each in http.get("/jobs").json()["items"]:
            assert http.delete(f"/jobs/{each['id']}").status_code == 204
        [kept] = http.get("/graphs").json()["items"]
        assert http.delete(f"/graphs/{kept['id']}").status_code == 204
    assert [path for path in (tmp_path / "storage").rglob("*") if path.is_file()] == []
