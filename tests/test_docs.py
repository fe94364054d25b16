import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kgalign.shipped import EXAMPLE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_tutorial_and_the_library_examples_run(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    script = "\n".join(blocks("docs/tutorial.md", "sh"))
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, check=True)
    assert "http://atlas.example/Rhine\t" in (tmp_path / "links.tsv").read_text()
    pages = "README.md", "docs/tutorial.md", "docs/results.md"
    program = "\n".join(block for page in pages for block in blocks(page, "python"))
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "Cologne = Cologne" in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
