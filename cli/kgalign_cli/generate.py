"""`kgalign generate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def generate(
    out: Annotated[Path, Argument(help="The folder to write the task to.", file_okay=False)],
    entities: Annotated[int, Option(min=50, max=20_000_000, help="Entities in each graph.")],
    triples_per_entity: Annotated[float, Option(min=1, max=200)] = 5,
    dangling: Annotated[float, Option(min=0, max=0.99, help="Share with no counterpart.")] = 0.6,
    seeds: Annotated[float, Option(min=0, max=1, help="Share of the links that is given.")] = 0.3,
    random_seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Write a synthetic task: two graphs, seeds, gold links and dangling lists."""
    from kgalign.evaluation import generator

    task = generator.generate(
        entities, random_seed, triples_per_entity=triples_per_entity, dangling=dangling, seeds=seeds
    )
    task.write(out)
    echo(f"{out}: {task.source!r} and {task.target!r}, with {len(task.seeds):,} seeds", err=True)
