"""An API in this process, beside a running service and on its data."""

import asyncio
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from starlette.testclient import TestClient

from kgalign.store.deployment import Deployment
from kgalign.store.store import Store
from kgalign_api import body_limit
from kgalign_api.app import create_app
from kgalign_worker.embedded import EmbeddedWorker
from tests.api.servers import eventually
from tests.api.services import ATLAS, problem


@pytest.fixture
def app(embedded):
    deployment = Deployment.model_construct(data_dir=embedded.folder / "api", lease_seconds=0.2)
    with closing(Store(deployment)) as store:
        yield create_app(store, EmbeddedWorker(store))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lists a process's mapped files.")
def test_it_follows_the_others_decisions_and_lets_go_of_what_that_deletes(embedded, app):
    job, rhine = embedded.run()["id"], f"{ATLAS}Rhine"
    with TestClient(app, "http://127.0.0.1") as second:
        assert second.get(f"/alignments/{rhine}").json()["verdict"] == "matched"
        embedded.http.post(f"/jobs/{job}/decisions", json={"decision": "dangling", "source": rhine})
        assert second.get(f"/alignments/{rhine}").json()["verdict"] == "dangling"
        assert second.get(f"/jobs/{job}/review").is_success
        assert job in Path("/proc/self/maps").read_text()
        embedded.clear()
        eventually(lambda: job not in Path("/proc/self/maps").read_text(), 20)
        problem(second.get(f"/alignments/{rhine}"), 404)


def test_a_client_that_falls_silent_is_sent_away(app, monkeypatch):
    async def body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\na\tb\tc\n'
        await asyncio.sleep(60)

    async def upload():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as http:
            form = {"Content-Type": "multipart/form-data; boundary=x"}
            return await http.post("http://127.0.0.1/graphs", content=body(), headers=form)

    monkeypatch.setattr(body_limit, "STALLED_SECONDS", 0.1)
    assert "Nothing was sent" in problem(asyncio.run(upload()), 400)["detail"]
