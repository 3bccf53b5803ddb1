"""Light transport in five-layer skin: `treadle mcml` beside MCML and GPU-MCML."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from measure import (
    BENCH,
    Benchmark,
    Settings,
    Words,
    attempt,
    cpu_label,
    executable,
    hardware,
    in_turns,
    require_close,
    require_device,
    run,
    timed_run,
)
from table import Figure, Row, Unit

RATE = Unit("M photons/s", 1e6, is_rate=True)
MEGABYTES = Unit("MB", 1e6)

# Specular and diffuse reflectance, absorption and transmittance, from MCML 1.2.2 with xoshiro256++
# in place of its own generator.
TOTALS = np.array([0.04, 0.24087, 0.69765, 0.021487])
TOTALS_PHOTONS = 10**7
# MCML's own generator is biased on this model, by 0.001 in diffuse reflectance.
STOCK_BIAS = 0.001


def check_totals(totals: Sequence[float], photons: int, bias: float = 0) -> None:
    # A photon's share of a total lies between 0 and 1, which bounds the variance.
    error = np.sqrt(TOTALS * (1 - TOTALS) * (1 / photons + 1 / TOTALS_PHOTONS))
    require_close(np.array(totals), TOTALS, 5 * error + bias)


def write_input(settings: Settings, counts: Sequence[int]) -> tuple[Path, Path]:
    """The model with one run for each count of photons, and the output of the last run."""
    lines = (line.split("#")[0].strip() for line in (BENCH / "skin5.mci").read_text().splitlines())
    version, _runs, _output, _photons, *model = filter(None, lines)
    text = [version, str(len(counts))]
    for index, count in enumerate(counts):
        output = settings.scratch / f"skin{index}.mco"
        output.unlink(missing_ok=True)
        text += [f"{output.name} A", str(count), *model]
    path = settings.scratch / "skin.mci"
    path.write_text("\n".join(text) + "\n")
    return path, output


def totals_in(output: Path) -> list[float]:
    lines = output.read_text().split("\nRAT")[1].splitlines()[1:5]
    return [float(line.split()[0]) for line in lines]


def simulate(
    settings: Settings, device: str, threads: int, counts: Sequence[int], prefix: Words = ()
) -> tuple[float, list[str]]:
    """The best rate of the runs, and the lines printed after Treadle's own."""
    require_device(settings, device)
    path, output = write_input(settings, counts)
    options = ["--json", "--device", device, *(["--threads", threads] if threads else [])]
    command = [*prefix, settings.binaries / "treadle", "mcml", path, *options]
    report, *rest = run(settings, command).splitlines()
    check_totals(totals_in(output), counts[-1])
    return max(each["photons_per_second"] for each in json.loads(report)["runs"]), rest


def photon_count(settings: Settings, device: str) -> int:
    is_gpu = device != "cpu" and hardware(settings, "cuda")
    return (10**8 if is_gpu else 2 * 10**6) // (20 if settings.is_quick else 1)


@cache
def treadle_rate(settings: Settings, device: str) -> Figure:
    return attempt(lambda: simulate(settings, device, 0, [photon_count(settings, device)] * 3)[0])


def stock_rate(settings: Settings) -> float:
    program = executable(settings.mcml, "--mcml")
    photons = photon_count(settings, "cpu") // 10
    # It reports only whole seconds. A run of one photon shows what starting and writing cost.
    overhead, _ = timed_run(settings, [program, write_input(settings, [1])[0]])
    path, output = write_input(settings, [photons])
    seconds = min(timed_run(settings, [program, path])[0] for _ in range(3))
    check_totals(totals_in(output), photons, STOCK_BIAS)
    return photons / (seconds - overhead)


def gpu_mcml_rate(settings: Settings) -> float:
    program = executable(settings.gpu_mcml, "--gpu-mcml")
    photons = photon_count(settings, "cuda")
    # Its first run's time includes making the CUDA context, which Treadle's does not.
    path, output = write_input(settings, [photons // 10, *[photons] * 3])
    # It looks for its table of primes under the current folder.
    for beside in (program.parent / "executable", program.parent / "safeprimes_base32.txt"):
        (settings.scratch / beside.name).symlink_to(beside)
    report = run(settings, [program, path])
    check_totals(totals_in(output), photons)
    milliseconds = re.findall(r"Simulation time: *([\d.]+) ms", report)[1:]
    return photons / (min(map(float, milliseconds)) / 1000)


def on_cuda(settings: Settings) -> Iterator[Row]:
    rate = treadle_rate(settings, "cuda")
    peers = {"GPU-MCML": attempt(gpu_mcml_rate, settings)}
    yield Row("skin", "cuda", RATE, rate, peers, least_ratio=1, bound=700e6)


def on_opencl(settings: Settings) -> Iterator[Row]:
    peers = {"Treadle on cuda": treadle_rate(settings, "cuda")}
    yield Row("skin", "opencl", RATE, treadle_rate(settings, "opencl"), peers, least_ratio=0.7)


def on_cpu(settings: Settings) -> Iterator[Row]:
    def rate(threads: int) -> float:
        return simulate(settings, "cpu", threads, [photon_count(settings, "cpu")])[0]

    rounds = 1 if settings.is_quick else 12
    turns = {"one": lambda: rate(1), "two": lambda: rate(2)}
    one, two = in_turns(turns, rounds, is_rate=True).values()
    stock = {"MCML 1.2.2": attempt(stock_rate, settings)}
    yield Row("skin", cpu_label(1), RATE, one, stock, least_ratio=10)
    yield Row("skin", cpu_label(2), RATE, two, {"Treadle on 1 thread": one}, least_ratio=1.8)


def peak_bytes(settings: Settings, photons: int) -> float:
    # A child's peak counts its parent's size at the fork, so a small parent stands between.
    watcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    simulate(settings, "cpu", 0, [1000])  # fills the cache, or the peak would be the C++ compiler's
    _, (kibibytes,) = simulate(settings, "cpu", 0, [photons], [sys.executable, "-S", "-c", watcher])
    return int(kibibytes) * 1024.0


def memory(settings: Settings) -> Iterator[Row]:
    for photons in (10**4, 10**6) if settings.is_quick else (10**5, 10**7):
        peak = attempt(peak_bytes, settings, photons)
        work = f"peak memory of skin, {photons:,} photons"
        yield Row(work, "cpu, every core", MEGABYTES, peak, bound=200e6)


BENCHMARKS = [
    Benchmark("skin", "cuda", on_cuda),
    Benchmark("skin", "opencl", on_opencl),
    Benchmark("skin", "cpu", on_cpu),
    Benchmark("memory", "cpu", memory),
]
