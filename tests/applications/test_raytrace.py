"""`treadle raytrace` against a search of every triangle, and light that has a closed form."""

import json

import numpy as np
import pytest
from skimage import io

SQUARE = "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nf 1 2 3 4\n"
FROM_ABOVE = ["--eye", "0,0.5,0", "--target", "0,0,0", "--field", 1, "--size", "8x8"]


def write_triangles(path, corners):
    vertices = "".join(f"v {x} {y} {z}\n" for x, y, z in corners.reshape(-1, 3).tolist())
    path.write_text(
        vertices + "".join(f"f {i} {i + 1} {i + 2}\n" for i in range(1, 3 * len(corners), 3))
    )


def cube(low, high):
    corners = "".join(
        f"v {x} {y} {z}\n" for x in (low, high) for y in (low, high) for z in (low, high)
    )
    faces = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
    return corners + "".join("f " + " ".join(str(i - 9) for i in face) + "\n" for face in faces)


def hits(treadle, rays, device="cpu"):
    np.save(treadle.folder / "rays.npy", np.array(rays, np.float64))
    treadle(
        "raytrace",
        "in.obj",
        "--rays",
        "rays.npy",
        "-o",
        "hits.json",
        "--device",
        device,
        "--threads",
        1,
    )
    found = json.loads((treadle.folder / "hits.json").read_text())
    return np.array([hit["face"] for hit in found]), np.array(
        [float(hit["distance"]) for hit in found]
    )


def radiance(treadle, obj, mtl, *words, device="cpu"):
    (treadle.folder / "in.obj").write_text("mtllib my colours.mtl\n" + obj)
    (treadle.folder / "my colours.mtl").write_text(mtl)
    treadle("raytrace", "in.obj", "-o", "out.npy", *words, "--device", device, "--threads", 1)
    return np.load(treadle.folder / "out.npy")


def brute_force(corners, rays):
    """By the signed volumes of each ray with each edge, in 64 bits."""
    origins, ways = rays[:, None, None, :3], rays[:, None, 3:]
    relative = corners - origins
    sides = (np.cross(relative, np.roll(relative, 1, 2)) * ways[:, :, None]).sum(-1)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    with np.errstate(all="ignore"):
        distances = (relative[:, :, 0] * normals).sum(-1) / (ways * normals).sum(-1)
    distances[~(((sides >= 0).all(-1) | (sides <= 0).all(-1)) & (distances > 0))] = np.inf
    nearest = distances.min(1)
    return np.where(nearest < np.inf, distances.argmin(1), -1), nearest * np.linalg.norm(
        ways[:, 0], axis=1
    )


def meshes():
    rng = np.random.default_rng(3)
    soup = rng.uniform(-1, 1, (1500, 1, 3)) + rng.normal(size=(1500, 3, 3)) * rng.exponential(
        0.05, (1500, 1, 1)
    )
    plate = np.array([[0, -1, -1], [0.1, 1, -1], [0, 0, 1.0]])
    return {
        "soup": soup,
        "far from the origin": soup + np.array([5e5, 4e6, 0]),
        "one triangle": plate[None],
        "copies and points": np.concatenate([np.zeros((99, 3, 3)), np.tile(plate, (300, 1, 1))]),
        "graded": (plate + np.array([1, 0, 0])) * 0.995 ** np.arange(600)[:, None, None],
    }


@pytest.mark.parametrize("name", meshes())
def test_hits_are_those_of_a_brute_force_search(treadle, device, name):
    corners = meshes()[name]
    write_triangles(treadle.folder / "in.obj", corners)
    rng = np.random.default_rng(4)
    rays = np.hstack(
        [corners.mean((0, 1)) + rng.uniform(-1, 1, (600, 3)), rng.normal(size=(600, 3))]
    )
    rays[:60, 3:] = np.tile(np.vstack([np.eye(3), -np.eye(3)]), (10, 1))
    faces, distances = hits(treadle, rays, device)
    expected_faces, expected_distances = brute_force(corners, rays)
    assert (expected_faces >= 0).sum() > 50
    assert np.array_equal(faces, expected_faces)
    np.testing.assert_allclose(distances, expected_distances, rtol=1e-4, atol=1e-5)


def test_rays_from_afar_keep_their_aim(treadle):
    (treadle.folder / "in.obj").write_text(cube(-1, 1))
    way = np.array([0.36, 0.48, -0.8])
    targets = np.array([[x, 0.5, 1] for x in (-0.999, 0.3, 0.999, 1.001)])
    faces, distances = hits(treadle, [[*(target - 1e6 * way), *way] for target in targets])
    assert faces.tolist() == [5, 5, 5, -1]
    np.testing.assert_allclose(distances[:3], 1e6, 0, 1e-5)


def test_no_ray_leaves_through_an_edge(treadle):
    (treadle.folder / "in.obj").write_text(cube(-1, 1))
    ways = np.mgrid[-4:5, -4:5, -4:5].reshape(3, -1).T
    ways = ways[ways.any(1)]
    _, distances = hits(treadle, np.hstack([0 * ways, ways]))
    np.testing.assert_allclose(distances, np.linalg.norm(ways, axis=1) / np.abs(ways).max(1), 1e-5)


def test_a_concave_face_as_editors_write_it(treadle):
    outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
    vertices = "".join(f"v\t{x} {y} 0 0.5 0.5 0.5\r\n" for x, y in outline)
    face = "f 1/1/1 2//1 3/1 \\\r\n-3 5 6 # end"
    text = f"\ufeff# L\r\no L\r\n{vertices}vt 0 0\r\nvn 0 0 1\r\ns off\r\n{face}"
    (treadle.folder / "in.obj").write_bytes(text.encode())
    faces, _ = hits(
        treadle, [[x, y, 1, 0, 0, -1] for x, y in [(1.2, 1.2), (1.9, 0.9), (0.9, 1.9), (0.1, 0.1)]]
    )
    assert faces.tolist() == [-1, 0, 0, 0]


def test_the_sun_casts_a_shadow(treadle):
    words = [*FROM_ABOVE, "--sun", 2, "--sky", "0,0,0", "--bounces", 0, "--sun-at"]
    roof = "v 0.2 0.6 -1\nv 1 0.6 -1\nv 1 0.6 1\nv 0.2 0.6 1\nf -1 -2 -3 -4\n"
    scene = "usemtl red\n" + SQUARE + roof, "newmtl red\nKd 0.8 0.4 0\n"
    lit = radiance(treadle, *scene, *words, "-90,30")
    np.testing.assert_allclose(lit.mean((0, 1)), [0.8, 0.4, 0], atol=2e-3)
    assert not radiance(treadle, *scene, *words, "90,45").any()


def test_normals_that_are_nan_leave_a_face_flat(treadle):
    scene = "vn nan -nan -nan(ind)\n" + SQUARE.replace("f 1 2 3 4", "f 1//1 2//1 3//1 4//1")
    found = radiance(treadle, scene, "", *FROM_ABOVE, "--sky", "0,0,0", "--sun-at", "0,30")
    assert found.mean() == pytest.approx(0.7 * 0.9 * 0.5, abs=2e-3)


def test_a_materials_name_may_hold_a_hash(treadle):
    mtl = "newmtl Material #1\nKd 0.2 0.4 0.6\nnewmtl Material #2\nKd 1 0 0\n"
    scene = "usemtl Material #1 # the floor\n" + SQUARE
    found = radiance(treadle, scene, mtl, *FROM_ABOVE, "--sun", 0, "--sky", "1,1,1")
    np.testing.assert_allclose(found.mean((0, 1)), [0.2, 0.4, 0.6], 1e-5)


def test_a_lamp_gives_its_view_factor(treadle):
    lamp = "usemtl lamp\nv -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nf 5 6 7 8\n"
    mtl = "newmtl lamp\nKd 0\nKe 3 2 1\n"
    found = radiance(treadle, SQUARE + lamp, mtl, *FROM_ABOVE, "--samples", 2000)
    factor = 4 / np.pi / np.sqrt(2) * np.arctan(1 / np.sqrt(2))
    np.testing.assert_allclose(found.mean((0, 1)), 0.7 * factor * np.array([3, 2, 1]), 5e-3)


def test_bounces_sum_to_a_geometric_series(treadle):
    """Inside matt walls that glow, the light after n bounces is 1 + a + ... + a^(n + 1)."""
    scene = "usemtl wall\n" + cube(-1, 1), "newmtl wall\nKd 0.3 0.5 0.7\nKe 1 1 1\n"
    found = radiance(treadle, *scene, *FROM_ABOVE, "--samples", 1500, "--bounces", 4)
    albedo = np.array([0.3, 0.5, 0.7])
    np.testing.assert_allclose(found.mean((0, 1)), (1 - albedo**6) / (1 - albedo), 0.02)


def test_a_mirror_and_a_glass_plate(treadle):
    words = [*FROM_ABOVE, "--sun", 0, "--sky", "1,1,1", "--samples", 2000, "--bounces", 20]
    mtl = "newmtl mirror\nKd 0\nKs 0.9 0.5 0.1\nillum 3\n"
    mtl += "newmtl glass\nNi 2\nillum 7\nnewmtl soot\nKd 0\n"
    mirrored = radiance(treadle, "usemtl mirror\n" + SQUARE, mtl, *words)
    np.testing.assert_allclose(mirrored.mean((0, 1)), [0.9, 0.5, 0.1], 1e-5)
    soot = "usemtl soot\n" + SQUARE.replace(" 0 ", " -0.5 ")
    plate = radiance(treadle, soot + "usemtl glass\n" + cube(-0.3, 0.3), mtl, *words)
    assert plate.mean() == pytest.approx(2 / 9 / (1 + 1 / 9), abs=4e-3)


def test_every_device_and_schedule_gives_the_same_picture(treadle, device):
    def picture(*words):
        report = treadle.json(
            "raytrace",
            "--demo",
            "--size",
            "96x64",
            "--samples",
            8,
            "-o",
            "out.npy",
            "--threads",
            1,
            *words,
        )
        assert sum(share["pixels"] for share in report["shares"]) == 96 * 64
        return np.load(treadle.folder / "out.npy")

    other = ["--one-loop", "--device", "cpu"] if device == "cpu" else ["--device", f"cpu+{device}"]
    expected = picture("--device", "cpu")
    assert expected.std() > 0.1
    assert np.array_equal(picture(*other), expected)
    if device != "cpu":
        assert np.array_equal(picture("--device", device), expected)


def test_frames_are_in_srgb(treadle):
    words = ["raytrace", "--demo", "--size", "24x16", "--device", "cpu", "--threads", 1]
    treadle(*words, "--frames", 3, "--exposure", 1.5, "--sun-at", "0,50", "-o", "f.png")
    treadle(*words, "--azimuth", 30 + 240, "--sun-at", "0,50", "-o", "f.npy")
    linear = np.minimum(np.load(treadle.folder / "f.npy") * 1.5, 1)
    expected = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    assert np.abs(io.imread(treadle.folder / "f_0002.png") - 255 * expected).max() < 0.51


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("v 0 0 0\n", "in.obj: it has no faces"),
        (SQUARE + "f 0 1 2\n", "`0` is none of the 4 vertices so far, which count from 1"),
        (SQUARE + "f 1//2 2 3\n", "`2` is none of the 0 normals"),
        (SQUARE + "f 1 2\n", "a face has from 3 to 4096 corners, not 2"),
        ("v 0 1\n", "`v 0 1` needs three numbers"),
        ("v 0 nan 0\n", "nan"),
        ("solid cube\n", "`solid cube` is no statement of an OBJ file"),
        ("mtllib cut.mtl\n" + SQUARE, "cut.mtl:2: error: the line ends before the model"),
        ("mtllib bytes.mtl\n" + SQUARE, "a colour must be from 0 to 1, not 255"),
    ],
)
def test_refuses(treadle, text, saying):
    (treadle.folder / "in.obj").write_text(text)
    (treadle.folder / "cut.mtl").write_text("newmtl red\nillum\n")
    (treadle.folder / "bytes.mtl").write_text("newmtl red\nKd 255 0 0\n")
    treadle.refuses("raytrace", "in.obj", "-o", "out.png", saying=saying)


def test_a_grey_format_is_refused_before_the_work(treadle):
    treadle.refuses("raytrace", "--demo", "-o", "out.pgm", saying="holds no colours")
