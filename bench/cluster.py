"""Ranks alone, threads alone and their hybrid, on every core. Fails if a target is missed."""

import json
import math
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from results import Result, output, parser_for, report

ROUNDS = 2
CORES = len(os.sched_getaffinity(0))
HYBRID_RANKS = max(each for each in range(1, math.isqrt(CORES) + 1) if CORES % each == 0)

# By name: the ranks, and the threads of each.
LAYOUTS = {
    "one core": (1, 1),
    "threads alone": (1, CORES),
    "ranks alone": (CORES, 1),
    "the hybrid": (HYBRID_RANKS, CORES // HYBRID_RANKS),
}


def run(treadle: Path, layout: str, *words: object) -> Any:
    """Under `mpirun`, the threads and their cores are left to the defaults."""
    ranks, threads = LAYOUTS[layout]
    command = [treadle, *words, "--device", "cpu", "--json"]
    if layout in ("one core", "threads alone"):
        return json.loads(output(*command, "--threads", threads))
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", ranks]
    return json.loads(output(*launcher, *command))


def title(work: str, layout: str) -> str:
    ranks, threads = LAYOUTS[layout]
    return f"{work}, {layout} ({ranks} x {threads})"


def photons(treadle: Path, each_core: int, folder: Path) -> Iterator[Result]:
    os.chdir(folder)

    def simulate(layout: str) -> Any:
        count = each_core * math.prod(LAYOUTS[layout])
        return run(treadle, layout, "mcml", "--demo", "--photons", count)["runs"][0]

    rounds = [{layout: simulate(layout) for layout in LAYOUTS} for _ in range(ROUNDS)]
    rates = {
        layout: max(each[layout]["photons_per_second"] for each in rounds) for layout in LAYOUTS
    }
    for layout, rate in rates.items():
        figure = f"{rate / 1e6:.2f} million a second"
        if layout == "one core":
            yield Result(title("Photons", layout), figure)
            continue
        for field in ("diffuse", "absorbed", "transmitted", "absorbed_by_layer"):
            if rounds[0][layout][field] != rounds[0]["threads alone"][field]:
                raise ValueError(f"{layout} gives another {field} than threads alone")
        efficiency = rate / (CORES * rates["one core"])
        figure += f", efficiency {efficiency:.2f}"
        yield Result(title("Photons", layout), figure, "0.9", efficiency >= 0.9)
    # Cores that share a clock or are threads of one core fall short by themselves.
    with ThreadPoolExecutor(CORES) as pool:
        apart = sum(each["photons_per_second"] for each in pool.map(simulate, ["one core"] * CORES))
    figure = (
        f"{apart / 1e6:.2f} million a second, efficiency {apart / CORES / rates['one core']:.2f}"
    )
    yield Result(f"Photons, {CORES} processes that share nothing", figure)


def write_diffusion(path: Path, side: int) -> None:
    """An implicit step of the heat equation on a square."""
    n = side * side
    with path.open("w") as file:
        file.write("%%MatrixMarket matrix coordinate real symmetric\n")
        file.write(f"{n} {n} {3 * n - 2 * side}\n")
        for i in range(1, n + 1):
            file.write(f"{i} {i - side} -1\n" if i > side else "")
            file.write(f"{i} {i - 1} -1\n" if (i - 1) % side else "")
            file.write(f"{i} {i} 4.125\n")


def jacobi(treadle: Path, side: int, folder: Path) -> Iterator[Result]:
    matrix, solution = folder / "heat.mtx", folder / "x.npy"
    write_diffusion(matrix, side)
    alone = None
    for layout in LAYOUTS:
        words = ["solve", matrix, "--method", "jacobi", "-o", solution]
        reports = [run(treadle, layout, *words) for _ in range(ROUNDS if alone else 1)]
        x = np.pad(np.load(solution).reshape(side, side), 1)
        image = 4.125 * x[1:-1, 1:-1] - x[:-2, 1:-1] - x[2:, 1:-1] - x[1:-1, :-2] - x[1:-1, 2:]
        if not np.linalg.norm(1 - image) / side <= 1.001e-8:
            raise ValueError(f"{layout} does not solve the system")
        each = min(one["seconds"] / one["iterations"] for one in reports)
        alone = alone or each
        figure = f"{each * 1e3:.3f} ms an iteration, {alone / each:.1f} times one core"
        yield Result(title(f"Jacobi on {side}² points", layout), figure)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--quick", action="store_true", help="small sizes, to try it out")
    options = parser.parse_args()
    each_core, side = (20_000, 60) if options.quick else (1_000_000, 1000)
    return report(
        partial(photons, options.treadle, each_core), partial(jacobi, options.treadle, side)
    )


if __name__ == "__main__":
    sys.exit(main())
