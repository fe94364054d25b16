"""Input past each stated limit, sent to processes that have far too little memory to hold it."""

import gzip
import io
import re
import resource
import sys
import zipfile
from pathlib import Path

import pytest

from tests.api.services import FILES, Service, problem

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")

MIB = 2**20
HEADROOM, SECONDS = 1024 * MIB, 60
RDF = b'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:a="http://a.example/"'


def cap(pid):
    used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
    resource.prlimit(pid, resource.RLIMIT_DATA, (used + HEADROOM, used + HEADROOM))


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    limits = {"max_upload": "40MiB", "max_queued": 2, "max_memory": "305MB"}
    with Service(tmp_path_factory.mktemp("capped"), **limits) as service:
        job = service.run(config={"method": "scripted"})
        figures = (event["figures"] for event in service.events(job["id"]))
        cap(int(next(each["pid"] for each in figures if "pid" in each)))
        cap(service.processes["api"].pid)
        service.http.timeout, service.job = SECONDS, job["id"]
        yield service


def gigabytes(line, start=b""):
    """Four of them, in a few megabytes."""
    return gzip.compress(start) + gzip.compress(line * (4 * MIB // len(line))) * 1024


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return packed.getvalue()


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    start = f'<?xml version="1.0"?><!DOCTYPE rdf:RDF [<!ENTITY e0 "ha">{entities}]>'.encode()
    body = b'<rdf:Description rdf:about="http://a.example/1"><a:p>&e10;</a:p></rdf:Description>'
    return start + b"<rdf:RDF " + RDF + b">" + body + b"</rdf:RDF>"


TOO_MUCH = {
    "unpacked.tsv.gz": lambda: gigabytes(b"a" * 300 + b"\tb\t" + b"c" * 300 + b"\n"),
    "line.tsv.gz": lambda: gigabytes(b"x", b"a\tb\tc\n" * 10**5),
    "literal.ttl.gz": lambda: gigabytes(
        b"xxxxxxx\n", b'@prefix : <http://a.example/> .\n:a :b """'
    ),
    "columns.csv": lambda: (b"a," * 10**5 + b"\n") * 3,
    "nested.ttl": lambda: b"@prefix : <http://a.example/> .\n:a :b " + b"<<( :a :b " * 10**6,
    "nested.jsonld": lambda: b'{"@context": {}, "http://a.example/p": ' + b"[" * 10**6,
    "nested.rdf": lambda: b"<rdf:RDF " + RDF + b">" + b"<rdf:Description><a:p>" * 10**5,
    "entities.rdf": laughs,
}


def refusal(service, files):
    reply = service.post(files)
    if reply.status_code != 202:
        return reply.json()
    job = service.get(reply.headers["Location"], wait=SECONDS - 1)
    assert (job["state"], job["attempt"]) == ("failed", 1)
    return job["error"]


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_file_past_a_limit_is_refused(capped, name):
    error = refusal(capped, FILES | {"source": (name, TOO_MUCH[name]())})
    # An endless string may as well be one whose closing quotes were forgotten.
    assert (error["status"], error["part"]) == (422 if "literal" in name else 413, "source"), error


def test_a_benchmark_that_unpacks_too_far_is_refused(capped):
    files = {
        "rel_triples_1": b"a\tb\tc\n" * 2**23,
        "rel_triples_2": b"d\te\tf\n",
        "ent_links": b"a\td",
    }
    error = refusal(capped, {"dataset": ("ids.zip", zipped(files))})
    assert (error["status"], error["part"]) == (413, "dataset")


def test_too_many_decisions_are_refused(capped):
    file = gigabytes(b"reject\ta\tb\n", b"decision\tsource\ttarget\n")
    reply = capped.http.post(f"/jobs/{capped.job}/decisions/import", files={"file": file})
    assert "100,000" in problem(reply, 413)["detail"]


def test_a_request_past_a_limit_is_refused(capped):
    path, http = f"/jobs/{capped.job}/alignments", capped.http
    for config in ({"top_k": 10**9}, {"method": "rrea", "dimension": 10**9}):
        problem(capped.post(config=config), 422)
    for query in ("k=1001", "limit=1001", f"q={'a' * 2001}"):
        problem(http.get(f"{path}?{query}"), 422)
    problem(http.post(f"{path}/lookup", json={"entities": ["a"] * 1001}), 422)
    problem(http.post(f"{path}/lookup", json={"entities": ["a" * 9 * MIB]}), 413)
    nested = http.post(
        f"{path}/lookup", content="[" * MIB, headers={"Content-Type": "application/json"}
    )
    problem(nested, 400)
    problem(capped.post([("source", FILES["source"])] * 101), 400)
    problem(capped.post(FILES | {"config": ("config.json", b" " * 2 * MIB)}), 413)

    def endless():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        yield from [b"a\tb\tc\n" * MIB] * 10

    form = {"Content-Type": "multipart/form-data; boundary=x"}
    problem(http.post("/graphs", content=endless(), headers=form), 413)


def test_only_so_many_jobs_may_wait(capped, tmp_path):
    jobs = [capped.held(tmp_path / "gate")[0], capped.submit()]
    assert "limit of 2" in problem(capped.post(), 429)["detail"]
    (tmp_path / "gate").touch()
    assert [capped.finished(job)["state"] for job in jobs] == ["succeeded"] * 2


def test_a_job_that_would_not_fit_in_memory_is_refused_with_its_estimate(capped):
    chain = "".join(f"e{n}\tnext\te{n + 1}\n" for n in range(20_000))
    job = capped.finished(capped.submit({"source": ("a.tsv", chain), "target": ("b.tsv", chain)}))
    assert (job["error"]["status"], job["attempt"]) == (413, 1)
    assert re.search(r"about 0\.\d+ GB .* 40,002 entities.* has 0\.3", job["error"]["detail"])
    # Now that the graphs' sizes are known, no worker is troubled.
    assert problem(capped.post({}, based_on=job["id"]), 413)["detail"] == job["error"]["detail"]
