"""`treadle volume` against NumPy's maximum, closed forms, and a caster made of SciPy's sampling."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from skimage import io

STENT = Path(__file__).resolve().parents[2] / "apps/volume/stent.nrrd"
TITLES = "value,red,green,blue,opacity\n"


def blobs(shape=(13, 18, 21)):
    noise = np.random.default_rng(1).standard_normal(shape)
    smooth = ndimage.gaussian_filter(noise, 2)
    return (smooth / smooth.max()).astype(np.float32)


def nrrd(path, voxels, fields=""):
    sizes = " ".join(map(str, voxels.shape[::-1]))
    header = f"NRRD0004\ntype: float\ndimension: {voxels.ndim}\nsizes: {sizes}\n{fields}"
    path.write_bytes(
        f"{header}endian: big\nencoding: raw\n\n".encode() + voxels.astype(">f4").tobytes()
    )


def numbers(treadle, *words):
    report = treadle.json("volume", *words, "-o", "out.npy", "--threads", 1)
    return np.load(treadle.folder / "out.npy"), report


def rays(report, size, azimuth, elevation, field):
    """Origins about the volume's centre, and unit directions."""
    turn, rise = np.radians([azimuth, elevation])
    back = np.array([np.sin(turn) * np.cos(rise), -np.cos(turn) * np.cos(rise), np.sin(rise)])
    right = np.array([np.cos(turn), np.sin(turn), 0])
    y, x = (np.mgrid[:size, :size][..., None] - (size - 1) / 2) * report["pixel"]
    eye = back * size * report["pixel"] / 2 / np.tan(np.radians(field / 2))
    ways = x * right + y * np.cross(right, back) - eye
    return eye, ways / np.linalg.norm(ways, axis=-1, keepdims=True)


def spans(eye, ways, extent):
    ends = np.array([(side * extent / 2 - eye) / ways for side in (-1, 1)])
    enter = ends.min(0).max(-1)
    return enter, np.maximum(ends.max(0).min(-1), enter)


@pytest.mark.parametrize("axis", "zyx")
def test_the_projection_of_the_scan_is_its_maximum(treadle, axis):
    packed = STENT.read_bytes().split(b"\n\n", 1)[1]
    voxels = np.frombuffer(gzip.decompress(packed), "<i2").reshape(256, 128, 128)
    found, _ = numbers(treadle, STENT, "--project", axis, "--device", "cpu")
    assert np.array_equal(found, voxels.max("zyx".index(axis)))


@pytest.mark.parametrize("shape", [(9, 14, 35), (1, 1, 1), (5, 1, 2)])
def test_the_projection_of_floats_is_exact(treadle, device, shape):
    voxels = np.random.default_rng(2).standard_cauchy(shape).astype(np.float32)
    np.save(treadle.folder / "in.npy", voxels)
    for axis in "zyx":
        found, _ = numbers(treadle, "in.npy", "--project", axis, "--device", device)
        assert np.array_equal(found, voxels.max("zyx".index(axis)))


def test_a_uniform_medium_has_beers_opacity(treadle, device):
    nrrd(treadle.folder / "in.nrrd", np.ones((10, 7, 16)), "spacings: 0.5 2 1\n")
    (treadle.folder / "fog.csv").write_text(TITLES + "0,1,0.5,0,0.2\n2,1,0.5,0,0.2\n")
    view = ["--size", "40x40", "--azimuth", 50, "--elevation", -35, "--field", 40]
    found, report = numbers(
        treadle,
        "in.nrrd",
        "--transfer",
        "fog.csv",
        "--opacity-length",
        1,
        "--no-shading",
        *view,
        "--device",
        device,
    )
    enter, leave = spans(*rays(report, 40, 50, -35, 40), np.array([8, 14, 10]))
    alpha = 1 - 0.8 ** (leave - enter)
    assert alpha.max() > 0.9
    assert np.abs(found - alpha[..., None] * [1, 0.5, 0, 1]).max() < 2e-5


def test_compositing_agrees_with_fine_steps(treadle):
    voxels, spacing = blobs(), np.array([1, 1.5, 2])
    nrrd(treadle.folder / "in.nrrd", voxels, "spacings: 1 1.5 2\n")
    points = np.array([[0.1, 1, 0, 0, 0], [0.5, 0, 1, 0, 0.3], [1, 0, 0.2, 1, 0.6]])
    np.savetxt(treadle.folder / "tf.csv", points, delimiter=",", header=TITLES.strip())
    words = [
        "in.nrrd",
        "--transfer",
        "tf.csv",
        "--size",
        "32x32",
        "--samples",
        16,
        "--device",
        "cpu",
    ]
    found, report = numbers(treadle, *words, "--no-shading")

    eye, ways = rays(report, 32, 30, 20, 30)
    sizes = np.array(voxels.shape[::-1])
    enter, leave = spans(eye, ways, sizes * spacing)
    steps, expected = 600, np.zeros((32, 32, 4))
    for share in (np.arange(steps)[::-1] + 0.5) / steps:
        places = (eye + (enter + share * (leave - enter))[..., None] * ways) / spacing + (
            sizes - 1
        ) / 2
        values = ndimage.map_coordinates(voxels, places.T[::-1], order=1, mode="nearest").T
        *colour, opacity = (np.interp(values, points[:, 0], column) for column in points.T[1:])
        alpha = (1 - (1 - opacity) ** ((leave - enter) / steps))[..., None]
        expected = alpha * np.dstack([*colour, np.ones_like(values)]) + (1 - alpha) * expected
    assert expected[..., 3].max() > 0.9
    assert np.abs(found - expected).max() < 4e-3


@pytest.mark.parametrize("mode", [[], ["--mip"]])
def test_skipping_changes_nothing(treadle, mode):
    words = ["--demo", "--size", "90x70", "--zoom", 1.4, "--device", "cpu", *mode]
    found = numbers(treadle, *words)[0]
    assert np.nanmax(found) > 0.9
    np.testing.assert_array_equal(found, numbers(treadle, *words, "--no-skipping")[0])


def test_a_ball_is_shaded_by_its_normal(treadle):
    z, y, x = np.mgrid[-15:16, -30:31, -30:31]
    nrrd(treadle.folder / "in.nrrd", 24 - np.sqrt(x**2 + y**2 + 4 * z**2), "spacings: 1 1 2\n")
    (treadle.folder / "tf.csv").write_text(TITLES + "0,1,0,0,0\n0.001,1,0,0,1\n")
    words = ["--size", "50x50", "--field", 0, "--samples", 16, "--device", "cpu"]
    found, report = numbers(treadle, "in.nrrd", "--transfer", "tf.csv", *words)
    off_centre = np.hypot(*(np.mgrid[:50, :50] - 24.5)) * report["pixel"] / 24
    facing = np.sqrt(1 - off_centre[off_centre < 0.9] ** 2)
    red, green, _, _ = found[off_centre < 0.9].T
    assert np.abs(red - green - (0.25 + 0.75 * facing)).max() < 0.01
    assert np.abs(green - 0.25 * facing**32).max() < 0.01


def test_the_files_directions_turn_the_volume(treadle):
    voxels = blobs()
    nrrd(
        treadle.folder / "a.nrrd", voxels, "space: LPS\nspace directions: (1,0,0) (0,2,0) (0,0,3)\n"
    )
    turned = "space: RAS\nspace directions: (0,-2,0) (-1,0,0) (0,0,-3)\n"
    nrrd(treadle.folder / "b.nrrd", voxels[::-1].transpose(0, 2, 1), turned)
    words = ["--size", "30x30", "--window", "0,1", "--device", "cpu"]
    first, second = (numbers(treadle, name, *words)[0] for name in ("a.nrrd", "b.nrrd"))
    assert first.max() > 0.9
    assert np.abs(first - second).max() < 5e-3


def test_a_scanners_padding_leaves_air_clear(treadle):
    voxels = np.full((9, 20, 20), -3024, np.int16)
    voxels[:, 2:-2, 2:-2] = -1000
    voxels[3:6, 9:11, 9:11] = 1000
    np.save(treadle.folder / "in.npy", voxels)
    found, report = numbers(treadle, "in.npy", "--size", "30x30", "--device", "cpu")
    assert report["window"] == [-600, 1000]
    assert 0 < np.mean(found[..., 3] > 0) < 0.05


def test_frames_turn_in_front_of_the_background(treadle):
    np.save(treadle.folder / "in.npy", np.where(blobs() < -0.5, np.nan, blobs()))
    words = ["in.npy", "--size", "33x20", "--device", "cpu"]
    done = treadle.start("volume", *words, "--frames", 4, "--background", "0,0.5,1", "-o", "f.png")
    assert "voxels are NaN or infinite" in done.stderr
    light = numbers(treadle, *words, "--azimuth", 30 + 270)[0]
    expected = np.clip(light[..., :3] + (1 - light[..., 3:]) * [0, 0.5, 1], 0, 1) * 255
    assert np.abs(io.imread(treadle.folder / "f_0003.png") - expected).max() < 0.51


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("flat.nrrd", "flat.nrrd: it holds a `[18, 21]f32`, and a volume has three axes"),
        ("cut.nrrd", "cut.nrrd: the header promises 19656 bytes of samples, but the file holds"),
        ("thin.nrrd", "thin.nrrd: its spacing is 1, 0, 1"),
        (
            "in.nrrd --transfer falls.csv",
            "point 2 has the value 0, and values must be finite and rise",
        ),
        ("in.nrrd --transfer bytes.csv", "point 2 has the red 255, and that must be from 0 to 1"),
        ("in.nrrd --project z --size 9x9", "--project sets the camera"),
        ("in.nrrd --size 100", "`100` is no size such as 1920x1080"),
        ("scan.nii", "scan.nii: the name must end in .nrrd, .nhdr or .npy"),
    ],
)
def test_refuses(treadle, words, saying):
    folder = treadle.folder
    nrrd(folder / "in.nrrd", blobs())
    nrrd(folder / "flat.nrrd", blobs()[0])
    nrrd(folder / "thin.nrrd", blobs(), "spacings: 1 0 1\n")
    (folder / "cut.nrrd").write_bytes((folder / "in.nrrd").read_bytes()[:999])
    (folder / "falls.csv").write_text(TITLES + "1,0,0,0,0\n0,1,1,1,1\n")
    (folder / "bytes.csv").write_text(TITLES + "0,0,0,0,0\n1,255,0,0,1\n")
    treadle.refuses("volume", *words.split(), "-o", "out.png", saying=saying)
