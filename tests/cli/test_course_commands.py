"""`dlref notebooks` and `dlref lab` give the learner a whole course, and never take work away."""

import json
import re
import subprocess
import sys
import time
import urllib.request

import pytest

from dlref.cli import main, notebooks
from tests.course import NOTEBOOKS


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Publish a small course, in place of the real one."""
    course = tmp_path / "package"
    monkeypatch.setattr(notebooks, "COURSE", course)

    def publish(text):
        for name in "notebooks/a.ipynb", "notebooks/b.ipynb", "notebooks/.cache/c", "docs/d.md":
            (course / name).parent.mkdir(parents=True, exist_ok=True)
            (course / name).write_text(text)

    return publish


def test_the_copy_is_whole_and_its_links_work(tmp_path):
    folder = tmp_path / "my course" / "née"
    assert main(["notebooks", str(folder)]) == 0
    assert {path.stem for path in folder.glob("*.ipynb")} == set(NOTEBOOKS)
    pages = [*folder.glob("*.ipynb"), *folder.glob("docs/*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\(([\w./]+\.(?:ipynb|md))[#)]", page.read_text("utf-8"))
    ]
    assert links and [link for link in links if not link.is_file()] == []


def test_an_upgrade_replaces_only_untouched_files(release, tmp_path, capsys):
    folder = tmp_path / "copy"
    release("first")
    main(["notebooks", str(folder)])
    (folder / "a.ipynb").write_text("my answers")
    for text in "second", "third":
        release(text)
        assert main(["notebooks", str(folder)]) == 0
        assert (folder / "a.ipynb").read_text() == "my answers"
        assert (folder / "b.ipynb").read_text() == (folder / "docs/d.md").read_text() == text
        assert f"Kept your {folder / 'a.ipynb'}" in capsys.readouterr().out
    (folder / "a.ipynb").unlink()
    main(["notebooks", str(folder)])
    assert (folder / "a.ipynb").read_text() == "third"
    assert {p.name for p in folder.iterdir()} == {"a.ipynb", "b.ipynb", "docs", notebooks.RECEIPT}


def test_files_and_links_that_were_there_first_are_kept(release, tmp_path):
    release("ours")
    (tmp_path / "a.ipynb").write_text("")
    (tmp_path / "b.ipynb").symlink_to(tmp_path / "absent")
    for _ in range(2):
        assert main(["notebooks", str(tmp_path)]) == 0
    assert (tmp_path / "a.ipynb").read_text() == ""
    assert (tmp_path / "b.ipynb").is_symlink() and not (tmp_path / "absent").exists()


def test_the_course_is_not_copied_onto_itself(release):
    release("ours")
    assert main(["notebooks", str(notebooks.COURSE / "notebooks")]) == 0
    assert not (notebooks.COURSE / "notebooks" / "docs").exists()


def test_a_file_is_no_folder(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["notebooks", str(tmp_path / "notes")]) == 2
    assert "is a file" in capsys.readouterr().err


def test_lab_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    assert main(["lab", str(tmp_path / "copy")]) == 2
    assert "pip install jupyterlab" in capsys.readouterr().err
    assert not (tmp_path / "copy").exists()


def test_lab_serves_the_copy(tmp_path, monkeypatch):
    for name in "RUNTIME", "CONFIG", "DATA":
        monkeypatch.setenv(f"JUPYTER_{name}_DIR", str(tmp_path / "jupyter"))
    script = "from dlref.cli import main; main(['lab', '--no-browser', '--port', '0'])"
    server = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path)
    try:
        # The server writes this page once it listens, and after its own details.
        while not list(tmp_path.glob("jupyter/jpserver-*.html")):
            assert server.poll() is None
            time.sleep(0.05)
        details = json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_text())
        address = f"{details['url']}api/contents?token={details['token']}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(address, timeout=60) as reply:
            assert "00_start_here.ipynb" in [item["name"] for item in json.load(reply)["content"]]
        assert (tmp_path / "dlref-course" / "00_start_here.ipynb").is_file()
    finally:
        server.terminate()
        server.wait()
