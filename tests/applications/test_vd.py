"""`treadle vd`, against the formula through SciPy."""

import csv
import lzma
from pathlib import Path

import numpy as np
import pytest
from scipy import linalg, stats

DATA = Path(__file__).parent / "data/vd"
RATES = [1e-1, 1e-2, 1e-3, 1e-4, 1e-5]
AXES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}


def scene(lines=91, samples=93, bands=13):
    random = np.random.default_rng(0)
    spectra = random.random((4, bands)) * [[900], [400], [200], [90]]
    noise = random.normal(0, np.linspace(2, 9, bands), (lines, samples, bands))
    return np.round(random.random((lines, samples, 4)) @ spectra + noise)


def save(folder, image, interleave="bsq", dtype="<f4", more="", offset=0):
    lines, samples, bands = image.shape
    stored = image.transpose(AXES[interleave]).astype(dtype).tobytes()
    (folder / "a.img").write_bytes(bytes(offset) + stored)
    (folder / "a.hdr").write_text(
        f"ENVI\nsamples = {samples}\nlines = {lines}\nbands = {bands}\n"
        f"data type = { {'f4': 4, 'i2': 2}[dtype[1:]] }\ninterleave = {interleave}\n"
        f"byte order = {int(dtype[0] == '>')}\nheader offset = {offset}\n{more}"
    )


def components(image, method):
    x = image.reshape(-1, image.shape[-1]).astype(float)
    if method == "NWHFC":
        x = x * np.sqrt(np.diag(linalg.inv(np.cov(x.T, bias=True))))
    r = linalg.eigvalsh(x.T @ x / len(x))[::-1]
    k = linalg.eigvalsh(np.cov(x.T, bias=True))[::-1]
    return np.c_[r, k, (r - k) / np.sqrt(2 * (r * r + k * k) / len(x))]


def expect(treadle, image, *words, methods=("HFC", "NWHFC")):
    report = treadle.json("vd", *words, "-o", "out.csv")
    with (treadle.folder / "out.csv").open() as file:
        rows = list(csv.reader(file))
    for method in methods:
        expected = components(image, method)
        got = np.array([row[2:] for row in rows if row[0] == method], float)
        np.testing.assert_allclose(got[:, :2], expected[:, :2], rtol=1e-7)
        np.testing.assert_allclose(got[:, 2], expected[:, 2], atol=1e-5)
        counts = [(expected[:, 2] > stats.norm.isf(p)).sum() for p in report["false_alarms"]]
        assert report[method.lower()] == counts
    return report


def test_an_airborne_scene(treadle, device):
    stored = lzma.decompress((DATA / "muufl.img.xz").read_bytes())
    (treadle.folder / "muufl.img").write_bytes(stored)
    (treadle.folder / "muufl.hdr").write_bytes((DATA / "muufl.hdr").read_bytes())
    image = np.frombuffer(stored, "<f4").reshape(72, -1).T
    report = expect(treadle, image, "muufl.hdr", "--device", device, "--plot", "a.png")
    assert report["false_alarms"] == RATES
    assert report["hfc"] == [15, 14, 12, 12, 10]
    assert report["nwhfc"] == [12, 9, 9, 9, 8]
    assert (treadle.folder / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("interleave", "dtype"), [("bsq", ">i2"), ("bil", "<i2"), ("bil", ">f4"), ("bip", ">i2")]
)
def test_layouts(treadle, interleave, dtype):
    save(treadle.folder, scene(), interleave, dtype, offset=7)
    expect(treadle, scene(), "a.img", "--device", "cpu", "--false-alarm", "0.3,1e-9")


def test_missing_pixels_and_bad_bands(treadle, device):
    image = scene()
    image[..., 0], image[..., 5] = 0, np.nan
    image[:3] = np.finfo("f4").min
    image[3, :, 7] = np.nan
    image[4:, ::2, 2] = np.nan
    more = "data ignore value = -3.40282e+38\nbbl = {1, 1, 0.0,\n" + "1, " * 9 + "1}\n"
    save(treadle.folder, image, more=more)
    kept = [1, 3, 4, 6, 7, 8, 11, 12]
    report = expect(
        treadle, image[4:, :, kept], "a.hdr", "--skip-bands", "10-11", "--device", device
    )
    assert report["bands"] == [band + 1 for band in kept]
    assert report["pixels"] == 87 * 93


def test_a_header_as_people_save_it(treadle):
    save(treadle.folder, scene())
    (treadle.folder / "a.hdr").unlink()
    (treadle.folder / "a.img.HDR").write_bytes(
        b"\xef\xbb\xbfENVI\r\ndescription = {caf\xe9,\r\n lines = 3}\r\n; bands = 2\r\n\r\n"
        b"Samples=93\r\nlines   =\t91 \r\nbands = 13\r\ndata type = 4\r\nINTERLEAVE = BSQ\r\n"
        b"byte order = 0"
    )
    expect(treadle, scene(), "a.img.HDR", "--device", "cpu")


def test_a_repeated_band_has_no_noise(treadle):
    image = scene()
    image[..., 6] = image[..., 2] - image[..., 4]
    save(treadle.folder, image)
    done = treadle.start("vd", "a.hdr", "--device", "cpu", "--false-alarm", "1e-5")
    assert "band 7 is a combination of earlier bands" in done.stderr
    count = (components(image, "HFC")[:-1, 2] > stats.norm.isf(1e-5)).sum()
    assert done.stdout.split()[-3:] == ["1e-05", str(count), "-"]


def test_the_demo_finds_its_materials(treadle):
    report = treadle.json("vd", "--demo", "--device", "cpu")
    assert report["hfc"] == report["nwhfc"] == [6] * 5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ENVI", "ENV", "a.hdr: an ENVI header is plain text that begins with `ENVI`"),
        ("lines = 91", "lines = 2000000000", "a.img has 440076 bytes, but a.hdr promises"),
        ("lines = 91", "lines = 90", "promises 435240: 93 samples, 90 lines and 13 bands of f32"),
        ("samples = 93", "samples = 92", "promises 435344: 92 samples, 91 lines"),
        ("lines = 91", "lines = -1", "a.hdr:3: `lines` is `-1`, and must be a whole number"),
        ("lines = 91", "lines = 91\nlines = 9", "a.hdr:4: `lines` differs from line 3"),
        ("type = 4", "type = 6", "a.hdr:5: `data type` must be one of real numbers"),
        ("bsq", "bsp", "a.hdr:6: `interleave` is `bsp`, not bsq, bil or bip"),
        ("byte order = 0", "", "a.hdr: the header has no `byte order`"),
        ("header offset = 0", "bbl = {1, 1}", "a.hdr:8: `bbl` has 2 entries for 13 bands"),
        ("header offset = 0", "bbl = {1, 1", "a.hdr:8: `bbl` has a `{` that is never closed"),
        ("header offset = 0", "file compression = 1", "unpack the samples"),
    ],
)
def test_bad_headers(treadle, old, new, message):
    save(treadle.folder, scene())
    header = treadle.folder / "a.hdr"
    header.write_text(header.read_text().replace(old, new))
    treadle.refuses("vd", "a.hdr", "-o", "out.csv", saying=message)


def test_bad_requests(treadle):
    save(treadle.folder, scene(2, 5))
    for words, message in [
        ([], "10 pixels have data in all 13 bands"),
        (["--skip-bands", "1-13"], "no band that is left varies"),
        (["--skip-bands", "14"], "has no band 14"),
        (["--skip-bands", "3-2"], "`3-2` is neither a band"),
        (["--false-alarm", "5"], "`5` is not from 1e-300 to 0.4"),
    ]:
        treadle.refuses("vd", "a.hdr", "--device", "cpu", "-o", "b.csv", *words, saying=message)
    (treadle.folder / "a.dat").touch()
    treadle.refuses("vd", "a.hdr", saying="could belong with a.dat or a.img")
    treadle.refuses("vd", "b.hdr", saying="cannot read b.hdr")
