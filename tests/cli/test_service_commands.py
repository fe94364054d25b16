import socket
import subprocess
import sys
from pathlib import Path

import pytest

from kgalign.shipped import EXAMPLE
from tests.api.services import environment

GRAPHS = [EXAMPLE / "source.ttl", EXAMPLE / "target.ttl", "--seeds", EXAMPLE / "seeds.tsv"]


@pytest.fixture
def kgalign(tmp_path):
    def kgalign(*arguments, **settings):
        return subprocess.run(
            [Path(sys.executable).with_name("kgalign"), *arguments],
            cwd=tmp_path,
            env=environment(data_dir=tmp_path / "data", **settings) | {"no_proxy": "127.0.0.1"},
            capture_output=True,
            text=True,
            timeout=300,
        )

    return kgalign


def test_the_demo_aligns_the_example_and_touches_no_configured_service(kgalign, tmp_path):
    done = kgalign("demo", database_url=f"sqlite:///{tmp_path}/production.db")
    assert (done.returncode, done.stderr) == (0, "")
    assert ["Rhine", "matched", "Rhin"] in [line.split()[:3] for line in done.stdout.splitlines()]
    assert list(tmp_path.iterdir()) == []


def test_submit_saves_what_align_does(kgalign, embedded, tmp_path):
    options = [*GRAPHS, "--gold", EXAMPLE / "gold.tsv", "--set", "top_k=2", "--side", "target"]
    submitted = kgalign("submit", embedded.url, *options, "--out", "served.tsv")
    assert submitted.returncode == 0, submitted.stderr
    assert "hits1" in submitted.stderr
    assert kgalign("align", *options, "--out", "local.tsv").returncode == 0
    assert (tmp_path / "served.tsv").read_text() == (tmp_path / "local.tsv").read_text()


def test_both_commands_take_a_benchmark_and_decisions(
    kgalign, embedded, benchmark_folder, tmp_path
):
    links = (benchmark_folder / "721_5fold/2/test_links").read_text().split()
    rows = f"Note;Decision;Source;Target\nodd;Accept;{links[0]};{links[3]}\n;;{links[2]};\n"
    (tmp_path / "decisions.csv").write_text(rows, "utf-8-sig")
    options = ["--dataset", benchmark_folder, "--split", "2", "--decisions", "decisions.csv"]
    for command in (["align"], ["submit", embedded.url]):
        done = kgalign(*command, *options, "--format", "links", "--out", f"{command[0]}.tsv")
        assert (done.returncode, "hits1" in done.stderr) == (0, True), done.stderr
    saved = (tmp_path / "align.tsv").read_text()
    assert saved == (tmp_path / "submit.tsv").read_text()
    assert (saved.count("\tseed"), saved.count("\treviewed")) == (80, 1)
    assert f"{links[0]}\t{links[3]}\t1.00000\treviewed" in saved


def test_submit_reports_a_refusal_and_writes_nothing(kgalign, embedded, tmp_path):
    done = kgalign("submit", embedded.url, *GRAPHS, "--set", "topk=2", "--out", "out.tsv")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Did you mean 'top_k'" in done.stderr
    assert not (tmp_path / "out.tsv").exists()


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["keys", "revoke", "0000"], {}, "no such key"),
        (["serve", "--port", "0"], {"database_url": "nonsense"}, "KGALIGN_DATABASE_URL"),
        (["serve", "--port", "0"], {"max_upload": "plenty"}, "KGALIGN_MAX_UPLOAD"),
        (["worker"], {}, "KGALIGN_BROKER_URL"),
    ],
)
def test_a_mistake_is_one_line(kgalign, arguments, settings, message):
    done = kgalign(*arguments, **settings)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert message in done.stderr


def test_an_address_that_cannot_serve_is_one_line(kgalign):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        submitted = kgalign("submit", f"http://{address}", *GRAPHS, "--out", "out.tsv")
        no_scheme = kgalign("worker", broker_url=address)
    for done, message in ((submitted, "No service answers"), (no_scheme, "KGALIGN_BROKER_URL")):
        assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
        assert message in done.stderr
