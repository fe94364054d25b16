"""`kgalign submit`: the same as `kgalign align`, run by a service."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument

from kgalign_cli.order import Order, taking_order


@taking_order
def submit(
    url: Annotated[str, Argument(help="The service, such as http://127.0.0.1:8000.")], order: Order
) -> None:
    """Have a service align two graphs, and save an export. Ctrl-C cancels the job.

    If the service needs a key, put it in KGALIGN_API_KEY.
    """
    import os

    from kgalign_cli import display
    from kgalign_cli.client import ServiceError, connected
    from kgalign_cli.output import write_output

    config, _ = order.config, order.check()
    try:
        with connected(url, key=os.environ.get("KGALIGN_API_KEY")) as client:
            with _uploads(order, config.get("split")) as files:
                queued = client.submit(files, config)
            display.say(f"job: {queued['id']}")
            display.show_warnings(queued["warnings"])
            try:
                with display.progress() as listener:
                    job = client.follow(queued["id"], listener)
            except KeyboardInterrupt:
                client.cancel(queued["id"])
                raise
            export = client.export(job["id"], order.filters | {"format": order.format})
            write_output(order.out, export)
    except ServiceError as error:
        display.say(f"kgalign: {error}")
        sys.exit(1)
    for side in ("source", "target"):
        counts = job["summary"][side]
        display.say(f"{side}: " + ", ".join(f"{counts[name]:,} {name}" for name in counts))
    for name, value in (job["metrics"] or {}).items():
        display.say(f"  {name:<18}{value:>12g}")
    display.show_warnings(job["warnings"])


@contextmanager
def _uploads(order: Order, split: str | None) -> Iterator[list[tuple[str, Path]]]:
    """A benchmark's folder travels as a zip of the one task's files."""
    if not (order.dataset and order.dataset.is_dir()):
        yield order.files
        return
    from tempfile import TemporaryDirectory
    from zipfile import ZIP_DEFLATED, ZipFile

    from kgalign.evaluation.datasets import dataset_files

    with TemporaryDirectory(prefix="kgalign-") as folder:
        path = Path(folder, f"{order.dataset.resolve().name}.zip")
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            for name in dataset_files(order.dataset, split):
                archive.write(order.dataset / name, name)
        yield [(part, path if part == "dataset" else file) for part, file in order.files]
