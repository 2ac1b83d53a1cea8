"""Run a learner's function on awkward cases, and show the first thing that is wrong."""

import copy
import inspect
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.viz.note import note
from dlref.viz.scene import Grid, Scene, Step

MAX_DRAWN_CELLS = 160


@dataclass(frozen=True)
class Verdict:
    """`state` is "open", "wrong" or "solved". `scene` shows a wrong answer beside the right one."""

    state: str
    message: str
    scene: Scene | None = None

    def __bool__(self) -> bool:
        return self.state == "solved"

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        is_right = None if self.state == "open" else bool(self)
        words = note(escape(self.message), is_right, "white-space:pre-wrap")
        return words + (self.scene._repr_html_() if self.scene else "")


def sample(
    *shape: int, low: int = -9, high: int = 9, dtype: DTypeLike = np.int64, seed: int = 0
) -> Array:
    """Repeatable whole numbers from `low` to `high`, for a checker's cases."""
    return np.random.default_rng([seed, *shape]).integers(low, high + 1, shape).astype(dtype)


def grade(
    attempt: Callable[..., Any],
    reference: Callable[..., Any],
    cases: Iterable[Sequence[Any]],
    *,
    tolerance: float = 1e-5,
    also: Callable[[Any, Sequence[Any]], str | None] | None = None,
) -> Verdict:
    """Compare `attempt(*case)` with `reference(*case)`, case by case. Put the smallest case first.

    Shapes must be equal, integers exact, and floats within `tolerance`. Lists count as arrays.
    `also(result, arguments)` may add a complaint that the values cannot show.

    >>> grade(lambda n: n // 2, lambda n: -(-n // 2), [(4,), (5,)])
    Not yet. With n=5:
    you returned 2, and the answer is 3.
    """
    if not callable(attempt):
        raise TypeError("pass the function itself to the checker, without calling it")
    count = 0
    for count, case in enumerate(cases, 1):
        expected, arguments = reference(*copy.deepcopy(case)), copy.deepcopy(case)
        start = f"Not yet. With {_describe(attempt, case)}:\n"
        try:
            got = attempt(*arguments)
        except Exception as error:
            return Verdict("wrong", start + _crash(error))
        changed = not all(map(_same, arguments, case))
        if (got is None or got is ...) and expected is not None and count == 1 and not changed:
            return Verdict("open", "Not solved yet. Fill in the function and run this cell again.")
        problem, scene = _difference(got, expected, tolerance)
        if not problem and changed:
            problem = "the result is right, but your function changed its input."
        if problem := problem or (also and also(got, arguments)):
            return Verdict("wrong", start + problem, scene)
    return Verdict("solved", f"Solved. All {count} cases are right.")


def _same(after: Any, before: Any) -> bool:
    return not isinstance(before, np.ndarray) or np.array_equal(after, before, equal_nan=True)


def _describe(attempt: Callable[..., Any], case: Sequence[Any]) -> str:
    names = [*inspect.signature(attempt).parameters, *["argument"] * len(case)]
    return ", ".join(f"{name}={_brief(value)}" for name, value in zip(names, case, strict=False))


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.size > 12:
            return f"<{value.dtype} array of shape {value.shape}>"
        return f"array({value.tolist()}, {value.dtype})"
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value))}]"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _crash(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame.line for frame in frames[1:] if frame.filename == frames[1].filename]
    where = f"\nat the line: {own[-1]}" if own and own[-1] else ""
    return f"your function raised {type(error).__name__}: {error}{where}"


def _difference(got: Any, expected: Any, tolerance: float) -> tuple[str | None, Scene | None]:
    """What is wrong with a result, if anything, and a picture of it."""
    mismatch = f"you returned {_brief(got)}, and the answer is {_brief(expected)}."
    if expected is None or isinstance(expected, str):
        return (None if type(got) is type(expected) and got == expected else mismatch), None
    if isinstance(expected, tuple | list) and any(isinstance(e, np.ndarray) for e in expected):
        if not isinstance(got, tuple | list) or len(got) != len(expected):
            return f"the answer is {len(expected)} arrays, but you returned {_brief(got)}.", None
        for position, parts in enumerate(zip(got, expected, strict=True)):
            problem, scene = _difference(*parts, tolerance)
            if problem:
                return f"in item {position} of the result, {problem}", scene
        return None, None
    try:
        yours, right = checks.array(got, "result"), np.asarray(expected)
    except (TypeError, ValueError, OverflowError):
        return mismatch, None
    if yours.shape != right.shape:
        if not isinstance(expected, np.ndarray) and max(yours.size, right.size) <= 12:
            return mismatch, None
        return f"your result has shape {yours.shape}, and the answer has shape {right.shape}.", None
    wrong = yours != right
    if right.dtype.kind == "f":
        wrong = ~np.isclose(yours, right, rtol=tolerance, atol=tolerance, equal_nan=True)
    if not wrong.any():
        return None, None
    if not isinstance(expected, np.ndarray) or not right.ndim:
        return mismatch, None
    cells = [tuple(index) for index in np.argwhere(wrong).tolist()]
    problem = (
        f"{len(cells)} of {right.size} cells differ. The first is {list(cells[0])}: "
        f"you have {yours[cells[0]]:.7g}, and the answer is {right[cells[0]]:.7g}."
    )
    if right.size > MAX_DRAWN_CELLS:
        return problem, None
    marked = Grid("yours", yours, "neutral", tones=dict.fromkeys(cells, "wrong"))
    steps = [
        Step(
            ("yours", at),
            (("answer", at),),
            (((f"{list(at)}: you have {yours[at]:.7g}, and the answer is {right[at]:.7g}", ""),),),
        )
        for at in cells
    ]
    return problem, Scene(
        "Wrong cells are red", [marked, Grid("answer", right, "neutral")], steps, 0
    )
