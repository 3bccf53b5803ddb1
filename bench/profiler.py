"""The accuracy, cost and findings of `treadle profile FILE.tdl`. Fails if a target is missed."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from results import (
    BENCH,
    PROGRAMS,
    Result,
    agreement,
    memory_growth,
    output,
    overhead,
    parser_for,
    report,
)

FAULTS = BENCH.parent / "examples/faults.tdl"
SMALL = PROGRAMS / "small.tdl"
ROUNDS = 30
# Each kind of finding, the function that has it, and its cure.
PLANTED = [
    ("transfer", "round_trips", "stays_on_device"),
    ("launches", "many_launches", "one_launch"),
    ("stride", "signals_in_rows", "signals_in_columns"),
    ("divergence", "scattered_work", "packed_work"),
    ("contention", "one_counter", "running_total"),
]


@dataclass(frozen=True)
class Runner:
    treadle: Path
    options: list[str]

    def profile(self, *words: object) -> Any:
        return json.loads(output(self.treadle, "profile", *words, *self.options, "--json"))

    def unprofiled_seconds(self, *words: object) -> float:
        timer = self.treadle.with_name("time_call")
        return float(json.loads(output(timer, *words, *self.options, "--calls", 1))["best"])

    def peak_bytes(self, *words: object) -> int:
        command = [str(word) for word in (self.treadle, "profile", *words, *self.options)]
        quiet = [(os.POSIX_SPAWN_OPEN, sys.stdout.fileno(), os.devnull, os.O_WRONLY, 0)]
        child = os.posix_spawn(self.treadle, command, os.environ, file_actions=quiet)
        _, status, usage = os.wait4(child, 0)
        if status != 0:
            raise RuntimeError(f"{' '.join(command)} failed")
        return usage.ru_maxrss * 1024


def busiest(profile: Any, kind: str) -> Any:
    sites = (site for site in profile["sites"] if site["kind"] == kind)
    return max(sites, key=lambda site: (site["calls"], site["host_seconds"]))


def kernel_times(runner: Runner, _: Path) -> Iterator[Result]:
    def call(count: int, steps: int) -> list[object]:
        return [SMALL, "busy", f"count={count}", f"steps={steps}"]

    def profiled(count: int) -> tuple[float, float]:
        profile = runner.profile(*call(count, steps), "--count", "none")
        function = next(site for site in profile["sites"] if site["name"] == "busy")
        whole = function["host_seconds"] - function["totals"]["compile_seconds"]
        return whole, busiest(profile, "kernel")["device_seconds"]

    count, steps = 1000, 2000
    # A launch has a fixed cost too, so one scaling of the steps would fall short of 100 µs.
    for _scaling in range(6):
        seconds = min(runner.unprofiled_seconds(*call(count, steps)) for _ in range(8)) / count
        steps = round(steps * 100e-6 / seconds)
    rounds = [
        (runner.unprofiled_seconds(*call(count, steps)), *profiled(count + 1), *profiled(1))
        for _ in range(ROUNDS)
    ]
    best = (min(times) / count for times in zip(*rounds, strict=True))
    alone, whole, kernels, whole_of_first, first = best
    # The unprofiled call is warm, so the cost of a process's first launch is taken off.
    yield agreement("A kernel, against the clock around an unprofiled loop", kernels - first, alone)
    yield overhead(
        f"Overhead at {alone * 1e6:.0f} µs a kernel", whole - whole_of_first, alone, 0.02
    )


def million_launches(runner: Runner, folder: Path) -> Iterator[Result]:
    count, saved = 1_000_000, folder / "many.json"
    call = [SMALL, "launches", "--count", "none", "--report", saved]
    alone = runner.unprofiled_seconds(SMALL, "launches", f"count={count}")
    # The first run fills the cache, or the peak would be the C++ compiler's.
    _, tenth, million = (runner.peak_bytes(*call, f"count={n}") for n in (1, count // 10, count))
    profile = json.loads(saved.read_text())
    calls = busiest(profile, "kernel")["calls"]
    yield Result("A million launches: recorded", str(calls), "all", calls == count)
    added = (busiest(profile, "sequence")["host_seconds"] - alone) / count
    yield Result("A million launches: time added to each", f"{added * 1e6:.2f} µs")
    yield memory_growth(million, tenth)


def findings(runner: Runner, _: Path) -> Iterator[Result]:
    os.environ["TREADLE_NO_SHARING"] = "1"  # or PoCL would make no transfers
    for kind, faulty, cured in PLANTED:
        profile = runner.profile(FAULTS, faulty)
        first = [each["kind"] for each in profile["findings"]][:1]
        left = [each["kind"] for each in runner.profile(FAULTS, cured)["findings"]]
        what = f"First finding in `{faulty}`; all in `{cured}`"
        figure = "; ".join(", ".join(kinds) or "none" for kinds in (first, left))
        device = profile["device"]
        if kind == "transfer" and device.startswith("cpu"):
            yield Result(what, f"{figure} (a CPU makes no transfers)")
        elif kind == "divergence" and device.startswith("opencl"):
            yield Result(what, f"{figure} (OpenCL counts no lanes)")
        else:
            yield Result(what, figure, f"{kind}; not that", first == [kind] and kind not in left)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--device", default="cpu", help="as for `treadle run` (default: cpu)")
    parser.add_argument("--threads", help="CPU threads (default: every core)")
    given = parser.parse_args()
    threads = ["--threads", given.threads] if given.threads else []
    runner = Runner(given.treadle, ["--device", given.device, *threads])
    return report(*(partial(each, runner) for each in (kernel_times, million_launches, findings)))


if __name__ == "__main__":
    sys.exit(main())
