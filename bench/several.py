"""One loop on two devices, beside each of them alone."""

import json
import os
from collections.abc import Callable, Iterator
from functools import partial

import gpu
import meanshift
import numpy as np
import skin
from measure import (
    EXAMPLES,
    PROGRAMS,
    Array,
    Benchmark,
    Settings,
    Words,
    in_turns,
    require_close,
    require_device,
    run,
)
from table import Figure, Missing, Row, Unit

CALLS = Unit("calls/s", 1, is_rate=True)
OF_THE_SUM = 0.85
OF_THE_BETTER = 0.95

# The rate on a device, with so many threads for each CPU.
Rate = Callable[[str, int], float]


def photon_rate(settings: Settings, photons: int, device: str, threads: int) -> float:
    count = photons // 50 if settings.is_quick else photons
    return skin.simulate(settings, device, threads, [count] * 3)[0]


def call_rate(settings: Settings, words: Words, tolerance: float = 0) -> Rate:
    """Every device's result must be that of the first that is asked."""
    results: list[Array] = []

    def rate(device: str, threads: int) -> float:
        require_device(settings, device)
        path = settings.scratch / "several.npy"
        options = ["--device", device, "--threads", threads, "--calls", 5, "-o", path]
        report = run(settings, [settings.binaries / "time_call", *words, *options])
        results[1:] = [np.load(path)]
        require_close(results[-1], results[0], tolerance)
        return 1 / float(json.loads(report)["best"])

    return rate


def compared(
    title: str, unit: Unit, rate: Rate, pair: str, threads: int, are_comparable: bool
) -> Row:
    names = pair.split("+")
    rates = in_turns({each: partial(rate, each, threads) for each in [*names, pair]}, 2, True)
    alone = [rates[name] for name in names]
    known = [each for each in alone if not isinstance(each, Missing)]
    gaps = [each for each in alone if isinstance(each, Missing)]
    peer: Figure = gaps[0] if gaps else sum(known) if are_comparable else max(known)
    parts = " and ".join(unit.show(each) for each in alone)
    label = f"the {'sum' if are_comparable else 'better'} of {parts}:"
    least = OF_THE_SUM if are_comparable else OF_THE_BETTER
    return Row(title, pair, unit, rates[pair], {label: peer}, least)


def mean_shift(settings: Settings, sp: int) -> tuple[str, Rate]:
    size, picture = meanshift.tiled_photograph(settings)
    words = [meanshift.PROGRAM, "filter", f"picture={picture}", f"sp={sp}", "sr=20"]
    return f"`filter`, {size}, sp {sp}, sr 20", call_rate(settings, words)


def on_cores(settings: Settings) -> Iterator[Row]:
    """Each device has half of the cores."""
    half = max(len(os.sched_getaffinity(0)) // 2, 1)
    os.environ["POCL_MAX_PTHREAD_COUNT"] = str(half)
    photons = partial(photon_rate, settings, 500_000 * half)
    title, shift = mean_shift(settings, 10)
    try:
        yield compared("skin", skin.RATE, photons, "cpu+cpu:avx2", half, True)
        yield compared(title, CALLS, shift, "cpu+cpu:avx2", half, True)
        few_photons = partial(photon_rate, settings, 100_000 * half)
        yield compared("skin", skin.RATE, few_photons, "cpu+opencl", half, False)
    finally:
        del os.environ["POCL_MAX_PTHREAD_COUNT"]


def beside_gpu(settings: Settings) -> Iterator[Row]:
    pair = partial(compared, pair="cuda+cpu", threads=0)
    title, shift = mean_shift(settings, 10)
    yield pair(title, CALLS, shift, are_comparable=False)
    yield pair("skin", skin.RATE, partial(photon_rate, settings, 10**8), are_comparable=False)
    side = 512 if settings.is_quick else 8192
    grid = gpu.make("start", "matrix", f"rows={side}", f"columns={side}", "seed=0")
    relax = call_rate(settings, [EXAMPLES / "basics.tdl", "relax", "sweeps=20", *grid])
    yield pair(f"`relax`, {side} x {side}, 20 sweeps", CALLS, relax, are_comparable=False)
    samples = gpu.make("x", "vector", f"count={side * side}", "seed=0")
    for terms in (1, 6):
        waves = [PROGRAMS / "small.tdl", "waves", f"terms={terms}", *samples, "--transfers"]
        title = f"`waves` with `terms={terms}`, {side * side:,} samples, from the host and back"
        yield pair(title, CALLS, call_rate(settings, waves), are_comparable=terms > 1)


BENCHMARKS = [Benchmark("several", "cpu", on_cores), Benchmark("several", "cuda", beside_gpu)]
