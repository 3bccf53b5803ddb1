"""`treadle dem` against Hertz's theory, LAMMPS, and a reference that tries all pairs."""

import gzip
import itertools
import json
from pathlib import Path

import numpy as np
import pytest

DATA = Path(__file__).parent / "data/dem"
GLASS = {"youngs_modulus": 48e9, "poissons_ratio": 0.2, "restitution": 1, "friction": 0.35}
SOFT = {"youngs_modulus": 1e6, "poissons_ratio": 0.3, "restitution": 0.5, "friction": 0.4}
PAIR = """Chung and Ooi's first test

2 atoms
1 atom types
-1 1 xlo xhi
-1 1 ylo yhi
-1 1 zlo zhi

Atoms # sphere

1 1 0.02 2800 -0.01 0 0
2 1 0.02 2800 0.01 0 0

Velocities

1 10 0 0 0 0 0
2 -10 0 0 0 0 0
"""


def scenario(treadle, data=PAIR, **fields):
    (treadle.folder / "in.data").write_bytes(data.encode())
    fields = {"spheres": "in.data", "material": GLASS, "steps": 30} | fields
    given = {name: value for name, value in fields.items() if value is not None}
    (treadle.folder / "in.json").write_text(json.dumps(given))
    return "dem", "in.json", "--threads", 1


def data_text(diameters, positions, velocities, spins):
    atoms = np.column_stack([diameters, np.full(len(diameters), 2500), positions])
    motions = np.column_stack([velocities, spins])
    text = PAIR[: PAIR.index("1 1 0.02")].replace("2 atoms", f"{len(atoms)} atoms")
    text += "".join(f"{i} 1 {' '.join(map(str, row))}\n" for i, row in enumerate(atoms, 1))
    text += "\nVelocities\n\n"
    return text + "".join(f"{i} {' '.join(map(str, row))}\n" for i, row in enumerate(motions, 1))


def dump(path):
    """The columns from x on: position, velocity, spin, force and contacts."""
    return np.loadtxt(path, skiprows=9, ndmin=2)[:, 3:]


def test_the_bundled_scenario_of_version_1_opens(treadle):
    bundled = json.loads((Path(__file__).parents[2] / "apps/dem/collapse.json").read_text())
    assert bundled["version"] == 1
    words = scenario(treadle, **bundled | {"duration": None, "steps": 1, "frames": 1})
    assert treadle.json(*words, "--device", "cpu")["spheres"] == 3000


def test_a_head_on_impact_is_hertzs(treadle):
    words = scenario(treadle, steps=90, time_step=5e-7, frames=90)
    treadle(*words, "--device", "cpu", "-o", "f*.dump")
    frames = np.array([dump(path) for path in sorted(treadle.folder.glob("f*.dump"))])
    overlaps = 0.02 - (frames[:, 1, 0] - frames[:, 0, 0])
    assert overlaps.max() == pytest.approx(274.11e-6, rel=1e-3)
    assert frames[:, 1, 9].max() == pytest.approx(10697, rel=1e-3)
    last = np.flatnonzero(overlaps > 0)[-1]
    end = last + overlaps[last] / (overlaps[last] - overlaps[last + 1])
    assert end * 5e-7 == pytest.approx(40.34e-6, rel=1e-3)
    assert frames[-1, :, 3] == pytest.approx([-10, 10], rel=1e-4)


def test_the_default_step_keeps_the_impact_within_a_percent(treadle):
    report = treadle.json(*scenario(treadle, frames=30), "--device", "cpu")
    assert max(f["overlap"] for f in report["frames"]) == pytest.approx(0.027411, rel=0.01)
    assert report["frames"][-1]["kinetic_energy"] == pytest.approx(1.17286, rel=0.01)


@pytest.mark.parametrize("restitution", [0.2, 0.9])
def test_the_restitution_is_the_one_asked_for(treadle, restitution):
    material = GLASS | {"restitution": restitution}
    words = scenario(treadle, material=material, steps=3000, time_step=2e-8)
    treadle(*words, "--device", "cpu", "-o", "end.dump")
    assert dump(treadle.folder / "end.dump")[1, 3] == pytest.approx(10 * restitution, rel=0.003)


def test_oblique_impacts_match_lammps(treadle, device):
    """oblique.in says how LAMMPS made oblique.dump."""
    fields = {"material": GLASS | {"restitution": 0.7}, "walls": ["zlo"], "time_step": 5e-8}
    words = scenario(treadle, (DATA / "oblique.data").read_text(), steps=2400, **fields)
    treadle(*words, "--device", device, "-o", "end.dump")
    ours = dump(treadle.folder / "end.dump")
    theirs = np.loadtxt(DATA / "oblique.dump", skiprows=9)
    assert ours[:, 3:6] == pytest.approx(theirs[:, 1:4], abs=1e-4)
    assert ours[:, 6:9] == pytest.approx(theirs[:, 4:7], abs=0.05)


def test_a_sphere_far_from_the_origin_rolls_down_a_slope(treadle):
    start = np.array([[5000, 0, 0.005]])
    text = data_text([0.01], start, [[0, 0, 0]], [[0, 0, 0]])
    floor = {"point": [0, 0, 0], "normal": [0, 0, 3]}
    fields = {"material": GLASS | {"restitution": 0.3}, "walls": [floor], "gravity": [2, 0, -9]}
    words = scenario(treadle, text, steps=None, duration=0.01, **fields)
    treadle(*words, "--device", "cpu", "-o", "end.dump")
    (end,) = dump(treadle.folder / "end.dump")
    assert end[0] - 5000 == pytest.approx(5 / 7 * 2 * 0.01**2 / 2, rel=0.005)
    assert end[7] * 0.005 == pytest.approx(end[3], rel=0.005)


def test_gravity_acts_in_steps_that_add_less_than_a_last_digit(treadle):
    """Each step adds 1e-7, and the velocities have last digits from 6e-8 to 1.5e-5."""
    falls = np.array([0.9999, 1.9999, -8.0001, 8, 30, 200])
    velocities = np.array([[1, 0, -fall] for fall in falls])
    text = data_text(np.full(6, 0.01), np.outer(range(6), [0, 0.1, 0]), velocities, 0 * velocities)
    words = scenario(treadle, text, gravity=[0, 0, -10], steps=5000, time_step=1e-8)
    treadle(*words, "--device", "cpu", "-o", "end.dump")
    end = dump(treadle.folder / "end.dump")
    assert -end[:, 5] == pytest.approx(falls + 5e-4, rel=3e-7)
    assert (end[:, 3:5] == [1, 0]).all()


def all_pairs(radii, x, v, spin, steps, dt):
    """Velocity Verlet in doubles, in its two half kicks. The last partner is the floor."""
    n, young, poisson = len(x), SOFT["youngs_modulus"], SOFT["poissons_ratio"]
    mass = 2500 * 4 / 3 * np.pi * radii**3
    decay = -np.log(SOFT["restitution"])
    damping = np.sqrt(5) * decay / np.hypot(decay, np.pi)
    history = np.zeros((n, n + 1, 3))

    def accelerations(elapsed):
        apart = x[:, None] - x
        distance = np.linalg.norm(apart, axis=2) + np.eye(n)
        overlaps = np.column_stack([radii[:, None] + radii - distance, radii - x[:, 2]])
        history[overlaps <= 0] = 0
        i, j = np.nonzero(overlaps > 0)
        k, is_sphere = j % n, (j < n)[:, None]
        normal = np.where(is_sphere, apart[i, k] / distance[i, k, None], [0, 0, 1])
        overlap = overlaps[i, j, None]
        patch = np.sqrt(overlap / (1 / radii[i, None] + is_sphere / radii[k, None]))
        spring = 2 * young / (3 * (1 - poisson**2)) * patch
        shear_spring = 2 * young / ((2 - poisson) * (1 + poisson)) * patch
        dashpot = damping * np.sqrt(spring / (1 / mass[i, None] + is_sphere / mass[k, None]))
        rim = spin * radii[:, None]
        meeting = v[i] - is_sphere * v[k] - np.cross(rim[i] + is_sphere * rim[k], normal)
        parting = (meeting * normal).sum(1, keepdims=True)
        slip, push = meeting - parting * normal, spring * overlap - dashpot * parting
        shear = history[i, j] + elapsed * slip
        shear -= (shear * normal).sum(1, keepdims=True) * normal
        drag = -shear_spring * shear - dashpot * slip
        size = np.linalg.norm(drag, axis=1, keepdims=True)
        drag *= np.minimum(1, SOFT["friction"] * abs(push) / (size + 1e-300))
        history[i, j] = -(drag + dashpot * slip) / shear_spring
        force, twist = np.zeros((2, n, 3))
        np.add.at(force, i, push * normal + drag)
        np.add.at(twist, i, np.cross(drag, normal))
        return force / mass[:, None] + [0, 0, -9.81], 2.5 * twist / (mass * radii)[:, None]

    linear, angular = accelerations(0)
    for _ in range(steps):
        v, spin = v + dt / 2 * linear, spin + dt / 2 * angular
        x = x + dt * v
        linear, angular = accelerations(dt)
        v, spin = v + dt / 2 * linear, spin + dt / 2 * angular
    return x, v, spin


def test_a_crowd_keeps_its_history_through_every_listing(treadle, device):
    # With this seed no gap comes within 2 nm of zero, where f32 could meet a contact a step late.
    rng = np.random.default_rng(3)
    places = np.array([*np.ndindex(6, 5, 5), (40_000, 0, 900)])
    diameters = rng.uniform(0.0044, 0.005, len(places))
    x = (places + 0.5) * 0.0048 + rng.uniform(-5e-5, 5e-5, places.shape)
    v = -20 * np.clip(x - [0.014, 0.012, 0], -0.02, 0.02) + [0.5, 0, 0]
    spin = rng.normal(0, 30, places.shape)
    fields = {"walls": [{"point": [0, 0, 0], "normal": [0, 0, 1]}], "gravity": [0, 0, -9.81]}
    fields |= {"material": SOFT, "steps": 200, "time_step": 1e-5, "skin": 1e-4, "frames": 3}
    words = scenario(treadle, data_text(diameters, x, v, spin), **fields)
    last = treadle.json(*words, "--device", device, "-o", "end.dump")["frames"][-1]
    assert last["listings"] > 20
    assert last["contacts"] > 3
    ours = dump(treadle.folder / "end.dump")
    x, v, spin = all_pairs(diameters / 2, x, v, spin, 200, 1e-5)
    assert ours[:, 0:3] == pytest.approx(x, abs=1e-7)
    assert ours[:, 3:6] == pytest.approx(v, abs=2e-4)
    assert ours[:, 6:9] == pytest.approx(spin, abs=0.2)

    # Neither the device nor the number of frames changes a bit.
    words = scenario(treadle, (treadle.folder / "in.data").read_text(), **fields | {"frames": 1})
    treadle(*words, "--device", "cpu", "-o", "again.dump")
    assert np.array_equal(dump(treadle.folder / "again.dump"), ours)


def test_a_block_is_the_same_along_each_axis(treadle):
    """The grid's order follows the shape of the crowd, and no neighbour may be missed in any."""
    for shape in itertools.permutations([2, 3, 7]):
        x = np.array([*np.ndindex(shape)]) * 0.0099
        text = data_text(np.full(42, 0.01), x, 0 * x, 0 * x)
        words = scenario(treadle, text, material=SOFT, steps=1)
        first = treadle.json(*words, "--device", "cpu")["frames"][0]
        assert first["contacts"] * 42 == pytest.approx(2 * (1 * 3 * 7 + 2 * 2 * 7 + 2 * 3 * 6))


def test_the_formats_agree(treadle):
    block = {"low": [0, 0, 0], "high": [0.02] * 3, "diameter": [0.004, 0.005], "density": 2500}
    fields = {"material": SOFT, "gravity": [0, 0, -9.81], "walls": ["zlo"], "steps": 900}
    outputs = ["a.dump", "a.vtk", "a.data.gz", "a.png"]
    options = [word for name in outputs for word in ("-o", name)]
    treadle(*scenario(treadle, spheres=block, **fields), "--device", "cpu", *options)
    rows = dump(treadle.folder / "a.dump")
    assert rows[:, 12].sum() > 0
    vtk = (treadle.folder / "a.vtk").read_bytes()
    for heading, kind, columns in [
        (b"POINTS 64 double\n", ">f8", slice(0, 3)),
        (b"velocity 3 64 float\n", ">f4", slice(3, 6)),
        (b"force 3 64 float\n", ">f4", slice(9, 12)),
    ]:
        values = np.frombuffer(vtk, kind, 192, vtk.index(heading) + len(heading))
        assert np.array_equal(values.reshape(64, 3), rows[:, columns].astype(kind))
    assert (treadle.folder / "a.png").read_bytes().startswith(b"\x89PNG")
    assert b"64 atoms" in gzip.decompress((treadle.folder / "a.data.gz").read_bytes())
    treadle(*scenario(treadle, spheres="a.data.gz", **fields), "--device", "cpu", "-o", "b*.dump")
    assert dump(treadle.folder / "b000.dump")[:, :9] == pytest.approx(rows[:, :9], rel=1e-6)


def test_a_data_file_may_be_saved_in_other_ways(treadle):
    treadle(*scenario(treadle), "--device", "cpu", "-o", "plain.dump")
    text = "\ufeff" + PAIR.replace("1 1 0.02 2800 -0.01 0 0\n", "").replace(" 0.01 0 0\n", "@")
    text = text.replace("@", "\t1e-2 0 0 0 0 0 # right\n  1 1 .02 2800. -0.01 0 0 0 0 0\n")
    text = text.replace("Atoms # sphere", "0 bonds\n0 0 0 xy xz yz\n\nMasses\n\n1 1\n\nAtoms")
    treadle(*scenario(treadle, text.replace("\n", "\r\n")), "--device", "cpu", "-o", "other.dump")
    assert (treadle.folder / "other.dump").read_text() == (
        treadle.folder / "plain.dump"
    ).read_text()


@pytest.mark.parametrize(
    ("old", "new", "saying"),
    [
        ("2 atoms", "90000000 atoms", "`Atoms` ends after 2 rows"),
        ("2 atoms", "1 atoms", "in.data:12: error: `Atoms` has more rows"),
        ("2 atoms", "2 atoms\n3 bonds", "`3 bonds` is no header line"),
        ("# sphere", "# full", "the atom style is `full`"),
        ("2 1 0.02", "1 1 0.02", "two atoms with the id 1"),
        ("2 1 0.02", "2 1 0,02", "the diameter is `0,02`"),
        ("2 1 0.02", "2 1 0", "must be positive"),
        ("2800 0.01 0 0", "2800 nan 0 0", "the position is `nan`"),
        ("2800 0.01 0 0", "2800 -0.01 0 0", "sphere 1 starts 0.02 deep"),
        ("2 -10 0 0 0 0 0", "3 -10 0 0 0 0 0", "no atom has the id 3"),
        ("2 -10 0 0 0 0 0\n", "2 -1", "expected `id vx vy vz wx wy wz`"),
        ("-1 1 zlo zhi", "", "lacks one of"),
    ],
)
def test_bad_data_is_refused(treadle, old, new, saying):
    words = scenario(treadle, PAIR.replace(old, new))
    treadle.refuses(*words, "--device", "cpu", "-o", "f*.vtk", saying=saying)


@pytest.mark.parametrize(
    ("fields", "saying"),
    [
        ({"time_step": 6e-6}, "that impact lasts 4.03e-05"),
        ({"duration": 1}, "either `duration` or `steps`"),
        ({"walls": [{"point": [0, 0, 0], "normal": [1, 0, 0]}]}, "sphere 1 is on or behind"),
        ({"walls": ["zlo", "zlo"]}, "given twice"),
        ({"material": GLASS | {"restitution": 1.5}}, "material.restitution"),
        ({"material": GLASS | {"youngs_modulus": 1e4}}, "too soft"),
        ({"gravty": [0, 0, -1]}, "gravty"),
    ],
)
def test_an_impossible_scenario_is_refused(treadle, fields, saying):
    treadle.refuses(*scenario(treadle, **fields), "--device", "cpu", "-o", "a.vtk", saying=saying)


def test_a_step_that_only_the_run_shows_to_be_unstable_is_refused(treadle):
    at_rest = PAIR[: PAIR.index("Velocities")].replace(" 0.01 0 0", " 0.009 0 0")
    words = scenario(treadle, at_rest, time_step=2e-5)
    treadle.refuses(*words, "--device", "cpu", "-o", "a.vtk", saying="unstable at step 0")


def test_an_output_cannot_replace_the_input(treadle):
    treadle.refuses(*scenario(treadle), "-o", "in.data", saying="would replace the input")
