"""How much memory a job will need, and how much this machine has for it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kgalign.errors import LimitError
from kgalign.graph.report import ReadingReport

# In bytes, fitted to the default method's peaks. Counts are of both graphs together.
BASE, PER_NODE, PER_TRIPLE, PER_LITERAL = 300e6, 1350, 150, 750
PER_CANDIDATE = 8
TORCH, PER_DIMENSION = 300e6, 16
"""A trained method also holds each node's vector, its optimiser's state and the layers' outputs."""
CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def estimate(reports: Sequence[ReadingReport], config: Mapping[str, Any]) -> int:
    # Whether `auto` will train is its own choice, so only what it surely needs is counted.
    dimension = 0 if config["method"] == "auto" else config.get("dimension", 0)
    per_node = PER_NODE + PER_CANDIDATE * max(config["top_k"] - 10, 0) + PER_DIMENSION * dimension
    graphs = sum(
        per_node * (report.entities + report.other_nodes)
        + PER_TRIPLE * report.triples
        + PER_LITERAL * report.literals
        for report in reports
    )
    return int(BASE + (TORCH if dimension else 0) + graphs)


def check_fits(reports: Sequence[ReadingReport], config: Mapping[str, Any], memory: int) -> None:
    if (needed := estimate(reports, config)) > memory:
        entities, triples, literals = (
            sum(getattr(report, name) for report in reports)
            for name in ("entities", "triples", "literals")
        )
        raise LimitError(
            f"The job needs about {needed / 1e9:,.2f} GB of memory for {entities:,} entities,"
            f" {triples:,} triples and {literals:,} literals, and the worker has"
            f" {memory / 1e9:,.2f} GB. Use a larger worker or smaller graphs."
            " KGALIGN_MAX_MEMORY sets the limit."
        )


def machine_memory() -> int:
    """Or the container's, if that is less."""
    limits = [2**62]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in CGROUP_LIMITS:
        with suppress(ValueError, OSError):
            limits.append(int(Path(path).read_text()))
    return min(limits)
