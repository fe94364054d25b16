"""Looking at finished jobs, in the browser."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.api.services import ATLAS, FILES
from tests.workbench.browser import settle, visit

MARKUP = "<a href='/x'>l</a><img src=x>&lt;"


def listed(page):
    settle(page)
    return page.locator("button.entity strong").all_inner_texts()


def labels(served, job, **filters):
    answers = served.get(f"/jobs/{job}/alignments", limit=50, **filters)["items"]
    return [answer["label"] for answer in answers]


def pair_address(served, job, name):
    [first] = served.get(f"/alignments/{ATLAS}{name}", job=job, k=1)["candidates"]
    return f"jobs/{job}/pair?" + urlencode({"source": ATLAS + name, "target": first["entity"]})


def test_entities_are_searched_swapped_and_filtered_and_survive_a_reload(page, served, named):
    visit(page, f"jobs/{named}/entities")
    page.get_by_label("Search").fill("rhin")
    assert listed(page) == ["Rhine"]
    page.get_by_title("Swap source and target").click()
    assert listed(page) == ["Rhin"]
    page.locator("button.entity").press("Enter")
    page.reload()
    expect(page.locator(".candidates .gold")).to_contain_text("Rhine ★ gold")
    assert listed(page) == ["Rhin"]
    page.get_by_label("Verdict").select_option("dangling")
    expect(page.get_by_text("No entity fits")).to_be_visible()
    page.get_by_label("Search").fill("")
    assert listed(page) == labels(served, named, side="target", verdict="dangling", sort="outcome")


def test_errors_come_first_with_a_word_and_arrow_keys_walk_the_list(page, unsure):
    visit(page, f"jobs/{unsure}/entities")
    expect(page.locator("button.entity .mark").first).to_have_text(re.compile("missed|top 10"))
    page.locator("button.entity").first.press("ArrowDown")
    expect(page.get_by_label("Candidates").get_by_role("heading")).to_have_text(listed(page)[1])
    page.get_by_role("button", name="Show more").click()
    assert len(listed(page)) == 100


def test_a_pair_has_a_waterfall_shared_facts_and_a_picture_that_expands(page, served, named):
    visit(page, pair_address(served, named, "Lyon"))
    expect(page.get_by_role("img", name="Log-odds")).to_contain_text("Shared neighbours")
    expect(page.locator("section.source dd", has_text="Rhône")).to_contain_text("shared")
    picture = page.get_by_role("img", name="Both neighbourhoods")
    expect(picture).to_contain_text("Gold link")
    expect(picture).to_contain_text("Predicted link")
    nodes = picture.locator(".scatterlayer .point")
    before = nodes.count()
    for place in (1, 2):
        nodes.nth(place).click(force=True)
        settle(page)
    assert nodes.count() > before
    before = nodes.count()
    page.get_by_label("Node").select_option(label="France (source)")
    page.get_by_role("button", name="Expand").press("Enter")
    settle(page)
    assert nodes.count() > before


def test_a_neural_job_has_curves_three_rankings_and_embeddings(page, served, neural):
    visit(page, f"jobs/{neural}/run")
    expect(page.get_by_role("img", name="Loss").locator(".point")).to_have_count(3)
    visit(page, f"jobs/{neural}/entities")
    page.get_by_label("Ranking").select_option("plain")
    assert listed(page) == labels(served, neural, side="source", sort="outcome", ranking="plain")
    page.get_by_role("link", name="Embeddings").click()
    picture = page.get_by_role("img", name="embeddings")
    expect(picture).to_contain_text(re.compile("Seed.*Error"))
    picture.locator(".scatterlayer .point").first.click(force=True)
    expect(page.get_by_label("Candidates")).to_be_visible()


def test_two_jobs_are_compared(page, served, named, unsure):
    visit(page, "")
    for job in (named, unsure):
        page.get_by_label(f"Compare {job[-6:]}").check()
    page.get_by_role("button", name="Compare 2 jobs").click()
    expect(page.get_by_role("row", name="names true false")).to_be_visible()
    differences = served.get(f"/jobs/{named}/differences", other=unsure)
    expect(page.get_by_text(f"differs for {differences['differing']} of")).to_be_visible()
    expect(
        page.get_by_role("cell", name=differences["items"][0]["answer"]["label"]).first
    ).to_be_visible()


@pytest.fixture(scope="module")
def marked_up(served):
    """Every source label, a relation and a file name look like HTML, and the labels are Chinese."""
    text = FILES["source"][1].decode().replace('rdfs:label "', f'rdfs:label "<b>里昂</b>{MARKUP}')
    text = text.replace("v:country", "<http://atlas.example/%3Cimg%20src=x%3E>")
    files = FILES | {"source": ("<img src=x>.ttl", text.encode())}
    return served.run(files, config={"names": False, "literals": False, "rounds": 2})["id"]


def test_markup_stays_text_and_no_view_is_wider_than_a_phone(page, served, marked_up, unsure):
    page.set_viewport_size({"width": 360, "height": 740})
    job, pair = f"jobs/{marked_up}", pair_address(served, marked_up, "Lyon")
    entities = f"{job}/entities?" + urlencode({"entity": f"{ATLAS}Lyon", "q": "Lyon"})
    others = [
        "",
        f"new?based_on={marked_up}",
        f"compare?jobs={marked_up},{unsure}",
        job,
        f"{job}/run",
    ]
    for address in (*others, entities, f"{job}/review", pair):
        visit(page, address)
        expect(page.locator("main")).to_contain_text("<img src=x>")
        assert not page.locator("main :is(img, b, [role=alert]), main svg a").count(), address
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
    picture = page.get_by_role("img", name="Both neighbourhoods")
    expect(picture).to_contain_text("<b>里昂")
    picture.locator(".scatterlayer .point").first.hover(force=True)
    expect(picture.locator(".hoverlayer")).to_contain_text(f"<b>里昂</b>{MARKUP}Lyon")


def test_wrong_addresses_say_what_is_wrong(page, named):
    for address, cause in {
        "nowhere": "no such page",
        f"jobs/{'0' * 32}": "no job",
        f"jobs/{named}/embeddings": "Run a neural method",
        f"jobs/{named}/pair?source=nobody": "no source entity",
    }.items():
        visit(page, address)
        expect(page.get_by_role("alert")).to_contain_text(cause)
