"""Sphinx settings for `make site`: the README, the notebooks as they were saved, and the manual."""

import re
import shutil
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

project = html_title = "dlref"
root_doc = "README"
include_patterns = ["README.md", "notebooks/*.ipynb", "docs/*.md"]
extensions = ["myst_nb"]

nb_execution_mode = "off"
nb_render_markdown_format = "myst"  # plain CommonMark has no tables
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4
smartquotes = False  # it would turn --option into a dash

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["book.css"]
html_copy_source = html_show_copyright = html_use_index = False


def contents() -> str:
    """The sidebar, as two hidden tables of contents."""
    course = sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb"))
    readme = (ROOT / "README.md").read_text("utf-8")  # its table gives the manual's order
    manual = re.findall(r"^\| \[.*?\]\(docs/(\w+)\.md\)", readme, re.M)
    parts = ("The course", "notebooks", course), ("The manual", "docs", manual)
    return "".join(
        f"\n\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n"
        + "".join(f"{folder}/{name}\n" for name in names)
        + "```\n"
        for caption, folder, names in parts
    )


def add_contents(app: Any, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += contents()


def convert_anchors(app: Any, page: str, source: list[str]) -> None:
    """Links into a notebook name its headings as JupyterLab does, and the book as GitHub does."""
    source[0] = re.sub(
        r"(?<=\.ipynb#)[^)]+", lambda link: re.sub(r"[^\w-]", "", link[0].lower()), source[0]
    )


def add_front_page(app: Any, error: Exception | None) -> None:
    if error is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Any) -> None:
    app.connect("source-read", add_contents)
    app.connect("source-read", convert_anchors)
    app.connect("build-finished", add_front_page)
