"""`kgalign align`: the engine, with no server or database."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from kgalign.startup import keep_pandas_out, start_numba
from kgalign_cli.order import Order, taking_order

if TYPE_CHECKING:
    from kgalign.answer import Side
    from kgalign.config import Config
    from kgalign.graph.graph import Graph
    from kgalign.review import Decision


@taking_order
def align(order: Order) -> None:
    """Align two graphs and write an export of the answers."""
    keep_pandas_out()
    from kgalign.config import parse_config
    from kgalign.formats.exports import ExportInput, export
    from kgalign.formats.parts import read_lists
    from kgalign_cli import display
    from kgalign_cli.output import write_output
    from kgalign_cli.reading_report import show_reading

    config, options = parse_config(order.config), order.check()
    with display.progress() as listener:
        lists = read_lists(dict(order.files), config)
        decisions: list[Decision] = []
        graphs = _read_graphs(order, config)
        from kgalign import pipeline

        show_reading("source", graphs[0].report)
        show_reading("target", graphs[1].report)
        if order.decisions:
            from kgalign.formats.decisions import applicable, read_decisions

            given = read_decisions(order.decisions, config.reading("decisions"))
            decisions, warnings = applicable(given, graphs[0], graphs[1])
            display.show_warnings(warnings)
        if measuring := any(given is not None for given in lists.truth):
            from kgalign.evaluation.metrics import measure
            from kgalign.evaluation.truth import resolve_truth

            resolve_truth(graphs[0], graphs[1], *lists.truth)
        # The engine keeps reordered copies, so these are let go.
        alignment = pipeline.align(
            graphs.pop(0),
            graphs.pop(0),
            lists.seeds,
            decisions=decisions,
            listener=listener,
            **config.settings.model_dump(exclude_unset=True),
        )
    both = alignment.source.graph, alignment.target.graph
    answers = ExportInput(alignment.batches, lambda: both, lambda: lists.gold)
    write_output(order.out, export(order.format, answers, options))
    measurement = measure(alignment, *lists.truth, **dict(config.measuring)) if measuring else None
    display.show_result(alignment, measurement)


def _read_graphs(order: Order, config: "Config") -> list["Graph"]:
    """The method loads meanwhile, as readers leave Python idle."""
    from kgalign.answer import SIDES
    from kgalign.formats.reading import read_graph
    from kgalign.methods.registry import find_method

    def read(side: "Side") -> "Graph":
        if order.dataset:
            from kgalign.evaluation.datasets import load_dataset_graph

            return load_dataset_graph(order.dataset, side, **dict(config.dataset))
        attributes, settings = order.paths(f"{side}_attributes"), dict(config.reading(side))
        return read_graph(*order.paths(side), attributes=attributes, part=side, **settings)

    with ThreadPoolExecutor() as pool:
        graphs = pool.map(read, SIDES)
        start_numba()
        find_method(config.settings.method).load()
        return list(graphs)
