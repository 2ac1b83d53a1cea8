"""Networks of dlref's kernels: build one, run it, plan its memory, quantise it, or import it."""

from dlref.net.network import Network
from dlref.net.onnx_import import from_onnx
from dlref.net.parts import Layer, Operand
from dlref.net.planner import Plan, plan
from dlref.net.quantizing import quantize
from dlref.net.trained import classifier

__all__ = ["Layer", "Network", "Operand", "Plan", "classifier", "from_onnx", "plan", "quantize"]
