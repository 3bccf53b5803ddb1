"""`treadle p192`, against NIST's vectors, GMP, and the curve's affine formulas."""

import ctypes
import itertools
import random
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data/p192"
P = 2**192 - 2**64 - 1
ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFF99DEF836146BC9B1B4D22831
BASE = (
    0x188DA80EB03090F67CBF20EB43A18800F4FF0AFD82FF1012,
    0x07192B95FFC8DA78631011ED6B24CDD573F977A11E794811,
)
GMP = ctypes.CDLL("libgmp.so.10")  # g++ depends on it


def gmp_product(a, b):
    a, b, p = (each.to_bytes(24, "little") for each in (a, b, P))
    whole, quotient, rest = map(ctypes.create_string_buffer, (48, 32, 24))
    size = ctypes.c_long
    GMP["__gmpn_mul_n"](whole, a, b, size(3))
    GMP["__gmpn_tdiv_qr"](quotient, rest, size(0), whole, size(6), p, size(3))
    return int.from_bytes(rest.raw, "little")


def results(treadle, operation, rows, *words):
    text = "".join(",".join(f"{number:x}" for number in row) + "\n" for row in rows)
    (treadle.folder / "in.csv").write_text(text)
    lines = treadle("p192", operation, "in.csv", *words).splitlines()
    return [tuple(int(cell, 16) for cell in line.split(",")) for line in lines]


def with_long_carries(source, limbs):
    """Uniform numbers almost never carry far."""
    choices = [0, 1, 2**32 - 1, 2**32 - 2, source.getrandbits(32)]
    return sum(source.choice(choices) << 32 * i for i in range(limbs))


def add(p, q):
    if p is None or q is None:
        return p or q
    if p[0] == q[0] and p[1] != q[1]:
        return None
    rise, run = (3 * p[0] ** 2 - 3, 2 * p[1]) if p == q else (q[1] - p[1], q[0] - p[0])
    slope = rise * pow(run, -1, P)
    x = (slope**2 - p[0] - q[0]) % P
    return x, (slope * (p[0] - x) - p[1]) % P


def multiple(k, point):
    total = None
    while k:
        total, point, k = add(total, point) if k & 1 else total, add(point, point), k >> 1
    return total or (0, 0)


def test_nists_vectors(treadle, device):
    said = treadle("p192", "cdh", DATA / "nist_ecc_cdh_p192.txt", "--device", device)
    assert "25 of 25 cases agree" in said


def test_reduction(treadle, device):
    said = treadle("p192", "reduce", DATA / "reduction_cases.csv", "--check", "--device", device)
    assert "18 of 18 cases agree" in said
    corners = itertools.product([0, 1, 2**64 - 2, 2**64 - 1], repeat=6)
    numbers = [sum(word << 64 * i for i, word in enumerate(words)) for words in corners]
    source = random.Random(0)
    numbers += [with_long_carries(source, 12) for _ in range(20000)]
    got = results(treadle, "reduce", [[each] for each in numbers], "--device", device)
    assert got == [(each % P,) for each in numbers]


@pytest.mark.parametrize("times", [0, 1, 37])
def test_products(treadle, device, times):
    source = random.Random(times)
    rows = list(itertools.product([0, 1, P - 1, P, P + 1, 2**192 - 1], repeat=2))
    rows += [(source.getrandbits(192), source.getrandbits(192)) for _ in range(2000)]
    rows += [(with_long_carries(source, 6), with_long_carries(source, 6)) for _ in range(5000)]
    got = results(treadle, "multiply", rows, "--times", times, "--device", device)
    assert got == [(gmp_product(a, pow(b, times, P)),) for a, b in rows]


def test_multiples_at_the_ends_of_the_group(treadle, device):
    source = random.Random(1)
    scalars = [0, 1, 2, 3, 2**191, 2**192 - 1, *range(ORDER - 2, ORDER + 4)]
    scalars += [source.getrandbits(192) for _ in range(25)]
    got = results(treadle, "scalar", [[k] for k in scalars], "--device", device)
    assert got == [multiple(k, BASE) for k in scalars]
    rows = [(k, *multiple(source.getrandbits(192), BASE)) for k in scalars]
    got = results(treadle, "scalar", rows, "--device", device)
    assert got == [multiple(k, (x, y)) for k, x, y in rows]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffPairs of factors\r\n\r\nleft;right\r\n0X1F;2\r\n000a;0B\r\n",
        "# a b\n  1f   2\n\n0xa b",
        'x,y,\n"1f","2",\na,b,\n',
    ],
)
def test_files_as_people_save_them(treadle, text):
    (treadle.folder / "in.txt").write_bytes(text.encode())
    treadle("p192", "multiply", "in.txt", "-o", "out.txt")
    assert (treadle.folder / "out.txt").read_text() == f"{62:048x}\n{110:048x}\n"


def test_the_demo(treadle):
    rows = treadle.json("p192", "--demo")["results"]
    assert [int(x, 16) for x, _ in rows] == [multiple(k, BASE)[0] for k in (1, 2, 3)]


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        (["multiply"], "", "holds no numbers"),
        (["multiply"], "a,b\n1,2\n", "could be a header or hexadecimal"),
        (["multiply"], "1,2\n3\n", ":2: error: line 1 has 2 numbers, and this has 1"),
        (["multiply"], "1,2,3\n", "multiply takes 2; with --check"),
        (["multiply"], "1.00E+05,2\n", "is not a hexadecimal number"),
        (["reduce"], "fffffffffffffxff\n1\n", ":1: error: `fffffffffffffxff` is not"),
        (["multiply"], "-0x5,-0x3\n1,2\n", ":1: error: `-0x5` is not"),
        (["reduce"], "-ab\n1\n", ":1: error: `-ab` is not"),
        (["multiply"], f"1,{2**192:x}\n", "more than 192 bits"),
        (["multiply", "--check"], "2,3,6\n2,3,7\n", ":2: error: the file disagrees"),
        (["scalar"], f"1,{BASE[0]:x},{BASE[1]:x}\n1,0,0\n", ":2: error: the point is not on"),
        (["scalar", "--times", 2], "1\n", "only for multiply"),
        (["divide"], "1\n", "none of multiply"),
        (["cdh"], "[P-256]\nCOUNT = 0\n", "no cases under"),
        (["cdh"], "[P-192]\nCOUNT = 0\nQCAVSx = 1\n", ":2: error: this case has no QCAVSy"),
        (["cdh"], "[P-192]\nZIUT = 1\n", "must come before this ZIUT"),
    ],
)
def test_refusals(treadle, words, text, message):
    (treadle.folder / "in.txt").write_text(text)
    treadle.refuses("p192", words[0], "in.txt", *words[1:], "-o", "out.txt", saying=message)


def test_a_wrong_vector_is_found(treadle):
    text = (DATA / "nist_ecc_cdh_p192.txt").read_text()
    (treadle.folder / "a.rsp").write_text(text.replace("ZIUT = 803d", "ZIUT = 803e"))
    treadle.refuses(
        "p192", "cdh", "a.rsp", saying=":8: error: the file disagrees with the result 803d"
    )
