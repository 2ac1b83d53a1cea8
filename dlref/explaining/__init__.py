"""`explain` runs a function and turns what it did into a Scene."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dlref import mobileface_block, mobilenet_block
from dlref.explaining.blocks import explain_block
from dlref.explaining.call import Call
from dlref.explaining.conversions import CONVERSIONS
from dlref.explaining.filters import FILTERS
from dlref.explaining.foreign import explain_foreign
from dlref.explaining.formulas import FORMULAS
from dlref.explaining.geometry import GEOMETRY
from dlref.explaining.kernels import explain_kernel
from dlref.explaining.quantized import QUANTIZED
from dlref.viz.scene import Scene

EXPLAINERS = FORMULAS | FILTERS | CONVERSIONS | QUANTIZED | GEOMETRY


def explain(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Scene:
    """Call `function(*args, **kwargs)`, and draw where each output came from.

    For a dlref operation, the Scene spells out the arithmetic of every output, taken from a run of
    the loop kernel. For any other function, it shows which inputs each output depends on.
    No argument is changed, not even `out=`.

    >>> from dlref import pad
    >>> explain(pad, [10, 20, 30], [(2, 0)], mode="reflect").sources(0)
    {(2,)}
    """
    if isinstance(function, partial):
        return explain(function.func, *function.args, *args, **function.keywords | kwargs)
    if not callable(function):
        raise TypeError(
            "explain takes a function and then its arguments, as in explain(conv2d, x, w), "
            f"not {type(function).__name__}"
        )
    if not getattr(function, "__module__", "").startswith(("dlref.ops.", "dlref.core.window")):
        return explain_foreign(function, args, kwargs)
    call = Call(function, args, kwargs)
    if function in EXPLAINERS:
        return EXPLAINERS[function](call)
    if function in (mobilenet_block, mobileface_block):
        return explain_block(call, explain)
    return explain_kernel(call) if call.has_method else explain_foreign(function, args, kwargs)
