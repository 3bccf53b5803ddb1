"""`treadle wsn` against published error rates, a closed form, and a reference over all pairs."""

import gzip
import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy.special import erfc

DATA = Path(__file__).parent / "data/wsn"
LOSS = {"loss_db": 55, "exponent": 3.3, "shadowing_db": 4}
FIELD = {"path_loss": LOSS, "noise": {"floor_dbm": -98, "deviation_db": 2}, "power_dbm": -3}
GAINS = "gain 1 2 -60\ngain 2 1 -61\nnoise 1 -98 0\nnoise 2 -98 0\n"


def scenario(treadle, files=None, **fields):
    for name, text in (files or {}).items():
        (treadle.folder / name).write_bytes(text.encode())
    (treadle.folder / "in.json").write_text(json.dumps({"duty": 0.05, "slots": 70} | fields))
    return "wsn", "in.json", "--threads", 1


def tallies(treadle, words, *options, device="cpu"):
    """Columns of sent, delivered, audible and received."""
    treadle(*words, "--device", device, "-o", "out.csv", *options)
    return np.loadtxt(treadle.folder / "out.csv", delimiter=",", skiprows=1)[:, -4:]


def mix(word):
    word = np.atleast_1d(word).astype(np.uint32)
    word = (word ^ word >> 16) * np.uint32(0x7FEB352D)
    word = (word ^ word >> 15) * np.uint32(0x846CA68B)
    return word ^ word >> 16


def uniform(hashes):
    return ((hashes >> 9) + 0.5) / 2**23


def normal(hashes):
    return np.sqrt(-2 * np.log(uniform(hashes))) * np.cos(2 * np.pi * uniform(mix(hashes)))


def keys_of(ids):
    return mix(mix(ids) + mix(1 + 0x9E3779B9))


def standard_curve(ratio):
    terms = ((-1) ** k * math.comb(16, k) * np.exp(20 * ratio * (1 / k - 1)) for k in range(2, 17))
    return (1 - sum(terms) / 30) ** 400


def tossim_curve(ratio):
    return (1 - erfc(0.9794 * (10 * np.log10(ratio + 1e-30) - 2.3851) / np.sqrt(2)) / 2) ** 46


def all_pairs(ids, dbm, noise_dbm, curve, slots=70):
    """In doubles and with no tables, but with the same random numbers. `dbm` is [from, to]."""
    keys, counts = keys_of(ids), np.zeros((len(ids), 4))
    for slot in range(slots):
        sending, luck, jitter = (mix(keys ^ mix(4 * slot + k)) for k in (1, 2, 3))
        sends = sending < 0.05 * 2**32
        powers = 10 ** (dbm / 10) * sends[:, None] * ~sends
        strongest, noise = powers.max(0), 10 ** (noise_dbm(slot, normal(jitter)) / 10)
        received = uniform(luck) < curve(strongest / (noise + powers.sum(0) - strongest))
        counts[:, 0] += sends
        np.add.at(counts[:, 1], powers.argmax(0), received)
        counts[:, 2] += uniform(luck) < curve(strongest / noise)
        counts[:, 3] += received
    return counts


def require_same(ours, reference):
    """Rounding may tip a packet that is on the edge."""
    assert reference[:, 3].sum() > 500
    assert (reference[:, 2] > reference[:, 3]).any()
    assert abs(ours - reference).sum() <= 4


def field(count, size):
    rng = np.random.default_rng(2)
    ids = np.sort(rng.choice(10**6, count, replace=False))
    x = rng.uniform(0, size, (count, 3)) + np.array([500_000, 4_000_000, 0])
    x[0] += [90_000, 70_000, 0]
    rows = [f"{i},{','.join(map(str, row))}\n" for i, row in zip(ids, x, strict=True)]
    distances = np.linalg.norm(x[:, None] - x, axis=2)
    shadows = 4 * normal(mix(keys_of(ids)[:, None] + keys_of(ids)))
    gains = -55 - 33 * np.log10(np.maximum(distances, 1)) + shadows
    return ids, "id,x,y,z\n" + "".join(rng.permutation(rows)), distances, gains


def test_the_bundled_scenario_of_version_1_opens(treadle):
    bundled = json.loads((Path(__file__).parents[2] / "apps/wsn/field.json").read_text())
    assert bundled["version"] == 1
    assert len(tallies(treadle, scenario(treadle, **bundled | {"slots": 1}))) == 3000


def test_the_error_rates(treadle):
    rates = treadle.json("wsn", "--error-rates=-2,0,1,4,5,6", "--device", "cpu")["rates"]
    assert [r["ber"] for r in rates[:3]] == pytest.approx([5.1970e-3, 1.6153e-4, 1.2912e-5], 1e-4)
    assert [r["tossim_prr"] for r in rates[3:]] == pytest.approx([0.06766, 0.78611, 0.99085], 1e-4)


@pytest.mark.parametrize("reach", [45, math.inf])
def test_a_field_matches_all_pairs(treadle, device, reach):
    ids, text, distances, gains = field(400, [200, 150, 60])
    fields = FIELD | {"nodes": "n.csv", "path_loss": LOSS | {"range": 45}}
    options = ["--all-pairs"] if reach == math.inf else []
    ours = tallies(treadle, scenario(treadle, {"n.csv": text}, **fields), *options, device=device)
    dbm = np.where(distances <= reach, gains - 3, -np.inf)
    require_same(ours, all_pairs(ids, dbm, lambda _, z: -98 + 2 * z, standard_curve))


def test_the_default_range_loses_little(treadle):
    words = scenario(treadle, nodes={"count": 3000, "size": [550, 550]}, **FIELD)
    near, whole = tallies(treadle, words).sum(0), tallies(treadle, words, "--all-pairs").sum(0)
    assert whole[3] < near[3] < 1.06 * whole[3]
    assert near[2] == pytest.approx(whole[2], 1e-3)


def test_tossims_files_match_all_pairs(treadle, device):
    lines = [line.split() for line in (DATA / "grid.txt").read_text().splitlines()]
    gains = np.array([line[1:] for line in lines if line[0] == "gain"], float)
    noise = np.array([line[1:] for line in lines if line[0] == "noise"], float)
    ids, dbm = noise[:, 0].astype(int), np.full((len(noise),) * 2, -np.inf)
    dbm[gains[:, 0].astype(int), gains[:, 1].astype(int)] = gains[:, 2]
    fields = {"gains": str(DATA / "grid.txt"), "reception": "tossim", "slots": 300}
    ours = tallies(treadle, scenario(treadle, **fields), device=device)
    reference = all_pairs(ids, dbm, lambda _, z: noise[:, 1] + noise[:, 2] * z, tossim_curve, 300)
    require_same(ours, reference)

    trace = np.loadtxt(DATA / "noise.txt")
    starts = keys_of(ids).astype(np.int64) * len(trace) >> 32
    words = scenario(treadle, noise={"trace": str(DATA / "noise.txt")}, **fields)
    reference = all_pairs(
        ids, dbm, lambda t, _: trace[(starts + t) % len(trace)], tossim_curve, 300
    )
    require_same(tallies(treadle, words, device=device), reference)


def test_two_nodes_follow_the_closed_form(treadle):
    """At 0 dB, a packet of 400 bits arrives with the chance (1 - 1.6153e-4)^400."""
    words = scenario(treadle, {"g.txt": GAINS}, gains="g.txt", power_dbm=-38, duty=0.5, slots=4e5)
    ours = tallies(treadle, words)
    assert ours[:, 0] == pytest.approx([2e5, 2e5], abs=5 * 316)
    assert ours[1, 3] == pytest.approx(1e5 * (1 - 1.6153e-4) ** 400, abs=5 * 270)


def test_listed_links_give_the_same_network(treadle):
    ids, text, distances, gains = field(60, [70, 70, 0])
    words = scenario(treadle, {"n.csv": text}, nodes="n.csv", **FIELD)
    # The interpreter spares this test a compilation.
    ours = tallies(treadle, words, "--links", "g.txt.gz", device="ref")
    assert gzip.decompress((treadle.folder / "g.txt.gz").read_bytes()).startswith(b"gain\t")
    again = tallies(treadle, scenario(treadle, gains="g.txt.gz", power_dbm=-3), "--links", "l.csv")
    assert abs(ours - again).sum() <= 4
    links = np.loadtxt(treadle.folder / "l.csv", delimiter=",", skiprows=1)
    i, j = np.searchsorted(ids, links[:, :2].T)
    assert len(links) == (distances < 10 ** (62 / 33)).sum() - 60
    assert links[:, 2] == pytest.approx(gains[i, j], abs=0.1)
    assert links[:, 4] == pytest.approx(standard_curve(10 ** ((links[:, 2] + 95) / 10)), abs=1e-5)


@pytest.mark.parametrize(
    "text",
    ["0,0\n9,0\n0,9.5\n", "\ufeffY;X\r\n0;0\r\n0;9\r\n9,5;0\r\n", "id x y\n2 0 9.5\n0 0 0\n1 9 0"],
)
def test_positions_may_be_saved_in_other_ways(treadle, text):
    words = scenario(treadle, {"n.csv": text}, nodes="n.csv", **FIELD)
    treadle(*words, "--device", "cpu", "-o", "out.csv", "--plot", "map.png")
    rows = np.loadtxt(treadle.folder / "out.csv", delimiter=",", skiprows=1)
    assert rows[:, :4].tolist() == [[0, 0, 0, 0], [1, 9, 0, 0], [2, 0, 9.5, 0]]
    assert (treadle.folder / "map.png").read_bytes().startswith(b"\x89PNG")


def test_unused_columns_are_named(treadle):
    words = scenario(treadle, {"n.csv": "X,y,power\n0,0,3\n9,0,0\n"}, nodes="n.csv", **FIELD)
    done = treadle.start(*words, "--device", "cpu")
    assert done.returncode == 0
    assert "are read, and not `power`\n" in done.stderr


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        (GAINS + "gain 1 2 -70\n", "two gains from 1 to 2"),
        (GAINS + "gain 1 1 -70\n", "g.txt:5: error: a node has no link to itself"),
        (GAINS + "gain 1 3 70\n", "the gain is 70"),
        (GAINS + "gain 1 3 -70,5\n", "`-70,5`, which is not a number"),
        (GAINS + "gain 1 3\n", "expected `gain SENDER RECEIVER DB`"),
        (GAINS + "1 3 -70\n", "the noise of node 3"),
        ("", "has 0 gains"),
    ],
)
def test_bad_gains_are_refused(treadle, text, saying):
    treadle.refuses(
        *scenario(treadle, {"g.txt": text}, gains="g.txt"), "-o", "a.csv", saying=saying
    )


@pytest.mark.parametrize(
    ("text", "fields", "saying"),
    [
        ("0 1.5 2\n1 3 4\n", {}, "needs a header"),
        ("id,x,y\n1,0,0\n1,2,2\n", {}, "two nodes with the id 1"),
        ("x,y\n0,0\nnan,2\n", {}, "node 1 is not finite"),
        ("x,y,z (m)\n0,0,0\n1,1,5\n", {}, "`z (m)` `z`"),
        ("x,y,Height\n0,0,0\n1,1,5\n", {}, "`Height` `z`"),
        ("x,y,alt\n0,0,0\n1,1,5\n", {}, "`alt` `z`"),
        ("sensor_id,x,y\n7,0,0\n9,1,5\n", {}, "`sensor_id` `id`"),
        ("x,y\n0,0\n1e9,2\n", {}, "more than a million times"),
        ("x,y\n0,0\n", {"duty": 2}, "duty"),
        ("x,y\n0,0\n", {"gains": "g.txt"}, "either `nodes`"),
        ("x,y\n0,0\n", {"reception": "tossim", "packet_bytes": 20}, "one length of packet"),
    ],
)
def test_an_impossible_scenario_is_refused(treadle, text, fields, saying):
    words = scenario(treadle, {"n.csv": text}, nodes="n.csv", **FIELD | fields)
    treadle.refuses(*words, "-o", "a.csv", saying=saying)
