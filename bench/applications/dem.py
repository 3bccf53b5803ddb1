"""A settled bed of spheres with friction, beside serial C++ and LAMMPS."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from measure import (
    Array,
    Benchmark,
    Settings,
    attempt,
    cpu_label,
    executable,
    require_close,
    require_device,
    run,
)
from table import Row, Unit

from applications._rows import GPU_RATIO, SERIAL, time_peer

RATE = Unit("M particle-steps/s", 1e6, is_rate=True)
YOUNG, POISSON, RESTITUTION, FRICTION, GRAVITY = 1e6, 0.3, 0.3, 0.5, -9.81
DIAMETER, SIDE, HEIGHT, TIME_STEP, SKIN = 0.005, 0.05, 0.1, 2e-5, 0.0008
NORMAL_MODULUS = 2 * YOUNG / (3 * (1 - POISSON**2))
SHEAR_MODULUS = 2 * YOUNG / ((2 - POISSON) * (1 + POISSON))
DAMPING = -math.sqrt(5) * math.log(RESTITUTION) / math.hypot(math.log(RESTITUTION), math.pi)
COMPARED_STEPS = 200


def simulate(
    settings: Settings, device: str, friction: float, output: str, **fields: object
) -> Any:
    material = {"youngs_modulus": YOUNG, "poissons_ratio": POISSON, "restitution": RESTITUTION}
    scenario = {
        "material": material | {"friction": friction},
        "walls": ["xlo", "xhi", "ylo", "yhi", "zlo"],
        "gravity": [0, 0, GRAVITY],
        "skin": SKIN,
        "frames": 1,
    }
    (settings.scratch / "bed.json").write_text(json.dumps(scenario | fields))
    options = ["--device", device, "--threads", 1, "--json", *(["-o", output] if output else [])]
    report = run(settings, [settings.binaries / "treadle", "dem", "bed.json", *options])
    return json.loads(report)["frames"]


@cache
def settled_tile(settings: Settings, device: str) -> Array:
    """Rows of diameter, density and position. It has no friction, and so no history to lose."""
    block = {"low": [0, 0, 0], "high": [SIDE, SIDE, HEIGHT], "density": 2500}
    spheres = block | {"diameter": [0.8 * DIAMETER, DIAMETER]}
    simulate(settings, device, 0, "tile.data", spheres=spheres, duration=0.6, time_step=4e-5)
    rows = (settings.scratch / "tile.data").read_text().split("# sphere")[1].split("Velocities")[0]
    return np.array(rows.split(), float).reshape(-1, 7)[:, 2:]


@dataclass(frozen=True)
class Bed:
    """A square of copies of the tile, each the mirror image of its neighbours."""

    settings: Settings
    device: str
    copies: int

    def spheres(self) -> Array:
        tile = settled_tile(self.settings, self.device)
        parts = []
        for place in np.ndindex(self.copies, self.copies):
            part = tile.copy()
            for column, k in enumerate(place, 2):
                part[:, column] = k * SIDE + (SIDE - tile[:, column] if k % 2 else tile[:, column])
            parts.append(part)
        return np.concatenate(parts)

    def data_file(self) -> str:
        path = self.settings.scratch / f"bed-{self.device}-{self.copies}.data"
        if not path.exists():
            spheres, side = self.spheres(), self.copies * SIDE
            box = f"0 {side} xlo xhi\n0 {side} ylo yhi\n0 {HEIGHT} zlo zhi"
            rows = np.column_stack([np.arange(len(spheres)) + 1, spheres])
            path.write_text(
                f"a bed\n\n{len(spheres)} atoms\n1 atom types\n{box}\n\nAtoms # sphere\n\n"
                + ("%d 1 %.12g %g %.12g %.12g %.12g\n" * len(rows)) % tuple(rows.ravel().tolist())
            )
        return path.name

    def treadle(self, steps: int, output: str = "") -> float:
        require_device(self.settings, self.device)
        fields = {"spheres": self.data_file(), "steps": steps, "time_step": TIME_STEP}
        first, last = simulate(self.settings, self.device, FRICTION, output, **fields)
        count = len(self.spheres())
        # The mean sphere is slower than it would be after a fall of a thousandth of its diameter.
        if last["contacts"] < 4 or last["kinetic_energy"] > count * 1.2e-4 * 9.81 * DIAMETER / 1e3:
            raise ValueError(f"the bed is not settled: {last}")
        clock = "processor_seconds" if self.device == "cpu" else "seconds"
        return count * steps / float(last[clock] - first[clock])

    def require_like_treadle(self, positions: Array, tolerance: float) -> None:
        """The tolerance is a share of how far Treadle's sphere that moved most has gone."""
        path = self.settings.scratch / f"bed-{self.device}.dump"
        if not path.exists():
            self.treadle(COMPARED_STEPS, path.name)
        ours = np.loadtxt(path, skiprows=9, usecols=(3, 4, 5))
        require_close(positions, ours, tolerance * np.abs(ours - self.spheres()[:, 2:]).max())

    def serial(self) -> float:
        spheres, far = self.spheres(), -self.copies * SIDE
        planes = [[1, 0, 0, 0], [-1, 0, 0, far], [0, 1, 0, 0], [0, -1, 0, far], [0, 0, 1, 0]]
        walls = np.column_stack([np.array(planes), np.full(len(planes), FRICTION)])
        model = [TIME_STEP, SKIN, GRAVITY, NORMAL_MODULUS, SHEAR_MODULUS, DAMPING, FRICTION]
        positions, seconds = np.empty((len(spheres), 3)), np.empty(1)
        peer = partial(time_peer, self.settings, "dem.cpp", "dem", positions, seconds, calls=1)
        peer(spheres, len(spheres), walls, len(walls), np.array(model), COMPARED_STEPS)
        self.require_like_treadle(positions, 0.02)
        return len(spheres) * COMPARED_STEPS / float(seconds[0])

    def lammps(self) -> float:
        """Its quickest style with Hertz's law and history. The damping has another law, and is
        matched at a typical overlap."""
        program = executable(self.settings.lammps, "--lammps")
        damping = DAMPING * math.sqrt(NORMAL_MODULUS / 6e-5 / math.sqrt(1.1e-3 * 3e-5))
        law = f"{NORMAL_MODULUS} {SHEAR_MODULUS} {damping} {damping} {FRICTION} 1"
        wall, side = f"all wall/gran hertz/history {law}", self.copies * SIDE
        script = f"""units si
            atom_style sphere
            boundary f f f
            comm_modify vel yes
            read_data {self.data_file()}
            neighbor {SKIN} bin
            neigh_modify delay 0
            pair_style gran/hertz/history {law}
            pair_coeff * *
            fix 1 all nve/sphere
            fix 2 all gravity {-GRAVITY} vector 0 0 -1
            fix 3 {wall} xplane 0 {side}
            fix 4 {wall} yplane 0 {side}
            fix 5 {wall} zplane 0 NULL
            timestep {TIME_STEP}
            run {COMPARED_STEPS}
            write_dump all custom lammps.dump x y z modify sort id format float %.12g
        """
        (self.settings.scratch / "bed.in").write_text(script)
        log = run(self.settings, [program, "-in", "bed.in", "-log", "none"], OMP_NUM_THREADS=1)
        self.require_like_treadle(
            np.loadtxt(self.settings.scratch / "lammps.dump", skiprows=9), 0.5
        )
        ((seconds, share),) = re.findall(r"Loop time of (\S+).*?(\S+)% CPU use", log, re.DOTALL)
        return len(self.spheres()) * COMPARED_STEPS / (float(seconds) * float(share) / 100)

    def title(self) -> str:
        return f"`dem`, a settled bed of {2000 * self.copies**2:,} spheres"


def on_cpu(settings: Settings) -> Iterator[Row]:
    bed = Bed(settings, "cpu", 1 if settings.is_quick else 4)
    rate = attempt(bed.treadle, COMPARED_STEPS, "bed-cpu.dump")
    row = partial(Row, bed.title(), cpu_label(1), RATE, rate)
    yield row({SERIAL: attempt(bed.serial)}, 2)
    yield row({"LAMMPS": attempt(bed.lammps)})
    if not settings.is_quick:
        large = Bed(settings, "cpu", 12)
        yield Row(large.title(), cpu_label(1), RATE, attempt(large.treadle, 100))


def on_gpu(settings: Settings) -> Iterator[Row]:
    small = Bed(settings, "cuda", 1 if settings.is_quick else 4)
    serial = {f"{SERIAL} (on {2000 * small.copies**2:,})": attempt(small.serial)}
    for copies in (2, 3) if settings.is_quick else (12, 23):
        bed = Bed(settings, "cuda", copies)
        yield Row(bed.title(), "cuda", RATE, attempt(bed.treadle, 2000), serial, GPU_RATIO, 1e9)


BENCHMARKS = [Benchmark("dem", "cuda", on_gpu), Benchmark("dem", "cpu", on_cpu)]
