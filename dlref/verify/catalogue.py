"""The mistakes that `diagnose` tries and that `c_vectors` chooses its data against.

To add one, add an entry to MISTAKES: its kind, the traits of the operations that it applies to (see
`device.py`), what goes wrong, the fix, and the fields of the `Device` that it changes.

    M("bias", "layer", "The bias is subtracted.", "Add it.", lambda d: {"bias": -d.bias}),

The table runs in the order of the work, from reading the operands to writing the result, because
the second mistake of a pair acts on what the first has left.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from dlref.verify import changes as c
from dlref.verify.device import Device

# Each kind with the notebook that teaches it. Of two that fit, the earlier is reported first.
KINDS = {
    "padding_side": "04_windows_and_same",
    "padding_value": "03_padding",
    "weight_layout": "07_convolution",
    "input_layout": "02_nhwc_vs_nchw",
    "output_layout": "02_nhwc_vs_nchw",
    "kernel_flip": "07_convolution",
    "axes_swapped": "04_windows_and_same",
    "dilation": "04_windows_and_same",
    "bias": "07_convolution",
    "pool_divisor": "14_average_pooling",
    "ceil_mode": "04_windows_and_same",
    "zero_point": "22_quantized_convolution",
    "rounding": "22_quantized_convolution",
    "overflow": "21_fixed_point",
    "signedness": "01_tensors_in_memory",
    "row_pitch": "01_tensors_in_memory",
    "softmax": "18_softmax",
    "stride": "09_pointwise_convolution",
    "scale": "22_quantized_convolution",
    "activation": "16_activations",
    "initial_value": "12_fully_connected",
    "loop_tail": "07_convolution",
}


class Mistake(NamedTuple):
    """One way to get a kernel wrong. It applies to operations with all the traits in `needs`."""

    kind: str
    needs: str
    what: str
    fix: str
    change: Callable[[Device], c.Forms]
    lesson: str = ""  # a notebook other than the kind's own
    rare: bool = False  # reported after the usual suspects

    @property
    def notebook(self) -> str:
        """The file name of the notebook that teaches it."""
        return f"{self.lesson or KINDS[self.kind]}.ipynb"

    def __repr__(self) -> str:
        return f"{self.kind}: {self.what}"


M = Mistake
LAYOUTS = {"OIHW": (0, 3, 1, 2), "HWIO": (1, 2, 3, 0), "IHWO": (3, 1, 2, 0)}
BORDERS = {
    "edge": "repeats the edge cell",
    "reflect": "mirrors the input about its edge cell (reflect)",
    "symmetric": "mirrors the input, edge cell included (symmetric)",
    "wrap": "wraps round to the far side",
}
ROUNDINGS = {
    "floor": "down, as a bare >> does",
    "toward_zero": "toward zero, as C's / and casts do",
    "half_up": "to nearest with ties upwards",
    "half_away": "to nearest with ties away from zero",
    "half_even": "to nearest with ties to even",
    "add half": "by adding a half and cutting toward zero, which is wrong below zero",
}
TWO_STEPS = {
    "floor then half_away": "cut off, and the shift after it rounds ties away from zero",
    "half_up then floor": "rounded, but the shift after it is a bare >>",
    "half_up then half_up": "rounded, and the shift after it rounds again, with ties upwards",
}
OHWI = "Index the weights as w[((out * kh + tap_y) * kw + tap_x) * in + tap_c]."
PITCH = "Step from row to row by the buffer's pitch, and from pixel to pixel by its channels."
LEAD = "Subtract the call's own top and left pads from the window's position."
PAIRS = "Every pair is (height, width): the first goes with y and the second with x."
RULE = "Round as the call does, or pass the device's rule to the call if it is intended."

# fmt: off
MISTAKES = (
    # Reading the weights.
    M("signedness", "integer_w", "The weights' bytes are read with the other signedness.",
      "Declare them as int8_t or uint8_t to match; plain char is unsigned on Arm and RISC-V.",
      lambda d: {"w": c.other_sign(d.w)}),
    *(M("weight_layout", "conv", f"The OHWI weights are indexed as {name}.", OHWI,
        partial(c.weights, c.read_as, axes)) for name, axes in LAYOUTS.items()),
    *(M("weight_layout", "conv", f"The weights are stored as {name}, but indexed as OHWI.",
        f"Export them with convert_layout(w, '{name}', 'OHWI').",
        partial(c.weights, c.stored_as, axes)) for name, axes in LAYOUTS.items()),
    M("weight_layout", "depthwise", "The depthwise weights are indexed channel first.",
      "Index them as w[(tap_y * kw + tap_x) * channels + c].",
      lambda d: {"w": c.read_as(d.w, (0, 3, 1, 2))}, "10_depthwise_convolution"),
    M("weight_layout", "depthwise", "The weights are stored channel first, but read channel last.",
      "Export them with convert_layout(w, 'OIHW', 'IHWO').",
      lambda d: {"w": c.stored_as(d.w, (0, 3, 1, 2))}, "10_depthwise_convolution"),
    M("weight_layout", "depthwise", "Output channel j reads input channel j % channels.",
      "Read input channel j / multiplier.",
      lambda d: {"interleaved": d.w.shape[3] > d.x.shape[3] > 1}, "10_depthwise_convolution"),
    M("weight_layout", "dense", "The (out, in) weights are indexed as (in, out).",
      "Index them as w[unit * inputs + feature].",
      lambda d: {"w": c.read_as(d.w, (1, 0))}, "12_fully_connected"),
    M("weight_layout", "dense", "The weights are stored as (in, out), but indexed as (out, in).",
      "Transpose them on export.", lambda d: {"w": c.stored_as(d.w, (1, 0))}, "12_fully_connected"),
    M("kernel_flip", "weights window", "The kernel is flipped, as in a true convolution.",
      "Correlate: tap (0, 0) meets the window's top left cell.",
      lambda d: [{"w": np.flip(d.w, axes).copy()} for axes in ((1, 2), 1, 2)]),
    M("loop_tail", "conv", "The channels left over after the last full vector are not summed.",
      "Follow the unrolled loop with one for the remainder.", c.without_tail, rare=True),
    M("loop_tail", "dense", "The inputs left over after the last full vector are not summed.",
      "Follow the unrolled loop with one for the remainder.", c.without_tail,
      "12_fully_connected", rare=True),

    # Reading the input.
    M("signedness", "integer_x", "The input's bytes are read with the other signedness.",
      "Declare the input as int8_t or uint8_t to match; plain char is unsigned on Arm and RISC-V.",
      c.input_sign),
    M("overflow", "zeros", "The input less its zero point is kept in 8 bits.",
      "The difference needs 9 bits: hold it in int16_t or wider.",
      lambda d: {"x": c.as_int8(d.x - d.input_zero) + d.input_zero}, "22_quantized_convolution"),
    M("row_pitch", "reads", "The padding that aligns each input row is read as data.", PITCH,
      lambda d: c.row_gaps_read(d, aligned=True)),
    M("row_pitch", "reads", "A gap at the end of each input row is read as data.", PITCH,
      lambda d: c.row_gaps_read(d, aligned=False), rare=True),
    M("row_pitch", "reads", "A gap at the end of each input plane is read as data.",
      "Step from plane to plane by the buffer's own stride.", c.plane_gaps_read, rare=True),
    M("row_pitch", "window", "The spare channels that align each input pixel are read as data.",
      PITCH, lambda d: c.gaps_read(d, d.x.shape[3], c.aligned_gaps(d.x.shape[3])[:3]), rare=True),
    M("row_pitch", "window", "The kernel skips a gap after each input row, but there is none.",
      PITCH, c.gaps_skipped, rare=True),
    M("axes_swapped", "window", "The input's rows are taken to be as long as it is high.",
      "Index the input as x[(y * width + x) * channels + c].", c.height_for_width, rare=True),
    M("input_layout", "reads", "The NHWC input is indexed as NCHW.",
      "Index it as x[(y * width + x) * channels + c], or convert it first.",
      lambda d: {"x": c.read_as(d.x, c.channels_first(d))}),
    M("input_layout", "reads", "The input is stored or flattened channels first, but read as NHWC.",
      "Convert it to NHWC, or reorder a dense layer's weights to match.",
      lambda d: {"x": c.stored_as(d.x, c.channels_first(d))}),
    M("input_layout", "ordered", "The cells are flattened in the other order.",
      "Order 'hwc' has the channel running fastest, and 'chw' has it slowest.",
      lambda d: {"order": "chw" if d.order == "hwc" else "hwc"}, "08_im2col"),

    # Placing the window.
    M("axes_swapped", "window", "The kernel's height and width are exchanged.", PAIRS,
      c.kernel_turned),
    M("axes_swapped", "strides", "The two strides are exchanged.", PAIRS,
      lambda d: c.moved(d, stride=d.stride[::-1])),
    M("axes_swapped", "strides", "The two dilations are exchanged.", PAIRS,
      lambda d: c.moved(d, dilation=d.dilation[::-1])),
    M("axes_swapped", "pads", "The pads of the height and the width are exchanged.", PAIRS,
      c.exchanged_pads),
    M("axes_swapped", "window", "Height and width are exchanged in every parameter.", PAIRS,
      c.all_turned, rare=True),
    M("axes_swapped", "pad", "The pads are applied from the last axis to the first.",
      "The first pair belongs to the first axis; PyTorch's F.pad starts from the last.",
      lambda d: {"pads": d.pads[::-1]}, "03_padding"),
    M("axes_swapped", "strides", "One axis's stride is used for both.", PAIRS,
      lambda d: [form for s in d.stride for form in c.moved(d, stride=(s, s))], rare=True),
    M("axes_swapped", "window", "One axis's pad is used for both.", PAIRS,
      lambda d: [form for p in d.pads for form in c.padded(d, (p, p))], rare=True),
    M("stride", "strides", "The stride is ignored.",
      "Multiply the output's position by the stride.", lambda d: c.moved(d, stride=(1, 1))),
    M("dilation", "strides", "The dilation is ignored.", "Multiply each tap by the dilation.",
      lambda d: c.moved(d, dilation=(1, 1))),
    M("dilation", "strides", "The dilation is applied twice.",
      "Multiply each tap by the dilation once, and leave the weights undilated.", c.dilated_twice),
    M("padding_side", "any_pads", "The spare padding cell is on the other side.",
      "Pad as the call does: 'same' puts the spare cell at the bottom and on the right.",
      lambda d: c.padded(d, (sides[::-1] for sides in d.pads))),
    M("padding_side", "strides", "The padding is a fixed k // 2 on every side.", LEAD,
      lambda d: c.fixed_pads(d, 0)),
    M("padding_side", "strides", "The padding is a fixed (k - 1) // 2 on every side.", LEAD,
      lambda d: c.fixed_pads(d, 1)),
    M("padding_side", "pads", "There is no leading pad: the first window starts on the input.",
      LEAD, lambda d: c.padded(d, ((0, sum(sides)) for sides in d.pads))),
    M("padding_side", "strides", "The padding is worked out without the dilation.",
      "Pad for the dilated span, (k - 1) * dilation + 1.", c.undilated_pads),
    M("padding_side", "pads", "All of the padding comes before the input.", LEAD,
      lambda d: c.padded(d, ((sum(sides), 0) for sides in d.pads))),
    M("padding_side", "window", "The leading pad is added to the position, not subtracted.", LEAD,
      lambda d: {"pads": tuple((-before, after) for before, after in d.pads)}, rare=True),
    M("padding_side", "window", "The padding is left out, so the output is smaller.",
      "Count the pads in the output's size.", lambda d: c.resized(d, padding="valid")[-1:]),
    M("ceil_mode", "strides", "The output's size is rounded the other way.",
      "Round (size + pads - span) / stride down, or up only in ceil mode.",
      lambda d: c.resized(d, ceil_mode=not d.ceil_mode)),
    M("ceil_mode", "strides", "Rounding up keeps a last window that starts beyond the input.",
      "Drop a window that starts in the trailing padding.", c.every_ceil_window, rare=True),
    M("ceil_mode", "strides", "The size of a SAME output is rounded down.",
      "SAME gives (size + stride - 1) / stride outputs.", c.floored_same),

    # What the padding holds.
    M("padding_value", "max", "The padding holds 0, which beats negative values.",
      "Skip the padding, or fill it with the lowest value of the type.",
      lambda d: c.filled(d, 0), "13_max_pooling"),
    M("padding_value", "window zeros", "The padding holds 0 in place of the zero point.",
      "Fill it with the input's zero point, or skip it.",
      lambda d: c.filled(d, 0), "22_quantized_convolution"),
    M("padding_value", "window centred", "The padding holds 0 in place of the zero point.",
      "Fill it with the input's zero point, or skip it.",
      lambda d: c.filled(d, 0), "22_quantized_convolution"),
    M("padding_value", "window zeros", "The padding holds the zero point with the wrong sign.",
      "Fill it with the zero point itself; an input offset is its negative.",
      lambda d: c.filled(d, -d.input_zero), "22_quantized_convolution"),
    M("padding_value", "fills", "The padding holds zeros.",
      "Use the call's border mode and value.", lambda d: c.filled(d, 0)),
    *(M("padding_value", "pads", f"The padding {does}.", "Pad with what the call asks for.",
        partial(c.border, mode=mode)) for mode, does in BORDERS.items()),
    M("padding_value", "window", "A bounds test is missing, so a window reads the next row.",
      "Test both 0 <= y < height and 0 <= x < width before each read.", c.unchecked, rare=True),

    # The sums.
    M("zero_point", "zeros", "The input's zero point is left out.", "Subtract it from each input.",
      lambda d: c.input_zero(d, 0)),
    M("zero_point", "zeros", "The input's zero point has the wrong sign.",
      "Subtract it; an input offset is its negative, and is added.",
      lambda d: c.input_zero(d, -d.input_zero)),
    M("zero_point", "zeros", "The second operand's zero point (weight_zero) is left out.",
      "Subtract it from each value.", lambda d: {"weight_zero": d.weight_zero * 0}),
    M("zero_point", "zeros", "The second operand's zero point (weight_zero) has the wrong sign.",
      "Subtract it from each value.", lambda d: {"weight_zero": -d.weight_zero}),
    M("zero_point", "zeros", "The input's and the output's zero points are exchanged.",
      "Subtract the input's before the sum, and add the output's after the scaling.",
      lambda d: {"input_zero": d.output_zero, "output_zero": d.input_zero}, rare=True),
    M("zero_point", "centred", "The mean is taken of the raw bytes, with no zero point.",
      "Subtract the zero point before the sum and add it after the division.",
      lambda d: {"input_zero": 0, "output_zero": 0}),
    M("pool_divisor", "mean window", "The divisor counts the padding.",
      "Divide by the number of real cells, or pass count_padding=True.",
      lambda d: c.instead(d, divisor="padded")),
    M("pool_divisor", "mean window", "The divisor leaves out the padding.",
      "Count the padded cells too, or pass count_padding=False.",
      lambda d: c.instead(d, divisor="real")),
    M("pool_divisor", "mean window", "The divisor is always kh * kw, overhang and all.",
      "Never count the overhang of ceil mode, and count padding only if the call does.",
      lambda d: c.instead(d, divisor="kernel")),
    M("softmax", "softmax", "The softmax runs along the wrong axis.",
      "Take the maximum and the sum along the call's axis.",
      lambda d: [{"axis": axis} for axis in (*range(d.x.ndim), None) if d.x.ndim > 1]),
    M("softmax", "softmax", "The maximum is not subtracted, so exp overflows or underflows.",
      "Subtract each row's own maximum before exp.",
      lambda d: [{"largest": "none", "exp_dtype": t} for t in ("float32", "float64")]),
    M("softmax", "softmax", "The maximum subtracted is not the row's own, so exp underflows.",
      "Start each row's maximum afresh, from its first value.",
      lambda d: [{"largest": x, "exp_dtype": "float32"} for x in ("from zero", "tensor")]),
    M("softmax", "softmax", "The exponentials are not divided by their sum.",
      "Divide each by its row's sum.", lambda d: {"normalised": False}),
    M("initial_value", "max", "The running maximum starts from 0.",
      "Start from the window's first real cell.", lambda d: {"clamp": (0, np.inf)},
      "13_max_pooling"),
    *(M("initial_value", "sums", f"The accumulator is cleared only once for each {unit}.",
        "Reset it inside the innermost loop over outputs.",
        partial(c.instead, carry=unit), rare=True) for unit in ("pixel", "tensor")),
    M("bias", "layer", "The bias is left out.", "Start each sum from its channel's bias.",
      lambda d: {"bias": d.bias * 0}),
    M("bias", "layer", "The bias is added twice.",
      "Add it once: at the start of the sum or at its end.", lambda d: {"bias": d.bias * 2}),
    M("bias", "layer", "The bias is added inside the loop over taps or channels.",
      "Add it once for each output.", c.bias_in_loop, rare=True),
    M("bias", "layer", "Every channel gets the first channel's bias.",
      "Index the bias by the output channel.", lambda d: {"bias": c.first_for_all(d.bias)}),
    M("bias", "layer scaled", "The bias is added after the scaling.",
      "It has the accumulator's scale: add it before the multiplier.",
      lambda d: {"bias": d.bias * 0, "output_zero": d.output_zero + d.bias},
      "22_quantized_convolution"),
    M("overflow", "integer_sums", "The accumulator has only 16 bits, and wraps.",
      "Accumulate in int32_t.", lambda d: c.narrow_sums(d, "int16")),
    M("overflow", "integer_sums", "The accumulator has only 8 bits, and wraps.",
      "Accumulate in int32_t.", lambda d: c.narrow_sums(d, "int8", "uint8"), rare=True),
    M("overflow", "integer_sums", "The accumulator has 16 bits and no sign, and wraps.",
      "Accumulate in int32_t.", lambda d: c.narrow_sums(d, "uint16"), rare=True),

    # Scaling and rounding.
    M("scale", "layer scaled", "Every channel gets the first channel's multiplier or shift.",
      "Index both by the output channel.", c.one_scale),
    M("scale", "filter", "The sums are not divided by the scale.", "Divide each sum by the scale.",
      lambda d: {"scale": 1}, "19_image_filters"),
    *(M("rounding", "divides", f"The result is rounded {how}.", RULE,
        partial(c.instead, rounding=rule)) for rule, how in ROUNDINGS.items()),
    M("rounding", "scaled", "The result is rounded twice, as Arm's library does.", RULE,
      lambda d: c.instead(d, rounding="double")),
    *(M("rounding", "scaled", f"The product's high half is {how}.", RULE,
        partial(c.instead, rounding=rule), rare=True) for rule, how in TWO_STEPS.items()),
    M("rounding", "scaled", "The shift is one too long, which halves the result.",
      "Shift the product right by 31 + right_shift in all.",
      lambda d: {"right_shift": d.right_shift + 1}),
    M("rounding", "scaled", "The shift is one too short, which doubles the result.",
      "Shift the product right by 31 + right_shift in all.",
      lambda d: {"right_shift": np.maximum(d.right_shift - 1, -31)}),
    M("rounding", "scaled", "The shift goes the wrong way.",
      "A positive right_shift divides; TFLite's shift has the opposite sign.",
      lambda d: {"right_shift": np.maximum(-d.right_shift, -31)}),
    M("rounding", "quotient", "The division is a product with a float reciprocal, cut off.",
      "Divide in integers: the reciprocal can fall just short, and turn 255 into 254.",
      lambda d: c.instead(d, rounding="float_reciprocal"), "19_image_filters"),
    M("zero_point", "scaled", "The output's zero point is left out.", "Add it after the scaling.",
      lambda d: {"output_zero": 0}),
    M("zero_point", "scaled", "The output's zero point has the wrong sign.",
      "Add it after the scaling.", lambda d: {"output_zero": -d.output_zero}),

    # Writing the result.
    M("activation", "scaled", "The activation's clamp is left out.",
      "Clamp to the call's (low, high), not to the type's range.",
      lambda d: {"clamp": c.limits(d.dtype)}),
    M("activation", "layer", "A ReLU is applied that the call does not have.",
      "Remove it, or clamp at the output's zero point if it is intended.", c.relu),
    M("overflow", "saturates", "The result wraps where it should saturate.",
      "Clamp it to the type's range before the cast.", c.unclamped),
    M("overflow", "unscaled integer_out", "The result is cast to a type too narrow for it.",
      "Store the sums in a wider type, or requantise them.",
      lambda d: [{"wraps_to": t} for t in ("int8", "uint8")]),
    M("overflow", "unscaled integer_out", "The result saturates in a type too narrow for it.",
      "Store the sums in a wider type, or requantise them.",
      lambda d: [{"clamp": c.limits(t)} for t in ("int8", "uint8", "int16")], rare=True),
    M("signedness", "bytes_out", "The result's bytes are printed with the other signedness.",
      "Print int8_t with %d and uint8_t with %u, through a pointer of that type.",
      lambda d: {"wraps_to": "uint8" if d.dtype == np.int8 else "int8"}),
    M("output_layout", "image_out", "The output is written channels first (NCHW).",
      "Write it as out[(y * width + x) * channels + c].", lambda d: {"stored": "channels first"}),
    M("output_layout", "window", "The output is written column by column.",
      "Write it as out[(y * width + x) * channels + c].",
      lambda d: {"stored": "columns first"} if d.op not in ("im2col", "rows") else None,
      rare=True),
    M("row_pitch", "image_out", "A gap at the end of each output row is dumped as data.",
      "Dump the output row by row, stepping by its pitch.", c.gaps_written, rare=True),
)
# fmt: on
