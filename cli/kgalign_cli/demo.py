"""`kgalign demo`: the whole service, once, on an example that ships with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from kgalign.shipped import EXAMPLE

if TYPE_CHECKING:
    from kgalign_cli.client import Client

SHOWN = ("Lyon", "Rhine", "Geneva", "The_Magic_Flute", "Primo_Levi", "Turin", "The_Periodic_Table")


def demo() -> None:
    """Start a service in a temporary folder, align an example over HTTP and print the result."""
    from tempfile import TemporaryDirectory
    from threading import Thread

    from kgalign.store.deployment import Deployment
    from kgalign_cli.client import connected
    from kgalign_cli.hosting import hosted, listen

    with TemporaryDirectory(prefix="kgalign-") as folder, listen("127.0.0.1", 0) as listener:
        # Built without the environment, which may name a production database.
        deployment = Deployment.model_construct(data_dir=Path(folder))
        with hosted(deployment, listener) as (server, url), connected(url, proxies=False) as client:
            thread = Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                print(f"Aligning an English atlas with a French catalogue, at {url}")
                print("The first run compiles the engine, which can take a minute.", flush=True)
                _show(client)
            finally:
                server.should_exit = True
                thread.join()


def _show(client: "Client") -> None:
    from kgalign.progress import silent

    files = [(path.stem, path) for path in sorted(EXAMPLE.iterdir())]
    job = client.follow(client.submit(files, {})["id"], silent)
    summary, metrics = job["summary"], job["metrics"]
    print(f"\nPOST /jobs: {job['state']}, from {summary['seeds']} seeds")
    for side in ("source", "target"):
        counts = (
            "{entities} entities, {matched} matched, {dangling} dangling, {uncertain} uncertain"
        )
        print(f"  {side}: {counts.format(**summary[side])}")
    print(
        "  against gold: Hits@1 {hits1:.2f}, precision {precision:.2f}, recall {recall:.2f}".format(
            **metrics
        )
    )
    print("\nGET /alignments/{entity}")
    print(
        f"  {'entity':<20}{'verdict':<11}{'first candidate':<30}{'probability':>11}{'dangling':>10}"
    )
    for name in SHOWN:
        print(_line(client.get(f"/alignments/{quote(f'http://atlas.example/{name}', safe='')}")))
    print(f"\nThe example's files are in {EXAMPLE}.")
    print("Next: `kgalign serve`, or `kgalign align --help` for your own graphs.")


def _line(answer: dict[str, Any]) -> str:
    first = next(iter(answer["candidates"]), {"label": "none", "probability": 0})
    return (
        f"  {answer['label']:<20}{answer['verdict']:<11}{str(first['label'])[:29]:<30}"
        f"{first['probability']:>11.3f}{answer['dangling_probability']:>10.3f}"
    )
