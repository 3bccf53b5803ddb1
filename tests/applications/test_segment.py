"""Regions against scikit-image's flood fill in the hard limits, and otherwise against NumPy."""

import gzip

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.segmentation import flood

SHAPES = {"picture": (75, 101), "volume": (21, 35, 43)}


def clouds(shape, levels):
    smooth = ndimage.gaussian_filter(np.random.default_rng(2).normal(size=shape), 1.2)
    return np.round(smooth / smooth.std() * levels).astype(np.int16)


def grown(treadle, image, seeds, *words):
    np.save(treadle.folder / "in.npy", image)
    places = [word for seed in seeds for word in ("--seed", ",".join(map(str, seed[::-1])))]
    treadle("segment", "in.npy", *places, "-o", "mask.npy", *words)
    return np.load(treadle.folder / "mask.npy")


def diffused(image, seeds, edge, level):
    """Every voxel at once, again and again. The last axis is channels."""
    axes = image.ndim - 1
    padded = np.pad(image.astype(float), [(1, 1)] * axes + [(0, 0)], constant_values=np.nan)
    shifts = [(step, axis) for axis in range(axes) for step in (-1, 1)]
    squares = [((padded - np.roll(padded, *shift)) ** 2).sum(-1) for shift in shifts]
    links = [np.nan_to_num(np.round(255 * np.exp(-s / edge**2))).astype(int) for s in squares]
    strength = np.zeros(padded.shape[:-1], int)
    strength[tuple(np.transpose(seeds) + 1)] = 255
    while True:
        inflow = sum(g * np.roll(strength, *s) for g, s in zip(links, shifts, strict=True))
        steady = inflow // (sum(links) + 255)
        risen = np.maximum(strength, np.where(steady >= level * 255, 255, steady))
        if np.array_equal(risen, strength):
            return strength[(slice(1, -1),) * axes] == 255
        strength = risen


@pytest.mark.parametrize("kind", SHAPES)
def test_the_hard_limits_are_flood_fill(treadle, kind):
    for levels, tolerance, words in [(0.7, 0, ["--edge", 0]), (30, 28, ["--tolerance", 28])]:
        image = clouds(SHAPES[kind], levels)
        sizes = []
        for seed in map(tuple, np.argwhere(image == 0)[[0, 40, -1]]):
            expected = flood(image, seed, connectivity=1, tolerance=tolerance)
            assert np.array_equal(grown(treadle, image, [seed], *words), expected)
            sizes.append(expected.mean())
        assert 0.1 < max(sizes) < 0.9


@pytest.mark.parametrize(("kind", "edge"), [("picture", 9), ("volume", 7)])
def test_soft_edges_reach_the_steady_state(treadle, device, kind, edge):
    image = clouds(SHAPES[kind], 20)
    seeds = np.argwhere(image == 5)[::9]
    expected = diffused(image[..., None], seeds, edge, 0.16)
    assert 0.1 < expected.mean() < 0.95
    region = grown(treadle, image, seeds, "--edge", edge, "--level", 0.16, "--device", device)
    assert np.array_equal(region, expected)


def test_a_gap_that_floods_holds_at_a_higher_level(treadle):
    rooms = np.zeros((40, 60), np.uint8)
    rooms[:, 30:32] = 200
    rooms[20, 30:32] = 0
    words = [rooms, [(9, 9)], "--edge", 10, "--radius", 3]
    assert grown(treadle, *words)[:, 32:].all()
    held = grown(treadle, *words, "--level", 0.33)
    assert held[:, :30].all() and not held[:, 32:].any()


def test_a_winding_corridor_and_nan(treadle):
    maze = np.zeros((67, 50), np.float32)
    maze[1::4, :-1] = maze[3::4, 1:] = np.nan
    assert np.array_equal(grown(treadle, maze, [(0, 0)], "--range", "-1,inf"), maze == 0)


def test_colour_and_painted_seeds(treadle):
    photo = np.moveaxis(clouds((3, 50, 60), 20) + 128, 0, 2).astype(np.uint8)
    marks = np.zeros((50, 60, 4), np.uint8)
    marks[10:12, 5:30, 3] = 255
    cv2.imwrite(
        str(treadle.folder / "photo.png"), np.dstack([photo, np.full_like(photo[..., 0], 255)])
    )
    cv2.imwrite(str(treadle.folder / "marks.png"), marks)
    words = ["photo.png", "--seeds", "marks.png", "--edge", 11, "-o", "mask.png"]
    report = treadle.json("segment", *words)
    expected = diffused(photo, np.argwhere(marks[..., 3]), 11, 0.125)
    assert np.array_equal(cv2.imread(str(treadle.folder / "mask.png"), 0), 255 * expected)
    assert 100 < report["count"] == expected.sum() < 2900
    assert report["means"] == pytest.approx(photo[expected].mean(0)[::-1])
    assert report["last"] == list(np.argwhere(expected).max(0)[::-1])


def test_an_nrrd_mask_keeps_its_place(treadle):
    volume = np.zeros((5, 6, 7), "<i2")
    volume[1:3, 2:5, 3:] = -500
    space = "space: left-posterior-superior\nspace directions: (0,0.5,0) (0.5,0,0) (0,0,3)\n"
    header = f"NRRD0004\ntype: short\ndimension: 3\nsizes: 7 6 5\n{space}space origin: (1,2,3)\n"
    contents = f"{header}endian: little\nencoding: raw\n\n".encode() + volume.tobytes()
    (treadle.folder / "in.nrrd").write_bytes(contents)
    words = ["in.nrrd", "--seed", "6,2,1", "--range", "-600,-400", "-o", "mask.nrrd"]
    report = treadle.json("segment", *words)
    assert (report["count"], report["size"], report["first"]) == (24, 18, [3, 2, 1])
    written, data = (treadle.folder / "mask.nrrd").read_bytes().split(b"\n\n", 1)
    assert b"(0,0.5,0) (0.5,0,0) (0,0,3)" in written and b"origin: (1,2,3)" in written
    assert gzip.decompress(data) == (volume < 0).tobytes()

    slanted = contents.replace(b"(0,0.5,0) (0.5,0,0) (0,0,3)", b"(1,2,0) (0.5,0,1) (1,1,3)")
    (treadle.folder / "in.nrrd").write_bytes(slanted)
    voxel = abs(np.linalg.det([[1, 2, 0], [0.5, 0, 1], [1, 1, 3]]))
    assert treadle.json("segment", *words)["size"] == pytest.approx(24 * voxel)


def test_bad_input_is_refused(treadle):
    for name, shape in {"flat": (4, 5), "rgb": (4, 5, 3), "line": (4,), "none": (0, 5)}.items():
        np.save(treadle.folder / name, np.zeros(shape))
    (treadle.folder / "cut.npy").write_bytes((treadle.folder / "flat.npy").read_bytes()[:-9])
    for words, message in {
        "flat.npy --seed 4,4": "y is a whole number from 0 to 3",
        "flat.npy --seed 1.5,0": "x is a whole number",
        "flat.npy --seed 1,1 --range 1,2": "the value there is 0, which is out of range",
        "flat.npy --seed 1,1 --range 2": "is not 2 numbers",
        "flat.npy --seed 1,1 -o flat.npy": "would replace the input",
        "flat.npy --seeds flat.npy": "marks no seed",
        "flat.npy --seeds rgb.npy": "rgb.npy is 3 x 5 x 4, but flat.npy is 5 x 4",
        "rgb.npy --seed 1,1": "give --colour",
        "rgb.npy --seed 1,1,1 -o mask.png": "needs .nrrd or .npy",
        "line.npy --seed 1,1": "needs 2 or 3 axes",
        "none.npy --seed 1,1": "it has 0 samples",
        "cut.npy --seed 1,1": "cut.npy",
    }.items():
        treadle.refuses("segment", *words.split(), "--edge", 1, saying=message)
    treadle.refuses("segment", "flat.npy", "--seed", "1,1", saying="say where the region ends")


def test_demo(treadle):
    report = treadle.json("segment", "--demo")
    assert 0.01 < report["count"] / (128 * 128 * 32) < 0.05
    blue, _, red = cv2.imread(str(treadle.folder / "segment-demo.png"))[70, 68]
    assert red > blue + 50
