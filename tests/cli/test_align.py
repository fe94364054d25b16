import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from kgalign.evaluation.generator import generate
from kgalign_cli.main import main
from kgalign_cli.output import write_output
from tests.core.graphs import words

SCORE = Path(__file__).parents[3] / "shared/bin/score"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    generate(600).write(tmp_path)
    monkeypatch.chdir(tmp_path)
    graphs = [next(tmp_path.glob(f"{side}.*")).name for side in ("source", "target")]

    def run(options):
        command = ["kgalign", "align", *graphs, "--seeds", "seeds.tsv", *options.split()]
        monkeypatch.setattr(sys, "argv", command)
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().err

    return run


@pytest.mark.skipif(not SCORE.exists(), reason="needs the independent scorer")
def test_metrics_agree_with_the_independent_scorer(run):
    dangling = "--dangling-source dangling_source.txt --dangling-target dangling_target.txt"
    status, shown = run(f"--gold gold.tsv {dangling} --out out.tsv")
    table = shown[shown.index("metrics") :].splitlines()
    ours = {name: float(value) for name, value in (x.split() for x in table if x[:2] == "  ")}
    theirs = json.loads(subprocess.check_output([sys.executable, SCORE, ".", "out.tsv"]))
    assert status == 0
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1.1e-4)
    assert ours["closed_hits1"] >= ours["hits1"] > 0


def test_a_complete_gold_judges_every_match(run):
    assert re.search(r"unjudged_matches +[1-9]", run("--gold seeds.tsv --out o")[1])
    shown = run("""--gold seeds.tsv --gold-complete --set quote=" --out o""")[1]
    assert re.search(r"unjudged_matches +0\n", shown)


def test_gold_leaves_the_answers_alone(run):
    assert run("--out one.tsv")[0] == run("--gold gold.tsv --out two.tsv")[0] == 0
    assert Path("one.tsv").read_bytes() == Path("two.tsv").read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--set topk=3 --out o", "Did you mean 'top_k'"),
        ("--dataset . --out o", "either a source and a target, or --dataset"),
        ("--set top_k --out o", "KEY=VALUE"),
        ("--format link --out o", "Did you mean 'links'"),
        ("--out missing/o", "no folder"),
        ("--out seeds.tsv", "one of the inputs"),
        ("--gold missing.tsv --out o", "gold: Cannot read"),
    ],
)
def test_a_mistake_is_one_line_before_any_work(options, cause, run):
    status, shown = run(options)
    assert (status, len(shown.splitlines())) == (2, 1)
    assert cause in shown


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (out := tmp_path / "out").write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_output(out, (b"x" * (1 // n) for n in (1, 0)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_settings_for_columns_add_up_and_the_columns_are_shown(tmp_path, monkeypatch, capsys):
    rows = [f"{i},{name},{1900 + i}-05-20,{name[::-1]},{i * 7}" for i, name in enumerate(words(40))]
    for side, born in (("a", "dob"), ("b", "born")):
        (tmp_path / f"{side}.csv").write_text("\n".join([f"id,name,{born},note,rank", *rows]))
    monkeypatch.chdir(tmp_path)
    settings = "--set ignore=note --set ignore=rank --set columns=dob=born --set must_agree=dob"
    monkeypatch.setattr(sys, "argv", f"kgalign align a.csv b.csv {settings} --out o.tsv".split())
    with pytest.raises(SystemExit):
        main()
    shown = capsys.readouterr().err.partition("columns compared")[2].splitlines()[1:]
    assert {tuple(line.split()[1:]) for line in shown} == {
        ("text", "name", "=", "name"),
        ("date", "dob", "=", "born"),
    }
