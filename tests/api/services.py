"""kgalign's own processes, started as an operator would start them."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from kgalign.shipped import EXAMPLE
from tests.api.servers import eventually, free_port

LAUNCHER = Path(__file__).with_name("scripted.py")
FILES = {path.stem: (path.name, path.read_bytes()) for path in EXAMPLE.iterdir()}
ATLAS = "http://atlas.example/"


def environment(**settings):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("KGALIGN_")}
    return inherited | {f"KGALIGN_{name.upper()}": str(value) for name, value in settings.items()}


class Service:
    """With `broker_url`, an API and a worker that share no data folder; else one process."""

    def __init__(self, folder, *, launcher=(), variables=None, **settings):
        self.launcher = [*launcher, sys.executable, LAUNCHER]
        self.variables = {"HOLD": str(folder / "hold"), "PYTHONFAULTHANDLER": "1"} | (
            variables or {}
        )
        self.folder, self.settings, self.port = folder, settings, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=200, trust_env=False)
        self.production = "broker_url" in settings
        self.storage = folder / "storage" if self.production else folder / "api" / "storage"
        if self.production:
            # To kgalign this file system is as remote as S3: it works on cached copies.
            settings.setdefault("storage_url", f"dir://storage::file://{folder}")
        self.processes = {}

    @property
    def runner(self):
        """The name of the process that runs jobs."""
        return "worker" if self.production else "api"

    def __enter__(self):
        try:
            for name in dict.fromkeys([self.runner, "api"]):
                self.start(name)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.http.close()
        for name in list(self.processes):
            self.stop(name)

    def environment(self, name="api"):
        return environment(data_dir=self.folder / name, **self.settings) | self.variables

    def command(self, *arguments, **variables):
        """`kgalign`, run by the operator."""
        command, env = [*self.launcher, *arguments], self.environment() | variables
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=200)

    def start(self, name, *options, **variables):
        arguments = ["serve", "--port", str(self.port)] if name == "api" else ["worker"]
        with (self.folder / f"{name}.log").open("a") as log:
            process = self.processes[name] = subprocess.Popen(
                [*self.launcher, *arguments, *options],
                env=self.environment(name) | variables,
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
        if name == "api":
            eventually(lambda: process.poll() is not None or self._answers())
            assert process.poll() is None, (self.folder / "api.log").read_text()

    def stop(self, name, how=signal.SIGTERM):
        process = self.processes.pop(name)
        process.send_signal(how)
        try:
            return process.wait(30)
        finally:
            process.kill()

    def post(self, files=FILES, config=None, headers=None, **fields):
        data = fields | ({"config": json.dumps(config)} if config else {})
        return self.http.post("/jobs", files=files, data=data, headers=headers)

    def submit(self, *arguments, **keywords):
        reply = self.post(*arguments, **keywords)
        assert reply.status_code == 202, reply.text
        return reply.json()["id"]

    def get(self, path, **parameters):
        reply = self.http.get(path, params=parameters)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def finished(self, job):
        return self.get(f"/jobs/{job}", wait=180)

    def run(self, *arguments, **keywords):
        job = self.finished(self.submit(*arguments, **keywords))
        assert job["state"] == "succeeded", job["error"]
        return job

    def held(self, gate):
        """A job that runs until the file `gate` exists, and the id of its process."""
        job = self.submit(config={"method": "scripted", "gate": str(gate)})
        return job, self.process_of(job)

    @contextmanager
    def holding(self, key):
        """Stops whoever saves a key with this ending. Gives a function that waits for their pid."""
        hold, holder = self.folder / "hold", self.folder / "holder"
        holder.write_text("")
        (self.folder / "next").write_text(key)
        (self.folder / "next").replace(hold)
        try:
            yield lambda: int(eventually(holder.read_text))
        finally:
            hold.unlink()

    def log(self, name):
        return [json.loads(line) for line in (self.folder / f"{name}.log").read_text().splitlines()]

    def process_of(self, job, attempt=1):
        def reported():
            now = self.get(f"/jobs/{job}")
            return now["attempt"] == attempt and now["progress"]["figures"].get("pid")

        return int(eventually(reported))

    def events(self, job, **headers):
        lines = self.http.get(f"/jobs/{job}/events", headers=headers).text.splitlines()
        return [json.loads(line[5:]) for line in lines if line.startswith("data:")]

    def stored(self):
        return sorted(path for path in self.storage.rglob("*") if path.is_file())

    def clear(self):
        for kind in ("jobs", "graphs"):
            for item in self.get(f"/{kind}", limit=1000)["items"]:
                assert self.http.delete(f"/{kind}/{item['id']}").status_code == 204

    def _answers(self):
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").is_success


def problem(reply, status):
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.json()["status"] == status
    return reply.json()


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")
