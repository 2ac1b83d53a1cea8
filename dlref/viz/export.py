"""Save a Scene as a picture, a web page or an animation."""

import io
from dataclasses import replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib
from PIL import Image

from dlref.viz.explorer import to_html
from dlref.viz.palette import PAPER
from dlref.viz.picture import few_colours
from dlref.viz.scene import Scene

SUFFIXES = (".png", ".svg", ".pdf", ".html", ".gif")
MAX_FRAMES = 200
FRAME_MILLISECONDS = 700


def save(scene: Scene, path: str | PathLike[str], overwrite: bool, options: dict[str, Any]) -> None:
    """The work behind `Scene.save`."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"{path.name} must end in one of {', '.join(SUFFIXES)}")
    if suffix == ".html":
        content = _page(scene).encode()
    else:
        content = _animation(scene, options) if suffix == ".gif" else _still(scene, suffix, options)
    if not overwrite and path.exists() and path.read_bytes() != content:
        raise FileExistsError(f"{path} exists and holds something else; pass overwrite=True")
    path.write_bytes(content)


def _page(scene: Scene) -> str:
    return (
        "<!doctype html><html lang='en'><head><meta charset='utf-8'>"
        "<meta name='viewport' content='width=device-width,initial-scale=1'>"
        f"<title>{escape(scene.title)}</title></head>"
        f"<body style='max-width:920px;margin:16px auto'>{to_html(scene)}</body></html>\n"
    )


def _still(scene: Scene, suffix: str, options: dict[str, Any]) -> bytes:
    file = io.BytesIO()
    # With no date and no random ids, the same Scene always gives the same bytes.
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(suffix)
    with matplotlib.rc_context({"svg.hashsalt": "dlref"}):
        scene.plot(**options).savefig(file, format=suffix[1:], dpi=288, metadata=undated)
    return file.getvalue()


def _animation(scene: Scene, options: dict[str, Any]) -> bytes:
    """One frame for each output, or one for each variant."""
    frames = [each.titled(label) for label, each in scene.variants.items()]
    frames = frames or [replace(scene, selected=n) for n in range(len(scene.steps))] or [scene]
    if len(frames) > MAX_FRAMES:
        raise ValueError(
            f"{scene.title} has {len(frames)} outputs, but a GIF takes at most {MAX_FRAMES} "
            "frames; explain a smaller input"
        )
    images = [frame.plot(**options).image(1.5) for frame in frames]
    size = max(image.width for image in images), max(image.height for image in images)
    pages = []
    for image in images:
        page = Image.new("RGB", size, PAPER)
        page.paste(image)
        pages.append(few_colours(page))
    file = io.BytesIO()
    pages[0].save(
        file, "GIF", save_all=True, append_images=pages[1:], duration=FRAME_MILLISECONDS, loop=0
    )
    return file.getvalue()
