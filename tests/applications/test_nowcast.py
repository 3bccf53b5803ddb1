"""Forecasts against what the radar then saw and against known motion; cells against SciPy."""

import csv
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy import ndimage

FMI = sorted((Path(__file__).parent / "data/nowcast").glob("*.pgm.gz"))
SHAPE = (150, 203)
STORMS = np.random.default_rng(3).uniform([-40, -60, 3, 25], [190, 260, 7, 50], (60, 4))


def storms(minute, velocity):
    """Round storms, at `velocity` pixels a minute, rightward and downward."""
    y, x = np.indices(SHAPE)
    y, x = y - velocity[1] * minute, x - velocity[0] * minute
    each = [peak * np.exp(-((y - j) ** 2 + (x - i) ** 2) / (2 * r * r)) for j, i, r, peak in STORMS]
    return np.max(each, axis=0).astype(np.float32)


def save(treadle, frames, names=None):
    names = names or [f"{k}.npy" for k in range(len(frames))]
    for name, frame in zip(names, frames, strict=True):
        np.save(treadle.folder / name, frame)
    return names


def cells(treadle):
    with open(treadle.folder / "out/cells.csv") as table:
        return [{key: float(text) for key, text in row.items()} for row in csv.DictReader(table)]


def test_fmi_forecasts_beat_the_targets(treadle, device):
    later = ["--verify", FMI[3], "--verify", FMI[4]]
    report = treadle.json("nowcast", *reversed(FMI[:3]), *later, "--device", device)
    near, far = report["scores"]
    assert (near["lead"], far["lead"]) == (15, 30)
    assert near["csi"] >= 0.62 and far["csi"] >= 0.50
    assert [round(each["persistence_csi"], 3) for each in (near, far)] == [0.516, 0.430]


@pytest.mark.parametrize("velocity", [(0.13, -0.31), (-2.9, 1.2)])
def test_a_translation_is_found_across_uneven_gaps(treadle, velocity):
    names = ["r_2024-02-29T23:50:00.npy", "r_20240229_2355_45.npy", "r_20240301000230Z.npy"]
    save(treadle, [storms(minute, velocity) for minute in (-12.5, -7.5, 0)], names)
    treadle("nowcast", *names, "-o", "out", "--leads", 10)
    motion = np.load(treadle.folder / "out/motion.npy")
    assert np.abs(motion - np.reshape(velocity, (2, 1, 1))).max() < 0.02
    forecast = np.load(treadle.folder / "out/forecast_010.npy")
    error = np.abs(forecast - storms(10, velocity))
    # Interpolation rounds the creases where two storms meet.
    assert np.nanmean(error) < 0.1 and np.nanmax(error) < 2.5


def test_extrapolation_follows_curved_paths(treadle):
    turned = [ndimage.rotate(storms(0, (0, 0)), angle, reshape=False) for angle in (-2, 0)]
    treadle("nowcast", *save(treadle, turned), "--interval", 5, "-o", "out", "--leads", 40)
    motion = np.load(treadle.folder / "out/motion.npy")[::-1]
    place = np.indices(SHAPE).astype(float)
    for _ in range(80):
        place -= [0.5 * ndimage.map_coordinates(v, place, order=1, mode="nearest") for v in motion]
    forecast = np.load(treadle.folder / "out/forecast_040.npy")
    curved, straight = (
        np.nanmean(np.abs(forecast - ndimage.map_coordinates(turned[1], at, order=1, cval=np.nan)))
        for at in (place, np.indices(SHAPE) - 40 * motion)
    )
    assert curved < 0.25 and straight > 4 * curved


def test_no_data_is_neither_an_edge_nor_rain(treadle):
    velocity = (0.8, 0.4)
    frames = [storms(minute, velocity) for minute in (-5, 0, 10)]
    missing = np.random.default_rng(1).random(SHAPE) < 0.02
    missing[40:80, 60:100] = missing[:, :20] = True
    names = save(treadle, [np.where(missing, -999, frame) for frame in frames])
    words = ["--interval", 5, "--leads", 10, "--no-data", -999, "--verify", names[2], "-o", "out"]
    score = treadle.json("nowcast", *names[:2], *words)["scores"][0]
    motion = np.load(treadle.folder / "out/motion.npy")
    assert np.abs(motion - np.reshape(velocity, (2, 1, 1))).max() < 0.02
    forecast = np.load(treadle.folder / "out/forecast_010.npy")
    assert np.array_equal(np.isnan(forecast), ndimage.shift(missing, (4, 8), order=0, cval=True))
    said, seen = forecast[~missing] >= 20, frames[2][~missing] >= 20
    counts = [(said & seen).sum(), (~said & seen).sum(), (said & ~seen).sum()]
    assert [score["hits"], score["misses"], score["false_alarms"]] == counts


def test_cells_are_scipys_and_tracks_keep_to_their_storm(treadle, device):
    if device == "opencl":
        pytest.skip("PoCL takes ten seconds to compile the labelling, which has its own tests")
    velocity = np.array([2, -1])
    frames = [storms(minute, velocity) for minute in (-15, -10, -5, 0)]
    words = ["--interval", 5, "-o", "out", "--leads", 20, "--device", device]
    treadle("nowcast", *save(treadle, frames), *words)
    rows = cells(treadle)
    labels, count = ndimage.label(frames[-1] >= 35, np.ones((3, 3)))
    expected = []
    for mask in (labels == label for label in range(1, count + 1)):
        y, x = np.nonzero(mask)
        if len(y) >= 4:
            expected.append(
                [len(y), x.mean(), y.mean(), frames[-1][mask].max(), frames[-1][mask].mean()]
            )
    now = [row for row in rows if row["minute"] == 0]
    found = [[row[key] for key in ("area", "x", "y", "peak_dbz", "mean_dbz")] for row in now]
    np.testing.assert_allclose(sorted(found), sorted(expected), atol=0.006)

    inner = [row for row in now if 45 < row["x"] < 190 and 10 < row["y"] < 120]
    assert len(inner) >= 5
    for cell in inner:
        track = np.array(
            [[r["minute"], r["x"], r["y"]] for r in rows if r["track"] == cell["track"]]
        )
        assert list(track[:, 0]) == [-15, -10, -5, 0, 20] and cell["age"] == 15
        assert np.abs(track[:, 1:] - track[:, :1] * velocity - track[3, 1:]).max() < 0.3


def test_codings_agree_and_a_dry_sky_stays_dry(treadle):
    codes = [np.round(2 * storms(minute, (1, 0)) + 64).astype(np.uint8) for minute in (-5, 0)]
    for k, frame in enumerate(codes):
        frame[:9] = 255
        cv2.imwrite(str(treadle.folder / f"{k}.png"), np.dstack([frame] * 3))
    wide = save(treadle, [np.where(f == 255, 65535, f * np.uint16(50)) for f in codes])
    common = ["--interval", 5, "--leads", 5, "--format", "png"]
    treadle("nowcast", "0.png", "1.png", *common, "-o", "bytes")
    treadle(
        "nowcast", *wide, *common, "--gain", 0.01, "--offset", -32, "--no-data", 65535, "-o", "wide"
    )
    first, second = (
        cv2.imread(str(treadle.folder / name / "forecast_005.png"), 0) for name in ("bytes", "wide")
    )
    assert np.array_equal(first, second)
    assert np.abs(first[:, 5:].astype(int) - codes[1][:, :-5]).max() <= 1

    dry = save(treadle, np.full((3, 16, 40), -np.inf))
    report = treadle.json("nowcast", *dry[:2], *common[:4], "--verify", dry[2], "-o", "out")
    assert report["cells"] == 0 and report["scores"][0]["csi"] is None
    assert np.all(np.load(treadle.folder / "out/forecast_005.npy") == -32)


def test_bad_frames_are_refused(treadle):
    frame = storms(0, (0, 0))
    bad = {
        "small": (frame[:100], "it is 203 x 100, but good.npy is 203 x 150"),
        "tiny": (frame[:8], "each side must be from 16"),
        "coded": (frame - 9999, "dBZ; check --gain, --offset and --no-data"),
        "whole": (frame.astype(np.int16), "its values are i16"),
        "blank": (frame * np.nan, "no pixel has data"),
    }
    np.save(treadle.folder / "good.npy", frame)
    for name, (array, message) in bad.items():
        np.save(treadle.folder / name, array)
        words = ["good.npy", f"{name}.npy", "--interval", 5, "-o", "out"]
        treadle.refuses("nowcast", *words, saying=message)
    (treadle.folder / "201609281605.pgm.gz").write_bytes(FMI[0].read_bytes()[:9000])
    treadle.refuses("nowcast", FMI[2], "201609281605.pgm.gz", "-o", "out", saying="cut short")
    treadle.refuses("nowcast", FMI[0], "good.npy", "-o", "out", saying="the name has no time")
    treadle.refuses("nowcast", FMI[0], FMI[0], "-o", "out", saying="0 minutes apart")
    treadle.refuses("nowcast", *FMI[1:3], "--verify", FMI[0], saying="must be later")
    treadle.refuses("nowcast", *FMI[:2], "-o", "good.npy", saying="Not a directory")
    treadle.refuses("nowcast", *FMI[:2], "-o", "out", "--leads", "5,,9", saying="--leads")
    treadle.refuses("nowcast", FMI[0], "-o", "out", saying="two or more frames")


def test_demo(treadle):
    assert treadle.json("nowcast", "--demo")["scores"][0]["csi"] > 0.9
    assert cv2.imread(str(treadle.folder / "nowcast-demo/nowcast.png")).std() > 10
