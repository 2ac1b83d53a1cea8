"""The explorer, in real Chromium."""

import numpy as np
import pytest

import dlref
from dlref import explain, viz

X = np.arange(1, 21, dtype=np.int8).reshape(1, 4, 5, 1)
W = np.int8([[1, 0, -1], [2, 3, -2]]).reshape(1, 2, 3, 1)
SCENE = explain(dlref.conv2d, X, W).at(0, 0, 0, 0)
LIT = """root => [...root.querySelectorAll('td')]
    .filter(cell => cell.offsetParent && getComputedStyle(cell).fontWeight === '700')
    .map(cell => cell.title.split(' = ')[0])"""


@pytest.fixture
def show(browser):
    pages, errors = [], []

    def open_page(*scenes, script=True):
        page = browser.new_page(java_script_enabled=script)
        page.on("pageerror", lambda error: errors.append(error))
        pages.append(page)
        if script:
            page.clock.install()
        page.set_content("".join(scene._repr_html_() for scene in scenes))
        return page.locator(".dlref")

    yield open_page
    for page in pages:
        page.close()
    assert not errors


def cell(root, name):
    return root.locator(f"td[title^='{name}']:visible").first


def lines(root):
    return root.locator(".dlref-lines:visible").inner_text()


def lit(root, array):
    return sorted(name for name in root.evaluate(LIT) if name.startswith(array + "["))


def test_an_output_lights_its_inputs_weights_and_addresses(show):
    root = show(SCENE)
    cell(root, "out[0, 1, 2, 0]").hover()
    window = [f"x[0, {y}, {x}, 0]" for y in (1, 2) for x in (2, 3, 4)]
    assert lit(root, "x") == sorted(window * 2)  # once in the grid, and once in memory
    assert len(lit(root, "w")) == 6
    assert "8×1 + 9×0 + 10×-1 + 13×2 + 14×3 + 15×-2 = 36" in lines(root)
    assert "bytes 7–9, 12–14" in lines(root)


def test_an_input_lights_the_outputs_that_read_it(show):
    root = show(SCENE)
    cell(root, "x[0, 0, 1, 0]").hover()
    assert lit(root, "out") == ["out[0, 0, 0, 0]", "out[0, 0, 1, 0]"]
    assert "read by 2 outputs" in lines(root)


def test_a_click_pins_until_escape(show):
    root = show(SCENE)
    cell(root, "out[0, 2, 2, 0]").click()
    cell(root, "out[0, 0, 1, 0]").hover()
    assert lit(root, "out") == ["out[0, 2, 2, 0]"]
    root.page.keyboard.press("Escape")
    cell(root, "out[0, 1, 1, 0]").hover()
    assert lit(root, "out") == ["out[0, 1, 1, 0]"]


def test_the_keyboard_alone_steps_through_the_outputs(show):
    root = show(SCENE)
    for key in ["Tab"] * 4 + ["ArrowRight"] * 4 + ["ArrowLeft"]:
        root.page.keyboard.press(key)
    assert lit(root, "out") == ["out[0, 1, 0, 0]"]
    assert root.page.evaluate("document.activeElement.title").startswith("out[0, 1, 0, 0]")


def test_play_advances_and_pauses(show):
    root = show(SCENE)
    clock = root.page.clock
    clock.pause_at(root.page.evaluate("Date.now()") / 1000 + 60)
    root.get_by_text("Play").click()
    clock.run_for(1500)
    root.get_by_text("Pause").click()
    clock.run_for(5000)
    assert lit(root, "out") == ["out[0, 1, 0, 0]"]


def test_variants_switch_in_place_and_keep_the_output(show):
    root = show(viz.variants({"valid": SCENE, "same": explain(dlref.conv2d, X, W, padding="same")}))
    cell(root, "out[0, 1, 0, 0]").hover()
    root.get_by_role("button", name="same").click()
    assert lit(root, "out") == ["out[0, 1, 0, 0]"]
    assert "x[0, 1, -1, 0]" in lit(root, "x")


def test_two_explorers_on_a_page_are_independent(show):
    roots = show(SCENE, SCENE)
    cell(roots.last, "out[0, 2, 2, 0]").hover()
    assert lit(roots.first, "out") == ["out[0, 0, 0, 0]"]
    assert lit(roots.last, "out") == ["out[0, 2, 2, 0]"]


def test_without_scripts_one_output_is_already_explained(show):
    root = show(SCENE, script=False)
    assert "1×1 + 2×0 + 3×-1" in lines(root)
    assert root.locator("button").count() == 0


def test_names_stay_text(show):
    name = "</script><b id='mine'>\"&"
    root = show(viz.variants({name: viz.memory(X, name=name, axes=[name] * 4, title=name)}))
    root.locator("td").first.hover()
    assert root.page.locator("#mine").count() == 0
    assert lines(root).startswith(name)
    assert root.locator("button").first.inner_text() == name
