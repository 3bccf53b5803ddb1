"""`treadle ldpc`, against AFF3CT's curve and decoders in NumPy."""

import gzip
from pathlib import Path

import numpy as np
import pytest

DATA = Path(__file__).parent / "data/ldpc"
LONG = DATA / "MACKAY_4000_8000.alist.gz"
IRREGULAR = DATA / "WIMAX_288_576.alist.gz"
# Eb/N0: frames, frames in error and BER, by flooding sum-product with 20 iterations.
AFF3CT = {1.3: (195, 154, 2.23e-2), 1.4: (277, 138, 9.72e-3), 1.5: (621, 117, 2.96e-3)}
# Three checks of which two are independent, a bit without any, and no padding.
SMALL = "5 3\n2 3\n2 2 2 2 0\n3 3 2\n1 2\n1 2\n1 3\n2 3\n\n1 2 3\n1 2 4\n3 4\n"


def matrix_of(path):
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    n, m = map(int, lines[0].split())
    matrix = np.zeros((m, n + 1), bool)
    for row, line in zip(matrix, lines[4 + n :], strict=True):
        row[list(map(int, line.split()))] = True
    return matrix[:, 1:]


MATRIX = matrix_of(IRREGULAR)


def codewords(count, source):
    rows, pivots = MATRIX.copy(), []
    for i, row in enumerate(rows):
        pivots.append(row.argmax())
        rows[rows[:, pivots[i]] & (np.arange(len(rows)) != i)] ^= row
    words = source.integers(0, 2, (count, MATRIX.shape[1]))
    words[:, pivots] = 0
    words[:, pivots] = words @ rows.T % 2
    assert not (words @ MATRIX.T % 2).any()
    return words


def sent(count=37, sigma=0.82):
    source = np.random.default_rng(0)
    words = codewords(count, source)
    ratios = (1 - 2 * words + source.normal(0, sigma, words.shape)) * 2 / sigma**2
    return words, ratios.astype(np.float32)


def min_sum(others):
    return np.sign(others).prod(1) * np.minimum((12 * abs(others).min(1) + 8) // 16, 47)


def sum_product(others):
    return 2 * np.arctanh(np.clip(np.tanh(others / 2).prod(1), -1 + 1e-15, 1 - 1e-15))


def flood(channel, rule, iterations, stops_early=True):
    checks, bits = np.nonzero(MATRIX)
    beliefs, replies = channel.copy(), np.zeros((len(channel), len(bits)))
    rounds = np.zeros(len(channel), int)
    for _ in range(iterations):
        goes_on = ((beliefs < 0).astype(float) @ MATRIX.T % 2).any(1) | (not stops_early)
        messages, totals = beliefs[:, bits] - replies, channel.copy()
        for edge, check in enumerate(checks):
            replies[:, edge] = rule(messages[:, (checks == check) & (bits != bits[edge])])
            totals[:, bits[edge]] += replies[:, edge]
        beliefs[goes_on] = np.where(totals == 0, np.sign(channel), totals)[goes_on]
        rounds += goes_on
    return beliefs < 0, rounds


def decoded(treadle, ratios, *words):
    np.save(treadle.folder / "in.npy", ratios)
    report = treadle.json("ldpc", IRREGULAR, "in.npy", "-o", "out.npy", *words)
    bits = np.load(treadle.folder / "out.npy")
    assert (
        report["failed"] == (np.flatnonzero((bits.astype(int) @ MATRIX.T % 2).any(1)) + 1).tolist()
    )
    return bits, report


@pytest.mark.parametrize("options", [[], ["--no-early-stop", "--by-edges"]])
def test_min_sum_is_exact(treadle, device, options):
    _, ratios = sent()
    ratios[:, :9] = 0
    ratios[0] *= 100
    channel = np.sign(ratios) * np.clip(np.round(4 * abs(ratios)), 1, 47).astype(float)
    expected, rounds = flood(channel, min_sum, 12, not options)
    options = [*options, "--rule", "min-sum", "--iterations", 12, "--device", device]
    bits, report = decoded(treadle, ratios, *options)
    assert 0 < len(report["failed"]) < 30
    assert (bits == expected).all()
    assert report["iterations"] == rounds.tolist()


def test_sum_product_follows_floats(treadle):
    words, ratios = sent()
    expected, rounds = flood(ratios.astype(float), sum_product, 20)
    bits, report = decoded(treadle, ratios)
    assert (bits == words).all(1).tolist() == (expected == words).all(1).tolist()
    assert (bits == words).all(1).sum() > 20
    assert abs(report["iterations"] - rounds).sum() <= 4
    # Simulations send zeros, which is fair only if the word does not matter.
    from_zeros, _ = decoded(treadle, (ratios * (1 - 2 * words)).astype(np.float32))
    assert (from_zeros == bits ^ words).all()


def test_aff3cts_curve(treadle, device):
    report = treadle.json("ldpc", LONG, "--ebn0", "1.3,1.4,1.5", "--errors", 60, "--device", device)
    assert report["rate"] == 0.5
    for point in report["points"]:
        frames, errors, ber = AFF3CT[point["ebn0_db"]]
        fer, spread = errors / frames, 3 * (1 / errors + 1 / 60) ** 0.5
        assert point["frame_errors"] == 60
        assert 60 / point["frames"] == pytest.approx(fer, rel=spread * (1 - fer) ** 0.5)
        assert point["bit_errors"] / point["frames"] / 8000 == pytest.approx(ber, rel=1.5 * spread)


def test_without_iterations_the_errors_are_the_channels(treadle):
    (treadle.folder / "a.alist").write_bytes(
        ("\ufeff# mine\n" + SMALL).replace("\n", "\r\n").encode()
    )
    options = ["--iterations", 0, "--errors", 1e9, "--frames", 40000, "-o", "a.csv"]
    report = treadle.json("ldpc", "a.alist", "--ebn0", "0", *options, "--plot", "a.png")
    assert report["rate"] == 0.6
    row = np.loadtxt(treadle.folder / "a.csv", delimiter=",", skiprows=1)
    assert row[5] == pytest.approx(0.13666, abs=0.003)  # erfc(sqrt(0.6)) / 2
    assert (treadle.folder / "a.png").read_bytes().startswith(b"\x89PNG")


def test_each_format(treadle):
    words, ratios = sent(3, 0.6)
    ratios.tofile(treadle.folder / "a.F32")
    np.round(4 * ratios).astype(np.int8).tofile(treadle.folder / "a.i8")
    np.savetxt(treadle.folder / "rows.csv", ratios, delimiter=";")
    np.savetxt(treadle.folder / "column.csv", ratios.ravel(), header="llr")
    np.save(treadle.folder / "a.npy", np.where(words, -np.inf, np.inf).ravel())
    for name in ("a.F32", "a.i8", "rows.csv", "column.csv", "a.npy"):
        assert "3 of 3 frames meet" in treadle("ldpc", IRREGULAR, name, "-o", "out.bin")
        assert (treadle.folder / "out.bin").read_bytes() == np.packbits(words).tobytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ends where it needs the number of bits"),
        (SMALL[:-4], "ends where it needs the bit"),
        (SMALL + "7\n", ":13: error: this follows the last check"),
        (SMALL.replace("1 2 4", "1 2 3"), ":11: error: check 2 lists bit 3, which does not"),
        (SMALL.replace("1 2 4", "1 2 2"), "stands twice"),
        (SMALL.replace("1 2 4", "1 2 6"), "from 1 to 5"),
        ("3 5\n", "is the matrix transposed?"),
        ("2000000000 5\n", "from 2 to 131072"),
    ],
)
def test_bad_codes(treadle, text, message):
    (treadle.folder / "a.alist").write_text(text)
    treadle.refuses("ldpc", "a.alist", "--ebn0", 1, "-o", "a.csv", saying=message)


@pytest.mark.parametrize(
    ("ratios", "words", "message"),
    [
        (np.ones(577), [], "no whole frames of 576 bits"),
        (np.ones((576, 2)), [], "rows of 2 numbers"),
        (np.ones(576, np.uint8), [], "ratios have signs"),
        (np.r_[np.ones(577), np.full(575, np.nan)], [], "bit 2 of frame 2 is NaN"),
        (np.ones(576), ["--ebn0", 1], "either ratios or --ebn0"),
        (np.ones(576), ["--rule", "min-sum", "--scale", 0.8], "such as 0.8125"),
    ],
)
def test_bad_ratios(treadle, ratios, words, message):
    np.save(treadle.folder / "a.npy", ratios)
    treadle.refuses("ldpc", IRREGULAR, "a.npy", "-o", "out.npy", *words, saying=message)
