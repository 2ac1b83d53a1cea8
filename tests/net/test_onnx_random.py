"""Seeded random graphs against ONNX Runtime. Every step meets whatever layout the last one left."""

import math

import numpy as np
import onnx
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import Fail

from dlref import net
from dlref.net.onnx_import.operators import NEWEST_OPSET
from tests.net.onnx_models import Model, assert_agrees, runtime
from tests.oracles import floats, random_window


class Steps:
    """Each method adds nodes after x, a tensor of this shape, or returns None if it cannot."""

    def __init__(self, rng, opset):
        self.rng, self.m, self.opset = rng, Model(opset), opset

    def _pick(self, *options):
        return options[self.rng.integers(len(options))]

    def _axes(self, shape, count=None):
        """Distinct axes, some counted from the end where the opset allows that."""
        axes = self.rng.permutation(len(shape))[: count or self.rng.integers(1, len(shape) + 1)]
        return [int(a) - len(shape) * self._pick(0, self.opset >= 11) for a in axes]

    def _op(self, op, x, since, results=1, fixed=None, **values):
        """A node whose attributes became inputs in the opset `since`."""
        add = getattr(self.m, op)
        if self.opset < since:
            return add(x, **values, **(fixed or {}), results=results)
        arrays = [np.float32(v) if isinstance(v, float) else np.int64(v) for v in values.values()]
        return add(x, *arrays, **(fixed or {}), results=results)

    def _window(self, shape, pooling):
        if len(shape) not in (3, 4):
            return None
        *_, attributes = random_window(self.rng, pooling=pooling)
        if len(shape) == 3:
            attributes = {k: v if k == "auto_pad" else v[1::2] for k, v in attributes.items()}
        if pooling and self.opset < 19:
            del attributes["dilations"]
        dilations = attributes.get("dilations", 1)
        spans = np.subtract(attributes["kernel_shape"], 1) * dilations + 1
        return attributes if (spans <= shape[2:]).all() else None

    def conv(self, x, shape):
        if window := self._window(shape, False):
            group = self._pick(*(n for n in range(1, shape[1] + 1) if shape[1] % n == 0))
            filters = group * self._pick(1, 2, 3) if group < 6 else group
            w = floats(self.rng, filters, shape[1] // group, *window["kernel_shape"])
            bias = self._pick([], [floats(self.rng, filters)])
            return self.m.Conv(x, w / 2, *bias, group=group, **window)

    def pool(self, x, shape):
        if window := self._window(shape, True):
            if self.opset >= 10 and "auto_pad" not in window:
                window["ceil_mode"] = self._pick(0, 1)
            if self._pick(True, False):
                return self.m.MaxPool(x, **window)
            return self.m.AveragePool(x, count_include_pad=self._pick(0, 1), **window)

    def mean(self, x, shape):
        if len(shape) > 2 and self._pick(True, False):
            return self.m.Mul(self.m.Sigmoid(self.m.GlobalAveragePool(x)), x)
        keep = {"keepdims": self._pick(1, int(len(shape) < 3))}
        return self._op("ReduceMean", x, 18, fixed=keep, axes=self._axes(shape, self._pick(1, 2)))

    def activation(self, x, shape):
        low, high = self._pick((0.0, 1.5), (-0.5, 2.0))
        if self._pick(True, False):
            return self._op("Clip", x, 11, min=low, max=high)
        op = self._pick("Relu", "LeakyRelu", "HardSigmoid", "Identity", "Dropout", "HardSwish")
        return getattr(self.m, op)(x) if op != "HardSwish" or self.opset >= 14 else None

    def _stretchable(self, shape):
        return floats(self.rng, *[self._pick(n, 1) for n in shape[self._pick(0, 1, 2) :]])

    def arithmetic(self, x, shape):
        other = self._stretchable(shape)
        op = self._pick("Add", "Mul", "Sub", "PRelu", *["Sum"] * (self.opset > 7))
        other = self.m.input(other) if self._pick(True, False) else other
        operands = [x, other][:: 1 if op == "PRelu" else self._pick(1, -1)]
        return getattr(self.m, op)(*operands, *[x] * (op == "Sum"))

    def batch_norm(self, x, shape):
        if len(shape) > 1:
            *others, variance = floats(self.rng, 4, shape[1])
            return self.m.BatchNormalization(x, *others, abs(variance), epsilon=0.1)

    def softmax(self, x, shape):
        return self.m.Softmax(x, axis=self._axes(shape)[0])

    def concat(self, x, shape):
        other = floats(self.rng, *shape)
        pieces = [x, self._pick(other, self.m.Relu(x)), self.m.input(other)]
        return self.m.Concat(*pieces[:: self._pick(1, -1)], axis=self._axes(shape)[0])

    def split(self, x, shape):
        if shape[axis := self._axes(shape)[0]] > 1:
            sizes = [1, shape[axis] - 1]
            return self._pick(*self._op("Split", x, 13, 2, {"axis": axis}, split=sizes))

    def slice(self, x, shape):
        axes = self._axes(shape)
        ways = [(0, 99, 1), (-2, 99, 1), (-99, 3, 1), (-1, -99, -2), (0, 9, 2), (-99, -99, -1)]
        chosen = [self._pick(*ways[: 3 if self.opset < 10 else None]) for _ in axes]
        starts, ends, steps = map(list, zip(*chosen, strict=True))
        steps = {"steps": steps} if self.opset >= 10 else {}
        return self._op("Slice", x, 10, starts=starts, ends=ends, axes=axes, **steps)

    def pad(self, x, shape):
        mode = self._pick("constant", "edge", "reflect", *["wrap"] * (self.opset >= 19))
        pads = [self._pick(0, 0, int(n > 1), -(n > 2 and mode == "constant")) for n in shape * 2]
        value = {"value": 1.5} if mode == "constant" else {}
        return self._op("Pad", x, 11, fixed={"mode": mode}, pads=pads, **value)

    def transpose(self, x, shape):
        return self.m.Transpose(x, perm=self.rng.permutation(len(shape)).tolist())

    def reshape(self, x, shape):
        at = int(self.rng.integers(len(shape)))
        factor = self._pick(*(n for n in range(1, shape[at] + 1) if shape[at] % n == 0))
        merged, cut = [*shape[:at], -1, *shape[at + 2 :]], [*[0] * at, factor, -1, *shape[at + 1 :]]
        shuffled = self.rng.permutation(shape).tolist()
        return self.m.Reshape(x, np.int64(self._pick(merged, shuffled, cut[:] if at < 4 else [-1])))

    def flatten(self, x, shape):
        return self.m.Flatten(x, axis=self._pick(1, 1, *self._axes(shape)))

    def squeeze(self, x, shape):
        if 1 in shape[1:]:
            return self._op("Squeeze", x, 13, axes=[shape.index(1, 1)])
        return self._op("Unsqueeze", x, 13, axes=self._axes((*shape, 1), 1))

    def gather(self, x, shape):
        indices = np.int64(self._pick([0, 0], [[0], [0]]))
        axis = self._axes(shape)[0]
        return self.m.Gather(x, indices + np.arange(indices.shape[-1]) % shape[axis], axis=axis)

    def product(self, x, shape):
        if len(shape) != 2:
            w = floats(self.rng, shape[-1], 3)
            return self.m.MatMul(x, self.m.input(w) if self._pick(True, False) else w)
        turn_x, turn_w = self._pick(0, 1), self._pick(0, 1)
        w = floats(self.rng, *(shape[1 - turn_x], 3)[:: -1 if turn_w else 1])
        factors = {"alpha": self._pick(1.0, 0.5), "beta": self._pick(1.0, 2.0)}
        c = self._stretchable((shape[turn_x], 3))
        return self.m.Gemm(x, w, c, transA=turn_x, transB=turn_w, **factors)


STEPS = [name for name in vars(Steps) if name[0] != "_"] + ["conv", "conv", "pool"]


def random_model(seed, opset):
    """A model of up to six steps, and its outputs: the last tensor and one from on the way."""
    rng = np.random.default_rng([seed, opset])
    steps, shape = (
        Steps(rng, opset),
        (int(rng.integers(1, 3)), *rng.permutation([4, 5, 7]).tolist()),
    )
    x = steps.m.input(floats(rng, *shape))
    tensors = []
    for name in [rng.choice(["conv", "activation"]), *rng.choice(STEPS, 5)]:
        if (
            0 < len(shape) < 6
            and 0 < math.prod(shape) < 2000
            and (y := getattr(steps, name)(x, shape))
        ):
            tensors.append(x := y)
            shape = runtime(steps.m.proto(x), *steps.m.feeds)[0].shape
    return steps.m, {x: 0, tensors[rng.integers(len(tensors))] if tensors else x: 0}


@pytest.mark.parametrize("opset", range(7, min(NEWEST_OPSET, onnx.defs.onnx_opset_version()) + 1))
def test_random_graphs_agree_with_onnx_runtime(opset):
    try:
        random_model(0, opset)
    except Fail as error:
        if "support for domain ai.onnx is till opset" not in str(error):
            raise
        pytest.skip(f"this ONNX Runtime does not have opset {opset}")
    for seed in range(15):
        m, outputs = random_model(seed, opset)
        network = m.check(*outputs, fuse=seed % 4 > 0, method="fast" if seed else "loops")
        assert_agrees(net.plan(network), m.proto(*outputs), *m.feeds)


def integers(rng, dtype, *shape):
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
@pytest.mark.parametrize("seed", range(10))
def test_integer_convolutions_agree_exactly(seed, dtype):
    rng, m = np.random.default_rng(seed), Model()
    size, kernel, _, window = random_window(rng)
    window["group"] = group = (1, 2, 4)[seed % 3]
    x, x_zero = m.input(integers(rng, dtype, 2, 4, *size)), integers(rng, dtype)
    w, w_zero = integers(rng, dtype, 8, 4 // group, *kernel), integers(rng, dtype)
    w_scale = np.float32(2.0 ** rng.integers(-9, -6, 8))  # with powers of two, no float rounds
    scaled = np.float32(0.5), x_zero, w, w_scale, w_zero, np.float32(2), integers(rng, dtype)
    outputs = [m.QLinearConv(x, *scaled, integers(rng, np.int16, 8).astype(np.int32), **window)]
    if dtype is np.uint8:
        outputs.append(m.ConvInteger(x, w, x_zero, w_zero, **window))
    m.check(*outputs, method="fast" if seed else "loops")


@pytest.mark.parametrize("opset", [13, 19, 21])
def test_a_model_of_quantize_and_dequantize_pairs(opset):
    rng, m = np.random.default_rng(opset), Model(opset)

    def through_bytes(x, scale, *zero, **axis):
        return m.DequantizeLinear(m.QuantizeLinear(x, scale, *zero, **axis), scale, *zero, **axis)

    steps = np.float32(2.0 ** rng.integers(-8, -5, 4))
    x = through_bytes(m.input(floats(rng, 2, 3, 6, 5)), np.float32(1 / 32), np.int8(3))
    w = m.DequantizeLinear(integers(rng, np.int8, 4, 3, 3, 2), steps, axis=0)
    bias = m.DequantizeLinear(np.int32([900, -70, 5, 0]), steps / 32, axis=0)
    y = through_bytes(m.Conv(x, w, bias), steps * 16, np.uint8([128, 100, 7, 200]), axis=-3)
    network = m.check(y, m.QuantizeLinear(y, np.float32(0.25)))
    assert network["quantizelinear5"].layout == "NHWC"
