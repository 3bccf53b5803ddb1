"""HPL's system on one device beside `getrf`, and the three rules of sharing side by side.

Every rate is by HPL's count of operations, and `treadle linpack` fails unless its test passes.
"""

import json
import os
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import (
    PEERS,
    Array,
    Benchmark,
    Settings,
    attempt,
    cpu_label,
    executable,
    hardware,
    package_version,
    require_close,
    require_device,
    run,
)
from table import Row, Unit

from applications._rows import CPU_RATIO, GPU_RATIO, SERIAL, time_peer

GFLOPS = Unit("Gflops", 1e9, is_rate=True)
OF_CUSOLVER = 0.7
SIMULATED = {
    "4 devices of 1000 Gflops": "1000,1000,1000,1000",
    "4 devices, of which one slows to a quarter": "1000,1000,1000,1000:250:250",
}


def flops(n: int) -> float:
    return 2 / 3 * n**3 + 1.5 * n**2


def cpu_order(settings: Settings) -> int:
    return 500 if settings.is_quick else 4000


@cache
def linpack(settings: Settings, *words: object) -> Any:
    command = [settings.binaries / "treadle", "linpack", "--json", *words]
    return json.loads(run(settings, command))["runs"]


def require_same(x: Array, expected: Array) -> None:
    require_close(x, expected, 1e-6 * np.abs(expected).max())


@cache
def getrf(settings: Settings, n: int, library: str) -> tuple[float, Array]:
    """The peer's rate and its x. NumPy also leaves the system, for the serial peer."""
    python: str | Path = sys.executable
    if library != "numpy":
        require_device(settings, library)
        package_version(settings, "torch")
        python = executable(settings.python, "--python")
    # With these set, OpenBLAS would not choose its best kernel.
    command = ["env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", python]
    words = [PEERS / "linpack_getrf.py", n, "getrf.npy", library, "linpack.system.npy"]
    seconds = float(run(settings, [*command, *words], OPENBLAS_NUM_THREADS=1))
    return flops(n) / seconds, np.load(settings.scratch / "getrf.npy")


def serial_rate(settings: Settings) -> float:
    n = cpu_order(settings)
    _, expected = getrf(settings, n, "numpy")
    system, x = np.ascontiguousarray(np.load(settings.scratch / "linpack.system.npy")), np.empty(n)
    seconds = time_peer(settings, "linpack.cpp", "solve", x, system, n, calls=1)
    require_same(x, expected)
    return flops(n) / seconds


def own_rate(settings: Settings, n: int, block: int, device: str, *more: object) -> float:
    """The best of three tests in one process."""
    require_device(settings, device)
    lines = ["HPL.dat", "", "", 6, 3, f"{n} {n} {n}", 1, block, 0, 1, 1, 1, 16.0]
    (settings.scratch / "HPL.dat").write_text("".join(f"{line}\n" for line in lines))
    solution = f"linpack.{device}.npy"
    runs = linpack(settings, "HPL.dat", "--device", device, "--solution", solution, *more)
    if device == "cuda" and not all(each["vendor"] for each in runs):
        raise RuntimeError("cuBLAS was not found")
    clock = "processor_seconds" if device == "cpu" else "seconds"
    return flops(n) / min(float(each[clock]) for each in runs)


def getrf_rate(settings: Settings, n: int, library: str, device: str) -> float:
    """It must have found the x of Treadle's last test on the device, if there was one."""
    rate, x = getrf(settings, n, library)
    if (own := settings.scratch / f"linpack.{device}.npy").exists():
        require_same(np.load(own), x)
    return rate


def side_by_side(settings: Settings, title: str, device: str, *words: object) -> Row:
    def rate(rule: str) -> float:
        if device != "simulated":
            require_device(settings, device)
        runs = linpack(settings, "--share", "all", *words)
        return 1e9 * float(next(each["gflops"] for each in runs if each["share"] == rule))

    others = {"static": attempt(rate, "static"), "measured rate": attempt(rate, "measured")}
    return Row(
        f"`linpack` by experience, {title}", device, GFLOPS, attempt(rate, "experience"), others
    )


def on_pair(settings: Settings, pair: str, n: int, *more: object) -> Iterator[Row]:
    words = ["-n", n, "--block", 256, "--device", pair, *more]
    yield side_by_side(settings, f"N = {n}", pair, *words)
    yield side_by_side(settings, f"N = {n}, from equal shares", pair, *words, "--weights", "1,1")


def on_cores(settings: Settings) -> Iterator[Row]:
    n = cpu_order(settings)
    own = attempt(own_rate, settings, n, 256, "cpu", "--threads", 1, "--no-vendor")
    row = partial(Row, f"`linpack --no-vendor`, N = {n}", cpu_label(1), GFLOPS, own)
    yield row({SERIAL: attempt(serial_rate, settings)}, CPU_RATIO)
    yield row({"NumPy": attempt(getrf_rate, settings, n, "numpy", "cpu")})

    half = max(len(os.sched_getaffinity(0)) // 2, 1)
    yield from on_pair(settings, "cpu+cpu:avx2", n * 3 // 2, "--threads", half, "--no-vendor")
    for title, rates in SIMULATED.items():
        words = ["-n", 32768, "--simulate", rates]
        yield side_by_side(settings, f"N = 32768, a model of {title}", "simulated", *words)


def on_gpu(settings: Settings) -> Iterator[Row]:
    n = 4096 if settings.is_quick else 32768
    own = attempt(own_rate, settings, n, 1024, "cuda")
    row = partial(Row, f"`linpack`, N = {n}", "cuda", GFLOPS, own)
    if not hardware(settings, "cuda"):
        yield row()
        return
    yield row({"cuSOLVER's `getrf`": attempt(getrf_rate, settings, n, "cuda", "cuda")}, OF_CUSOLVER)
    yield row(
        {f"{SERIAL} (at N = {cpu_order(settings)})": attempt(serial_rate, settings)}, GPU_RATIO
    )
    yield from on_pair(settings, "cuda+cpu", n // 4)


BENCHMARKS = [Benchmark("linpack", "cuda", on_gpu), Benchmark("linpack", "cpu", on_cores)]
