"""`treadle gpr` against closed forms: dipoles, a half space, a cylinder and a sphere."""

import csv
import os
import subprocess

import numpy as np
import pytest
from scipy.constants import c, epsilon_0, mu_0
from scipy.special import h2vp, hankel2, jv, jvp

SECTION = """#domain: 1.2 0.9 0.01
#dx_dy_dz: 0.01 0.01 0.01
#time_window: 8e-9
#waveform: ricker 1 700e6 pulse
#hertzian_dipole: z 0.4 0.7 0 pulse
#rx: 0.6 0.7 0 near Ez
"""
CUBE = """#domain: 0.4 0.4 0.4
#dx_dy_dz: 0.01 0.01 0.01
#time_window: 3.5e-9
#waveform: ricker 1 1e9 pulse
"""


def run(treadle, model, *options, device="cpu"):
    """The times, and the samples as [channels, steps, traces]."""
    (treadle.folder / "m.in").write_text(model, newline="")
    report = treadle.json("gpr", "m.in", "--device", device, "--threads", 1, *options)
    return np.arange(report["steps"]) * report["time_step"], np.array(report["samples"])


def ricker(times, frequency):
    square = (np.pi * (frequency * times - np.sqrt(2))) ** 2
    return (1 - 2 * square) * np.exp(-square)


def response(times, frequency, transfer):
    """To a Ricker current, of a system whose gain is `transfer(omega)` for exp(i omega t)."""
    count = 8 * len(times)
    omega = 2 * np.pi * np.fft.rfftfreq(count, times[1])
    spectrum = np.fft.rfft(ricker(np.arange(count) * times[1], frequency))
    band = (omega > 0) & (omega < 2 * np.pi * 4 * frequency)
    spectrum[band] *= transfer(omega[band])
    return np.fft.irfft(spectrum * band, count)[: len(times)]


def error(found, exact):
    return np.abs(found - exact).max() / np.abs(exact).max()


def line_field(omega, distance, permittivity=1, permeability=1):
    wave = omega / c * np.sqrt(permittivity) * np.sqrt(permeability)
    return -omega * mu_0 * permeability / 4 * hankel2(0, wave * distance)


def dipole_fields(omega, offset, axis):
    """E and H, in a vacuum, of a current of 1 A over 1 m."""
    r, moment = np.linalg.norm(offset), np.eye(3)[axis]
    unit, k = np.array(offset) / r, omega[:, None] / c
    wave, radial = np.exp(-1j * k * r) / (4 * np.pi * r), unit * (unit @ moment)
    electric = k**2 * (moment - radial) + (3 * radial - moment) * (1 / r**2 + 1j * k / r)
    magnetic = np.cross(moment, unit) * (1j * k + 1 / r)
    return np.hstack([electric / (1j * k * c * epsilon_0), magnetic]) * wave


def yee(component):
    """Where gprMax has a component in its cell."""
    return ((np.arange(3) == component % 3) == (component < 3)) / 2


def test_the_dipole(treadle, device):
    model = CUBE + "#hertzian_dipole: y 0.16 0.17 0.16 pulse\n#rx: 0.24 0.23 0.25\n"
    times, samples = run(treadle, model, device=device)
    for component in (0, 1, 2, 3, 5):
        offset = (np.array([8, 6, 9]) + yee(component) - yee(1)) * 0.01
        exact = response(times, 1e9, lambda w: dipole_fields(w, offset, 1)[:, component])  # noqa: B023
        assert error(samples[component, :, 0], 0.01 * exact) < 0.02


def test_a_magnetic_dipole_on_other_cells(treadle):
    model = CUBE + "#magnetic_dipole: x 0.16 0.17 0.16 pulse\n#rx: 0.24 0.23 0.25 r Hx\n"
    times, samples = run(treadle, model, "--cell", 0.017)
    exact = response(times, 1e9, lambda w: dipole_fields(w, [0.08, 0.06, 0.09], 0)[:, 0])
    assert error(samples[0, :, 0], exact * epsilon_0 / mu_0) < 0.02


@pytest.mark.parametrize(("material", "exact"), [("sand", -0.4202), ("pec", -1)])
def test_the_reflection_from_a_half_space(treadle, material, exact):
    air = SECTION.replace("0.6 0.7 0 near", "0.4 0.6 0 near")
    ground = f"#material: 6 0 1 0 sand\n#box: 0 0 0 1.2 0.2 0.01 {material}\n"
    times, direct = run(treadle, air, "--cell", 0.005)
    echo = (run(treadle, air + ground, "--cell", 0.005)[1] - direct).ravel()
    image = response(times, 700e6, lambda w: line_field(w, 0.9))
    assert echo @ image / (image @ image) == pytest.approx(exact, 0.01)


def test_a_lossy_magnetic_medium(treadle, device):
    soil = "#material: 2.5 0.01 1.5 300 soil\n#box: 0 0 0 1.2 0.9 0.01 soil\n"
    times, samples = run(treadle, SECTION + soil, device=device)

    def transfer(w):
        return line_field(w, 0.2, 2.5 + 0.01 / (1j * w * epsilon_0), 1.5 + 300 / (1j * w * mu_0))

    assert error(samples.ravel(), response(times, 700e6, transfer)) < 0.01


def cylinder_echo(omega, index, radius, source, receiver):
    """Mie's series. The antennas are complex numbers, from the axis."""
    n, k = np.arange(-25, 26)[:, None], omega / c
    x, slope = k * radius, index * jvp(n, index * k * radius) / jv(n, index * k * radius)
    share = (slope * jv(n, x) - jvp(n, x)) / (h2vp(n, x) - slope * hankel2(n, x))
    terms = share * hankel2(n, k * abs(source)) * hankel2(n, k * abs(receiver))
    return -omega * mu_0 / 4 * np.sum(terms * np.cos(n * np.angle(source / receiver)), axis=0)


def test_the_b_scan_of_a_cylinder(treadle):
    steps = "#src_steps: 0.15 0 0\n#rx_steps: 0.1 -0.05 0\n"
    pipe = "#material: 4 0 1 0 pipe\n#cylinder: 0.7 0.3 0 0.7 0.3 0.01 0.08 pipe\n"
    times, direct = run(treadle, SECTION + steps, "-n", 3)
    echoes = run(treadle, SECTION + steps + pipe, "-n", 3, "--plot", "b.png")[1] - direct
    for trace in range(3):
        ends = (-0.3 + 0.4j + 0.15 * trace, -0.1 + 0.4j + (0.1 - 0.05j) * trace)
        exact = response(times, 700e6, lambda w: cylinder_echo(w, 2, 0.08, *ends))  # noqa: B023
        assert error(echoes[0, :, trace], exact) < 0.03
    assert (treadle.folder / "b.png").read_bytes().startswith(b"\x89PNG")


def test_a_dipole_at_the_centre_of_a_sphere(treadle):
    ball = "#material: 2.25 0 1 0 wax\n#sphere: 0.2 0.2 0.2 0.06 wax\n"
    pair = "#hertzian_dipole: z 0.2 0.2 {0} pulse\n"
    antennas = pair.format(0.19) + pair.format(0.2) + "#rx: 0.29 0.27 0.2 r Ez\n"
    times, samples = run(treadle, CUBE.replace("1e9", "7e8") + ball + antennas)

    def transfer(w, m=1.5):
        x, y = w / c * 0.06, m * w / c * 0.06
        inner, inner_slope = np.sin(y) / y - np.cos(y), np.sin(y) * (1 - y**-2) + np.cos(y) / y
        outer, outer_slope = np.exp(-1j * x) * [1j / x - 1, 1j + 1 / x - 1j / x**2]
        passed = -1j * m / (m * inner * outer_slope - inner_slope * outer)
        return passed * dipole_fields(w, [0.09, 0.07, 0.005], 2)[:, 2]

    assert error(samples.ravel(), 0.02 * response(times, 7e8, transfer)) < 0.03


def test_finite_differences_need_finer_cells(treadle):
    model = SECTION.replace("0.6 0.7 0 near", "1.0 0.2 0 near")

    def error_with(*options):
        times, samples = run(treadle, model, *options)
        exact = response(times, 700e6, lambda w: line_field(w, np.hypot(0.6, 0.5)))
        return error(samples.ravel(), exact)

    assert error_with("--fdtd", "--cell", 0.01) < 0.02 < error_with("--fdtd", "--cell", 0.03)
    assert error_with("--cell", 0.03) < error_with("--fdtd", "--cell", 0.03)


def test_a_cell_takes_under_48_bytes(treadle):
    def peak_bytes(side):
        model = CUBE.replace("0.4", str(side / 100)).replace("3.5e-9", "2")
        antennas = "#hertzian_dipole: z 0.2 0.2 0.2 pulse\n#rx: 0.2 0.2 0.2\n"
        (treadle.folder / "m.in").write_text(model + antennas)
        words = [treadle.binary, "gpr", "m.in", "--device", "cpu", "--threads", "1", "-o", "o.npy"]
        process = subprocess.Popen(words, cwd=treadle.folder)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return 1024 * usage.ru_maxrss

    peak_bytes(48)  # so that the compiler's memory does not count
    assert 24 < (peak_bytes(192) - peak_bytes(128)) / (192**3 - 128**3) < 48


def test_the_outputs_agree(treadle):
    model = SECTION.replace("near Ez", "=a,b Ez Hx") + "#rx_array: 0.5 0.5 0 0.6 0.5 0 0.1 0 0\n"
    times, samples = run(treadle, model)
    treadle("gpr", "m.in", "--device", "cpu", "--threads", 1, "-o", "o.npy", "--plot", "a.png")
    assert np.array_equal(np.load(treadle.folder / "o.npy"), samples.astype(np.float32))
    header, *rows = csv.reader(treadle("gpr", "m.in", "--device", "cpu").splitlines())
    assert header[:4] == ["time", "'=a,b Ez", "'=a,b Hx", "rx2 Ex"] and header[-1] == "rx3 Hz"
    assert np.allclose(np.array(rows, float), np.column_stack([times, *samples]), atol=0)


def test_a_model_as_people_write_it(treadle):
    lines = SECTION.replace("ricker 1", "Ricker\t+1.0").replace("#domain:", "#Domain :").split("\n")
    extras = ["A remark", "## and another", "#geometry_view: 0 0 0 1 1 1 1 1 1 view n"]
    untidy = "\ufeff" + " \r\n".join(lines[::-1] + extras)
    assert np.array_equal(run(treadle, untidy)[1], run(treadle, SECTION)[1])


@pytest.mark.parametrize(
    ("old", "new", "saying"),
    [
        ("#domain: 1.2 0.9 0.01", "", "there is no #domain"),
        ("1.2 0.9", "1,2 0.9", "m.in:1: `#domain`: x is `1,2`, which is not a number"),
        ("1.2 0.9", "1.2 0.2", "the absorbing borders of 10 and 10 cells fill it in y"),
        ("1.2 0.9", "120 0.9", "12000 cells along x, and the most is 4096"),
        ("8e-9", "8.0", "over 2^28 samples"),
        ("700e6", "7e9", "cannot carry the shortest wave"),
        ("ricker", "sinc", "the waveform `sinc` is none of ricker,"),
        ("0 pulse", "0 puls", "there is no #waveform called `puls`"),
        ("0.6 0.7", "0.6 1.7", "m.in:6: `#rx`: y = 1.7 is outside the domain"),
        ("Ez", "Iz", "`Iz` is none of Ex,"),
        ("#rx", " #rx", "gprMax takes an indented line for a comment"),
        ("#rx", "#time_step_stability_factor: 1.1\n#rx", "makes the time step unstable"),
        ("#rx", "#material: 0.5 0 1 0 odd\n#rx", "the permittivity is 0.5, which is not from 1"),
        ("#rx", "#sphere: 0.5 0.5 0 0.1 clay\n#rx", "there is no #material called `clay`"),
        ("#rx", "#box: 0.5 0.5 0 0.51 0.51 0.01 pec\n#rx", "m.in:6: this conductor is too thin"),
        ("#rx", "#fractal_box: 1\n#rx", "`#fractal_box`: this command is not supported"),
        ("#rx", "#python:\n#rx", "Python is not run"),
        ("#rx", "#domain: 1 1 1\n#rx", "it is also on line 1"),
    ],
)
def test_impossible_models(treadle, old, new, saying):
    (treadle.folder / "m.in").write_text(SECTION.replace(old, new))
    treadle.refuses("gpr", "m.in", "-o", "o.csv", saying=saying)


def test_no_solid_vanishes_in_silence(treadle):
    plate = "#box: 0 0.5 0 1.2 0.51 0.01 pec\n#rx: 0.4 0.3 0 behind Ez\n"
    near, behind = run(treadle, SECTION + plate)[1]
    assert abs(behind).max() < 0.02 * abs(near).max()
    treadle.refuses("gpr", "m.in", "--cell", 0.02, saying="m.in:7: this conductor is too thin")
    (treadle.folder / "m.in").write_text(SECTION + "#sphere: 0.5 0.05 0 0.04 pec\n")
    done = treadle.start("gpr", "m.in", "--device", "cpu", "--threads", 1)
    assert "m.in:7: warning: this solid lies in the absorbing borders" in done.stderr


def test_impossible_scans(treadle):
    (treadle.folder / "m.in").write_text(SECTION)
    treadle.refuses("gpr", "m.in", "-n", 5, saying="the traces would all be alike")
    treadle.refuses("gpr", "m.in", "--channel", "far Ez", saying="the first is `near Ez`")
    (treadle.folder / "m.in").write_text(SECTION + "#rx_steps: 0.1 0 0\n")
    treadle.refuses("gpr", "m.in", "-n", 9, saying="m.in:6: by trace 9 its steps take this antenna")
