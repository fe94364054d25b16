"""From files to a finished job, in the browser."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from kgalign.shipped import EXAMPLE
from tests.api.services import LAUNCHER, Service, environment
from tests.workbench.browser import settle, visit

DROPPED = """text => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "seeds.tsv"));
    return transfer;
}"""


def give(page, label, name, text=None):
    data = (EXAMPLE / name).read_bytes() if text is None else text
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    page.get_by_label(label, exact=True).set_input_files(file)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def run(page):
    press(page, "Run")
    page.wait_for_url(re.compile("#/jobs/"))
    return page.url.split("/")[-1]


def exported_links(page):
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("^Links")).click()
    return [line.split("\t") for line in Path(download.value.path()).read_text().splitlines()[1:]]


def test_from_upload_to_an_export_at_the_chosen_threshold(page, served):
    visit(page, "new")
    give(page, "Source graph", "source.ttl")
    give(page, "Target graph", "target.ttl")
    dropped = page.evaluate_handle(DROPPED, (EXAMPLE / "seeds.tsv").read_text())
    page.locator(".drop", has_text="Seeds").dispatch_event("drop", {"dataTransfer": dropped})
    settle(page)
    expect(page.locator("section.source")).to_contain_text("Albert_Einstein")
    page.get_by_text("Specific to auto").click()
    page.get_by_label("names", exact=True).select_option("false")
    job = run(page)

    page.get_by_label("Threshold").press("End")
    page.get_by_label("Threshold").press("PageDown")
    threshold = float(page.get_by_label("Threshold").input_value())
    page.reload()
    kept = page.locator(".figure", has_text="matches kept").locator("strong").inner_text()
    links = exported_links(page)
    everything = served.http.get(f"/jobs/{job}/export?format=links").text.splitlines()[1:]
    assert served.get(f"/jobs/{job}")["config"]["names"] is False
    assert 0.5 < threshold <= min(float(link[2]) for link in links)
    assert 0 < int(kept) == sum(link[3] == "predicted" for link in links)
    assert len(links) < len(everything)


def test_a_failed_upload_names_its_cause_and_can_be_mended(page, served):
    visit(page, "new")
    before = served.get("/graphs")["items"]
    whole = (EXAMPLE / "source.ttl").read_bytes()
    give(page, "Source graph", "broken.ttl", whole + b':a v:b "never ends .\n')
    expect(page.get_by_role("alert")).to_contain_text(f"line {len(whole.splitlines()) + 1}")
    assert served.get("/graphs")["items"] == before
    press(page, "Run")
    expect(page.get_by_role("alert").last).to_contain_text("Give a source graph")

    give(page, "Source graph", "old.csv", "id,name\n1,Zürich\n2,Genève\n".encode("cp1252"))
    card = page.locator("section.source")
    expect(card.get_by_role("alert")).to_contain_text("encoding")
    card.get_by_text("Reading settings", exact=True).click()
    card.get_by_label("encoding", exact=True).fill("cp1252")
    card.get_by_role("button", name="Read again").click()
    expect(card).to_contain_text("Zürich")
    page.reload()
    expect(card).to_contain_text("Zürich")


def test_a_job_shows_progress_and_can_be_cancelled_and_run_again(page, served, tmp_path):
    job, _ = served.held(tmp_path / "gate")
    visit(page, f"jobs/{job}")
    expect(page.get_by_label("Progress")).to_have_js_property("value", 0.14)
    press(page, "Cancel")
    expect(page.get_by_text("This job was cancelled")).to_be_visible()

    page.get_by_role("link", name="Run again with changes").click()
    page.get_by_text("Specific to scripted").click()
    expect(page.get_by_label("gate")).to_have_value(str(tmp_path / "gate"))
    page.get_by_label("gate").fill("")
    page.get_by_label("fault").select_option("true")
    again = run(page)
    page.get_by_role("alert").wait_for()
    assert (
        page.get_by_role("alert").inner_text().startswith(served.finished(again)["error"]["detail"])
    )
    assert served.finished(again)["files"] == served.finished(job)["files"]


def test_settings_are_filled_in_and_a_models_own_stand_apart(page, served):
    [wogcl] = [method for method in served.get("/methods")["items"] if method["name"] == "wogcl"]
    visit(page, "new?method=wogcl")
    shared = page.locator("details", has_text="Shared by the neural models")
    epochs = shared.get_by_label("epochs", exact=True)
    expect(epochs).to_have_value(str(wogcl["settings"]["properties"]["epochs"]["default"]))
    expect(page.locator("details", has_text="Specific to").get_by_label("encoder")).to_have_count(1)
    title, values = list(wogcl["suggested"].items())[2]
    page.get_by_label("Suggested settings").select_option(title)
    expect(epochs).to_have_value(str(values["epochs"]))


def test_untouched_fields_change_no_defaults(page, served, named):
    sent = []
    page.route("**/jobs", lambda route: (sent.append(route.request.post_data), route.abort()))
    visit(page, f"new?based_on={named}")
    for method in served.get("/methods")["items"]:
        page.get_by_label("Method", exact=True).select_option(method["name"])
        press(page, "Run")
        settle(page)
        assert f'{{"method":"{method["name"]}"}}' in sent.pop()
    expect(page.get_by_role("alert")).to_contain_text("The service does not answer")


def test_a_benchmark_zip_runs_the_chosen_split_and_runs_again(
    page, served, benchmark_folder, tmp_path
):
    visit(page, "new?input=benchmark")
    archive = shutil.make_archive(tmp_path / "task", "zip", benchmark_folder)
    page.get_by_label("Benchmark zip", exact=True).set_input_files(archive)
    page.get_by_label("split").fill("721_5fold/2")
    run(page)
    page.get_by_text("Against gold").wait_for()
    expect(page.get_by_text("From 80 seeds")).to_be_visible()

    page.get_by_role("link", name="Run again with changes").click()
    page.locator("section.target .figures").wait_for()
    job = run(page)
    page.get_by_text("From 80 seeds").wait_for()
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    page.get_by_role("heading", name="Jobs").wait_for()
    assert served.http.get(f"/jobs/{job}").status_code == 404


def test_with_a_key_the_example_runs_and_exports(page, tmp_path):
    with Service(tmp_path) as service:
        key = subprocess.check_output(
            [sys.executable, LAUNCHER, "keys", "create"], env=environment(data_dir=tmp_path / "api")
        )
        page.goto(service.url)
        page.get_by_label("API key").fill("wrong")
        press(page, "Continue")
        expect(page.get_by_role("alert")).to_contain_text("not accepted")
        page.get_by_label("API key").fill(key.decode().strip())
        press(page, "Continue")
        page.get_by_role("link", name="Try the example").click()
        page.locator("section.target .figures").wait_for()
        settle(page)
        run(page)
        assert len(exported_links(page)) > 100
