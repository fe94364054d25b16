"""Telling the user what was made of a graph's files, so that a misreading shows at once."""

from kgalign.graph.report import FileReport, ReadingReport
from kgalign_cli.display import say, show_warnings

QUOTING = {'"': "cells in double quotes", "'": "cells in single quotes", "none": "quotes as text"}
LABELS_SHOWN = 5


def show_reading(part: str, report: ReadingReport) -> None:
    kind = "" if report.entity_kind == "instances" else f" (entities={report.entity_kind})"
    say(
        f"{part}: {report.entities:,} entities{kind}, {report.triples:,} triples,"
        f" {report.literals:,} literals"
    )
    for file in report.files:
        _show_file(file)
    say(f"  labels: {', '.join(report.labels[:LABELS_SHOWN]) or 'none'}")
    for heading, counts in (("not entities", report.not_entities), ("left out", report.left_out)):
        if counts:
            say(f"  {heading}: {'; '.join(f'{count:,} {why}' for why, count in counts.items())}")
    show_warnings(f"{part}: {warning}" for warning in report.warnings)


def _show_file(file: FileReport) -> None:
    details = [
        file.format,
        file.format == "delimited text" and f"delimiter {file.delimiter!r}",
        QUOTING.get(file.quote or ""),
        file.layout,
        {True: "with a header", False: "no header", None: None}[file.header],
        file.numbered_rows and "no id column, so rows are numbered from 1",
        file.id_prefix and f"ids written as {file.id_prefix}ID",
    ]
    say(f"  {file.name}: {', '.join(detail for detail in details if isinstance(detail, str))}")
    if file.layout in ("records", "neo4j"):
        say("    " + ", ".join(f"{name}: {role}" for name, role in file.columns.items()))
    for fact in file.sample[:1]:
        say(f"    first fact: {' | '.join(fact)}")
