"""Each view of the workbench, and its search, on a large task against a small one, from one run.

    python -m benchmarks.workbench LARGE SMALL [--repeats 7] [--neural]

Both are task folders, such as one from `kgalign generate`. A time runs in Chromium from the change
of address until the view has loaded and drawn everything. `first` is a job's first visit, and
`later` the median of further visits, each to another entity. Run it from the repository's root, on
a machine that is otherwise idle.
"""

import argparse
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Page

from tests.api.services import Service
from tests.workbench.browser import IDLE, chromium, visit

PARTS = ("source", "target", "seeds", "gold")
EVIDENCE = {"method": "evidence", "name_meanings": "never"}
NEURAL = {"method": "gcn-align", "epochs": 1, "dimension": 32}
# Timed in the page, because Playwright's own waits poll at growing intervals.
TIMED = f"""async (address) => {{
    const began = performance.now();
    await new Promise((changed) => {{
        addEventListener("hashchange", changed, {{ once: true }});
        location.hash = "#/" + address;
    }});
    await ({IDLE})();
    return performance.now() - began;
}}"""


def finished(service: Service, files: dict[str, Any], config: dict[str, Any], **fields: str) -> str:
    job = service.submit(files, config, **fields)
    while (now := service.finished(job))["state"] in ("queued", "running"):
        pass
    assert now["state"] == "succeeded", now["error"]
    return job


def prepare(service: Service, task: Path | None, visits: int, neural: bool) -> dict[str, list[str]]:
    """Runs the task's jobs, or the example's, and gives each view's address for each visit."""
    if task:
        paths = {part: path for part in PARTS for path in task.glob(f"{part}.*")}
        job = finished(service, {p: (f.name, f.read_bytes()) for p, f in paths.items()}, EVIDENCE)
    else:
        job = service.run(config=EVIDENCE | {"names": False})["id"]
    other = finished(service, {}, NEURAL if neural else EVIDENCE | {"rounds": 1}, based_on=job)
    filters = {"side": "source", "verdict": "matched", "sort": "probability", "limit": visits}
    answers = service.get(f"/jobs/{job}/alignments", **filters)["items"]

    def addresses(answer: dict[str, Any], number: int) -> dict[str, str]:
        entity, name = answer["entity"], answer["label"] or answer["entity"]
        pair = {"source": entity, "target": answer["candidates"][0]["entity"]}
        entities = f"jobs/{job}/entities?"
        return {
            "results": f"jobs/{job}/results",
            "run": f"jobs/{job}/run",
            "run again": f"new?based_on={job}",
            "entities": entities,
            "entities, filtered": entities + "side=target&verdict=matched&sort=label",
            "an entity's candidates": entities + urlencode({"entity": entity}),
            "search, part of a name": entities + urlencode({"q": name[-5:]}),
            "search, one letter": entities + urlencode({"q": name[-1]}),
            "search, a whole id": entities + urlencode({"q": entity}),
            "search, nothing found": entities + urlencode({"q": name + "qzx"}),
            "pair": f"jobs/{job}/pair?{urlencode(pair)}",
            "review": f"jobs/{job}/review?cursor={number}",
            "compare": f"compare?jobs={job},{other}",
            **({"embeddings": f"jobs/{other}/embeddings"} if neural else {}),
        }

    each = [addresses(answer, number) for number, answer in enumerate(answers)]
    return {view: [one[view] for one in each] for view in each[0]}


def milliseconds(page: Page, address: str) -> float:
    visit(page, "compare")
    elapsed: float = page.evaluate(TIMED, address)
    assert not page.get_by_role("alert").count(), page.get_by_role("alert").all_inner_texts()
    return elapsed


def report(views: list[dict[str, list[str]]], measure: Callable[[str], float]) -> None:
    print(f"{'large / small':<26}{'first':>7}{'later':>7}")
    for view in views[0]:
        visits = zip(views[0][view], views[1][view], strict=True)
        first, *later = [(measure(large), measure(small)) for large, small in visits]
        large, small = map(median, zip(*later, strict=True))
        ratios = f"{first[0] / first[1]:7.2f}{large / small:7.2f}"
        print(f"{view:<26}{ratios}   ({large:,.0f} and {small:,.0f} ms)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("large", type=Path)
    parser.add_argument("small", type=Path)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--neural", action="store_true", help="also train, for the embeddings view")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Service(Path(folder)) as service, chromium() as browser:
        example, *views = (
            prepare(service, task, options.repeats + 1, options.neural)
            for task in (None, options.large, options.small)
        )
        # Otherwise the first visits compete with the disk, which is still writing the large job.
        os.sync()
        page = browser.new_page(base_url=service.url)
        page.set_default_timeout(300_000)
        # Loading scripts and kernels is paid once, and by neither task.
        visit(page, "compare")
        for addresses in [*example.values()] * 3:
            milliseconds(page, addresses[0])
        report(views, partial(milliseconds, page))


if __name__ == "__main__":
    main()
