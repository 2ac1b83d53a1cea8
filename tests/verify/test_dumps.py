"""`read_dump` on the forms that people save, on damaged ones, and on random ones."""

import io
import json
import pickle
import random

import numpy as np
import pytest

from dlref.verify import read_dump

X = np.int8([17, -128, 0, 127, -5, 64, 99, -71, 3, -1, 42, -100]).reshape(1, 2, 2, 3)


def rows(x, form="{}", separator=", "):
    return [separator.join(map(form.format, row)) for row in x.reshape(-1, 3).tolist()]


def each(template, x=X, **options):
    return "".join(template.format(row, n=n) for n, row in enumerate(rows(x, **options)))


def esp_idf(x):
    noise = "\x1b[0;33mW (90) wifi: retry 3\x1b[0m\r\nI (91) conv10: 1, 2, 3\r\n"
    return "rst:0x1 (POWERON),boot:0x8\r\n" + each(
        noise + "\x1b[0;32mI (9{n}) conv1: {}, \x1b[0m\r\n", x
    )


BYTES = X.view(np.uint8)
UNTAGGED = {
    "csv": each("{}\n", separator=","),
    "csv with a title and a header": "Run 3\n\nc0,c1,c2\n" + each("{}\n") + ",,\n",
    "quoted semicolons": each("{}\r\n", form='"{}"', separator=";"),
    "old line ends": each("{}\r", separator=" "),
    "one to a line": each("{}\n", separator="\n"),
    "one line": each("{} "),
    "savetxt": "# h w 3\n" + each("{}\n", form="{:.18e}", separator=" "),
    "typographic minus": each("{}\n").replace("-", "−"),
    "markdown": "| a | b | c |\n|--|--|--|\n" + each("| {} |\n", separator=" | "),
    "arduino": "9:02:11.100 -> Ready in 20 ms\n" + each("9:02:11.10{n} -> {}\n", separator="\t"),
    "platformio": each("09:02:11.10{n} > {}\n"),
    "tera term": each("[2024-05-06 09:02:11.10{n}] {}\n"),
    "uptime": each("[   12.00{n}] {}\n"),
    "numbered rows": "shape: 1 2 2 3\n" + each("row {n}: {}\n") + "cycles: 991\n",
    "assignments": "".join(f"out[{n}] = {value}\n" for n, value in enumerate(X.flat)),
    "numpy repr": repr(X),
    "numpy str": str(X),
    "numpy at a prompt": f">>> x\n{X!r}\n>>> ",
    "notebook": f"Out[3]: {X!r}",
    "print with a name": f"output {X}",
    "numpy scalars": repr(list(X.flat)),
    "torch": f"tensor({X.tolist()}, device='cuda:0',\n       dtype=torch.int8)",
    "torch with a gradient": f"tensor({(X * 1.0).tolist()}, grad_fn=<AddBackward0>)",
    "tensorflow": f"tf.Tensor(\n{X}, shape=(1, 2, 2, 3), dtype=int8)",
    "tensorflow repr": f"<tf.Tensor: shape=(1, 2, 2, 3), dtype=int8, numpy=\n{X!r}>",
    "json list": json.dumps(X.tolist(), indent=2),
    "json in a fence": f"```json\n{json.dumps({'out': X.tolist()})}\n```",
    "json object": json.dumps({"shape": X.shape, "dtype": "int8", "data": X.ravel().tolist()}),
    "c": "#define N 12 // 3, 4\nconst int8_t out[N] = {\n" + each("{}, /* {n}; */\n") + "};",
    "c in hex": "static const q7_t w[4][3] __attribute__((aligned(4))) =\n{"
    + each("{{{}}},", BYTES, form="(q7_t)0x{:02X}u")
    + "};",
    "xxd": "unsigned char w[] = {" + each("{},", BYTES, form="{:#04x}") + "};\nint w_len = 12;",
    "define": "#define SHIFT 7\n#define WT { \\\n" + each("{}, \\\n") + "}\n",
    "define with no braces": "#define WT " + ", ".join(rows(X)),
    "fragment of c": "{" + each("{}, // {n}\n") + "};",
    "sign-extended hex": each("{}\n", X.astype(np.int32).view(np.uint32), form="{:#x}"),
    "hex dump": each("I (5) buf: {}\n", BYTES, form="{:02x}", separator=" "),
}
TAGGED = {
    "esp-idf": esp_idf(X),
    "zephyr": each("[00:00:01.23{n},567] <inf> conv1: {}\n<inf> main: 4\n"),
    "arduino-esp32": each("[  12{n}][I][main.cpp:42] loop(): conv1: {}\n"),
    "logcat": each("05-06 09:02:11.10{n}  812  812 I conv1   : {}\n"),
    "python logging": each("2024-05-06 09:02:11,10{n} INFO conv1 = {}\n"),
    "no colon": each("conv1 {}\nconv1_in 1 2 3\n"),
    "in brackets": each("[conv1] {}\n"),
    "first column": each("conv1,{}\nconv2,1,2,3\n"),
    "with offsets": each("conv1[{n}]: {}\n"),
    "with asides": "conv1: took 35 us\nconv1 cycles: 77\n" + each("conv1: {}\n"),
    "sections": "conv0:\n1 2\n== conv1 ==\n" + each("{}\nW (1) wifi: retry 3\n") + "conv2:\n5 6\n",
    "rows in a section": "conv1\n" + each("row {n}: {}\n") + "conv2\nrow 0: 1 2\n",
    "wrapped": "conv1: " + each("{}\n") + "conv2: 1 2\n3 4\n",
    "printouts": f"conv0: {X + 1}\nconv1: {X}\nconv2: {X + 1}\n",
    "header": "int8_t conv1_w[2] = {1, 2};\nint8_t conv1[] = {" + each("{},") + "};",
    "json": json.dumps({"conv0": [1], "conv1": {"values": X.tolist()}}),
}
FORMS = [(text, None) for text in UNTAGGED.values()] + [(t, "conv1") for t in TAGGED.values()]
each_form = pytest.mark.parametrize(("text", "tag"), FORMS, ids=[*UNTAGGED, *TAGGED])


def assert_same(got, expected):
    np.testing.assert_array_equal(got, expected, strict=True)


@each_form
def test_every_form_is_read_from_a_file_and_when_pasted(text, tag, tmp_path):
    (tmp_path / "dump.txt").write_bytes(text.encode())
    assert_same(read_dump(tmp_path / "dump.txt", X.shape, dtype="int8", tag=tag), X)
    assert_same(read_dump(text, X.shape, dtype=np.int8, tag=tag), X)
    assert_same(read_dump(io.StringIO(text), dtype="int8", tag=tag).ravel(), X.ravel())


@each_form
def test_every_form_checks_the_count(text, tag):
    with pytest.raises(ValueError, match=r"12 (values for|bytes, but) 13"):
        read_dump(text, 13, dtype="int8", tag=tag)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    content = ("Début, 25 °C, 9 µs\n" + esp_idf(X)).encode(encoding)
    assert_same(read_dump(content, X.shape, dtype="int8", tag="conv1"), X)


@pytest.mark.parametrize("seed", range(20))
def test_bytes_from_a_boot_at_another_baud_rate(seed):
    content = b"r" + random.Random(seed).randbytes(200 + seed) + b"\n" + esp_idf(X).encode()
    assert_same(read_dump(content, X.shape, dtype="int8", tag="conv1"), X)


@pytest.mark.parametrize(
    ("text", "dtype", "values"),
    [
        ("1.5f, -.25, 3e2, 1.E-1F, 0x1.8p+1f", "float32", [1.5, -0.25, 300, 0.1, 3]),
        ("nan -nan(ind) inf -INFINITY\n", "float32", [np.nan, np.nan, np.inf, -np.inf]),
        ("0x3fc00000 0xbf800000", "float32", [1.5, -1]),
        ("1,5;-2,25\n3;0,125", "float64", [1.5, -2.25, 3, 0.125]),
        ('"1,5","2"\n', "float64", [1.5, 2]),
        ("1,2;3,4", "int8", [1, 2, 3, 4]),
        ("007, 010", "int8", [7, 10]),
        ("int x[] = {010, 0b11, 5UL, (-2), INT32_MIN};", "int32", [8, 3, 5, -2, -(2**31)]),
        ("const int8_t x[] = {0x85, -0x05};", "float32", [-123, -5]),
        ("float x[] = {0x10, 2};", "float32", [16, 2]),
        ("9223372036854775807, -1", "int64", [2**63 - 1, -1]),
        ("18446744073709551615, 0", "uint64", [2**64 - 1, 0]),
        ("fe ff 0a 00\n", "int16", [-2, 10]),
    ],
)
def test_spellings_of_numbers(text, dtype, values):
    assert_same(read_dump(text, len(values), dtype=dtype), np.array(values, dtype))


@pytest.mark.parametrize("name", ["numpy repr", "torch", "tensorflow", "json object"])
def test_a_dump_may_state_its_own_shape_and_dtype(name):
    assert_same(read_dump(UNTAGGED[name]), X)


def test_with_nothing_stated_a_dump_is_flat():
    assert_same(read_dump("1 2\n3 4"), np.int64([1, 2, 3, 4]))
    assert_same(read_dump("1 2.5"), np.float32([1, 2.5]))


@pytest.mark.parametrize(
    ("text", "shape", "tag", "cause"),
    [
        (np.array2string(np.zeros((9, 9), int), threshold=5), (6, 6), None, "cut short by '...'"),
        ("1 2\n...\n3 4", None, None, "line 2 has '...'"),
        ("1 2 3\n4 5x 6\n", 6, None, "3 values for 6.*line 2 was skipped, since '5x'"),
        ("1 2 3\n4 5x 6\n", None, None, "line 2 was skipped"),
        ("1 2\n1 2\n", 2, None, "printed 2 times"),
        ("1,,3", None, None, "empty cell"),
        ("1\n200\n", 2, None, "200 on line 2 does not fit: int8 holds"),
        ("1 2.5", 2, None, "2.5 on line 1 does not fit"),
        ("1, nan", 2, None, "nan on line 1 does not fit"),
        ("0x185, 0", 2, None, "389 on line 1 does not fit"),
        ("1, (5), 3", 3, None, "is not a number"),
        ("1,234;5,678", 2, None, "could mean several things"),
        ("10 07 22\n", 3, None, "hex or decimal"),
        ("[[1, 2], [3]]", 3, None, "ragged"),
        ("[[1, 2], [3, 4", 4, None, "the end is missing"),
        ("3, 4]]", 2, None, "the start is missing"),
        (repr(X.transpose(0, 3, 1, 2)), X.shape, None, "NCHW"),
        ("o[0][0]=1\no[1][0]=2\no[0][1]=3\no[1][1]=4\n", 4, None, "order of its indexes"),
        (esp_idf(X), 12, None, "a tag must say.*12 under 'conv1'"),
        (esp_idf(X), 12, "conv2", "tag 'conv2' picks no.*'conv10'"),
        ("conv1 in: 1 2\nconv1 out: 3 4\n", 2, "conv1", "picks no single tensor"),
        ("int a[] = {1}; int b[] = {2};", 1, None, "a tag must say"),
        ("int a[4] = {0};", None, None, r"a\[4\] lists 1 values for 4"),
        ("int a[] = {1 -2, 3};", 3, None, "an expression"),
        ("int a[] = {1,\n#if X\n2,\n#endif\n};", None, None, "line 2"),
        ("int a[] = {1, N};", 2, None, "'N' on line 1 is not a number"),
        ('{"a": [1, null]}', 2, None, "'null' is not a number"),
        ('{"a": [1, 2', 2, None, "not valid JSON"),
        ('{"shape": [3], "data": [1, 2]}', 2, None, "states shape"),
        ("Guru Meditation\n", 2, None, "no line of numbers"),
        ("\n", 2, None, "it is empty"),
        ("1\t#N/A\t3\n", 3, None, "'#N/A' is not a number"),
        ('"1,024.0","2.0"\n', None, None, "thousands"),
    ],
)
def test_refuses_with_the_cause(text, shape, tag, cause):
    with pytest.raises(ValueError, match=cause):
        read_dump(text, shape, dtype="int8", tag=tag)


def test_a_float_must_fit_too():
    with pytest.raises(ValueError, match="float32 holds nothing so large"):
        read_dump("1e39, 1", 2, dtype="float32")


@pytest.mark.parametrize("name", ["out.bin", "3.log", "logs/run 2.txt", "x[0].npy"])
def test_a_missing_file_is_not_taken_for_text(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        read_dump(name, 1, dtype="int8")


@pytest.mark.parametrize("dtype", ["int8", "<i2", ">i4", "float32"])
@pytest.mark.parametrize("name", ["x.bin", "x.dat"])
def test_raw_bytes(dtype, name, tmp_path):
    X.astype(dtype).tofile(tmp_path / name)
    assert read_dump(tmp_path / name, X.shape, dtype=dtype).tolist() == X.tolist()


def test_raw_bytes_must_have_the_right_size(tmp_path):
    X.tofile(tmp_path / "x.bin")
    with pytest.raises(ValueError, match="12 bytes, but 12 values of int16 take 24"):
        read_dump(tmp_path / "x.bin", X.shape, dtype="int16")


@pytest.mark.parametrize("saved", [X, np.asfortranarray(X), X.astype(">f8"), X.reshape(4, 3)])
def test_npy(saved, tmp_path):
    np.save(tmp_path / "x.npy", saved)
    assert_same(read_dump(tmp_path / "x.npy", X.shape, dtype="int8"), X)
    with pytest.raises(ValueError, match="does not fit: uint8"):
        read_dump(tmp_path / "x.npy", X.shape, dtype="uint8")


def test_npy_is_never_unpickled_nor_trusted_about_its_size(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, np.array([{}], object))
    with pytest.raises(ValueError, match="Pickles are never loaded"):
        read_dump(path)
    path.write_bytes(pickle.dumps(X))
    with pytest.raises(ValueError, match="a pickle"):
        read_dump(path)
    np.save(path, X)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match="11 bytes of data"):
        read_dump(path)


def test_a_huge_log_is_refused_unread(tmp_path):
    with (tmp_path / "x.log").open("wb") as file:
        file.truncate(65 * 2**20)
    with pytest.raises(ValueError, match="64 MiB"):
        read_dump(tmp_path / "x.log")


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "float32", "float64"])
def test_random_tensors_survive_every_writer(dtype):
    rng = np.random.default_rng(7)
    for _ in range(25):
        shape = (*rng.integers(1, 4, rng.integers(0, 4)).tolist(), 3)
        x = np.frombuffer(rng.bytes(8 * 81), dtype)[: np.prod(shape)].reshape(shape)
        with np.printoptions(floatmode="unique", linewidth=rng.integers(30, 99)):
            texts = [repr(x), str(x), json.dumps(x.tolist()), each("{}\n", x)]
        for text in [*texts, "const T w[] = {" + each("{},\n", x) + "};"]:
            assert_same(read_dump(text.encode(), shape, dtype=dtype), x)
        assert_same(read_dump(esp_idf(x), shape, dtype=dtype, tag="conv1"), x)


@each_form
def test_a_lost_or_repeated_line_never_changes_the_values_silently(text, tag):
    lines = text.splitlines(keepends=True)
    for at in range(len(lines)):
        for damaged in lines[:at] + lines[at + 1 :], lines[: at + 1] + lines[at:]:
            try:
                got = read_dump("".join(damaged) + "\n", X.shape, dtype="int8", tag=tag)
            except ValueError:
                continue
            assert_same(got, X)


def test_random_damage_gives_a_tensor_or_our_own_error():
    rng = random.Random(0)
    saved = io.BytesIO()
    np.save(saved, X)
    samples = [(text.encode(), tag) for text, tag in FORMS] + [(saved.getvalue(), None)] * 5
    for _ in range(1500):
        content, tag = rng.choice(samples)
        at = rng.randrange(len(content))
        scrap = bytes(rng.choices(b'[]{}(),;:=#/*"\\-.ex09 \n\xff', k=rng.randrange(4)))
        damaged = content[:at] + scrap + content[at + rng.randrange(4) :]
        try:
            assert read_dump(damaged, X.shape, dtype="int8", tag=tag).shape == X.shape
        except ValueError as error:
            assert str(error).startswith("the bytes: ")
