"""Surfaces and frames against the closed form, with its phases in 50 digits."""

from decimal import Decimal, localcontext

import cv2
import numpy as np
import pytest

PI = Decimal("3.1415926535897932384626433832795028841971693993751")
HEADER = "wavelength,amplitude,direction,phase"
WAVES = np.array(
    [[10, 0.4, 20, 30], [6.3, 0.2, -110, 200], [3.7, 0.1, 75, -45], [2.9, 0.05, 160, 0]]
)


@pytest.fixture(autouse=True)
def table(treadle):
    np.savetxt(treadle.folder / "waves.csv", WAVES, delimiter=",", header=HEADER, comments="")


def displacement(rest, steepness, time):
    """`rest` has x and y on its last axis, and may be complex."""
    total = np.zeros((*rest.shape[:-1], 3), rest.dtype)
    for wavelength, amplitude, direction, phase in WAVES:
        with localcontext(prec=50):
            frequency = (Decimal("9.81") * 2 * PI / Decimal(wavelength)).sqrt()
            elapsed = float(frequency * Decimal(time) % (2 * PI))
        along = np.array([np.cos(np.radians(direction)), np.sin(np.radians(direction))])
        angle = 2 * np.pi / wavelength * rest @ along - elapsed + np.radians(phase)
        total[..., :2] += steepness * amplitude * np.cos(angle)[..., None] * along
        total[..., 2] += amplitude * np.sin(angle)
    return total


def normals(rest, steepness, time):
    """By complex steps, so that no derivative is written down."""
    tangents = [
        axis + displacement(rest + 1e-20j * axis[:2], steepness, time).imag * 1e20
        for axis in np.eye(3)[:2]
    ]
    normal = np.cross(*tangents)
    return normal / np.linalg.norm(normal, axis=-1, keepdims=True)


@pytest.mark.parametrize(
    ("steepness", "time", "spacing"), [(0, 1.5, 0.3), (1, 1e9 + 0.25, 0.3), (0.6, -86400, 5000.1)]
)
def test_the_surface_is_the_closed_form(treadle, device, steepness, time, spacing):
    words = ["--steepness", steepness, "--time", time, "--spacing", spacing, "--grid", 37]
    treadle("water", "waves.csv", "--surface", "s.npy", *words, "--device", device)
    rest = np.moveaxis(np.indices((37, 37))[::-1], 0, 2) * spacing
    expected = np.dstack([each(rest, steepness, time) for each in (displacement, normals)])
    assert np.abs(np.moveaxis(np.load(treadle.folder / "s.npy"), 0, 2) - expected).max() < 2e-6


def test_frames_show_the_closed_form_with_fresnels_law(treadle, device):
    height, width, eye, pitch, start = 120, 150, 5, np.radians(40), 1e9
    view = ["--size", f"{width}x{height}", "--eye", eye, "--pitch", 40, "--field", 30]
    times = ["--time", start, "--frames", 2, "--fps", 4]
    treadle(
        "water", "waves.csv", "-o", "f.png", *view, *times, "--sun-at", "-10,35", "--device", device
    )

    down, right = np.indices((height, width)) + 0.5 - np.reshape([height, width], (2, 1, 1)) / 2
    focus = height / 2 / np.tan(np.radians(15))
    ray = np.dstack(
        [
            right,
            focus * np.cos(pitch) - down * np.sin(pitch),
            -focus * np.sin(pitch) - down * np.cos(pitch),
        ]
    )
    ray /= np.linalg.norm(ray, axis=2, keepdims=True)
    rest = ray[..., :2] * eye / -ray[..., 2:]
    for _ in range(150):
        shift = displacement(rest, 0.9, start + 0.25)
        rest += 0.3 * (ray[..., :2] * (shift[..., 2:] - eye) / ray[..., 2:] - shift[..., :2] - rest)
    normal = normals(rest, 0.9, start + 0.25)
    cosine = -(ray * normal).sum(2, keepdims=True)
    mirrored = ray + 2 * cosine * normal
    bearing, elevation = np.radians([-10, 35])
    sun = np.array([np.sin(bearing), np.cos(bearing), np.tan(elevation)]) * np.cos(elevation)
    off, haze = 1 - mirrored @ sun[:, None], (1 - np.abs(mirrored[..., 2:])) ** 4
    sky = (1 - haze) * [0.1, 0.27, 0.62] + haze * [0.7, 0.8, 0.9]
    sky += (30 * np.exp(-4000 * off) + 0.25 * np.exp(-30 * off)) * [1, 0.85, 0.6]
    fresnel = 0.02 + 0.98 * (1 - cosine) ** 5
    light = np.minimum(fresnel * sky + (1 - fresnel) * [0.004, 0.045, 0.075], 1)
    expected = 255 * (1.055 * light ** (1 / 2.4) - 0.055)

    error = np.abs(cv2.imread(str(treadle.folder / "f_0001.png"))[..., ::-1] - expected)
    assert expected.std(axis=(0, 1)).min() > 5
    # Beside a glint of the sun, a tenth of a pixel is several levels.
    assert (error <= 1).mean() > 0.98 and error.max() < 12


def test_made_up_waves_can_be_saved_and_used_again(treadle):
    words = ["--grid", 200, "--spacing", 2.3, "--surface"]
    report = treadle.json("water", "--seed", 7, "--save-waves", "saved.csv", *words, "a.npy")
    treadle("water", "saved.csv", *words, "b.npy")
    first, second = (np.load(treadle.folder / name) for name in ("a.npy", "b.npy"))
    assert np.array_equal(first, second)
    assert 4 * first[2].std() == pytest.approx(report["significant_height"], rel=0.02)


def test_bad_waves_are_refused(treadle):
    for rows, message in {
        "10,1,0,0\n0,1,0,0": "the wavelength of wave 2 is 0",
        "10,nan,0,0": "the amplitude of wave 1 is nan",
        "10,1,east,0": "east",
        "10,2,0,0": "may curl into loops above 0.7957",
        "100,9,0,0": "over the highest crest, of 9 m",
        "10,0,0,0\n" * 1025: "it has 1025 waves",
    }.items():
        (treadle.folder / "bad.csv").write_text(f"{HEADER}\n{rows}\n")
        treadle.refuses(
            "water", "bad.csv", "-o", "f.png", "--steepness", 1, "--eye", 5, saying=message
        )
    treadle.refuses("water", "-o", "f.gif", saying="must end in")
    treadle.refuses("water", "--surface", "s.png", saying="must end in .npy")
    treadle.refuses("water", "-o", "absent/f.png", "--frames", 3, saying="absent/f_0000.png")
    treadle.refuses("water", "-o", "f.png", "--time", 1e11, saying="--time")


def test_demo(treadle):
    treadle("water", "--demo", "--size", "64x48")
    picture = cv2.imread(str(treadle.folder / "water-demo.png"))
    assert picture[:5].mean() > picture[-5:].mean() + 50
