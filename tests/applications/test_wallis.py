"""`treadle wallis` against the formula through SciPy."""

import cv2
import numpy as np
import pytest
from scipy import ndimage


def formula(picture, window, mean, deviation, b=0.6, c=0.8, white=None, nodata=None):
    levels, counts = picture.astype(float), (picture != nodata).astype(float)

    def local_mean(values):
        total = ndimage.uniform_filter(values * counts, window, mode="constant")
        return total / np.maximum(ndimage.uniform_filter(counts, window, mode="constant"), 1e-12)

    m = local_mean(levels)
    s = np.sqrt(np.maximum(local_mean(levels**2) - m**2, 0))
    gain = c * deviation / (c * s + (1 - c) * deviation)
    moved = levels * gain + b * mean + (1 - b - gain) * m
    return np.clip(moved, 0, white or np.iinfo(picture.dtype).max)


def scene(height, width, white):
    light = np.outer(np.linspace(0.1, 1, height), np.linspace(1, 0.3, width))
    noise = np.random.default_rng(height).random((height, width))
    return (white * light * noise).astype(np.min_scalar_type(white))


@pytest.fixture
def wallis(treadle):
    def filtered(picture, *options, name="in.png"):
        cv2.imwrite(str(treadle.folder / name), picture)
        treadle("wallis", name, "-o", f"out_{name}", "--threads", 3, *options)
        return cv2.imread(str(treadle.folder / f"out_{name}"), cv2.IMREAD_UNCHANGED)

    return filtered


def assert_rounded(result, expected):
    assert result.shape == expected.shape
    assert np.abs(result - expected).max() < 0.52


@pytest.mark.parametrize(
    ("height", "width", "window"), [(83, 301, 3), (83, 301, 51), (40, 17, 4095), (1, 1, 5)]
)
def test_sixteen_bits_at_any_window(wallis, device, height, width, window):
    picture = scene(height, width, 65535)
    result = wallis(picture, "--window", window, "--device", device, name="in.tif")
    assert result.dtype == np.uint16
    assert_rounded(result, formula(picture, window, 65535 / 2, 65535 / 5))


def test_eight_bits_with_every_setting(wallis):
    picture = scene(90, 70, 255)
    goal = ["--mean", 100, "--deviation", 70, "--brightness", 0.9, "--contrast", 0.95]
    result = wallis(picture, "--window", 21, *goal)
    assert result.dtype == np.uint8
    assert_rounded(result, formula(picture, 21, 100, 70, 0.9, 0.95))


def test_faint_texture_on_a_bright_ground_does_not_cancel(wallis):
    picture = 65000 + scene(60, 60, 255).astype(np.uint16) // 32
    goal = ["--mean", 2000, "--deviation", 500, "--brightness", 1, "--contrast", 1, "--bits", 12]
    expected = formula(picture - 65000, 31, 2000, 500, 1, 1, white=4095)
    assert_rounded(wallis(picture, "--window", 31, *goal), expected)


@pytest.mark.parametrize(("nodata", "warns"), [(0, True), (60000, False)])
def test_levels_beyond_the_bits_get_a_warning(treadle, nodata, warns):
    np.save(treadle.folder / "in.npy", np.array([[4095, 60000]], np.uint16))
    done = treadle.start("wallis", "in.npy", "-o", "out.npy", "--bits", 12, "--no-data", nodata)
    assert done.returncode == 0
    assert ("its levels reach 60000, but white is 4095" in done.stderr) == warns


def test_a_flat_picture_has_no_contrast_to_raise(wallis):
    result = wallis(np.full((20, 30), 50, np.uint8), "--contrast", 1, "--mean", 150)
    assert (result == 110).all()


def test_nodata_is_kept_and_neither_counted_nor_made(wallis):
    picture = scene(64, 64, 255)
    picture[:30, :40] = 0
    result = wallis(picture, "--no-data", 0, "--window", 15, "--mean", 20)
    expected = np.maximum(formula(picture, 15, 20, 51, nodata=0), 1)
    assert (expected == 1).any()
    assert_rounded(result, np.where(picture == 0, 0, expected))


@pytest.mark.parametrize("bands", [3, 4])
def test_colours_are_filtered_alone_and_alpha_is_copied(wallis, bands):
    picture = scene(50, 160, 255).reshape(50, 40, 4)
    result = wallis(picture, "--window", 9, *(["--no-alpha"] if bands == 4 else []))
    expected = picture.astype(float)
    for k in range(bands):
        expected[..., k] = formula(picture[..., k], 9, 127.5, 51)
    assert_rounded(result, expected)


def test_a_matrix_is_a_grey_picture(treadle):
    picture = scene(20, 30, 255)
    np.save(treadle.folder / "in.npy", picture)
    treadle("wallis", "in.npy", "-o", "out.npy")
    assert_rounded(np.load(treadle.folder / "out.npy"), formula(picture, 51, 127.5, 51))


def test_demo(treadle):
    (image,) = treadle.json("wallis", "--demo")["images"]
    result = cv2.imread(str(treadle.folder / image["output"]))
    assert result.shape == (image["height"], image["width"], 3)


def test_a_bad_file_does_not_stop_the_others(treadle):
    (treadle.folder / "out").mkdir()
    (treadle.folder / "a.png").write_text("not a picture")
    cv2.imwrite(str(treadle.folder / "b.png"), scene(9, 9, 255))
    done = treadle.start("wallis", "a.png", "b.png", "-o", "out")
    assert done.returncode == 1
    assert "a.png: not readable as" in done.stderr
    assert [each.name for each in (treadle.folder / "out").iterdir()] == ["b.png"]


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("in.png", "give either images and an output"),
        ("in.png -o in.png", "it would replace the input"),
        ("in.png -o out.txt", "out.txt: the name must end in"),
        ("in.png -o out.png --window 50", "50 is even"),
        ("in.png -o out.png --contrast 1.5", "is not from 0 to 1"),
        (
            "in.png -o out.png --mean 300",
            "in.png: --mean is 300, but for this image may be at most 255",
        ),
        ("in.png -o out.png --bits 12", "--bits is 12"),
        ("in.png -o out.png --no-data 256", "--no-data is 256"),
        ("float.tif -o out.tif", "float.tif: its samples are f32"),
        ("in.png float.tif -o out", "there is no such folder"),
    ],
)
def test_refusals(treadle, words, saying):
    cv2.imwrite(str(treadle.folder / "in.png"), scene(9, 9, 255))
    cv2.imwrite(str(treadle.folder / "float.tif"), np.ones((9, 9), np.float32))
    treadle.refuses("wallis", *words.split(), saying=saying)
