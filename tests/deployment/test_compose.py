"""There may be no Docker engine, so the files are checked, and their commands run as processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from tests.api.servers import eventually, free_port, program, required
from tests.api.services import FILES, problem

ROOT = Path(__file__).parents[2]


@pytest.fixture
def compose(tmp_path):
    """Away from the repository, whose .env is the developer's."""
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    command = [
        required(program, "docker-compose"),
        "--profile",
        "gpu",
        "config",
        "--format",
        "json",
    ]
    return lambda **env: subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True
    )


@pytest.fixture
def services(compose):
    done = compose(POSTGRES_PASSWORD="a/p@ss")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def test_there_is_no_default_password(compose):
    done = compose()
    assert (done.returncode, "POSTGRES_PASSWORD" in done.stderr) == (1, True)


def test_only_the_api_is_published_and_only_on_loopback(services):
    ports = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert [(name, p["host_ip"]) for name in ports for p in ports[name]] == [("api", "127.0.0.1")]


def test_every_service_is_watched_and_none_is_root(services):
    for name, service in services.items():
        assert name == "migrate" or service["healthcheck"]["test"]
        if "build" in service:
            assert "\nUSER 10001\n" in (ROOT / service["build"]["dockerfile"]).read_text()
        else:
            assert service["user"] == name
    assert [name for name in services if services[name].get("profiles") == ["gpu"]] == [
        "gpu-worker"
    ]


def test_the_dockerfiles_pass_hadolint():
    command = [required(program, "hadolint"), "Dockerfile", "Dockerfile.gpu"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_same_commands_and_environment_serve_a_job(services, postgres, redis, tmp_path):
    port = free_port()
    (tmp_path / "scratch").mkdir()
    places = {
        "postgresql+psycopg://kgalign@postgres:5432/kgalign": postgres.new_database(),
        "redis://redis:6379/0": redis.new_database(),
        "/storage": f"{tmp_path}/storage",
        "/scratch": f"{tmp_path}/scratch",
    }
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def spawn(name, command=None):
        given = services[name]["environment"]
        env = {key: places.get(value, value) for key, value in given.items() if value is not None}
        env |= {"PATH": path, "KGALIGN_DATA_DIR": f"{tmp_path}/{name}"}
        words = [word.replace("8000", str(port)) for word in command or services[name]["command"]]
        return subprocess.Popen(words, env=env, stdout=subprocess.PIPE, text=True)

    def run(name, command=None):
        with spawn(name, command) as process:
            return process.communicate()[0].strip(), process.returncode

    def healthy(name):
        return run(name, services[name]["healthcheck"]["test"][1:])[1] == 0

    def answers():
        with suppress(httpx.TransportError):
            return http.get("/healthz")

    with ExitStack() as stack:
        http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=200, trust_env=False)
        stack.enter_context(http)
        assert run("migrate")[1] == 0
        stack.callback((api := stack.enter_context(spawn("api"))).kill)
        assert not healthy("worker")
        eventually(answers)
        assert healthy("api")
        # It listens beyond loopback, so it is closed even before it has a key.
        problem(http.get("/jobs"), 401)
        http.headers["Authorization"] = f"Bearer {run('api', ['kgalign', 'keys', 'create'])[0]}"
        reply = http.post("/jobs", files=FILES)
        assert "No live worker" in reply.json()["warnings"][0]
        stack.callback((worker := stack.enter_context(spawn("worker"))).kill)
        job = http.get(reply.headers["Location"], params={"wait": 180}).json()
        assert job["state"] == "succeeded"
        assert not any("worker" in warning for warning in job["warnings"])
        assert healthy("worker")
        for process in (worker, api):
            process.terminate()
        assert [process.wait(30) for process in (worker, api)] == [0, 0]


@pytest.mark.parametrize("name", ["Dockerfile", "Dockerfile.gpu"])
def test_the_images_python_step_runs(name):
    [script] = re.findall(r'^RUN python -c "(.*)"$', (ROOT / name).read_text(), re.MULTILINE)
    subprocess.run([sys.executable, "-c", script], check=True)
