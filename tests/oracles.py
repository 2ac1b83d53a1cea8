"""ONNX Runtime as an outside oracle, and seeded random cases to put to it."""

import numpy as np
import onnxruntime
from onnx import helper

METHODS = ("fast", "loops")


def nchw(x):
    return np.ascontiguousarray(np.transpose(x, (0, 3, 1, 2)))


def nhwc(x):
    return np.transpose(x, (0, 2, 3, 1))


def onnx_op(op_type, *inputs, outputs=1, **attributes):
    """Run one ONNX operator. An input of None is left out."""
    feeds = {f"in{n}": np.asarray(value) for n, value in enumerate(inputs) if value is not None}
    names = ["" if value is None else f"in{n}" for n, value in enumerate(inputs)]
    results = [f"out{n}" for n in range(outputs)]
    graph = helper.make_graph(
        [helper.make_node(op_type, names, results, **attributes)],
        op_type,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feeds.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in results],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    values = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    return values[0] if outputs == 1 else values


def random_window(rng, *, pooling=False):
    """(size, kernel, dlref's keywords, ONNX's attributes), with the two axes drawn separately."""
    kernel, stride = rng.integers(1, 4, 2).tolist(), rng.integers(1, 4, 2).tolist()
    form = rng.choice(["valid", "same", "same_lower", "one", "two", "four"])
    dilation = [1, 1] if form.startswith("same") else rng.integers(1, 3, 2).tolist()
    if pooling and form.startswith("same"):  # ONNX Runtime raises on a longer stride here
        stride = np.minimum(stride, kernel).tolist()
    size = [(k - 1) * d + int(rng.integers(2, 6)) for k, d in zip(kernel, dilation, strict=True)]
    attributes = {"kernel_shape": kernel, "strides": stride, "dilations": dilation}
    top, left, bottom, right = (int(rng.integers(k if pooling else 4)) for k in kernel * 2)
    both = min(top, left)
    padding, extra = {
        "valid": ("valid", {}),
        "same": ("same", {"auto_pad": "SAME_UPPER"}),
        "same_lower": ("SAME_LOWER", {"auto_pad": "SAME_LOWER"}),
        "one": (both, {"pads": [both] * 4}),
        "two": ((top, left), {"pads": [top, left] * 2}),
        "four": (((top, bottom), (left, right)), {"pads": [top, left, bottom, right]}),
    }[form]
    keywords = {"stride": stride, "padding": padding, "dilation": dilation}
    return size, kernel, keywords, attributes | extra


def floats(rng, *shape):
    return rng.standard_normal(shape).astype(np.float32)


def assert_close(got, expected, tolerance=1e-5):
    np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance, strict=True)
