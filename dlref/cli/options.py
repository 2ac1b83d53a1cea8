"""The options that spell out a call. Each operation gets those that its signature asks for."""

import argparse
import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from dlref.ops.filters import BORDERS, DIVISIONS
from dlref.ops.padding import MODES, Pads
from dlref.ops.requantization import ROUNDINGS
from dlref.verify.device import OPERATIONS

DUMPS = (
    "A DUMP is a serial log, C source, a NumPy or PyTorch printout, CSV, JSON, .npy or raw .bin. "
    "Its -shape and -dtype are needed if it does not state them, and its -tag if it holds other "
    "values too. Write lists as 2,1 or 2x1 or 2 1; one that starts with a minus needs the spaces."
)
# Each tensor's option and help, by the name of its parameter.
TENSORS = {
    "x": ("input", "the input; images are NHWC"),
    "image": ("input", "the image, (h, w) or (h, w, c)"),
    "acc": ("input", "the accumulators, channels last"),
    "a": ("input", "the first operand"),
    "b": ("other", "the second operand"),
    "w": ("weights", "conv (out, kh, kw, in); depthwise (1, kh, kw, out); dense (out, in)"),
    "bias": ("bias", "one value for each output channel"),
    "matrix": ("matrix", "the filter's integers, such as [[1,2,1],[2,4,2],[1,2,1]]"),
}
PER_CHANNEL = ("multiplier", "right_shift", "weight_zero")  # numbers, or the name of a dump


def numbers(words: list[str]) -> list[int]:
    """Integers, however they are separated.

    >>> numbers(["1x8", "-2,3"])
    [1, 8, -2, 3]
    """
    parts = re.findall(r"[^\s,x×()\[\]]+", " ".join(words))
    if not parts or not all(re.fullmatch(r"[-+]?\d{1,20}", part) for part in parts):
        raise ValueError(f"expected decimal integers, not {' '.join(words)!r}")
    return list(map(int, parts))


def _one_or_more(words: list[str]) -> int | tuple[int, ...]:
    found = numbers(words)
    return found[0] if len(found) == 1 else tuple(found)


def _pairs(words: list[str]) -> Pads:
    found = numbers(words)
    if len(found) % 2:
        raise ValueError(f"expected a before and an after for each axis, not {len(found)} numbers")
    return tuple(zip(found[::2], found[1::2], strict=True))


def _padding(words: list[str]) -> Any:
    if words[0][:1].isalpha():
        return " ".join(words)
    return _pairs(words) if len(numbers(words)) > 2 else _one_or_more(words)


def _real(words: list[str]) -> float:
    text = " ".join(words)
    try:
        return int(text) if text.lstrip("-+").isdigit() else float(text)
    except ValueError:
        raise ValueError(f"expected one number, not {text!r}") from None


class Setting(NamedTuple):
    """A parameter that is no tensor. One with no `metavar` is a switch."""

    metavar: str
    help: str
    parse: Callable[[list[str]], Any] = _one_or_more


EACH = "; one number, one for each channel, or a DUMP of them"
SETTINGS = {
    "kernel": Setting("N", "the window: one size, or height,width"),
    "stride": Setting("N", "one step, or height,width"),
    "padding": Setting("PAD", "valid, same, same_lower, N, h,w or top,bottom,left,right", _padding),
    "dilation": Setting("N", "the distance between taps: one, or height,width"),
    "groups": Setting("N", "how many groups the channels form", _real),
    "ceil_mode": Setting("", "round the output size up"),
    "count_padding": Setting("", "count padding in the divisor"),
    "order": Setting("ORDER", "hwc, or chw for channel by channel", " ".join),
    "pad_value": Setting("X", "what the padding holds", _real),
    "bias_value": Setting("X", "append a column of this value", _real),
    "depth_multiplier": Setting("N", "filters for each input channel", _real),
    "pads": Setting("N", "before,after for each axis in turn", _pairs),
    "mode": Setting("MODE", ", ".join(MODES), " ".join),
    "value": Setting("X", "what constant padding holds", _real),
    "axis": Setting("N", "the axis that sums to 1", _real),
    "scale": Setting("N", "the divisor; by default, from the sum of the matrix", _real),
    "border": Setting("BORDER", ", ".join(BORDERS), " ".join),
    "border_value": Setting("N", "what a constant border holds", _real),
    "division": Setting("RULE", ", ".join(DIVISIONS), " ".join),
    "dtype": Setting("TYPE", "the result's type, such as uint8", " ".join),
    "multiplier": Setting("N", f"the scale is multiplier / 2**(31 + right shift){EACH}"),
    "right_shift": Setting("N", f"minus the shift of TFLite and CMSIS-NN{EACH}"),
    "input_zero": Setting("N", "the input's zero point: minus TFLite's input_offset"),
    "weight_zero": Setting("N", f"the weights' zero point{EACH}"),
    "output_zero": Setting("N", "the output's zero point", _real),
    "zero_point": Setting("N", "the result's zero point", _real),
    "rounding": Setting("RULE", ", ".join(ROUNDINGS), " ".join),
    "clamp": Setting("N", "the lowest and the highest result, for a fused ReLU"),
}


def flag(name: str) -> str:
    """The option for a parameter."""
    return "--" + (TENSORS[name][0] if name in TENSORS else name.replace("_", "-"))


def parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The parameters that decide the result."""
    found = inspect.signature(function).parameters.values()
    return [each for each in found if each.name not in ("out", "method")]


def add_operations(command: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    """Give the command a parser for each operation. Yields each one, for options of its own."""
    subparsers = command.add_subparsers(title="operations", metavar="OPERATION", required=True)
    for function in OPERATIONS:
        summary = " ".join((function.__doc__ or "").split("\n\n")[0].split())
        parser = subparsers.add_parser(
            function.__name__,
            help=summary.replace("%", "%%"),
            usage="%(prog)s [options]",
            description=summary,
            epilog=DUMPS,
            allow_abbrev=False,
        )
        parser.set_defaults(function=function)
        yield parser
        tensors, settings = map(parser.add_argument_group, ("operands", "parameters"))
        for parameter in parameters(function):
            if parameter.name in TENSORS:
                _add_tensor(tensors, parameter.name)
            else:
                _add_setting(settings, parameter)


def _add_tensor(group: Any, name: str) -> None:
    option = flag(name)
    group.add_argument(option, dest=name, metavar="DUMP", help=TENSORS[name][1])
    group.add_argument(f"{option}-shape", dest=f"{name}_shape", metavar="N", nargs="+")
    group.add_argument(f"{option}-dtype", dest=f"{name}_dtype", metavar="TYPE")
    group.add_argument(f"{option}-tag", dest=f"{name}_tag", metavar="TAG")


def _add_setting(group: Any, parameter: inspect.Parameter) -> None:
    name, default = parameter.name, parameter.default
    metavar, text, parse = SETTINGS[name]
    if not metavar:
        group.add_argument(flag(name), action="store_true", help=text)
        return
    is_required = default is parameter.empty
    if default is None and name == "stride":
        default = "the kernel"
    if default is not None:
        shown = getattr(default, "__name__", default)
        text += " (required)" if is_required else f" (default: {shown})"
    count = "+" if parse in (_one_or_more, _pairs, _padding) else 1
    group.add_argument(flag(name), metavar=metavar, nargs=count, required=is_required, help=text)
    if name in PER_CHANNEL:
        group.add_argument(f"{flag(name)}-tag", metavar="TAG")
