"""The careless user of test_careless.py moves on to figures, dumps and networks."""

import numpy as np
import onnx
import pytest

import dlref
from dlref import explain, net, verify, viz
from tests.calls import assert_refused, values

x, w, rows = values(1, 4, 5, 3), values(2, 2, 2, 3), values(2, 3)
XY, UNIT = {"xlabel": "x", "ylabel": "y"}, {"unit": "bytes"}
MODEL = dlref.data.onnx_file().read_bytes()
NAMES = {"np": np, "onnx": onnx, "explain": explain, "net": net, "verify": verify} | globals()
REFUSED = [
    ("explain(dlref.conv2d(x, w))", "takes a function"),
    ("explain(dlref.conv2d, x, w, stride=0)", "stride"),
    ("explain(dlref.conv2d, x[0], w)", "axes"),
    ("explain(dlref.relu, x + 1j)", "complex"),
    ("explain(dlref.relu, np.zeros((1, 224, 224, 3)))", "at most"),
    ("explain(dlref.pad, x, 10**9)", "4 GiB"),
    ("explain(dlref.conv2d, x, w).at(9, 9, 9, 9)", "not an output"),
    ("explain(dlref.conv2d, x, w).at(0.5)", "integer"),
    ("explain(dlref.conv2d, x, w).only('y')", "no part"),
    ("explain(dlref.conv2d, x, w).plot(wires='some')", "wires"),
    ("explain(dlref.conv2d, x, w).save('figure.docx')", "docx"),
    ("dlref.data.photo('dog')", "name"),
    ("viz.memory('text')", "integers or floats"),
    ("viz.memory(rows + 1j)", "complex"),
    ("viz.memory(rows, axes='nhwc')", "axes"),
    ("viz.memory(np.zeros((500, 500)))", "at most"),
    ("viz.grids('t', rows)", "Grid"),
    ("viz.variants([viz.memory(rows)])", "dictionary"),
    ("viz.variants({})", "at least one"),
    ("viz.cache_lines(rows, [(0, 0)], line_bytes=0)", "line_bytes"),
    ("viz.cache_lines(rows, [(0, 0)], line_bytes=1.5)", "line_bytes"),
    ("viz.cache_lines(rows, [(5, 0)], line_bytes=8)", "cells"),
    ("viz.cache_lines(rows, [(0,)], line_bytes=8)", "cells"),
    ("viz.images('t', x)", "dictionary"),
    ("viz.images('t', {})", "at least one"),
    ("viz.images('t', {'a': x[:0]})", "one image"),
    ("viz.images('t', {'a': x.transpose(0, 3, 1, 2)})", "channels"),
    ("viz.images('t', {'a': x + 1j})", "complex"),
    ("viz.images('t', {'a': x}, columns=-1)", "columns"),
    ("viz.curves('t', [1, 2], [3, 4], **XY)", "dictionary"),
    ("viz.curves('t', [1, 2], {'a': [3, 4, 5]}, **XY)", "shape"),
    ("viz.curves('t', [1, 2], {'a': [3, 4j]}, **XY)", "complex"),
    ("viz.bars('t', {}, **UNIT)", "at least one"),
    ("viz.bars('t', {'a': 'many'}, **UNIT)", "integers or floats"),
    ("viz.table(['a', 'b'], [[1]])", "columns"),
    ("viz.table(['a'], [[1, 2]])", "columns"),
    ("viz.source(dlref.relu, start='sigmoid')", "no such text"),
    ("net.from_onnx(MODEL)", "path or an onnx.ModelProto"),
    ("net.from_onnx(onnx.ModelProto())", "not a whole ONNX model"),
    ("net.from_onnx(dlref.data.onnx_file(), shapes={'x': (1, 1, 9, 9)})", "inputs are"),
    ("net.classifier().run(x)", "must hold integers"),
    ("net.classifier().run([[1, 2], [3]])", "ragged"),
    ("net.classifier().run(np.zeros((1, 28, 28, 1), int), method='quick')", "method"),
    ("net.plan(dlref.conv2d)", "must be a Network"),
    ("net.plan(net.classifier(), alignment=0)", "alignment"),
    ("net.quantize(net.classifier())", "inputs are"),
    ("verify.compare(x, x + 1j)", "complex"),
    ("verify.compare('1 2 3', [1, 2, 3])", "integers or floats"),
    ("verify.read_dump(x)", "path must be"),
    ("verify.read_dump('1, 2, 3', (2, -1))", "shape"),
    ("verify.read_dump('1, 2, 300', dtype='int8')", "does not fit"),
    ("verify.diagnose(x, dlref.conv2d(x, w))", "function"),
    ("verify.diagnose(x, dlref.conv2d, x, w, stride=0)", "stride"),
    ("verify.diagnose(x, dlref.conv2d, x, w, strides=2)", "strides"),
    ("verify.c_vectors(np.sum, x)", "conv2d"),
    ("verify.c_vectors(dlref.conv2d, x, w).header('a; b')", "name"),
]
DRAWN = [
    "explain(dlref.conv2d, x[:0], w)",
    "explain(dlref.conv2d, x * np.nan, w)",
    "explain(dlref.conv2d, x.astype('>f4')[:, ::-1], w.tolist())",
    "explain(dlref.max_pool2d, x > 0, 2)",
    "explain(dlref.softmax, [np.inf, 0])",
    "explain(dlref.relu, 3)",
    "viz.memory(3)",
    "viz.memory(rows[:0])",
    "viz.memory(rows.astype('>f4')[::-1])",
    "viz.memory([[True, False]])",
    "viz.images('t', {'a': x * np.nan, 'b': x[..., 0] + np.inf, 'c': rows > 0, 'd': [[0]]})",
    "viz.curves('t', [1, 2], {'a': [np.nan, np.inf]}, **XY)",
    "viz.bars('t', {'a': 0, 'b': -1}, **UNIT)",
]


@pytest.mark.parametrize(("call", "words"), REFUSED)
def test_refused(call, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_refused(lambda: eval(call, NAMES), words)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("length", [0, 1, 100, len(MODEL) // 2, len(MODEL) - 1])
def test_a_cut_off_onnx_file(length, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(MODEL[:length])
    assert_refused(lambda: net.from_onnx(tmp_path / "cut.onnx"), "not a whole ONNX model")


@pytest.mark.parametrize("call", DRAWN)
def test_drawn(call):
    figure = eval(call, NAMES)
    if isinstance(figure, viz.Scene):
        assert "</div>" in figure._repr_html_()
        figure = figure.plot()
    figure.draw_without_rendering()
    assert min(figure.get_size_inches()) > 0
