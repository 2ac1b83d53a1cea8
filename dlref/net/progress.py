"""Say how far a long run has come."""

import math
import sys
from collections.abc import Iterator, Sequence

from dlref.net.parts import Layer, Operand

LONG_RUN = {"fast": 5 * 10**9, "loops": 2 * 10**6}  # operations that take a second or two
BAR = 20


def with_progress(
    layers: Sequence[Layer], operands: Sequence[Operand], method: str, shown: bool | None
) -> Iterator[Layer]:
    """Yield the layers, and keep one line of stderr up to date if the work is long.

    The work is counted, not timed, so the same run prints the same text on any machine.
    """
    work = [
        layer.multiply_adds + sum(math.prod(operands[index].shape) for index in layer.outputs)
        for layer in layers
    ]
    total, done, width = sum(work), 0, max((len(layer.name) for layer in layers), default=0)
    if not (total > LONG_RUN[method] if shown is None else shown):
        yield from layers
        return

    def report(text: str, end: str) -> None:
        share = done / total if total else 1
        bar = ("#" * round(BAR * share)).ljust(BAR, ".")
        print(f"\r[{bar}] {share:4.0%} {text:{width + 24}}", end=end, file=sys.stderr, flush=True)

    for number, (layer, amount) in enumerate(zip(layers, work, strict=True), 1):
        report(f"layer {number} of {len(layers)}: {layer.name}", "")
        yield layer
        done += amount
    report(f"{len(layers)} layers done", "\n")
