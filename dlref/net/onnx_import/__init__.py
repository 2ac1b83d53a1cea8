"""Import an ONNX model as a Network.

`reading` turns the file into a plain graph. `lowering` walks it, and looks each node up in the
table of `operators`. An operator adds its layers through the `builder`, which tracks layouts.
"""

import os
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from dlref.core import checks
from dlref.net.network import Network

if TYPE_CHECKING:
    import onnx


def from_onnx(
    model: "str | os.PathLike[str] | onnx.ModelProto",
    *,
    shapes: Mapping[str, Sequence[int]] | None = None,
    fuse: bool = True,
) -> Network:
    """A Network that computes an ONNX model, given as a path or a ModelProto, on dlref's kernels.

    `run` takes and returns the model's own layout, and operands keep the model's tensor names.
    A symbolic axis takes any size. The table shows a batch of 1 and 224 on any other such axis,
    unless `shapes` gives an input's shape by name. With `fuse=False`, each Relu and Clip is a
    layer of its own. If the model cannot be imported, a ValueError lists every node at fault.

    >>> from dlref.data import onnx_file
    >>> network = from_onnx(onnx_file())
    >>> network["image"].layout, network["relu"].layout, network["logits"].shape
    ('NCHW', 'NHWC', (1, 10))
    """
    if find_spec("onnx") is None:
        raise ModuleNotFoundError(
            "from_onnx needs the onnx package, which comes with dlref's 'onnx' extra: "
            "run pip install onnx",
            name="onnx",
        )
    from dlref.net.onnx_import import lowering, reading

    graph = reading.read(model)
    return lowering.lower(graph, lowering.first_shapes(graph, shapes), checks.flag(fuse, "fuse"))
