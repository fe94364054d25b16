"""`kgalign align`: the engine, with no server or database."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from kgalign.startup import keep_pandas_out
from kgalign_cli.options import parse_assignments

if TYPE_CHECKING:
    from kgalign.config import Config

Files = list[Path] | None
INPUT, OUTPUT = "More input", "Output"


def align(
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
    """Align two graphs and write an export of the answers."""
    keep_pandas_out()
    from kgalign.config import parse_config
    from kgalign.formats.exports import ExportInput, ExportOptions, export, find_export
    from kgalign.settings import checked
    from kgalign_cli import display
    from kgalign_cli.output import check_output, write_output

    config = parse_config(parse_assignments(assignments or [], method))
    find_export(format)
    filters = {"side": side, "verdict": verdict, "min_probability": min_probability}
    filters |= {"source_base": source_base, "target_base": target_base}
    options = checked(ExportOptions, {k: v for k, v in filters.items() if v is not None})
    graphs = {
        "source": ([source, *(source_file or [])], source_attributes or []),
        "target": ([target, *(target_file or [])], target_attributes or []),
    }
    lists = {"seeds": seeds, "gold": gold}
    lists |= {"dangling_source": dangling_source, "dangling_target": dangling_target}
    inputs = [path for groups in graphs.values() for group in groups for path in group]
    check_output(out, [*inputs, *filter(None, lists.values())])

    with display.progress() as listener:
        read = _read(graphs, lists, config)
        from kgalign import pipeline

        for part in graphs:
            display.show_reading(part, read[part].report)
        truth = [read[part] for part in ("gold", "dangling_source", "dangling_target")]
        if measuring := any(given is not None for given in truth):
            from kgalign.evaluation.metrics import measure
            from kgalign.evaluation.truth import resolve_truth

            resolve_truth(read["source"], read["target"], *truth)
        alignment = pipeline.align(
            read.pop("source"),
            read.pop("target"),
            read["seeds"],
            listener=listener,
            **config.settings.model_dump(exclude_unset=True),
        )
    both = alignment.source.graph, alignment.target.graph
    answers = ExportInput(alignment.batches, lambda: both, lambda: read["gold"])
    write_output(out, export(format, answers, options))
    display.show_result(alignment, measure(alignment, *truth) if measuring else None)


def _read(
    graphs: dict[str, tuple[list[Path], list[Path]]],
    lists: dict[str, Path | None],
    config: "Config",
) -> dict[str, Any]:
    """Each part as read, or None. The method loads meanwhile, as readers leave Python idle."""
    from kgalign.formats.reading import read_graph, read_ids, read_links
    from kgalign.methods.registry import find_method

    read: dict[str, Any] = dict.fromkeys(lists)
    for part, path in lists.items():
        if path:
            reader = read_ids if part.startswith("dangling") else read_links
            read[part] = reader(path, part, **dict(config.reading(part)))
    with ThreadPoolExecutor() as pool:
        reading = {
            part: pool.submit(
                read_graph, *paths, attributes=attributes, part=part, **dict(config.reading(part))
            )
            for part, (paths, attributes) in graphs.items()
        }
        find_method(config.settings.method).load()
        return read | {part: graph.result() for part, graph in reading.items()}
