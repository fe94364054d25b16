import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from kgalign.shipped import EXAMPLE
from tests.api.services import ATLAS, FILES, problem

ROOT = Path(__file__).parents[2]
SCHEMAS = ROOT.parent / "shared" / "standards" / "reconciliation"


@pytest.fixture
def run(tmp_path):
    """Runs a command among the example's files, with this environment's programs."""
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    imports = os.pathsep.join([".", os.environ.get("PYTHONPATH", ".")])
    env = os.environ | {"PATH": path, "PYTHONPATH": imports, "no_proxy": "127.0.0.1"}

    def run(*command, status=0):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def test_the_docs_commands_work(embedded, run, tmp_path):
    scripts = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.S)
    assert len(scripts) == 2
    for script in scripts:
        run("sh", "-ec", script.replace("http://127.0.0.1:8000", embedded.url))
        assert f"{ATLAS}Rhine\t" in (tmp_path / "links.tsv").read_text()
        (tmp_path / "links.tsv").unlink()


def test_a_generated_client_uploads_polls_pages_and_exports(embedded, run, tmp_path):
    document = f"{embedded.url}/openapi.json"
    run(
        "openapi-python-client",
        "generate",
        "--url",
        document,
        "--meta",
        "none",
        "--fail-on-warning",
    )
    example = ["python", ROOT / "examples" / "generated_client.py", embedded.url]
    lines = run(*example, "source.ttl", "target.ttl", "seeds.tsv").stdout.splitlines()
    assert len(set(lines)) == 115
    assert f"{ATLAS}Rhine\t" in (tmp_path / "links.tsv").read_text()
    (tmp_path / "empty.ttl").touch()
    refused = run(*example, "empty.ttl", "target.ttl", "seeds.tsv", status=1)
    assert refused.stderr.startswith("422: source")


def test_schemathesis_finds_no_fault(embedded, run, tmp_path):
    job = embedded.run()
    (tmp_path / "schemathesis.toml").write_text(f"""
        [[operations]]
        include-path-regex = "^/jobs/"
        exclude-method = "DELETE"
        parameters = {{ "path.id" = "{job["id"]}" }}

        [checks]
        # A schema cannot say whether a file's contents are a graph.
        positive_data_acceptance.expected-statuses = ["2xx", "404", "409", "422"]
    """)
    options = ["--max-examples", "15", "--seed", "0", "--phases", "coverage,fuzzing"]
    run("schemathesis", "run", f"{embedded.url}/openapi.json", *options)


def test_the_docs_page_needs_no_other_site(embedded):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', embedded.http.get("/docs").text)
    assert len(addresses) == 3
    assert all(embedded.http.get(f"/{address}").is_success for address in addresses)


def test_methods_come_with_their_settings(embedded):
    methods = {method["name"]: method for method in embedded.get("/methods")["items"]}
    settings = methods["evidence"]["settings"]["properties"]
    assert (settings["method"]["default"], settings["top_k"]["default"]) == ("evidence", 10)


@pytest.fixture
def reconciling(embedded):
    twin = (
        b':Lyon rdfs:label "Lyon"@en . :Lyons a v:City; rdfs:label "Lyon"@en; v:country :Italy .\n'
    )
    job = embedded.run(FILES | {"source": ("source.ttl", FILES["source"][1] + twin)})
    path = f"/jobs/{job['id']}/reconcile/source"
    asked = {"id": f"{ATLAS}Rhine", "label": "rhone", "twins": "Lyon", "none": "Atlantis"}
    queries = json.dumps({key: {"query": query, "limit": 3} for key, query in asked.items()})
    replies = embedded.http.post(path, data={"queries": queries}).json()
    assert embedded.get(path, queries=queries) == replies
    with_long = json.dumps(json.loads(queries) | {"long": {"query": "x" * 5000}})
    answered = embedded.http.post(path, data={"queries": with_long}).json()
    assert answered == replies | {"long": {"result": []}}
    assert problem(embedded.http.post(path, data={"queries": "[]"}), 422)["part"] == "queries"
    return embedded.get(path), replies


def test_a_job_reconciles_ids_and_labels(reconciling):
    firsts = {
        k: [(c["name"], c["match"]) for c in r["result"][:1]] for k, r in reconciling[1].items()
    }
    assert firsts == {
        "id": [("Rhin", True)],
        "label": [("Rhône", True)],
        "twins": [("Lyon", False)],
        "none": [],
    }


@pytest.mark.skipif(not SCHEMAS.exists(), reason="The protocol's schemas are not at hand.")
def test_reconciliation_follows_the_protocols_schemas(reconciling):
    manifest, results, type_ = (
        json.loads((SCHEMAS / f"{name}.json").read_text())
        for name in ("manifest", "reconciliation-result-batch", "type")
    )
    # In place of a reference, which the validator would fetch.
    manifest["properties"]["defaultTypes"]["items"] = type_
    for reply, schema in zip(reconciling, (manifest, results), strict=True):
        jsonschema.Draft7Validator(schema).validate(reply)
