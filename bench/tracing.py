"""The accuracy and the cost of `treadle profile -- PROGRAM`. Fails if a target is missed."""

import csv
import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from results import PROGRAMS, Result, agreement, memory_growth, output, overhead, parser_for, report

ROUNDS = 5


class Program:
    """One that prints its own figures as JSON."""

    def __init__(self, treadle: Path, path: Path, *compiler: object) -> None:
        self.treadle, self.path = treadle, path
        output(*compiler, "-O2", "-o", path)

    def alone(self, *words: object) -> Any:
        return json.loads(output(self.path, *words))

    def profiled(self, *words: object) -> Any:
        reports = ["--report", f"{self.path}.json", "--report", f"{self.path}.html"]
        return json.loads(output(self.treadle, "profile", *reports, "--", self.path, *words))

    def timed_kernel(self) -> Any:
        """The site of the last profile."""
        profile = json.loads(Path(f"{self.path}.json").read_text())
        sites = profile["sites"]
        for site in sites:
            if site["name"] == "chain" and sites[site["parent"]]["name"] == "timed":
                return site
        raise RuntimeError(f"the profile lacks the kernel: {profile['notes']}")


def region_costs(treadle: Path, folder: Path) -> Iterator[Result]:
    program = Program(treadle, folder / "regions", treadle, "cc", "g++", PROGRAMS / "regions.cc")
    for name, run in (("not profiled", program.alone), ("profiled", program.profiled)):
        seconds = min(run()["region"] for _ in range(ROUNDS))
        yield Result(f"An empty region, {name}", f"{seconds * 1e9:.1f} ns")


def against_events(marked: Program, steps: int) -> Result:
    count = 500
    between_events = marked.alone(count, steps, "events")["events"] / count
    marked.profiled(count, steps)
    seconds = marked.timed_kernel()["device_seconds"] / count
    return agreement("A kernel, against CUDA events", seconds, between_events)


def overheads(plain: Program, marked: Program, steps: int) -> Iterator[Result]:
    runs = (plain.alone, marked.alone, marked.profiled)
    rounds = [[run(10_000, steps)["loop"] for run in runs] for _ in range(ROUNDS)]
    base, alone, profiled = (min(times) for times in zip(*rounds, strict=True))
    for name, seconds, bound in (("not profiled", alone, 0.005), ("profiled", profiled, 0.02)):
        yield overhead(f"Overhead at {base * 100:.0f} µs a kernel, {name}", seconds, base, bound)


def million_launches(marked: Program) -> Iterator[Result]:
    count = 1_000_000
    alone, fewer = marked.alone(count, 1), marked.profiled(count // 10, 1)
    profiled = marked.profiled(count, 1)
    calls = marked.timed_kernel()["calls"]
    yield Result("A million launches: recorded", str(calls), "all", calls == count)
    added = (profiled["loop"] - alone["loop"]) / count
    yield Result("A million launches: time added to each", f"{added * 1e6:.2f} µs")
    yield Result(
        "A million launches: memory added", f"{(profiled['bytes'] - alone['bytes']) / 1e6:.0f} MB"
    )
    yield memory_growth(profiled["bytes"], fewer["bytes"])
    page = Path(f"{marked.path}.html").stat().st_size
    yield Result("A million launches: the page", f"{page / 1e6:.1f} MB")


def against_nsight(marked: Program, steps: int) -> Iterator[Result]:
    """The program launches the kernel once outside the region, and three times inside."""
    if shutil.which("ncu") is None:
        yield Result("`ncu --nvtx`", "unmeasured: ncu is not installed")
        return
    options = "--nvtx --nvtx-include timed/ --clock-control none --cache-control none --csv"
    options += " --print-units base --metrics gpu__time_duration.sum"
    lines = output("ncu", *options.split(), marked.path, 3, steps).splitlines()
    rows = list(csv.DictReader(line for line in lines if line.startswith('"')))
    yield Result(
        "Launches that `ncu --nvtx` finds in the region", str(len(rows)), "3", len(rows) == 3
    )
    if rows:
        theirs = min(float(row["Metric Value"].replace(",", "")) for row in rows) / 1e9
        marked.profiled(3, steps)
        ours = marked.timed_kernel()["device_seconds"] / 3
        yield agreement("A kernel, against Nsight Compute", ours, theirs)


def on_gpu(treadle: Path, folder: Path) -> Iterator[Result]:
    if shutil.which("nvcc") is None or shutil.which("nvidia-smi") is None:
        yield Result("CUDA programs", "unmeasured: this needs nvcc and an NVIDIA GPU")
        return
    yield Result("GPU", output("nvidia-smi", "-L").split(" (")[0])
    nvcc = ["nvcc", "-w", "-arch=native", PROGRAMS / "launches.cu"]
    plain = Program(treadle, folder / "plain", *nvcc)
    marked = Program(treadle, folder / "marked", treadle, "cc", *nvcc)
    step_seconds = plain.alone(100, 1_000_000)["loop"] / 1e8
    steps = round(100e-6 / step_seconds)
    yield against_events(marked, steps)
    yield against_events(marked, 10 * steps)
    yield from overheads(plain, marked, steps)
    yield from million_launches(marked)
    yield from against_nsight(marked, 10 * steps)


def main() -> int:
    treadle = parser_for(__doc__).parse_args().treadle
    return report(partial(region_costs, treadle), partial(on_gpu, treadle))


if __name__ == "__main__":
    sys.exit(main())
