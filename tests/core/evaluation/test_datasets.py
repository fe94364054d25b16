import zipfile

import pytest

from kgalign.errors import InputError, LimitError
from kgalign.evaluation.datasets import dataset_splits, load_dataset

ZH, EN = "http://zh.dbpedia.org/resource/", "http://dbpedia.org/resource/"
NAMES = [f"Caf%C3%A9_{i}" for i in range(10)]
LINKS = [(ZH + name, EN + name) for name in NAMES]


def tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def chain(ids, relation):
    return tsv((ids[i], relation, ids[i + 1]) for i in range(9))


SOURCE, TARGET = (chain(side, "http://p") for side in zip(*LINKS, strict=True))


def numbered(folder):
    return {
        f"{folder}/ent_ids_1": tsv((i, link[0]) for i, link in enumerate(LINKS)),
        f"{folder}/ent_ids_2": tsv((10 + i, link[1]) for i, link in enumerate(LINKS)),
        f"{folder}/rel_ids_1": "0\thttp://p\n",
        f"{folder}/rel_ids_2": "1\thttp://p\n",
        f"{folder}/triples_1": chain(range(10), 0),
        f"{folder}/triples_2": chain(range(10, 20), 1),
        f"{folder}/sup_ent_ids": tsv((i, 10 + i) for i in range(3)),
        f"{folder}/ref_ent_ids": tsv((i, 10 + i) for i in range(3, 10)),
    }


def spelled(folder, *splits):
    files = {"rel_triples_1": SOURCE, "rel_triples_2": TARGET, "ent_links": tsv(LINKS)}
    for split in splits:
        files |= {f"{split}/train_links": tsv(LINKS[:3]), f"{split}/test_links": tsv(LINKS[3:])}
    return {f"{folder}/{name}": content for name, content in files.items()}


RAW = {"zh_en/s_triples": SOURCE, "zh_en/t_triples": TARGET, "zh_en/ent_ILLs": tsv(LINKS)}
LAYOUTS = {
    "zh_en/mtranse/0_3": RAW | numbered("zh_en/0_3") | numbered("zh_en/mtranse/0_3"),
    "zh_en/0_3": numbered("zh_en/0_1") | numbered("zh_en/0_3"),
    "dbp_wd/mapping/0_3": numbered("dbp_wd/mapping/0_3") | numbered("dbp_wd/sharing/0_3"),
    "D_W/721_5fold/1": spelled("D_W", "721_5fold/1", "721_5fold/2"),
    "zh_en/splits": spelled("zh_en", "splits"),
    "raw": {"raw/s_triples": SOURCE, "raw/t_triples": TARGET, "raw/ent_ILLs": tsv(LINKS)},
    "fr": {"fr_triples_1": SOURCE, "fr_triples_2": TARGET, "fr_ent_links": tsv(LINKS)},
}


def zipped(tmp_path, files):
    with zipfile.ZipFile(tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return tmp_path / "data.zip"


def unpacked_with_crlf_and_bom(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n", "utf-8-sig", newline="\r\n")
    return tmp_path


def rows(links):
    return list(zip(links.source.to_pylist(), links.target.to_pylist(), strict=True))


@pytest.mark.parametrize("saved", [zipped, unpacked_with_crlf_and_bom])
@pytest.mark.parametrize("split", LAYOUTS)
def test_every_layout_gives_the_same_task(tmp_path, saved, split):
    dataset = load_dataset(saved(tmp_path, LAYOUTS[split]))
    assert dataset.split == split
    assert len(dataset.seeds) == 3
    assert sorted(rows(dataset.seeds) + rows(dataset.gold)) == LINKS
    for graph in (dataset.source, dataset.target):
        assert (graph.entities, len(graph.triples)) == (10, 9)
        assert graph.relations.to_pylist() == ["http://p"]
        assert "Café 4" in graph.labels.to_pylist()


def test_attributes_validation_links_and_dangling_lists_are_read(tmp_path):
    entity = LINKS[0][0]
    files = spelled("d", "splits") | {
        "d/splits/valid_links": tsv(LINKS[3:4]),
        "d/splits/test_unlinked_ent1": "lonely\n",
        "d/attr_triples_1": f'{entity}\thttp://born\t"1999"^^<http://year>\n'
        f'<{entity}> <http://motto> "a b"@en .\n{entity}\thas note\tx\ty\nstranger\thttp://born\t7\n',
    }
    dataset = load_dataset(zipped(tmp_path, files))
    assert {"1999", "a b", "x\ty"} == {v for v in dataset.source.values.to_pylist() if "é" not in v}
    assert rows(dataset.validation) == LINKS[3:4]
    assert dataset.dangling_source.to_pylist() == ["lonely"]
    assert dataset.source.entities == 11
    assert len(load_dataset(tmp_path / "data.zip", names=False).source.literals) == 0


def test_among_several_tasks_the_user_chooses(tmp_path):
    path = zipped(tmp_path, LAYOUTS["zh_en/0_3"] | numbered("ja_en/0_1"))
    assert dataset_splits(path) == ["ja_en/0_1", "zh_en/0_1", "zh_en/0_3"]
    assert load_dataset(path, "zh_en").split == "zh_en/0_3"
    with pytest.raises(InputError, match=r"several tasks.*ja_en/0_1"):
        load_dataset(path)
    with pytest.raises(InputError, match="no split 'de'"):
        load_dataset(path, "de")


def test_a_published_split_is_preferred_to_the_raw_files_beside_it(tmp_path):
    # In this copy the two ends of a seed share a number.
    numbers = [*range(3), *range(13, 20)]
    shared = numbered("zh_en/0_3") | {
        "zh_en/0_3/ent_ids_2": tsv(zip(numbers, (link[1] for link in LINKS), strict=True)),
        "zh_en/0_3/triples_2": chain(numbers, 1),
        "zh_en/0_3/sup_ent_ids": tsv((i, i) for i in range(3)),
        "zh_en/zh_att_triples": f'<{LINKS[0][0]}> <http://motto> "a"@zh .\n',
    }
    dataset = load_dataset(path := zipped(tmp_path, RAW | shared), "zh_en")
    assert (dataset.split, rows(dataset.seeds)) == ("zh_en/0_3", LINKS[:3])
    assert "a" in dataset.source.values.to_pylist()
    assert dataset_splits(path) == ["zh_en/0_3", "zh_en/raw"]


@pytest.mark.parametrize(
    ("pattern", "label"), [("Peter_{}", "Peter c"), ("{}7", None), ("http://x/{}", None)]
)
def test_bare_names_are_labels_and_codes_are_not(tmp_path, pattern, label):
    ids = tsv(enumerate(map(pattern.format, "abcdefghij"), 10))
    graph = load_dataset(zipped(tmp_path, numbered("d") | {"d/ent_ids_2": ids})).target
    assert graph.labels[graph.ids.to_pylist().index(pattern.format("c"))].as_py() == label


def test_names_in_a_zip_never_become_paths(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    assert load_dataset(zipped(inner, spelled("../outside"))).source.entities == 10
    assert [path.name for path in tmp_path.rglob("*")] == ["inner", "data.zip"]


def test_bombs_and_oversized_files_are_refused(tmp_path):
    with pytest.raises(LimitError, match="grows"):
        load_dataset(zipped(tmp_path, spelled("d") | {"d/rel_triples_1": "\n" * (1 << 25)}))
    with pytest.raises(LimitError, match="more than 500 bytes"):
        load_dataset(zipped(tmp_path, spelled("d")), most_bytes=500)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"d/triples_1": "0\t0\t1\n\n2\t0\n"}, "line 3: d/triples_1 should have 3 columns"),
        ({"d/triples_1": "0\t0\t77\n"}, "the id '77'"),
        ({"d/triples_2": ""}, "no triples"),
        ({"d/ent_ids_1": b"0\t\xe9\n"}, "not UTF-8"),
    ],
)
def test_bad_files_are_refused_with_their_cause(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_dataset(zipped(tmp_path, numbered("d") | change))


def test_other_files_are_refused(tmp_path):
    path = zipped(tmp_path, {"notes.txt": "hello"})
    with pytest.raises(InputError, match="No benchmark"):
        load_dataset(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="whole zip"):
        load_dataset(path)
