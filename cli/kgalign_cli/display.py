"""What the command line tells its user. All of it goes to standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kgalign.progress import Listener, Progress

if TYPE_CHECKING:
    from kgalign.alignment import Alignment
    from kgalign.evaluation.metrics import Measurement

SECONDS_BETWEEN_LINES = 2
EXAMPLES = 3


def say(line: str) -> None:
    """Users' ids may hold control characters, which a terminal would obey."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in line), file=sys.stderr)


@contextmanager
def progress() -> Iterator[Listener]:
    """A bar on a terminal. In a log, a line for each stage and then every few seconds."""
    if not sys.stderr.isatty():
        yield _line_listener()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = *bars.Progress.get_default_columns()[:3], bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("reading", total=1)
        yield lambda now: bar.update(task, description=_described(now), completed=now.fraction)


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}")


def show_result(alignment: "Alignment", measurement: "Measurement | None") -> None:
    for name, value in alignment.summary.model_dump(exclude_none=True).items():
        if name == "attributes" and value:
            say("columns compared, with the log-odds that each gives a match on average:")
            for pair in alignment.summary.attributes:
                ends = " = ".join(" / ".join(path) for path in (pair.source, pair.target))
                say(f"  {pair.weight:5.1f}  {pair.type:<11}  {ends}")
        elif isinstance(value, list) and any(isinstance(row, dict) for row in value):
            say(f"{name.replace('_', ' ')}: {len(value):,} listed, such as")
            for row in value[:EXAMPLES]:
                sign = "= inverse of" if row.get("inverse") else "="
                say(f"  {row['source']} {sign} {row['target']}")
        elif value != []:
            say(f"{name.replace('_', ' ')}: {_shown(value)}")
    if measurement and (metrics := measurement.metrics):
        say(f"{'metrics':<20}" + "".join(f"{ranking:>12}" for ranking in metrics))
        for name in metrics["final"]:
            say(f"  {name:<18}" + "".join(f"{figures[name]:>12g}" for figures in metrics.values()))
    show_warnings([*alignment.warnings, *(measurement.warnings if measurement else [])])


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, dict):
        return ", ".join(
            f"{_shown(inner)} {name.replace('_', ' ')}" for name, inner in value.items()
        )
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if type(value) is int else str(value)


def _described(now: Progress) -> str:
    return ", ".join([now.stage, *(f"{name} {value:.6g}" for name, value in now.figures.items())])


def _line_listener() -> Listener:
    stage, due = "", 0.0

    def listener(now: Progress) -> None:
        nonlocal stage, due
        if now.stage != stage or time.monotonic() >= due:
            stage, due = now.stage, time.monotonic() + SECONDS_BETWEEN_LINES
            say(f"{now.fraction:4.0%} {_described(now)}")

    return listener
