from fractions import Fraction

import pytest

from dlref.viz.fixed_point import bits, number_lines


@pytest.mark.parametrize("fraction_bits", [0, 4, 7])
@pytest.mark.parametrize("q", [37, -1, -128])
def test_the_set_bits_add_up_to_the_value(q, fraction_bits):
    texts = [text.get_text() for text in bits("t", [q], fraction_bits).axes[0].texts]
    worths, digits = texts[2:10], texts[12:20]
    total = sum(Fraction(worth) * int(digit) for worth, digit in zip(worths, digits, strict=True))
    assert total == Fraction(q, 2**fraction_bits) == Fraction(texts[20].split(" = ")[1])


def test_each_line_holds_every_value_of_its_format():
    whole, close = number_lines("t", [4, 7], near=1, reach=0.1).axes
    four, seven = (list(line.get_positions()) for line in close.collections)
    assert four == [q / 16 for q in range(-128, 128)]
    assert [(bar.get_x(), bar.get_width()) for bar in whole.patches] == [
        (-8, 255 / 16),
        (-1, 255 / 128),
    ]
    assert seven[-1] == 127 / 128
