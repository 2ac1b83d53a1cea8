"""Fit every operand into one buffer, the arena, by letting those that never meet share bytes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.net import display
from dlref.net.network import Network
from dlref.ops.buffers import aligned_zeros

if TYPE_CHECKING:
    from dlref.viz.picture import Picture


class Lifetime(NamedTuple):
    """The first and the last layer during which an operand must be in memory."""

    first: int
    last: int

    def meets(self, other: "Lifetime") -> bool:
        """Whether both are alive during some layer."""
        return self.first <= other.last and other.first <= self.last


def lifetimes(network: Network) -> list[Lifetime]:
    """An operand lives from the layer that writes it to the last layer that reads it."""
    first = [0] * len(network.operands)  # an input is there from the start
    last = [0] * len(network.operands)
    for step, layer in enumerate(network.layers):
        for index in layer.outputs:
            first[index] = last[index] = step
        for index in layer.inputs:
            last[index] = step
    for index in network.outputs:  # the caller reads an output when all is done
        last[index] = max(len(network.layers) - 1, 0)
    return list(map(Lifetime, first, last))


def place(sizes: Sequence[int], lives: Sequence[Lifetime], alignment: int) -> list[int]:
    """Largest first, put each operand in the lowest gap left by those that it meets."""
    offsets: dict[int, int] = {}
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        rivals = [other for other in offsets if lives[other].meets(lives[index])]
        offset = 0
        for other in sorted(rivals, key=lambda other: offsets[other]):
            if offset + sizes[index] <= offsets[other]:
                break  # it fits below this one
            end = offsets[other] + sizes[other]
            offset = max(offset, end + -end % alignment)  # rounded up to a multiple
        offsets[index] = offset
    return [offsets[index] for index in range(len(sizes))]


def plan(network: Network, *, alignment: int = 16) -> "Plan":
    """Give every operand an offset in one arena. Each offset is a multiple of `alignment`.

    >>> from dlref import relu
    >>> network = Network()
    >>> x = network.input("x", (1, 4))
    >>> network.output(network.layer("b", relu, network.layer("a", relu, x)))
    >>> plan(network).offsets
    (0, 16, 0)
    """
    if not isinstance(network, Network):
        raise TypeError(f"network must be a Network, not {type(network).__name__}")
    network.require_output()
    if (alignment := checks.integer(alignment, "alignment", 1, 2**20)).bit_count() != 1:
        raise ValueError(f"alignment must be a power of two, not {alignment}")
    lives = lifetimes(network)
    offsets = place([operand.bytes for operand in network.operands], lives, alignment)
    return Plan(network, tuple(lives), tuple(offsets), alignment)


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """When each operand is alive, and where it lies in the arena, in the order of the table."""

    network: Network
    lifetimes: tuple[Lifetime, ...]
    offsets: tuple[int, ...]
    alignment: int

    @property
    def spans(self) -> list[range]:
        """The bytes of the arena that each operand takes."""
        if tuple(lifetimes(self.network)) != self.lifetimes:
            raise ValueError("the network has changed since this plan was made; plan it again")
        pairs = zip(self.offsets, self.network.operands, strict=True)
        return [range(offset, offset + operand.bytes) for offset, operand in pairs]

    @property
    def arena_bytes(self) -> int:
        """The size of the one buffer."""
        return max(span.stop for span in self.spans)

    @property
    def no_reuse_bytes(self) -> int:
        """The memory needed if every operand had a buffer of its own."""
        return sum(map(len, self.spans))

    @property
    def live_bytes(self) -> list[int]:
        """For each layer, the total size of the operands that are alive while it runs."""
        live = [0] * max(len(self.network.layers), 1)
        for span, (first, last) in zip(self.spans, self.lifetimes, strict=True):
            live[first : last + 1] = [total + len(span) for total in live[first : last + 1]]
        return live

    @property
    def lower_bound(self) -> int:
        """The peak of the live bytes. No plan for this order of layers can be smaller."""
        return max(self.live_bytes)

    def moved(self, name: str, offset: int) -> "Plan":
        """This plan with one operand put elsewhere, wisely or not."""
        offsets = list(self.offsets)
        offsets[self.network[name].index] = checks.integer(offset, "offset", 0)
        return replace(self, offsets=tuple(offsets))

    def clashes(self) -> list[tuple[str, str]]:
        """The pairs of operands that are in the same bytes at the same time."""
        rows = zip(self.network.operands, self.lifetimes, self.spans, strict=True)
        return [
            (a.name, b.name)
            for (a, a_life, a_span), (b, b_life, b_span) in combinations(rows, 2)
            if a_life.meets(b_life)
            and max(a_span.start, b_span.start) < min(a_span.stop, b_span.stop)
        ]

    def run(self, *inputs: ArrayLike, method: str = "fast", progress: bool | None = None) -> Any:
        """Run the network with every operand stored in the arena, and nowhere else."""
        network, given = self.network.accept(inputs)
        if network is not self.network:
            raise ValueError(
                f"this plan is for inputs of shape {self.network.input_shapes}, not "
                f"{network.input_shapes}; plan network.resized(shape) for another size"
            )
        arena = aligned_zeros(self.arena_bytes, dtype=np.uint8, alignment=self.alignment)
        homes = {
            operand.index: np.ndarray(operand.shape, operand.dtype, arena, span.start)
            for operand, span in zip(network.operands, self.spans, strict=True)
        }
        for index, x in given.items():
            homes[index][...] = x
        for layer in network.schedule(method, progress):
            for index in layer.outputs:  # a C kernel writes while it is still reading
                homes[index].fill(0)
            for index, result in zip(layer.outputs, layer.run(homes, method), strict=True):
                homes[index][...] = result
        return network.results(homes)

    def plot(self) -> "Picture":
        """Each operand as a block: its lifetime across, and its bytes up."""
        wrong = {name for pair in self.clashes() for name in pair}
        parts = self.network.operands, self.network.layers, self.lifetimes, self.spans
        return display.arena(repr(self), *parts, self.lower_bound, wrong)

    def __repr__(self) -> str:
        return (
            f"Arena {self.arena_bytes:,} bytes; lower bound {self.lower_bound:,}; "
            f"without reuse {self.no_reuse_bytes:,}"
        )

    def _repr_mimebundle_(self, **_: Any) -> Any:
        return display.bundle(self.plot, repr(self), len(self.offsets))
