"""Run notebooks in place: python tools/refresh_notebooks.py [NOTEBOOK ...]

With no arguments it runs them all. A notebook whose results are the same keeps the same bytes.
"""

import sys
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).resolve().parent.parent / "notebooks"
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def refresh(path: Path) -> bool:
    """Run one notebook, and return whether its file changed."""
    before = path.read_text(encoding="utf-8")
    notebook_format: Any = nbformat  # nbformat has no type annotations
    notebook = notebook_format.reads(before, as_version=4)
    NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
    ).execute()
    notebook.metadata = notebook_format.from_dict(METADATA)
    after: str = notebook_format.writes(notebook) + "\n"
    if after != before:
        path.write_text(after, encoding="utf-8", newline="\n")
    return after != before


if __name__ == "__main__":
    for notebook_path in [Path(name) for name in sys.argv[1:]] or sorted(FOLDER.glob("*.ipynb")):
        print(notebook_path.name, "updated" if refresh(notebook_path) else "unchanged")
