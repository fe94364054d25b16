"""`kgalign submit`: the same as `kgalign align`, run by a service."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kgalign_cli.align import INPUT, OUTPUT, Files
from kgalign_cli.options import parse_assignments


def submit(
    url: Annotated[str, Argument(help="The service, such as http://127.0.0.1:8000.")],
    source: Annotated[Path, Argument(help="The source graph: RDF, triples or records.")],
    target: Annotated[Path, Argument(help="The target graph.")],
    out: Annotated[Path, Option(help="Where to write the export, or - for standard output.")],
    seeds: Annotated[Path | None, Option(help="Links that are already known.")] = None,
    gold: Annotated[Path | None, Option(help="Links to measure against.")] = None,
    method: Annotated[str | None, Option(help="The method; auto by default.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting, such as top_k=5. Repeatable."),
    ] = None,
    dangling_source: Annotated[
        Path | None, Option(help="Source ids with no counterpart, to measure against.")
    ] = None,
    dangling_target: Annotated[Path | None, Option(help="The same for the target.")] = None,
    source_file: Annotated[
        Files, Option(help="Another file of the source graph. Repeatable.", rich_help_panel=INPUT)
    ] = None,
    target_file: Annotated[
        Files, Option(help="The same for the target.", rich_help_panel=INPUT)
    ] = None,
    source_attributes: Annotated[
        Files, Option(help="A table of source id, attribute, literal.", rich_help_panel=INPUT)
    ] = None,
    target_attributes: Annotated[
        Files, Option(help="The same for the target.", rich_help_panel=INPUT)
    ] = None,
    format: Annotated[
        str,
        Option(
            help="candidates, links, csv, sameas, sssom, alignment, parquet or neo4j.",
            rich_help_panel=OUTPUT,
        ),
    ] = "candidates",
    side: Annotated[
        str | None, Option(help="Only source or target answers.", rich_help_panel=OUTPUT)
    ] = None,
    verdict: Annotated[
        str | None, Option(help="Only matched, dangling or uncertain.", rich_help_panel=OUTPUT)
    ] = None,
    min_probability: Annotated[
        float | None, Option(help="Only what is at least this likely.", rich_help_panel=OUTPUT)
    ] = None,
    source_base: Annotated[
        str | None, Option(help="Makes IRIs of source ids that are not.", rich_help_panel=OUTPUT)
    ] = None,
    target_base: Annotated[
        str | None, Option(help="The same for the target.", rich_help_panel=OUTPUT)
    ] = None,
) -> None:
    """Have a service align two graphs, and save an export. Ctrl-C cancels the job."""
    from kgalign.formats.exports import ExportOptions, find_export
    from kgalign.settings import checked
    from kgalign_cli import display
    from kgalign_cli.client import ServiceError, connected
    from kgalign_cli.output import check_output, write_output

    config = parse_assignments(assignments or [], method)
    find_export(format)
    filters = {"side": side, "verdict": verdict, "min_probability": min_probability}
    filters |= {"source_base": source_base, "target_base": target_base}
    filters = {name: value for name, value in filters.items() if value is not None}
    checked(ExportOptions, filters)
    parts: dict[str, list[Path | None]] = {
        "source": [source, *(source_file or [])],
        "target": [target, *(target_file or [])],
        "source_attributes": [*(source_attributes or [])],
        "target_attributes": [*(target_attributes or [])],
        "seeds": [seeds],
        "gold": [gold],
        "dangling_source": [dangling_source],
        "dangling_target": [dangling_target],
    }
    files = [(part, path) for part, paths in parts.items() for path in paths if path]
    check_output(out, [path for _, path in files])
    try:
        with connected(url) as client:
            id_ = client.submit(files, config)
            display.say(f"job: {id_}")
            try:
                with display.progress() as listener:
                    job = client.follow(id_, listener)
            except KeyboardInterrupt:
                client.cancel(id_)
                raise
            write_output(out, client.export(id_, filters | {"format": format}))
    except ServiceError as error:
        display.say(f"kgalign: {error}")
        sys.exit(1)
    for side in ("source", "target"):
        counts = job["summary"][side]
        display.say(f"{side}: " + ", ".join(f"{counts[name]:,} {name}" for name in counts))
    for name, value in (job["metrics"] or {}).items():
        display.say(f"  {name:<18}{value:>12g}")
    for warning in job["warnings"]:
        display.say(f"warning: {warning}")
