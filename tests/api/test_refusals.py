import pytest

from tests.api.services import FILES, problem

WITHOUT_SOURCE = {part: file for part, file in FILES.items() if part != "source"}


@pytest.mark.parametrize(
    ("files", "fields", "part", "advice"),
    [
        (WITHOUT_SOURCE, {}, "source", "source_id"),
        (WITHOUT_SOURCE, {"source": "graph.ttl"}, "source", "source=@FILE"),
        (FILES, {"source_id": "0" * 32}, "source", "either"),
        (FILES | {"seed": FILES["seeds"]}, {}, "seed", "Did you mean 'seeds'"),
        ([*FILES.items(), ("seeds", FILES["seeds"])], {}, "seeds", "only once"),
        (FILES | {"target": ("empty.ttl", b"")}, {}, "target", "empty"),
        (FILES, {"config": "{top_k: 3}"}, "config", "not JSON"),
        (FILES, {"config": "[" * 100_000}, "config", "not JSON"),
        (FILES, {"config": "[]"}, "config", "JSON object"),
        (FILES, {"config": '{"topk": 3}'}, "config", "Did you mean 'top_k'"),
        (FILES | {"config": ("config.json", '{"method": "evidense"}')}, {}, "config", "'evidence'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_at_once_and_leaves_nothing(embedded, files, fields, part, advice):
    refusal = problem(embedded.http.post("/jobs", files=files, data=fields), 422)
    assert refusal["part"] == part
    assert advice in refusal["cause"]
    assert (embedded.get("/jobs")["items"], embedded.stored()) == ([], [])


def test_unknown_ids_are_not_found(service):
    for path in (
        "/jobs/7",
        "/jobs/%00/export",
        f"/graphs/{'0' * 32}",
        "/alignments/x?job=y",
        "/no",
    ):
        problem(service.http.get(path), 404)
    assert problem(service.post(WITHOUT_SOURCE, source_id="gone"), 404)["part"] == "source_id"
    assert service.stored() == []


def test_an_upload_past_the_limit_is_refused_with_or_without_a_length(embedded):
    request = embedded.http.build_request("POST", "/graphs", files={"file": b"a\tb\tc\n" * 2**22})
    assert "limit" in problem(embedded.http.send(request), 413)["detail"]
    headers = {"Content-Type": request.headers["Content-Type"]}
    problem(embedded.http.post("/graphs", content=iter([request.read()]), headers=headers), 413)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example:8000"},
        {"Origin": "https://page.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_web_page_cannot_reach_the_service(embedded, headers):
    assert problem(embedded.post(headers=headers), 403)["part"] in headers
    problem(embedded.http.get("/jobs", headers=headers), 403)


def test_the_services_own_pages_can(embedded):
    for host in (f"localhost:{embedded.port}", "[::1]:8000"):
        headers = {"Host": host, "Origin": f"http://{host}"}
        assert embedded.http.get("/jobs", headers=headers).status_code == 200
