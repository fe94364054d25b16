"""Which files make up each task of a benchmark. Each layout is a function from names to plans."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

Two: TypeAlias = tuple[str, str]


@dataclass(frozen=True)
class Plan:
    """File names, the source's before the target's. Those that are absent are skipped."""

    split: str
    triples: Two
    test: str
    """The test links, or all links if there is no `train`."""
    train: str = ""
    validation: str = ""
    entity_ids: Two = ("", "")
    """Tables from the numbers in the triples and links to IRIs."""
    relation_ids: Two = ("", "")
    attributes: Two = ("", "")
    dangling: Two = ("", "")
    marker: str = ""
    """A file that is not read, but by which the layout is known."""


def _two(stem: str) -> Two:
    return f"{stem}1", f"{stem}2"


def _folders(names: set[str], file: str) -> list[str]:
    """The folders that hold a file, each empty or ending in a slash."""
    return sorted(n.removesuffix(file) for n in names if n == file or n.endswith(f"/{file}"))


def _languages(folder: str) -> Two:
    """The codes in a folder's name such as `zh_en/`, which DBP15K puts in its files' names."""
    found = re.search(r"([a-z]{2})_([a-z]{2})/$", folder)
    return (found[1], found[2]) if found else ("s", "t")


def _attribute_files(folder: str) -> list[Two]:
    one, two = _languages(folder)
    by_language = f"{folder}{one}_att_triples", f"{folder}{two}_att_triples"
    return [_two(f"{folder}attr_triples_"), _two(f"{folder}att_triples_"), by_language]


def numbered(names: set[str]) -> Iterator[Plan]:
    """DBP15K, DWY100K and SRPRS: numbered triples, with tables of ids."""
    for folder in _folders(names, "ent_ids_1"):
        # In `sharing` copies both ends of a seed have one number; they are the same tasks.
        if "sharing" in folder.split("/"):
            continue
        first = next(
            (n for n in ("ref_ent_ids", "ref_pairs") if folder + n in names), "ill_ent_ids"
        )
        train = next(
            (n for n in ("sup_ent_ids", "sup_pairs") if folder + n in names), "sup_ent_ids"
        )
        above = [folder[: cut.end()] for cut in re.finditer("^|/", folder)][::-1]
        attributes = (files for each in above for files in _attribute_files(each))
        yield Plan(
            folder,
            _two(f"{folder}triples_"),
            folder + first,
            folder + train,
            entity_ids=_two(f"{folder}ent_ids_"),
            relation_ids=_two(f"{folder}rel_ids_"),
            attributes=next((files for files in attributes if files[0] in names), ("", "")),
        )


def spelled_out(names: set[str]) -> Iterator[Plan]:
    """IDS (OpenEA), DBP2.0, and the raw DWY100K and SRPRS: triples of IRIs."""
    for folder in _folders(names, "ent_links"):
        stem = "rel_triples_" if f"{folder}rel_triples_1" in names else "triples_"
        if f"{folder}ent_ids_1" in names and stem == "triples_":
            continue
        whole = Plan(
            folder,
            _two(folder + stem),
            f"{folder}ent_links",
            attributes=_two(f"{folder}attr_triples_"),
        )
        splits = [split for split in _folders(names, "train_links") if split.startswith(folder)]
        for split in splits:
            yield replace(
                whole,
                split=split,
                marker=whole.test,
                train=f"{split}train_links",
                validation=f"{split}valid_links",
                test=f"{split}test_links",
                dangling=_two(f"{split}test_unlinked_ent"),
            )
        if not splits:
            yield whole


def dbp15k_raw(names: set[str]) -> Iterator[Plan]:
    """DBP15K as JAPE first published it, before numbering."""
    for folder in _folders(names, "ent_ILLs"):
        (one, two), attributes = _languages(folder), _attribute_files(folder)[-1]
        for triples in (
            (f"{folder}s_triples", f"{folder}t_triples"),
            (f"{folder}{one}_rel_triples", f"{folder}{two}_rel_triples"),
        ):
            yield Plan(folder, triples, f"{folder}ent_ILLs", attributes=attributes)


def dbp1m(names: set[str]) -> Iterator[Plan]:
    """DBP1M: both language pairs in one folder."""
    for name in sorted(names):
        if name.endswith("_ent_links"):
            stem = name.removesuffix("_ent_links")
            yield Plan(stem, _two(f"{stem}_triples_"), name)


LAYOUTS: list[Callable[[set[str]], Iterator[Plan]]] = [numbered, spelled_out, dbp15k_raw, dbp1m]


def plans(names: set[str]) -> dict[str, Plan]:
    """Every whole task among the files, by the name of its split."""
    found: dict[str, Plan] = {}
    for plan in (plan for layout in LAYOUTS for plan in layout(names)):
        if {*plan.triples, plan.test} <= names:
            found.setdefault(plan.split.rstrip("/") or ".", plan)
    # Raw files stand in the folder above the published splits, whose name should choose those.
    for name in list(found):
        if any(other != name and (name == "." or other.startswith(f"{name}/")) for other in found):
            found[f"{name}/raw".removeprefix("./")] = found.pop(name)
    return dict(sorted(found.items()))
