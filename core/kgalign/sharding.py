"""Work on a range of items that others may share. Unless a host arranges that, it is one call."""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeAlias, TypeVar, get_type_hints

from numpy.typing import NDArray

from kgalign.flattening import built

Given = TypeVar("Given")
Piece: TypeAlias = tuple[NDArray[Any], ...]
Work: TypeAlias = Callable[[Given, int, int], Iterable[Piece]]
"""`work(given, first, last)`. It leaves `given` as it is, and no cut changes an item's result."""
Sharer: TypeAlias = Callable[[Work[Any], Any, int, int], Iterable[Piece]]

SHARED = (
    "kgalign.matching.scoring:scored",
    "kgalign.signals.structure.proposals:proposed",
    "kgalign.signals.structure.strays:resembled",
    "kgalign.search.neighbours:searched",
)
"""The only functions that one process runs for another."""

sharer: ContextVar[Sharer | None] = ContextVar("sharer", default=None)


def sharded(work: Work[Given], given: Given, count: int, run: int) -> Iterable[Piece]:
    """The pieces of `count` items, in order. A shard is a multiple of `run` items."""
    share = sharer.get()
    return share(work, given, count, run) if share else work(given, 0, count)


def name_of(work: Work[Any]) -> str:
    return f"{work.__module__}:{work.__name__}"


def prepared(name: str, values: Mapping[str, Any]) -> Callable[[int, int], Iterable[Piece]]:
    """Another process's work, from its name and `flat("given", given)`."""
    if name not in SHARED:
        raise LookupError(f"{name} is not work that is shared.")
    work = resolve_name(name)
    return partial(work, built(get_type_hints(work)["given"], "given", values))
