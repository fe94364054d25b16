"""Shards' arrays on their way through the blob store. They need not outlive a crash."""

import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from numba.core.registry import cpu_target
from numpy.typing import NDArray

from kgalign.flattening import flat
from kgalign.sharding import Piece, Work, name_of, prepared
from kgalign.store.array_file import read_arrays, write_arrays
from kgalign.store.blobs import BlobStore
from kgalign.store.references import digest_of
from kgalign.store.shards import Offer

COMPARED = 1 << 22
"""Bytes at a time."""


@cache
def build() -> str:
    """Equal for workers that compute the same bits: another processor may round differently."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    return digest_of(processor, [version(name) for name in ("kgalign", "numba", "numpy")])


@dataclass(frozen=True)
class _Sent:
    original: weakref.ref[NDArray[Any]]
    offer: Offer
    name: str
    copy: NDArray[Any]
    """Mapped from the file."""

    def holds(self, array: NDArray[Any]) -> bool:
        if self.original() is not array:
            return False
        # It may have been changed in place.
        now, then = (each.ravel().view(np.uint8) for each in (array, self.copy))
        runs = (slice(first, first + COMPARED) for first in range(0, len(now), COMPARED))
        return all(np.array_equal(now[run], then[run]) for run in runs)


class Sender:
    """Writes each array once, and removes a file when the job has let go of all that it holds."""

    def __init__(self, blobs: BlobStore) -> None:
        self._blobs = blobs
        self._sent: dict[int, _Sent] = {}
        self._offers: set[Offer] = set()

    def send(self, offer: Offer, work: Work[Any], given: Any) -> None:
        new, earlier = {}, {}
        for name, value in flat("given", given).items():
            if (sent := self._sent.get(id(value))) and sent.holds(value):
                earlier[name] = sent.offer.id, sent.name
            else:
                new[name] = value
        self._offers.add(offer)
        _write(self._blobs, offer.given, new | {"work": name_of(work), "earlier": earlier})
        for name, copy in read_arrays(self._blobs.fetch(offer.given)).items():
            if isinstance(copy, np.ndarray):
                self._sent[id(new[name])] = _Sent(weakref.ref(new[name]), offer, name, copy)

    def tidy(self) -> None:
        self._sent = {key: sent for key, sent in self._sent.items() if sent.original() is not None}
        for offer in self._offers - {sent.offer for sent in self._sent.values()}:
            self._blobs.remove(offer.folder)
            self._offers.remove(offer)


def receive(blobs: BlobStore, offer: Offer) -> Callable[[int, int], Iterable[Piece]]:
    read = cache(lambda id_: read_arrays(blobs.fetch(offer._replace(id=id_).given)))
    values = read(offer.id)
    earlier = {name: read(id_)[then] for name, (id_, then) in values["earlier"].items()}
    return prepared(values["work"], values | earlier)


def send_pieces(blobs: BlobStore, key: str, pieces: Iterable[Piece]) -> None:
    listed = list(pieces)
    arrays = {f"{i}.{j}": array for i, piece in enumerate(listed) for j, array in enumerate(piece)}
    _write(blobs, key, arrays | {"sizes": [len(piece) for piece in listed]})


def receive_pieces(blobs: BlobStore, key: str) -> list[Piece]:
    values = read_arrays(blobs.fetch(key))
    return [tuple(values[f"{i}.{j}"] for j in range(n)) for i, n in enumerate(values["sizes"])]


def _write(blobs: BlobStore, key: str, values: Mapping[str, Any]) -> None:
    with blobs.writing(key.rpartition("/")[0]):
        write_arrays(blobs.new(key), values)
        if blobs.remote:
            blobs.save(key)
