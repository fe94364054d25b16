"""S3, a full disk, deletion and backups."""

import os
import re
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy import select, update

from kgalign.store.deployment import Deployment
from kgalign.store.store import Store
from kgalign.store.tables import jobs, queue
from tests.api.servers import S3, MissingServerError, eventually, program, required
from tests.api.services import ATLAS, FILES, Service, problem

DOCS = Path(__file__).parents[2] / "docs" / "operations.md"
SECRET = "Zanzibar-under-the-sea"
MARKED = FILES | {
    "source": ("source.ttl", FILES["source"][1] + f":{SECRET} v:country :Italy .\n".encode())
}


def holding_secret(folder):
    def holds(path):
        with suppress(OSError):
            return SECRET.encode() in path.read_bytes()

    return list(filter(holds, folder.rglob("*")))


def decide_on_secret(service, job):
    decision = {"decision": "dangling", "source": f"{ATLAS}{SECRET}"}
    assert service.http.post(f"/jobs/{job}/decisions", json=decision).is_success


def export(service, job):
    return service.http.get(f"/jobs/{job}/export").raise_for_status().text


def test_deleting_leaves_no_trace_in_the_data_folder(embedded):
    job = embedded.run(MARKED)["id"]
    decide_on_secret(embedded, job)
    assert len(holding_secret(embedded.folder)) >= 4
    embedded.clear()
    assert holding_secret(embedded.folder) == []


def test_processes_that_share_only_s3_work_together(postgres, redis, tmp_path, monkeypatch):
    with required(S3) as s3:
        for name, value in s3.variables.items():
            monkeypatch.setenv(name, value)
        files = s3.files()
        files.mkdir("bucket")
        shared = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
        with Service(tmp_path, storage_url=s3.url, lease_seconds=3, **shared) as service:
            assert service.get("/readyz") == {"status": "ok"}
            job = service.run(MARKED, {"method": "scripted"})["id"]
            assert f"bucket/kgalign/jobs/{job}/1/alignment.arrow" in files.find("bucket")
            assert service.get(f"/alignments/{ATLAS}Rhine")["verdict"] == "matched"
            log = service.http.get(f"/jobs/{job}/artifacts/workspace/logs/starts.txt")
            assert log.text == "started\n"
            assert all(holding_secret(tmp_path / name) for name in ("api", "worker"))
            service.clear()
            assert files.find("bucket") == []
            eventually(lambda: not holding_secret(tmp_path), 20)


@contextmanager
def small_disk(folder):
    """A command prefix under which the folder is a disk of 8 MB, and a path to that from here."""
    folder.mkdir(parents=True)
    mounting = ["sh", "-c", 'mount -t tmpfs -o size=8m none "$0" && echo && exec cat', folder]
    command = [required(program, "unshare"), "--map-root-user", "--mount", *mounting]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            required(_no_mount)
        entering = ["nsenter", f"--target={holder.pid}", "--user", "--mount"]
        yield [*entering, "--preserve-credentials"], Path(f"/proc/{holder.pid}/root{folder}")


def _no_mount():
    raise MissingServerError("This user may not mount a small disk in a namespace of their own.")


def fill(disk, leaving):
    with (disk / "filler").open("ab", buffering=0) as filler:
        with suppress(OSError):
            while filler.write(bytes(4096)):
                pass
        filler.truncate(filler.tell() - leaving)


@pytest.mark.parametrize("deployment", ["embedded", "production"])
def test_a_full_disk_loses_nothing_and_passes(deployment, request, tmp_path):
    """In embedded mode the database is on that disk too."""
    settings = {"lease_seconds": 2}
    if deployment == "production":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
        settings["broker_url"] = request.getfixturevalue("redis").new_database()
        settings["storage_url"] = tmp_path / "api" / "storage"
    with (
        small_disk(tmp_path / "api") as (launcher, disk),
        Service(tmp_path, launcher=launcher, **settings) as service,
    ):
        done = service.run()["id"]
        expected = export(service, done)
        with service.holding("1/alignment.arrow") as holder:
            job = service.submit()
            holder()
            fill(disk, leaving=2**20)
            large = FILES | {"source": ("large.tsv", b"a\tb\tc\n" * 2**19)}
            problem(service.post(large), 503)
            assert not list(disk.rglob("large.tsv"))
            fill(disk, leaving=0)
        eventually(lambda: "could not use its storage" in str(service.log(service.runner)))
        assert export(service, done) == expected
        (disk / "filler").unlink()
        assert service.finished(job)["state"] == "succeeded"
        assert export(service, job) == expected
        assert len(service.get("/jobs")["items"]) == 2


def lapse_leases(store):
    """As a minute's wait would. Gives the jobs that had them."""
    with store.database.writing() as connection:
        ids = connection.scalars(update(queue).values(leased_until=0).returning(queue.c.id)).all()
        return connection.execute(select(jobs).where(jobs.c.id.in_(ids))).mappings().all()


@pytest.mark.parametrize("deployment", ["embedded", "production"])
def test_the_documented_backup_of_a_running_service_restores(deployment, request, tmp_path):
    scripts = dict(re.findall(r"```sh\n# (.*?)\n(.*?)```", DOCS.read_text(), re.S))
    required(program, "rsync" if deployment == "production" else "sqlite3")

    def shell(title, **variables):
        env = os.environ | {name: str(value) for name, value in variables.items()}
        subprocess.run(["sh", "-ec", scripts[title]], env=env, cwd=tmp_path, check=True)

    live = request.getfixturevalue(f"shared_{deployment}")
    live.clear()
    done = live.run(MARKED)["id"]
    decide_on_secret(live, done)
    expected, (running, _) = export(live, done), live.held(tmp_path / "gate")
    (folder := tmp_path / "restored").mkdir()
    settings = {"lease_seconds": 2}
    if deployment == "embedded":
        shell("Back up an embedded service", DATA=live.folder / "api")
        shell("Restore an embedded service", DATA=folder / "api")
    else:
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
        settings["broker_url"] = request.getfixturevalue("redis").new_database()
        old, new = (
            each["database_url"].replace("+psycopg", "") for each in (live.settings, settings)
        )
        shell("Back up a production service", DATABASE=old, STORAGE=live.storage)
        shell("Restore a production service", DATABASE=new, STORAGE=folder / "storage")
    (tmp_path / "gate").touch()
    live.finished(running)
    live.clear()
    with closing(Store(Deployment.model_construct(data_dir=folder / "api", **settings))) as store:
        assert [job["state"] for job in lapse_leases(store)] == ["running"]
    with Service(folder, **settings) as restored:
        assert export(restored, done) == expected
        assert restored.finished(running)["state"] == "succeeded"
