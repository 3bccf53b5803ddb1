"""`treadle dic` against OpenCorr's results, and on speckle whose motion is known."""

from pathlib import Path

import cv2
import numpy as np
import pytest

DATA = Path(__file__).parent / "data/dic"
SIZE = 200
INNER = ("--region", "60,60,140,140", "--step", 10)
CENTRES = np.random.default_rng(1).uniform(-60, SIZE + 60, (8000, 2))
STILL = np.eye(2)


def turned(degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, -sine], [sine, cosine]])


def motion(places, shift, matrix=STILL):
    return (places - SIZE / 2) @ (matrix - STILL).T + shift


def speckle(shift=(0, 0), matrix=STILL):
    """Gaussian spots, in 8 bits. They stay round, which is exact only for a rigid motion."""
    centres = CENTRES + motion(CENTRES, shift, matrix)
    # The tails are held above the subnormal numbers, which are slow.
    squares = np.minimum(np.float32(np.arange(SIZE)[:, None] - centres.T[:, None]) ** 2, 100)
    across, down = np.exp(-squares / 4)
    return np.rint(35 * down @ across.T).astype(np.uint8)


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8", ndmin=1)


def errors(points, shift, matrix=STILL):
    expected = motion(np.stack([points["x"], points["y"]], 1), shift, matrix)
    return np.hypot(points["u"] - expected[:, 0], points["v"] - expected[:, 1])


@pytest.fixture
def dic(treadle):
    def measure(pictures, *options, extension="png"):
        """The table of each picture after the first."""
        names = [f"{i:02}.{extension}" for i in range(len(pictures))]
        for name, picture in zip(names, pictures, strict=True):
            cv2.imwrite(str(treadle.folder / name), picture)
        treadle("dic", *names, "-o", ".", "--threads", 1, *options)
        return [table(treadle.folder / f"{i:02}.csv") for i in range(1, len(pictures))]

    return measure


def test_a_real_specimen_agrees_with_opencorr(treadle, device):
    grid = ["--region", "30,30,226,270", "--step", 4, "--strain-radius", 20, "--small-strain"]
    pictures = DATA / "rest.png", DATA / "loaded.png"
    treadle("dic", *pictures, "-o", "points.csv", *grid, "--device", device)
    ours = table(treadle.folder / "points.csv").reshape(61, 50)[::2, ::2].ravel()
    theirs = table(DATA / "opencorr.csv")
    assert (ours[["x", "y"]] == theirs[["x", "y"]]).all()
    settled = (theirs["zncc"] > 0.9) & (theirs["convergence"] < 0.001)
    assert settled.sum() > 600
    for name, tolerance in ("u", 0.001), ("v", 0.001), ("zncc", 1e-4):
        assert np.abs(ours[name] - theirs[name])[settled].max() < tolerance
    # OpenCorr fitted its planes to four times as many points.
    for name in "exx", "eyy", "exy":
        assert np.median(np.abs(ours[name] - theirs[name])[settled]) < 1e-4
    in_hole = np.hypot(ours["x"] - 144, ours["y"] - 152) < 15
    assert np.isnan(ours["u"][in_hole]).all() and (ours["status"][in_hole] != "good").all()


def test_every_fraction_of_a_pixel_is_found_to_a_hundredth(dic):
    shifts = [(3 + tenths / 10, -tenths / 10) for tenths in range(10)]
    frames = dic([speckle(), *map(speckle, shifts)], *INNER)
    for points, shift in zip(frames, shifts, strict=True):
        assert errors(points, shift).max() < 0.01


def test_depth_colour_and_lighting_change_nothing(dic):
    moved = speckle((1.3, 2.6))
    (plain,) = dic([speckle(), moved], *INNER)
    deep = 50000 + 3 * moved.astype(np.uint16)
    colour = cv2.cvtColor(moved, cv2.COLOR_GRAY2BGRA)
    for points in dic([speckle(), deep, colour], *INNER, extension="tif"):
        for name in "u", "v", "zncc":
            assert np.abs(points[name] - plain[name]).max() < 1e-3


@pytest.mark.parametrize("is_small", [False, True])
def test_strain_of_a_stretch_with_a_turn(dic, is_small):
    matrix = turned(5) @ [[1.02, 0.005], [0.005, 0.99]]
    options = ["--small-strain"] if is_small else []
    (points,) = dic([speckle(), speckle(matrix=matrix)], *INNER, *options)
    strain = (matrix + matrix.T) / 2 - STILL if is_small else (matrix.T @ matrix - STILL) / 2
    for name, place in ("exx", (0, 0)), ("eyy", (1, 1)), ("exy", (0, 1)):
        assert np.abs(points[name] - strain[place]).max() < 5e-4


def test_good_points_lead_those_that_the_search_cannot_reach(dic):
    (points,) = dic([speckle(), speckle(matrix=turned(14))], "--region", "40,40,160,160")
    assert np.hypot(points["u"], points["v"]).max() > 20
    assert errors(points, 0, turned(14)).max() < 0.02


def test_a_sequence_follows_a_long_motion_past_a_blank_frame(dic):
    motions = [((5 * k, 0), turned(7 * k)) for k in range(1, 7)]
    pictures = [speckle(*each) for each in motions]
    pictures.insert(3, np.zeros((SIZE, SIZE), np.uint8))
    frames = dic([speckle(), *pictures], "--region", "80,80,120,120")
    assert (frames.pop(3)["status"] == "weak").all()
    for points, each in zip(frames, motions, strict=True):
        assert errors(points, *each).max() < 0.02


@pytest.mark.parametrize("options", [("--shift", "-20,18"), ("--search", 128, "--subset", 21)])
def test_a_large_shift(dic, options):
    (points,) = dic([speckle(), speckle((-23.5, 20.25))], *INNER, *options)
    assert errors(points, (-23.5, 20.25)).max() < 0.02


def test_a_mask_keeps_a_still_background_out_of_the_subsets(treadle, dic, device):
    is_specimen = np.broadcast_to(np.arange(SIZE) < 104, (SIZE, SIZE))
    cv2.imwrite(str(treadle.folder / "mask.png"), 255 * is_specimen.astype(np.uint8))
    moved = np.where(is_specimen, speckle((0, 2.4)), speckle())
    (points,) = dic([speckle(), moved], *INNER, "--mask", "mask.png", "--device", device)
    assert (points["status"] == np.where(points["x"] <= 100, "good", "masked")).all()
    assert errors(points[points["x"] <= 100], (0, 2.4)).max() < 0.02


def test_two_devices_share_the_points(dic, device, monkeypatch):
    if device == "cpu":
        pytest.skip("it needs a second kind of device")
    # The targets lie far from the rows of their points, and most need a neighbour's guess.
    pictures, region = [speckle(), speckle(matrix=turned(14))], ("--region", "40,40,160,160")
    monkeypatch.setenv("TREADLE_SPLIT", "always")
    (points,) = dic(pictures, *region, "--device", f"{device}+cpu")
    assert errors(points, 0, turned(14)).max() < 0.02


def test_a_lost_point_says_why(dic):
    pictures = [speckle(), speckle((-6, 0))]
    for picture in pictures:
        picture[:60] = 9
    (points,) = dic(pictures)
    points = points.reshape(21, 21)
    assert (points["status"][:3] == "featureless").all()
    assert (points["status"][8:, 0] == "outside").all()
    assert (points["status"][8:, 1:] == "good").all()
    assert np.isnan(points["exx"][points["status"] != "good"]).all()


def test_points_on_a_line_have_no_strain(dic):
    (points,) = dic([speckle(), speckle((1, 0))], "--region", "40,100,160,100")
    assert errors(points, (1, 0)).max() < 0.01
    assert np.isnan(points["exx"]).all()


def test_the_demo_concentrates_its_strain_beside_the_hole(treadle):
    (frame,) = treadle.json("dic", "--demo")["frames"]
    points = table(treadle.folder / frame["output"])
    assert frame["points"]["good"] == (points["status"] == "good").sum()
    assert frame["median"]["exx"] == pytest.approx(0.01, rel=0.1)
    peak = points[np.nanargmax(points["exx"])]
    assert peak["exx"] > 0.02 and abs(peak["x"] - 300) < 10
    assert cv2.imread(str(treadle.folder / frame["maps"])).std() > 10


@pytest.fixture(scope="module")
def sample_pictures():
    still = speckle()
    return {"a": still, "b": speckle((1, 1)), "small": still[:30], "black": 0 * still}


@pytest.fixture
def files(treadle, sample_pictures):
    for name, picture in sample_pictures.items():
        cv2.imwrite(str(treadle.folder / f"{name}.png"), picture)
    (treadle.folder / "cut.png").write_bytes((treadle.folder / "a.png").read_bytes()[:900])


@pytest.mark.usefixtures("files")
def test_a_bad_frame_does_not_stop_the_others(treadle):
    done = treadle.start("dic", "a.png", "cut.png", "b.png", "-o", ".")
    assert done.returncode == 1
    assert "cut.png: not readable" in done.stderr and "1 of 2 frames failed" in done.stderr
    assert np.nanmax(errors(table(treadle.folder / "b.csv"), (1, 1))) < 0.01


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("a.png -o p.csv", "give either a reference, later frames and an output"),
        ("a.png b.png -o p.xlsx", "does not end in .csv"),
        ("a.png b.png b.png -o p.csv", "there is no such folder"),
        ("a.png b.png b.png -o .", "another output goes to"),
        ("a.png b.png -o p.csv --maps b.png", "it would replace the input"),
        ("a.png small.png -o p.csv", "small.png: it is 200 x 30, but the reference is 200 x 200"),
        ("small.png small.png -o p.csv", "too small for a subset of 33"),
        ("a.png b.png -o p.csv --mask black.png", "every point is masked"),
        ("a.png b.png -o p.csv --subset 32", "32 is even"),
        ("a.png b.png -o p.csv --search 48", "48 is no power of two"),
        ("a.png b.png -o p.csv --search 256", "does not fit"),
        ("a.png b.png -o p.csv --region 190,0,199,199", "--region has no point"),
        ("a.png b.png -o p.csv --strain-radius 3", "is not from 1 to 100 steps"),
    ],
)
def test_refusals(treadle, words, saying):
    treadle.refuses("dic", *words.split(), saying=saying)
