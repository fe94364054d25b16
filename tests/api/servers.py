"""A Postgres and a Redis of the tests' own, which may be stopped and started again."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis


class MissingServerError(Exception):
    pass


def required(find, *arguments):
    """What `find` gives. If a program is missing the test is skipped, or in CI fails."""
    try:
        return find(*arguments)
    except MissingServerError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def eventually(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.03)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    # Debian keeps Postgres's programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [Path(sys.executable).parent, Path(sys.prefix, "tools", "bin"), *os.get_exec_path()]
    found = shutil.which(name, path=os.pathsep.join(map(str, [*folders, *debian])))
    if not found:
        raise MissingServerError(f"{name} is not installed. docs/operations.md says how to get it.")
    return Path(found).resolve() if name in ("initdb", "postgres") else found


class Server:
    stop_signal = signal.SIGTERM

    def __init__(self, command, user=None):
        self.user, self.port, self.command = user, free_port(), command
        self.folder = tempfile.mkdtemp(prefix="kgalign-test-")
        if user:
            shutil.chown(self.folder, user)

    def spawn(self, *command):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(list(map(str, command)), user=self.user, cwd=self.folder, **quiet)

    def start(self):
        self.process = self.spawn(self.command, *self.arguments())
        eventually(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, f"{self.command} did not start."

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    stop_signal = signal.SIGINT

    def __init__(self, fsync="on"):
        self.fsync = fsync
        # Postgres refuses to run as root.
        super().__init__(program("postgres"), "nobody" if os.geteuid() == 0 else None)
        options = ["-D", "data", "-U", "kgalign", "-A", "trust", "-E", "UTF8", "--no-sync"]
        assert self.spawn(program("initdb"), *options, "--locale=C").wait() == 0

    def arguments(self):
        return ["-D", "data", "-p", self.port, "-h", "127.0.0.1", "-k", "", f"--fsync={self.fsync}"]

    def connect(self):
        address = {"host": "127.0.0.1", "port": self.port, "user": "kgalign", "dbname": "postgres"}
        return psycopg.connect(**address, autocommit=True)

    def answers(self):
        with suppress(psycopg.OperationalError), self.connect():
            return True

    def new_database(self):
        name = f"kgalign_{secrets.token_hex(4)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql+psycopg://kgalign@127.0.0.1:{self.port}/{name}"


class Redis(Server):
    def __init__(self):
        super().__init__(program("redis-server"))
        self.databases = 0

    def arguments(self):
        return ["--port", self.port, "--bind", "127.0.0.1", "--save", "", "--databases", 256]

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return redis.Redis("127.0.0.1", self.port).ping()

    def new_database(self):
        self.databases += 1
        return f"redis://127.0.0.1:{self.port}/{self.databases}"


class S3(Server):
    """SeaweedFS, with one bucket and one pair of credentials."""

    stop_signal = signal.SIGKILL
    url = "s3://bucket/kgalign"

    def __init__(self):
        super().__init__(program("weed"))
        self.key, self.secret = "kgalign", secrets.token_hex(16)
        self.endpoint = f"http://127.0.0.1:{self.port}"
        credentials = [{"accessKey": self.key, "secretKey": self.secret}]
        user = {
            "name": "kgalign",
            "credentials": credentials,
            "actions": ["Admin", "Read", "Write"],
        }
        Path(self.folder, "s3.json").write_text(json.dumps({"identities": [user]}))
        names = ["master.port", "volume.port", "filer.port"]
        names += [f"{name}.grpc" for name in (*names, "s3.port")]
        self.ports = [f"-{name}={free_port()}" for name in names]
        self.variables = {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self.key,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }

    def arguments(self):
        local = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.peers=none"]
        storage = ["-dir=.", "-master.volumeSizeLimitMB=64", "-volume.max=32"]
        s3 = ["-s3", f"-s3.port={self.port}", "-s3.config=s3.json", "-s3.port.iceberg=0"]
        return ["server", "-master.telemetry=false", *local, *storage, *s3, *self.ports]

    def files(self):
        """Needs `variables` in this process's environment."""
        import s3fs

        return s3fs.S3FileSystem(use_listings_cache=False, skip_instance_cache=True)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
