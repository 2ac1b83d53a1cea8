"""What users call besides the kernels: a whole network, explain, the debugging tools, import."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import dlref
from dlref import net, verify
from tools.bench.operations import calls, values
from tools.bench.peers import onnx_peers
from tools.bench.timing import Case, Peer
from tools.bench.windowed import floats
from tools.models import mobilenet_v2


def network(threads: int) -> Iterator[Case]:
    """Whole networks"""
    model, x = mobilenet_v2(), floats(1, 3, 224, 224)
    loaded, classifier = net.from_onnx(model), net.classifier()
    yield Case("MobileNetV2, 224x224", partial(loaded.run, x), *onnx_peers(model, x, threads))
    yield Case("MobileNetV2, import", partial(net.from_onnx, model))
    yield Case("MobileNetV2, plan", partial(net.plan, loaded))
    images = dlref.data.fashion()[0]
    for name, each in {"float32": classifier, "int8": net.quantize(classifier, images)}.items():
        yield Case(f"classifier in {name}, 1 image", partial(each.run, images[:1]))
        yield Case(f"classifier in {name}, 300 images", partial(each.run, images))


def cases(threads: int) -> Iterator[Case]:
    """The other interfaces"""
    python = partial(subprocess.check_call, cwd=Path(dlref.__file__).parent.parent)
    numpy = Peer(partial(python, [sys.executable, "-c", "import numpy"]))
    ours = partial(python, [sys.executable, "-c", "import dlref"])
    yield Case("import dlref", ours, compiled={"import numpy": numpy})
    yield from _explain()
    yield from _diagnose()
    with tempfile.TemporaryDirectory() as folder:
        for count in 2**14, 2**20:
            log, rows = Path(folder, "serial.log"), values("int8", count // 16, 16)
            lines = (f"I ({n}) conv1: {' '.join(map(str, row))}\n" for n, row in enumerate(rows))
            log.write_text("".join(lines), encoding="utf-8")
            read = partial(verify.read_dump, log, rows.shape, dtype="int8", tag="conv1")
            yield Case(f"read_dump, a log of {count:,} values", read)


def _explain() -> Iterator[Case]:
    def shown(call: partial[Any]) -> str:
        return str(dlref.explain(call)._repr_html_())

    every = calls((1, 8, 8, 3), "int8") | calls((1, 8, 8, 3), "float32")
    for name, call in sorted(every.items()):
        yield Case(f"explain {name}, 8x8x3, as HTML", partial(shown, call))


def _diagnose() -> Iterator[Case]:
    every = calls((1, 32, 32, 16), "int8") | calls((1, 32, 32, 16), "float32")
    for name in "conv2d", "depthwise_conv2d", "quantized_conv2d", "avg_pool2d", "softmax":
        call = every[name]
        noise = np.random.default_rng(0).permutation(call().ravel())
        diagnose = partial(verify.diagnose, noise, call.func, *call.args, **call.keywords)
        yield Case(f"diagnose {name}, 32x32x16, when nothing fits", diagnose)
