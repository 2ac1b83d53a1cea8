"""Dumps as tools and firmware print them. Each gives the right values or a refusal with a cause."""

import random
import time

import numpy as np
import pytest

from dlref.verify import read_dump

X = np.int8([[-7, 23, 101, -128], [0, 56, -19, 4], [127, -64, 8, -33]])

READ = {
    "esp-idf with printf between messages": (
        "conv1",
        """ets Jul 29 2019 12:21:46
load:0x3fff0030,len:7176
I (29) boot: ESP-IDF v5.2 2nd stage bootloader
I (61) boot:  0 nvs              WiFi data        01 02 00009000 00006000
I (412) main: conv1 output (1x3x1x4):
-7 23 101 -128
0 56 -19 4
I (420) wifi:mode : sta (24:0a:c4:00:01:10)
127 -64 8 -33
I (431) main_task: Returned from app_main()
""",
    ),
    "esp_log_buffer_hex": (
        "conv1",
        "I (8) main: 2 MHz\nI (90) conv1: f9 17 65 80 00 38 ed 04 \nI (91) conv1: 7f c0 08 df \n",
    ),
    "esp_log_buffer_hexdump": (
        "conv1",
        "I (90) conv1: 0x3ffb4280   f9 17 65 80 00 38 ed 04  7f c0 08 df              "
        "|..e..8......|\n",
    ),
    "zephyr with a shell prompt": (
        "conv1",
        """*** Booting Zephyr OS build v3.6.0 ***
\x1b[1;32muart:~$ \x1b[m\x1b[8D\x1b[J[00:00:00.251,403] \x1b[0m<inf> nn: conv1 -7 23 101 -128\x1b[0m
\x1b[1;32muart:~$ \x1b[m\x1b[8D\x1b[J[00:00:00.251,464] \x1b[0m<inf> nn: conv1 0 56 -19 4\x1b[0m
\x1b[1;32muart:~$ \x1b[m\x1b[8D\x1b[J[00:00:00.251,525] \x1b[0m<inf> nn: conv1 127 -64 8 -33\x1b[0m
""",
    ),
    "zephyr hexdump": (
        "conv1",
        """[00:00:00.251,403] <inf> nn: conv1
                             f9 17 65 80 00 38 ed 04  7f c0 08 df             |..e..8.. ....
[00:00:00.252,000] <inf> nn: done
""",
    ),
    "arduino": (
        None,
        """10:31:07.212 -> Initialised in 12 ms
10:31:07.245 -> Output:
10:31:07.245 -> -7, 23, 101, -128, 0, 56, -19, 4, 127, -64, 8, -33,
10:31:07.278 -> Inference time: 1843 us
""",
    ),
    "putty": (
        None,
        """=~=~=~=~=~=~=~=~=~=~=~= PuTTY log 2024.05.06 09:02:11 =~=~=~=~=~=~=~=~=~=~=~=
  -7   23  101 -128\n\r   0   56  -19    4\n\r 127  -64    8  -33\n\r""",
    ),
    "minicom": (
        None,
        """Welcome to minicom 2.8
Port /dev/ttyACM0, 09:02:03
[2024-05-06 09:02:11] -7 23 101 -128 0 56
[2024-05-06 09:02:11] -19 4 127 -64 8 -33
""",
    ),
    "segger rtt": (None, "00> -7 23 101 -128\n00> 0 56 -19 4\n00> 127 -64 8 -33\n"),
    "gdb print": (
        None,
        "(gdb) p/d *out@12\n$1 = {-7, 23, 101, -128, 0, 56, -19, 4, 127, -64, \n  8, -33}\n(gdb) ",
    ),
    "gdb examine": (
        None,
        """(gdb) x/12db out
0x20000ff8 <out>:\t-7\t23\t101\t-128\t0\t56\t-19\t4
0x20001000 <out+8>:\t127\t-64\t8\t-33
""",
    ),
    "gdb examine in hex": (
        "out",
        """0x20000ff8 <out>:\t0xf9\t0x17\t0x65\t0x80\t0x00\t0x38\t0xed\t0x04
0x20001000 <out+8>:\t0x7f\t0xc0\t0x08\t0xdf
""",
    ),
    "openocd": (None, "> mdb 0x20000ff8 12\n0x20000ff8: f9 17 65 80 00 38 ed 04 7f c0 08 df \n"),
    "hex with offsets": (None, "0000: F9 17 65 80 00\n0005: 38 ED 04 7F C0\n000A: 08 DF\n"),
    "hex list": (None, "0xF9,0x17,0x65,0x80,0x0,0x38,\n0xED,0x4,0x7F,0xC0,0x8,0xDF\n"),
    "matlab": (
        None,
        """>> y

y =

  3×4 int8 matrix

     -7     23    101   -128
      0     56    -19      4
    127    -64      8    -33
""",
    ),
    "mat2str": (None, "[-7 23 101 -128;0 56 -19 4;127 -64 8 -33]"),
    "excel": (
        None,
        "\ufeffsep=;\r\nc0;c1;c2;c3\r\n-7;23;101;-128\r\n0;56;-19;4\r\n127;-64;8;-33\r\n;;;\r\n",
    ),
    "indexes": (None, "".join(f"out[{n}] = {v}\r\n" for n, v in enumerate(X.flat))),
    "padded indexes": ("out", "".join(f"out[{n:2}] = {v}\n" for n, v in enumerate(X.flat))),
    "bare indexes": (None, "".join(f"[{n}] {v}\n" for n, v in enumerate(X.flat))),
    "named indexes": (None, "".join(f"y={y} x={x}: {v}\n" for (y, x), v in np.ndenumerate(X))),
    "wrapped at a space": (None, "out: -7 23 101 -128 0 \n56 -19 4 127 -64 8 \n-33\ndone\n"),
    "index and value": (None, "".join(f"i={n} value={v}\n" for n, v in enumerate(X.flat))),
    "a count in the label": ("conv1", f"conv1: 12 values: {X.ravel()}\n"),
    "a shape above": ("conv1", "conv1 shape: 3 4\n-7 23 101 -128\n0 56 -19 4\n127 -64 8 -33\n"),
    "every row wrapped": ("conv1", "conv1: -7 23 101 -128 0\n56\nconv1: -19 4 127 -64 8\n-33\n"),
}
ONCE = "I (5) conv1: -7 23 101 -128 0 56\nI (6) conv1: -19 4 127 -64 8 -33\n"
REFUSED = {
    "expected above got": (
        "conv1",
        f"conv1: expected: {'1 ' * 12}\nconv1: got {'2 ' * 12}\n",
        "12 under 'conv1 got'",
    ),
    "two titles with the tag": (
        "conv1",
        "conv1 input\n1 2 3 4 5 6\nconv1 output\n7 8 9 10 11 12\n",
        "6 under 'conv1 output'",
    ),
    "before and after": (None, "".join(f"out[{n}] = 900 -> 7\n" for n in range(12)), "several"),
    "pandas": (None, ",a,b,c,d\n0,-7,23,101,-128\n1,0,56,-19,4\n2,127,-64,8,-33\n", "an index"),
    "a dead kernel beside expected": (
        None,
        "".join(f"i={n} got=0 ref={v}\n" for n, v in enumerate(X.flat)),
        "several",
    ),
    "twice": ("conv1", ONCE + ONCE.replace("I (", "I (9"), "printed 2 times"),
    "twice, with a restart": ("conv1", ONCE + "rst:0xc (SW_CPU_RESET)\n" + ONCE, "restart"),
    "half of it twice": (
        "conv1",
        "I (5) conv1: -19 4 127 -64 8 -33\nrst:0xc\nI (4) conv1: -7 23 101 -128 0 56\n",
        "clock",
    ),
    "wrapped inside a number": (None, "-7 23 101 -128 0 56 -19 4 12\n7 -64 8 -33\n", "13 values"),
    "a lost line and a stray one": (
        None,
        "-7 23 101 -128\n0 56 -1W (9) wifi: retry\n9 4\n127 -64 8 -33\n",
        "line 2",
    ),
    "a damaged line made up for": (
        None,
        "1 3 1 4\n-7 23 101 -128\n0 5? -19 4\n127 -64 8 -33\n",
        "line 3",
    ),
    "an index lost and one repeated": (
        None,
        "".join(f"out[{n}] = {X.flat[n]}\n" for n in [0, 1, 2, 2, *range(4, 12)]),
        "out.2.",
    ),
    "gdb with repeats": (None, "$1 = {-7, 0 <repeats 10 times>, 4}\n", "set print repeats"),
    "gdb cut short": (None, "$1 = {-7, 23, 101, -128, 0, 56...}\n", "set print elements"),
    "gdb string": (None, '$1 = "\\371\\027e\\200\\000\\070\\355\\004\\177\\300\\b\\337"\n', "p/d"),
    "matlab in column blocks": (
        None,
        "y =\n\n  Columns 1 through 2\n\n -7 23\n 0 56\n 127 -64\n\n"
        "  Columns 3 through 4\n\n 101 -128\n -19 4\n 8 -33\n",
        "MATLAB",
    ),
    "matlab in pages": (
        None,
        "y(:,:,1) =\n\n -7 101\n 0 -19\n 127 8\n\ny(:,:,2) =\n\n 23 -128\n 56 4\n -64 -33\n",
        "MATLAB",
    ),
    "matlab with a common factor": (
        None,
        "y =\n\n   1.0e+02 *\n\n" + "   0.0000   1.0000   1.0000   0.0000\n" * 3,
        "MATLAB",
    ),
    "channel by channel": (
        None,
        "".join(f"channel {c}:\n{X[0, c]} {X[1, c]} {X[2, c]}\n" for c in range(4)),
        "channel",
    ),
    "input then output": (None, "input:\n1 2 3 4 5 6\noutput:\n7 8 9 10 11 12\n", "tag"),
    "got beside expected": (
        None,
        "".join(f"got={v} expected={v // 2}\n" for v in X.flat),
        "several",
    ),
    "got beside expected, tagged": (
        "out",
        "".join(f"out[{n}] = {v}, ref = {v // 2}\n" for n, v in enumerate(X.flat)),
        "several",
    ),
}


@pytest.mark.parametrize("name", READ)
def test_is_read(name):
    tag, text = READ[name]
    got = read_dump(text.encode(), X.shape, dtype="int8", tag=tag)
    np.testing.assert_array_equal(got, X, strict=True)


@pytest.mark.parametrize("name", REFUSED)
def test_is_refused(name):
    tag, text, cause = REFUSED[name]
    with pytest.raises(ValueError, match=cause):
        read_dump(text.encode(), X.shape, dtype="int8", tag=tag)


STAMPS = ["", "I ({t}) ", "12:00:01.{t} -> ", "[00:00:01.{t},000] <inf> nn: ", "[  1.{t}] ", "00> "]
LABELS = ["conv1: ", "conv1 ", "[conv1] ", "conv1[{at}] = ", "conv1 row {row}: ", "conv1,"]
NOISE = ["W (9) wifi: retry 3", "", "heap: 30124", "conv10: 1 2 3", "ok", "conv1: took 3 ms"]


def test_random_logs_are_read():
    rng = random.Random(0)
    for _ in range(500):
        values = [rng.randint(-128, 127) for _ in range(rng.randint(5, 30))]
        start, step = rng.choice(STAMPS) + rng.choice(LABELS), rng.randint(1, 9)
        separator, form = rng.choice([" ", ",", ", ", "\t", "; "]), rng.choice(["%d", "%4d", "%+d"])
        lines = []
        for row, at in enumerate(range(0, len(values), step)):
            numbers = separator.join(form % value for value in values[at : at + step])
            lines += [start.format(t=100 + row, at=at, row=row) + numbers, rng.choice(NOISE)]
        log = rng.choice(["\n", "\r\n", "\r"]).join(lines)
        assert read_dump(log, len(values), dtype="int8", tag="conv1").tolist() == values, log


@pytest.mark.parametrize(
    "piece",
    [*'[]{ \t1,-.:=(|"#', "a ", "/*", "1 ", "a[1]", "41 ", "[ ", "#define ", "conv1 ", "0x"],
)
def test_a_long_awkward_line_takes_no_longer_than_its_length(piece):
    """Work that grew with the square of the length would take minutes."""
    start = time.process_time()
    for text in piece * 30_000 + "x", "conv1: {" + piece * 30_000 + "x = 1":
        with pytest.raises(ValueError, match="the bytes: "):
            read_dump(text.encode(), 7, dtype="int8", tag="conv1")
    assert time.process_time() - start < 2
