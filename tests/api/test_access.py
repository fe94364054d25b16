"""One service, which begins with no keys and is then given some."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from kgalign.shipped import EXAMPLE
from tests.api.servers import eventually
from tests.api.services import ATLAS, FILES, Service, problem

ALLOWED = "http://127.0.0.1:3333"
OPEN = {"/healthz", "/readyz"}
RHINE = f"{ATLAS}Rhine"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def new_key(service, *options):
    return service.command("keys", "create", *options).stdout.strip()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    origins = f"https://a.example, {ALLOWED}/"
    with Service(tmp_path_factory.mktemp("keyed"), allowed_origins=origins) as service:
        site = SimpleNamespace(service=service, job=service.run(config={"method": "scripted"}))
        site.path, site.other = f"/jobs/{site.job['id']}", service.run()["id"]
        for path in ("/methods", f"{site.path}/alignments?q=a", f"{site.path}/export?format=neo4j"):
            assert service.http.get(path).is_success
        if sys.platform == "linux":
            site.libraries = Path(f"/proc/{service.processes['api'].pid}/maps").read_text()
        site.keyless = [
            service.http.get("/jobs", headers={"Origin": origin})
            for origin in (ALLOWED, "https://b.example")
        ]
        site.stranger, site.key = new_key(service, "--owner", "stranger"), new_key(service)
        service.http.headers.update(bearer(site.key))
        site.rhin = service.get(f"/alignments/{RHINE}")["candidates"][0]["entity"]
        with httpx.Client(base_url=service.url, timeout=200, trust_env=False) as site.anyone:
            yield site


def operations(site):
    """Every operation in the OpenAPI document, as a well-formed request about the site's job."""
    job, pair = site.job, {"source": RHINE, "target": site.rhin}
    arguments = {
        "get_answer": {"params": {"job": job["id"]}},
        "explain_pair": {"params": pair},
        "lookup_answers": {"json": {"entities": [RHINE]}},
        "get_neighbourhood": {"params": {"side": "source", "entity": RHINE}},
        "decide": {"json": {"decision": "accept", **pair}},
        "import_decisions": {"files": {"file": b"decision\tsource\ttarget\n"}},
        "reconcile": {"data": {"queries": "{}"}},
        "submit_job": {"data": {"based_on": job["id"]}, "files": {"seeds": FILES["seeds"]}},
        "upload_graph": {"files": {"file": FILES["source"]}},
    }
    needed = {**pair, "other": job["id"], "side": "source", "entity": RHINE, "n": 1}
    for template, methods in site.anyone.get("/openapi.json").json()["paths"].items():
        own = {"id": job["source_id"] if template.startswith("/graphs") else job["id"]}
        own["name"] = "seeds.tsv" if template.startswith("/example") else "source_embeddings.npy"
        for method, operation in methods.items():
            asked = (p for p in operation.get("parameters", []) if p["in"] == "query")
            query = {p["name"]: needed.get(p["name"], RHINE) for p in asked if p.get("required")}
            request = {"params": query} | arguments.get(operation["operationId"], {})
            url = template.format(**needed, **own)
            yield template, operation, {"method": method.upper(), "url": url, **request}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lists a process's libraries.")
def test_the_api_loads_neither_torch_nor_numba_until_it_explains(site):
    loaded = [name in site.libraries for name in ("pyarrow/", "torch/", "numba/")]
    assert loaded == [True, False, False]


def test_only_allowed_origins_may_read_replies(site):
    allowed, foreign = site.keyless
    assert (allowed.status_code, allowed.headers["Access-Control-Allow-Origin"]) == (200, ALLOWED)
    problem(foreign, 403)
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    for origin, status in ((ALLOWED, 200), ("https://b.example", 400)):
        assert (
            site.anyone.options("/jobs", headers=asking | {"Origin": origin}).status_code == status
        )
    # With keys, the service may stand behind a proxy under any name.
    reply = site.service.http.get(
        "/jobs", headers={"Host": "b.example", "Origin": "https://b.example"}
    )
    assert (reply.status_code, reply.headers.get("Access-Control-Allow-Origin")) == (200, None)


def test_every_route_but_the_probes_needs_a_key(site):
    walked = list(operations(site))
    assert len(walked) > 25
    for template, _, request in walked:
        for headers in ({}, bearer("kga_0_0"), bearer(site.key[:-1])):
            reply = site.anyone.request(**request, headers=headers)
            if template in OPEN:
                assert reply.is_success
            else:
                problem(reply, 401)
                assert reply.headers["WWW-Authenticate"] == "Bearer"
    for path in ("/", "/docs", "/docs/swagger-ui.css", "/static/index.html"):
        assert site.anyone.get(path).is_success


def test_another_owner_finds_nothing_on_any_route(site):
    for template, operation, request in operations(site):
        if operation["operationId"] == "upload_graph":
            continue
        reply = site.anyone.request(**request, headers=bearer(site.stranger))
        if re.search("{(id|entity)}", template) or request["method"] == "POST":
            assert problem(reply, 404)["detail"].startswith(
                ("There is no job", "There is no graph")
            )
        else:
            assert reply.is_success
            assert not any(site.job[name] in reply.text for name in ("id", "source_id"))
    stranger = bearer(site.stranger)
    problem(site.anyone.get(f"/alignments/{RHINE}", headers=stranger), 404)
    borrowed = {f"{side}_id": site.job[f"{side}_id"] for side in ("source", "target")}
    problem(site.service.post({"seeds": FILES["seeds"]}, headers=stranger, **borrowed), 404)
    assert site.service.get(site.path)["state"] == "succeeded"


def test_a_token_reads_its_job_and_does_nothing_else(site):
    own, other = (
        site.service.http.post(f"/jobs/{job}/tokens").json()["token"]
        for job in (site.job["id"], site.other)
    )
    reading = set()
    for template, operation, request in operations(site):
        if template not in OPEN:
            query = request.pop("params")
            problem(site.anyone.request(**request, params=query | {"token": other}), 403)
            reply = site.anyone.request(**request, params=query | {"token": own})
            if {"token": []} in operation.get("security", []):
                assert reply.status_code not in (401, 403, 422), (template, reply.text)
                reading.add(operation["operationId"])
            else:
                problem(reply, 403)
    assert {"export_job", "stream_events", "reconcile", "get_answer"} <= reading
    assert not {"decide", "create_token", "delete_job", "list_jobs", "cancel_job"} & reading
    compared = {"token": own, "other": site.other}
    problem(site.anyone.get(f"{site.path}/differences", params=compared), 403)
    problem(site.anyone.get(f"/alignments/{RHINE}", params={"token": own}), 403)
    problem(site.anyone.get(site.path, headers=bearer(own)), 401)


def test_a_token_expires(site):
    token = site.service.http.post(f"{site.path}/tokens?seconds=2").json()["token"]
    assert site.anyone.get(site.path, params={"token": token}).is_success
    eventually(lambda: site.anyone.get(site.path, params={"token": token}).status_code == 401, 20)


def test_submit_sends_the_key(site, tmp_path):
    graphs = EXAMPLE / "source.ttl", EXAMPLE / "target.ttl", "--out", tmp_path / "out.tsv"
    variables = {"no_proxy": "127.0.0.1"}
    refused = site.service.command("submit", site.service.url, *graphs, **variables)
    assert (refused.returncode, "KGALIGN_API_KEY" in refused.stderr) == (2, True)
    variables["KGALIGN_API_KEY"] = site.stranger
    assert site.service.command("submit", site.service.url, *graphs, **variables).returncode == 0


def test_an_owner_outlasts_their_keys_and_no_secret_is_stored(site):
    service = site.service
    token = service.http.post(f"{site.path}/tokens").json()["token"]
    for key in (site.key.split("_")[1], site.stranger):
        assert service.command("keys", "revoke", key).returncode == 0
    problem(service.http.get(site.path), 401)
    problem(site.anyone.get(site.path, params={"token": token}), 401)
    service.stop("api")
    service.start("api")
    problem(site.anyone.get(site.path), 401)
    site.key = new_key(service)
    service.http.headers.update(bearer(site.key))
    assert service.get(site.path)["state"] == "succeeded"
    listed = [
        line.split("\t")[1::2] for line in service.command("keys", "list").stdout.splitlines()
    ]
    assert listed == [["stranger", "revoked"], ["default", "revoked"], ["default", "active"]]
    kept = b"".join(path.read_bytes() for path in service.folder.rglob("*") if path.is_file())
    assert not any(secret[-20:].encode() in kept for secret in (site.key, site.stranger, token))
