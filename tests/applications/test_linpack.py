"""`treadle linpack`, against HPL's printed norms and SciPy's solution of the same system."""

import re
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import linalg

HPL_DAT = """\
An input file for the tests
with a second line of comment
HPL.out      where HPL would write
6            its device
2            sizes
37 130 9000  N, of which the third is not counted
3            block sizes
1 16 200     NB
0            PMAP
2            grids
2 1          P
2 4          Q
16.0         threshold
1            and more that is not read
"""
ORDER = [(n, block) for n in (37, 130) for block in (1, 16, 200)]


@pytest.fixture(autouse=True, scope="module")
def _cache_without_experience(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@cache
def system(n):
    state, elements = 100, []
    for _ in range(n * (n + 1)):
        state = (6364136223846793005 * state + 1) % 2**64
        elements.append(0.5 - state / 2**64)
    whole = np.reshape(elements, (n + 1, n)).T
    return whole[:, :n], whole[:, n], linalg.solve(whole[:, :n], whole[:, n])


def write(treadle, text):
    (treadle.folder / "HPL.dat").write_bytes(text.encode())
    return "linpack", "HPL.dat", "--threads", 1


def solve(treadle, device, sizes, blocks, *words):
    """The runs of every size with every block. SciPy checks each x's norm, and all of the last."""
    lists = [(len(each), " ".join(map(str, each))) for each in (sizes, blocks)]
    lines = ["", "", "", 6, *lists[0], *lists[1], 0, 1, 1, 1, 16]
    command = write(treadle, "\n".join(map(str, lines)))
    runs = treadle.json(*command, "--device", device, "--solution", "x.npy", *words)["runs"]
    assert {(run["n"], run["block"]) for run in runs} == set(product(sizes, blocks))
    for run in runs:
        a, b, expected = system(run["n"])
        assert run["norms"]["x"] == pytest.approx(np.abs(expected).max(), rel=1e-10)
        assert run["passed"]
        # Without the largest pivots, it would be far more.
        assert run["scaled_residual"] < 1 / np.sqrt(run["n"])
    x, n = np.load(treadle.folder / "x.npy"), len(b)
    np.testing.assert_allclose(x, expected, atol=1e-10 * np.abs(x).max(), rtol=0)
    residual = float(np.abs(a.astype(np.longdouble) @ x - b).max())
    scale = 2**-53 * (linalg.norm(a, np.inf) * np.abs(x).max() + np.abs(b).max()) * n
    assert runs[-1]["scaled_residual"] == pytest.approx(residual / scale, abs=0.5 / n)
    return runs


def distinct_results(runs):
    """A residual changes with the last bit of almost any element of x."""
    return len({(run["n"], run["norms"]["x"], run["norms"]["residual"]) for run in runs})


def test_the_system_and_its_solution_are_those_of_hpl(treadle, device):
    # The infinity norms of A, x and b as HPL printed them, in HPC Challenge 1.5.0.
    printed = {
        5: [1.742766, 4.958822, 0.453643],
        203: [56.377280, 2.687597, 0.495699],
        600: [160.053115, 25.209502, 0.499474],
    }
    for run in solve(treadle, device, printed, [80, 200]):
        n = run["n"]
        assert [run["norms"][name] for name in "axb"] == pytest.approx(printed[n], abs=1e-6)
        assert run["gflops"] * run["seconds"] == pytest.approx((2 / 3 * n**3 + 1.5 * n**2) / 1e9)


def test_the_bits_do_not_depend_on_the_block(treadle):
    sizes = [1, 2, 63, 64, 65, 128, 330]
    runs = solve(treadle, "cpu", sizes, [1, 7, 32, 64, 329, 999], "--no-vendor")
    assert distinct_results(runs) == len(sizes)


def test_the_interpreter_finds_no_race_and_the_same_bits(treadle):
    runs = [run for device in ("ref", "cpu") for run in solve(treadle, device, [70], [67])]
    assert distinct_results(runs) == 1


def test_products_that_are_large_enough_for_openblas(treadle):
    words = ["linpack", "-n", 2000, "--block", 512, "--device", "cpu", "--threads", 1]
    (usual,), (own,) = (treadle.json(*words, *more)["runs"] for more in ([], ["--no-vendor"]))
    assert not own["vendor"]
    assert usual["norms"]["x"] == pytest.approx(own["norms"]["x"], rel=1e-9)
    assert max(usual["scaled_residual"], own["scaled_residual"]) < 0.02


def test_blocks_move_in_a_pair_and_the_bits_stay(treadle, device):
    words = [[600], [24], "--no-vendor"]
    shared = solve(treadle, f"{device}+cpu", *words, "--share", "all", "--weights", "1,6")
    assert [(run["share"], run["moves"] > 0) for run in shared] == [
        ("static", False),
        ("measured", True),
        ("experience", True),
    ]
    assert distinct_results(shared + solve(treadle, "cpu", *words)) == 1


def test_three_devices(treadle):
    sizes = [11, 12, 13, 24, 599, 600]
    runs = solve(treadle, "cpu+cpu+cpu", sizes, [12], "--share", "all", "--weights", "3,2,1")
    assert distinct_results(runs) == len(sizes)
    assert runs[-3]["shares"] == pytest.approx([3 / 6, 2 / 6, 1 / 6], abs=0.05)


def test_a_run_starts_from_the_last(treadle):
    def had_experience(*blocks):
        return [run["had_experience"] for run in solve(treadle, "cpu+cpu", [203], blocks)]

    assert had_experience(11) == [False]
    assert had_experience(11, 13) == [True, False]


def simulated(treadle, rates):
    report = treadle.json("linpack", "-n", 32768, "--simulate", rates)
    assert report["simulation"]
    return {each["share"]: each["ideal_seconds"] / each["seconds"] for each in report["runs"]}


@pytest.mark.parametrize("count", range(2, 9))
def test_in_simulation_the_shares_follow_a_device_that_slows(treadle, count):
    of_ideal = simulated(treadle, "200," * (count - 1) + "200:50:50")
    assert 0.75 < of_ideal["experience"] <= 1
    assert min(of_ideal["measured"], of_ideal["experience"]) > 1.3 * of_ideal["static"]


def test_in_simulation_a_very_slow_device_does_no_harm(treadle):
    alone = simulated(treadle, "5000")["static"]
    assert min(simulated(treadle, "5000,10").values()) > 0.95 * alone


def test_the_rules_side_by_side(treadle):
    text = treadle("linpack", "-n", 4000, "--simulate", "40,10", "--plot", "a.png")
    assert text.startswith("A simulation")
    assert re.findall(r"^ +4000 +256 +(\w+)", text, re.M) == ["static", "measured", "experience"]
    assert (treadle.folder / "a.png").read_bytes().startswith(b"\x89PNG")


def test_no_updates_are_no_shares(treadle):
    assert treadle.json("linpack", "-n", 1, "--simulate", "1,1")["runs"][0]["shares"] == [0, 0]


def test_the_report_has_the_lines_of_hpl(treadle):
    text = treadle(*write(treadle, HPL_DAT), "--device", "cpu", "-o", "HPL.out")
    results = re.findall(r"^WR\w+ +(\d+) +(\d+) +1 +1 +[\d.]+ +[\d.]+e[-+]\d+$", text, re.M)
    assert [(int(n), int(block)) for n, block in results] == ORDER
    assert text.count("...... PASSED") == 6
    assert "6 tests completed and passed" in text
    assert (treadle.folder / "HPL.out").read_text() == text


@pytest.mark.parametrize(
    "text",
    [
        HPL_DAT.replace("\n", "\r\n"),
        HPL_DAT.replace("\n", "\r"),
        "\ufeff" + HPL_DAT.replace("  ", "\t"),
        HPL_DAT[: HPL_DAT.index("  threshold")].rstrip(),
        "\n\n" + HPL_DAT.split("\n", 2)[2],
    ],
    ids=["crlf", "cr", "bom and tabs", "13 lines", "empty comments"],
)
def test_files_as_people_save_them(treadle, text):
    runs = treadle.json(*write(treadle, text), "--simulate", 9, "--share", "static")["runs"]
    assert [(each["n"], each["block"]) for each in runs] == ORDER


def test_options_replace_the_lists(treadle):
    runs = treadle.json(*write(treadle, HPL_DAT), "-n", 20, "--simulate", 9, "--share", "static")[
        "runs"
    ]
    assert [(each["n"], each["block"]) for each in runs] == [(20, 1), (20, 16), (20, 200)]


def test_a_residual_over_the_threshold_fails(treadle):
    words = write(treadle, HPL_DAT.replace("16.0", "1e-9"))
    done = treadle.start(*words, "--device", "cpu", "--solution", "x.npy")
    assert done.returncode == 1
    assert done.stdout.count("...... FAILED") == 6
    assert "6 of 6 tests failed" in done.stderr
    assert not (treadle.folder / "x.npy").exists()


def test_a_negative_threshold_skips_the_test(treadle):
    text = treadle(*write(treadle, HPL_DAT.replace("16.0", "-16.0")), "--device", "cpu")
    assert "6 tests completed without checking" in text
    assert "PASSED" not in text


@pytest.mark.parametrize(
    ("old", "new", "saying"),
    [
        ("2            sizes", "4", "HPL.dat:6: expected N 4 of 4"),
        ("2            sizes", "21", "HPL.dat:5: expected the number of Ns, from 1 to 20"),
        ("37 130", "37,130", "HPL.dat:6: expected N 1 of 2"),
        ("37 130", "37 2000000", "from 1 to 1000000"),
        ("1 16 200", "0 16 200", "HPL.dat:8: expected NB 1 of 3"),
        ("16.0", "nan", "HPL.dat:13: expected the threshold"),
        ("with a second line of comment\n", "", "each line of HPL.dat has its fixed place"),
        ("An input", "\nAn input", "each line of HPL.dat has its fixed place"),
        (HPL_DAT, "", "the file ends before line 5"),
    ],
    ids=range(9),
)
def test_bad_files(treadle, old, new, saying):
    treadle.refuses(*write(treadle, HPL_DAT.replace(old, new)), "-o", "HPL.out", saying=saying)


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("", "give either an HPL.dat or a size"),
        ("absent.dat", "absent.dat"),
        ("-n 0", "--size"),
        ("-n 1000000 --device cpu+cpu", "GiB"),
        ("-n 9 --share fair", "none of static, measured, experience or all"),
        ("-n 9 --share all --device cpu", "--share needs several devices"),
        ("-n 9 --weights 1,2,3 --device cpu+cpu", "--weights has 3 numbers"),
        ("-n 9 --tune --device cpu+cpu", "tune each device alone"),
        ("-n 9 --simulate 40,,10", "--simulate"),
        ("-n 9 --simulate 40 --solution x.npy", "neither --weights nor --solution"),
        ("-n 9000 --block 1 --device cpu+cpu", "use a larger NB"),
        ("-n 9 --solution x.png", ".npy"),
    ],
)
def test_bad_commands(treadle, words, saying):
    treadle.refuses("linpack", *words.split(), saying=saying)


def test_the_input_is_not_overwritten(treadle):
    treadle.refuses(*write(treadle, HPL_DAT), "-o", "HPL.dat", saying="HPL.dat")
    assert (treadle.folder / "HPL.dat").read_text() == HPL_DAT
