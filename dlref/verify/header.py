"""Test vectors as the text of a C99 header, which is also valid C++."""

import re
import textwrap
from collections.abc import Sequence
from string import Template
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.verify.device import DATA, Call, Device

HEADER = Template("""\
/* Test vectors from dlref.

$report

   Tensors are row-major: activations NHWC, weights OHWI, depthwise weights (1, kh, kw, out),
   dense weights (out, in). Run the kernel on each of the cases, and pass its output to the check
   function at the end of this file. */
#ifndef ${NAME}_VECTORS_H
#define ${NAME}_VECTORS_H

#include <math.h>
#include <stdint.h>

$defines

$arrays

typedef struct {
$fields
    double tolerance;
} ${name}_case;

static const ${name}_case ${name}_cases[${NAME}_CASES] = {
$cases
};

/* How many of the `count` values that the kernel wrote for case `i` are wrong: 0 is a pass.
   If there is no such case, or the count itself is wrong, the answer is -1. */
static inline long ${name}_check(int i, const $result *got, long count)
{
    long at, wrong = 0;
    if (i < 0 || i >= ${NAME}_CASES || count != ${NAME}_OUT_COUNT)
        return -1;
    for (at = 0; at < count; at++) {
        const $result want = ${name}_cases[i].expected[at];
$compare
    }
    return wrong;
}

#endif
""")
COMPARE_INTEGERS = "        wrong += got[at] != want;"
COMPARE_FLOATS = Template("""\
        const double error = (double)got[at] - (double)want, most = ${name}_cases[i].tolerance;
        const int same = got[at] == want || (got[at] != got[at] && want != want);
        wrong += !(same || (error >= -most && error <= most));""")
PER_CHANNEL = ("multiplier", "right_shift", "weight_zero")
WINDOW = ("kernel", "stride", "dilation")


def write(name: str, report: str, d: Device, cases: Sequence[tuple[Call, Array, float]]) -> str:
    """The header for these (call, expected, tolerance), whose parameters are those of `d`."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name)):
        raise ValueError(f"name must be a C identifier that starts with a letter, not {name!r}")
    call = cases[0][0]
    shared = _parameter_arrays(call, d)
    own = [_operands(call) | {"expected": expected} for call, expected, _ in cases]
    types = {field: _c_type([each[field] for each in own]) for field in own[0]}
    types |= dict.fromkeys(shared, "int32_t")
    arrays = [_array(types[field], f"{name}_{field}", values) for field, values in shared.items()]
    rows = []
    for number, (fields, (_, _, tolerance)) in enumerate(zip(own, cases, strict=True)):
        labels = [f"{name}_{field}_{number}" for field in fields]
        arrays += map(_array, types.values(), labels, fields.values())
        labels += [f"{name}_{field}" for field in shared]
        rows.append(_filled(f"{{{', '.join(labels)}, {tolerance!r}}},", "     "))
    defines = {"cases": len(cases)} | _sizes(own[0]) | _parameters(call, d)
    is_float = d.dtype.kind == "f"
    return HEADER.substitute(
        name=name,
        NAME=name.upper(),
        report=textwrap.indent(report, "   "),
        defines="\n".join(
            f"#define {name.upper()}_{k.upper()} {_macro(v)}" for k, v in defines.items()
        ),
        arrays="\n\n".join(arrays),
        fields="\n".join(f"    const {c_type} *{field};" for field, c_type in types.items()),
        cases="\n".join(rows),
        result=types["expected"],
        compare=COMPARE_FLOATS.substitute(name=name) if is_float else COMPARE_INTEGERS,
    )


def _operands(call: Call) -> dict[str, Array]:
    return {k: v for k, v in call.arguments.items() if k in DATA and v is not None}


def _parameter_arrays(call: Call, d: Device) -> dict[str, Array]:
    """A filter's matrix, and the scaling: one value for each output channel, or for a and b."""
    names, count = [*PER_CHANNEL], d.shape[-1] if d.shape else 1
    if d.op == "add":
        names, count = [*names, "input_zero"], 2
    arrays = {k: np.resize(v, count) for k, v in call.arguments.items() if k in names}
    return {"matrix": np.asarray(call.arguments["matrix"])} if d.op == "filter" else arrays


def _sizes(tensors: dict[str, Array]) -> dict[str, int]:
    """Each tensor's sizes, under the letters of its axes if it has four, and its count."""
    sizes: dict[str, int] = {}
    for field, values in tensors.items():
        label = "out" if field == "expected" else field
        letters = {"w": "OHWI"}.get(field, "NHWC")
        axes = letters if values.ndim == 4 else [f"dim{axis}" for axis in range(values.ndim)]
        if values.ndim > 1:
            sizes |= {f"{label}_{axis}": n for axis, n in zip(axes, values.shape, strict=True)}
        sizes[f"{label}_count"] = values.size
    return sizes


def _parameters(call: Call, d: Device) -> dict[str, Any]:
    """The call's other arguments, with every default and every named padding worked out."""
    known: dict[str, Any] = {}
    if "window" in d.traits:
        for field in WINDOW:
            known[f"{field}_h"], known[f"{field}_w"] = getattr(d, field)
        known |= zip(
            ("pad_top", "pad_bottom", "pad_left", "pad_right"), sum(d.pads, ()), strict=True
        )
    if d.op == "pad":
        for axis, (before, after) in enumerate(d.pads):
            known |= {f"before_{axis}": before, f"after_{axis}": after}
    if "saturates" in d.traits:
        known["out_min"], known["out_max"] = d.clamp
    known |= {field: getattr(d, field) for field in ("scale", "axis") if field in call.arguments}
    done = {
        *DATA,
        *WINDOW,
        *_parameter_arrays(call, d),
        "padding",
        "pads",
        "clamp",
        "dtype",
        *known,
    }
    return known | {k: v for k, v in call.arguments.items() if k not in done and v is not None}


def _c_type(arrays: Sequence[Array]) -> str:
    """C99 has no half float, and an exact sum rarely needs the 64 bits that dlref gives it."""
    dtype = arrays[0].dtype
    if dtype.kind == "f":
        return "double" if dtype.itemsize > 4 else "float"
    is_small = all(np.array_equal(each.astype(np.int32), each) for each in arrays)
    return "int32_t" if dtype == np.int64 and is_small else f"{dtype.name}_t"


def _array(c_type: str, label: str, values: Array) -> str:
    items = values.ravel().astype(np.float32) if c_type == "float" else values.ravel()
    listed = _filled(", ".join(map(_literal, items)), "    ")
    return f"static const {c_type} {label}[{values.size}] = {{\n{listed}\n}};"


def _filled(text: str, indent: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent="    ", subsequent_indent=indent, break_on_hyphens=False
    )


def _macro(value: Any) -> str:
    if isinstance(value, str):  # one of the operation's own choices, which it has checked
        return f'"{value.lower()}"'
    text = _literal(np.ravel(value)[0])
    return f"({text})" if text.startswith("-") else text


def _literal(value: Any) -> str:
    """A number in C. A float gets the shortest decimal that reads back as the same bits.

    >>> [_literal(v) for v in (np.float32(0.1), np.float64(1e-7), np.float32(-np.inf), np.int8(-3))]
    ['0.1f', '1e-07', '-INFINITY', '-3']
    """
    if value.dtype.kind != "f":
        return (
            "INT64_MIN" if int(value) == -(2**63) else f"{int(value)}{'u' * (int(value) >= 2**63)}"
        )
    if not np.isfinite(value):
        return "NAN" if np.isnan(value) else f"{'-' * int(value < 0)}INFINITY"
    if value.dtype.itemsize > 4:
        return repr(float(value))
    return f"{float(np.format_float_scientific(np.float32(value), unique=True))!r}f"
