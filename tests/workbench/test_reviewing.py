"""A review by keyboard, in the browser."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.workbench.browser import settle, visit


def decisions(served, job):
    found = served.get(f"/jobs/{job}/decisions")["items"]
    return [(made["decision"], made["source"], made["target"]) for made in found]


def test_decisions_are_made_undone_and_taken_into_a_new_job(page, served, unsure):
    job = served.run({}, based_on=unsure)["id"]
    visit(page, f"jobs/{job}/review")

    def press(key):
        """The pair that was on show."""
        pair = page.locator(".id").all_inner_texts()
        page.keyboard.press(key)
        settle(page)
        return pair

    accepted, skipped, rejected = press("a"), press("s"), press("r")
    mistaken = press("a")
    press("u")
    first = press("2")
    assert first == mistaken
    page.reload()
    settle(page)
    dangling = press("d")
    assert dangling == first != skipped
    made = [("accept", *accepted), ("reject", *rejected), ("dangling", dangling[0], None)]
    assert decisions(served, job) == made

    page.get_by_role("button", name="Run again with the decisions").click()
    page.get_by_text("Choose a threshold").wait_for()
    again = page.url.split("/")[-1]
    assert again != job
    assert decisions(served, again) == made
    links = served.http.get(f"/jobs/{again}/export?format=links").text.splitlines()
    assert [line.split("\t")[:2] for line in links if line.endswith("reviewed")] == [accepted]


def test_another_candidate_is_accepted_and_undone_from_its_own_page(page, served, unsure):
    [answer] = served.get(f"/jobs/{unsure}/review", limit=1)["items"]
    pair = {"source": answer["entity"], "target": answer["candidates"][1]["entity"]}
    visit(page, f"jobs/{unsure}/review")
    for key in "2a":
        page.keyboard.press(key)
        settle(page)
    assert decisions(served, unsure) == [("accept", *pair.values())]
    visit(page, f"jobs/{unsure}/pair?{urlencode(pair)}")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Accept")).to_be_visible()
    assert decisions(served, unsure) == []
