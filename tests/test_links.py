"""Every link between the README, the manual and the notebooks leads somewhere."""

import re
from itertools import pairwise

import pytest

from tests.course import NOTEBOOKS, ROOT, cells

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
for name in NOTEBOOKS:
    prose = "\n".join(cell.source for cell in cells(name, "markdown"))
    PAGES[ROOT / "notebooks" / f"{name}.ipynb"] = prose


def links(page):
    text = re.sub(r"```.*?```", "", PAGES[page], flags=re.S)
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub("`.*?`", "", text)):
        if not link.startswith("https://"):
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.M)
    if page.suffix == ".ipynb":  # JupyterLab keeps case and punctuation
        return [heading.replace("`", "").replace(" ", "-") for heading in headings]
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_work(page):
    for target, anchor in links(page):
        assert target.is_file() and (not anchor or anchor in anchors(target)), (target, anchor)


def test_the_readme_lists_every_page_and_the_first_notebook_every_other():
    readme, first, *others = ROOT / "README.md", *sorted(p for p in PAGES if p.suffix == ".ipynb")
    assert {target for target, _ in links(readme)} == set(PAGES) - {readme}
    assert {target for target, _ in links(first)} >= set(others)


def test_each_notebook_leads_to_the_next():
    course = sorted(page for page in PAGES if page.suffix == ".ipynb")
    assert [int(page.name[:2]) for page in course] == list(range(29))
    for page, following in pairwise(course):
        assert following.name in cells(page.stem, "markdown")[-1].source, page.name
