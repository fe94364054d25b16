"""Reading one task of a benchmark."""

import re
from dataclasses import astuple
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.answer import SIDES, Side
from kgalign.errors import InputError
from kgalign.evaluation.datasets.dataset import Dataset, DatasetLists
from kgalign.evaluation.datasets.files import PART, Files, opened
from kgalign.evaluation.datasets.layouts import Plan, plans
from kgalign.graph.builder import GraphBuilder
from kgalign.graph.graph import Graph
from kgalign.graph.hashing import hash_texts
from kgalign.graph.links import Links
from kgalign.graph.report import ReadingReport
from kgalign.graph.text import joined, text

MOST_BYTES = 8 << 30
SEED_SHARE = 0.3
USUAL_SPLITS = (r"(^|/)(mtranse|mapping)/0_3$", r"(^|/)0_3$", r"(^|/)721_5fold/1$")
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
NAMESPACE = r"^(https?://([a-z]+\.)?(dbpedia|yago-knowledge)\.org/resource/|YAGO/)"
"""The rest of such an id is a name, and so is a whole id in DWY100K's and OpenEA's YAGO."""
NO_NAME = r"^([EQ]\d+|[A-Za-z][\w+.-]*://.*|/?m[./].*)$"
"""Other IRIs, and the codes of Wikidata, Freebase and the second edition of OpenEA."""
STATEMENT = r"^<?(?P<subject>[^\s>]+)>?(?:\t| +)<?(?P<attribute>[^\t>]+)>?(?:\t| +)(?P<value>.*)$"
QUOTED = r'^"(?P<text>.*)"(?P<tag>@[\w-]+|\^\^\S*[^\s.]|)(?:\s*\.)?$'


def dataset_splits(path: str | Path) -> list[str]:
    """The tasks in a folder or zip."""
    with opened(Path(path), MOST_BYTES) as files:
        return list(_plans(files))


def load_dataset(
    path: str | Path, split: str | None = None, *, names: bool = True, most_bytes: int = MOST_BYTES
) -> Dataset:
    """Load DBP15K, DWY100K, SRPRS, IDS (OpenEA), DBP1M or DBP2.0.

    `split` is one of `dataset_splits`, or some folder names from one, such as "zh_en". Among the
    splits of one task the usual one is the default. Links without a split are cut 30% to 70%.
    `names=False` leaves out attributes and the names in IRIs, for alignment by structure alone.
    """
    with opened(Path(path), most_bytes) as files:
        plan, tables, lists = _lists(files, split)
        source, target = (_graph(files, plan, side, tables[side], lists, names) for side in (0, 1))
    return Dataset(source=source, target=target, **vars(lists))


def load_dataset_lists(path: Path, split: str | None) -> DatasetLists:
    """All of `load_dataset` but the graphs."""
    with opened(path, MOST_BYTES) as files:
        return _lists(files, split)[2]


def load_dataset_graph(path: Path, side: Side, split: str | None, dataset_names: bool) -> Graph:
    with opened(path, MOST_BYTES) as files:
        plan, tables, lists = _lists(files, split)
        return _graph(
            files, plan, SIDES.index(side), tables[SIDES.index(side)], lists, dataset_names
        )


def chosen_split(path: Path, split: str | None) -> str:
    """The full name of the split that would be loaded. It reads only the names of files."""
    with opened(path, MOST_BYTES) as files:
        return _choose(_plans(files), split)[0]


def dataset_files(path: Path, split: str | None) -> list[str]:
    """The names of the files that make up one split."""
    with opened(path, MOST_BYTES) as files:
        fields = astuple(_choose(_plans(files), split)[1])[1:]
        named = {
            name for field in fields for name in ([field] if isinstance(field, str) else field)
        }
        return sorted(named & files.names)


def _lists(
    files: Files, split: str | None
) -> tuple[Plan, list[list[pa.Array] | None], DatasetLists]:
    chosen, plan = _choose(_plans(files), split)
    tables = [_table(files, name) for name in plan.entity_ids]

    def links(name: str) -> Links:
        if name not in files.names:
            return Links.of([])
        source, target = map(_spelled, files.columns(name, 2), tables, [name, name])
        return Links(source, target)

    seeds, gold = links(plan.train), links(plan.test)
    if plan.train not in files.names:
        seeds, gold = _cut(gold)
    source, target = (
        files.columns(name, 1)[0] if name in files.names else text([]) for name in plan.dangling
    )
    return plan, tables, DatasetLists(chosen, seeds, links(plan.validation), gold, source, target)


def _plans(files: Files) -> dict[str, Plan]:
    if found := plans(files.names):
        return found
    raise InputError(
        "No benchmark was found. Expected the files of DBP15K, DWY100K, SRPRS, IDS, DBP1M or"
        " DBP2.0, such as rel_triples_1, rel_triples_2 and ent_links.",
        part=PART,
    )


def _choose(found: dict[str, Plan], split: str | None) -> tuple[str, Plan]:
    if split is not None and split in found:
        return split, found[split]
    fitting = [name for name in found if split is None or f"/{split.strip('/')}/" in f"/{name}/"]
    for usual in ("", *USUAL_SPLITS):
        matching = [name for name in fitting if re.search(usual, name)]
        # Several tasks in one archive are never chosen between.
        if len(matching) == 1 and _one_task(fitting, matching[0], usual):
            return matching[0], found[matching[0]]
    problem = "There are several tasks." if fitting else f"There is no split {split!r}."
    listed = ", ".join((fitting or list(found))[:30])
    raise InputError(f"{problem} Set `split` to one of: {listed}.", part=PART)


def _one_task(splits: list[str], chosen: str, usual: str) -> bool:
    task = re.sub(usual, "", chosen)
    return all(f"{name}/".startswith(f"{task}/") or not task for name in splits)


def _table(files: Files, name: str) -> list[pa.Array] | None:
    return files.columns(name, 2) if name in files.names else None


def _spelled(numbers: pa.Array, table: list[pa.Array] | None, file: str) -> pa.Array:
    if table is None:
        return numbers
    rows = pc.index_in(numbers, table[0])
    if rows.null_count:
        unknown = numbers.filter(rows.is_null())[0].as_py()
        raise InputError(f"{file} has the id {unknown!r}, which no table of ids lists.", part=PART)
    return table[1].take(rows)


def _cut(links: Links) -> tuple[Links, Links]:
    """By a hash, because published files are sorted."""
    order = np.argsort(hash_texts(joined(links.source, "\t", links.target)), kind="stable")
    seeds, gold = (
        Links(links.source.take(rows), links.target.take(rows))
        for rows in np.split(order, [round(SEED_SHARE * len(order))])
    )
    return seeds, gold


def _graph(
    files: Files,
    plan: Plan,
    side: int,
    table: list[pa.Array] | None,
    lists: DatasetLists,
    names: bool,
) -> Graph:
    file, builder = plan.triples[side], GraphBuilder()
    heads, relations, tails = files.columns(file, 3)
    if not len(heads):
        raise InputError(f"{file} has no triples.", part=PART)
    heads, tails = _spelled(heads, table, file), _spelled(tails, table, file)
    relations = _spelled(relations, _table(files, plan.relation_ids[side]), file)
    builder.add_triples(heads, relations, tails)
    listed = [getattr(links, SIDES[side]) for links in (lists.seeds, lists.validation, lists.gold)]
    listed.append((lists.dangling_source, lists.dangling_target)[side])
    entities = pa.chunked_array([heads, tails, *listed, *(table or [])[1:]]).unique()
    builder.add_nodes(entities)
    if names:
        builder.add_literals(*_names(entities))
        if plan.attributes[side] in files.names:
            builder.add_literals(*_attributes(files.lines(plan.attributes[side]), entities))
    return builder.build(ReadingReport(format="benchmark"))


def _names(entities: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    name = pc.replace_substring_regex(entities, NAMESPACE, "")
    named = pc.invert(pc.match_substring_regex(name, NO_NAME))
    # Bare ids are names only where most ids are such and hold no digit, unlike `4711` or `e12`.
    bare = pc.and_(named, pc.equal(name, entities))
    if 2 * pc.match_substring_regex(name.filter(bare), r"^\D+$").true_count <= len(entities):
        named = pc.and_not(named, bare)
    values = text([unquote(each).replace("_", " ") for each in name.filter(named).to_pylist()])
    return entities.filter(named), text([LABEL] * len(values)), values


def _attributes(lines: pa.Array, entities: pa.Array) -> list[pa.Array]:
    """From tab-separated or N-Triples lines. Files also describe entities outside the task."""
    subjects, attributes, values = pc.extract_regex(lines, STATEMENT).flatten()
    texts, tags = pc.extract_regex(values, QUOTED).flatten()
    values, tags = pc.utf8_trim_whitespace(pc.coalesce(texts, values)), tags.fill_null("")
    kept = pc.and_(pc.is_in(subjects, entities), pc.not_equal(values, ""))
    return [text(column.filter(kept)) for column in (subjects, attributes, values, tags)]
