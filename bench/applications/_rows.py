"""An application's rows: one core and the GPU, each beside a plain serial C++ version.

    def blur(settings: Settings, device: str) -> Iterator[Work]:
        picture, out = ...  # may be larger when the device is not "cpu"

        def serial() -> float:  # on the first 64 rows, since the cost is linear in them
            seconds = time_peer(settings, "blur.cpp", "blur", out, picture, 64, width)
            require_close(out[:64], expected[:64], 1)
            return seconds

        words = call(settings, "blur", "blur", picture=picture, radius=3)
        yield Work("`blur`, 4096 x 4096", words, within(expected, 1), serial, share=64 / height)

    BENCHMARKS = benchmarks("blur", blur)

Work on one core is timed in processor seconds, which other programs disturb less than the clock.
"""

import ctypes
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
from measure import (
    BENCH,
    PEERS,
    Array,
    Benchmark,
    Settings,
    Words,
    assignments,
    attempt,
    cpu_label,
    hardware,
    in_turns,
    run,
    time_treadle,
)
from references import Check
from table import MILLISECONDS, Figure, Missing, Row, Unit, derive

CPU_RATIO = 3
GPU_RATIO = 50
MEMORY_RATIO = 0.7
SERIAL = "serial C++"
CPU_TURNS = 4


@dataclass(frozen=True)
class Work:
    title: str
    words: Words  # for `time_call`, whose result must be one array; see its --digest and --make
    check: Check  # of Treadle's result
    serial: Callable[[], float]  # the peer's seconds; it checks its own result
    share: float = 1  # of the work, that the peer does; only where the cost is linear in it
    others: Mapping[str, Callable[[], float]] = field(default_factory=dict)  # on a CPU, whole
    unit: Unit = MILLISECONDS
    amount: float = 1  # for a unit that is a rate: how much one call does
    cpu_ratio: float = CPU_RATIO  # the target, over the serial peer
    gpu_bound: float | None = None  # as `Row.bound`
    bytes_moved: int = 0  # for work that memory limits on a CPU: the least it reads and writes
    calls: int = 3

    def figure(self, seconds: Figure) -> Figure:
        return derive(seconds, lambda each: self.amount / each if self.unit.is_rate else each)


def call(settings: Settings, application: str, function: str, **arguments: object) -> list[object]:
    """The words that call a function of apps/NAME/NAME.tdl. Arrays go through files."""
    for name, value in arguments.items():
        if isinstance(value, np.ndarray):
            arguments[name] = path = settings.scratch / f"{application}.{function}.{name}.npy"
            np.save(path, value)
    program = BENCH.parent / "apps" / application / f"{application}.tdl"
    return [program, function, *assignments(arguments)]


def agrees_mostly(result: Array, expected: Array, tolerance: float, share: float) -> None:
    """For results in which rounding may tip a few elements over. NaN agrees with NaN."""
    close = np.isclose(result.astype(np.float32), expected, 0, tolerance, equal_nan=True).mean()
    if close < share:
        raise ValueError(f"wrong result: only {close:.4%} of the elements are close")


def best_seconds(work: Callable[[], object], calls: int = 3) -> float:
    """The least processor seconds of a few calls. None starts after a second has gone."""
    best, spent = math.inf, 0.0
    for _ in range(calls):
        start = time.process_time()
        work()
        seconds = time.process_time() - start
        best, spent = min(best, seconds), spent + seconds
        if spent > 1:
            break
    return best


@cache
def peer_library(settings: Settings, source: str) -> ctypes.CDLL:
    library = settings.scratch / f"{source}.so"
    flags = ["-std=c++20", "-O3", "-march=native", "-shared", "-fPIC"]
    run(settings, ["g++", *flags, PEERS / source, "-o", library])
    return ctypes.CDLL(str(library))


def c_argument(value: Array | np.generic | int | float) -> Any:
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError("a peer needs contiguous arrays")
        return ctypes.c_void_p(value.ctypes.data)
    if isinstance(value, np.generic):
        return np.ctypeslib.as_ctypes_type(value.dtype.str)(value.item())
    return ctypes.c_int64(value) if isinstance(value, int) else ctypes.c_double(value)


def time_peer(
    settings: Settings,
    source: str,
    function: str,
    *arguments: Array | np.generic | int | float,
    calls: int = 3,
) -> float:
    """Times an `extern "C" void` function of bench/peers/SOURCE, which writes into arrays.

    An array passes as a pointer, an int as int64_t, a float as double, and a NumPy scalar as its
    own type. A function that changes its input needs `calls=1`.
    """
    peer = peer_library(settings, source)[function]
    return best_seconds(partial(peer, *map(c_argument, arguments)), calls)


def seconds_of(
    settings: Settings, device: str, words: Words, check: Check, calls: int = 3
) -> float:
    threads, clock = (1, "processor") if device == "cpu" else (0, "best")
    seconds, result = time_treadle(settings, device, threads, calls, words, clock)
    check(result)
    return seconds


def checked_seconds(settings: Settings, device: str, work: Work) -> float:
    return seconds_of(settings, device, work.words, work.check, work.calls)


@dataclass(frozen=True)
class Pace:
    label: str
    seconds: Figure
    has_transfers: bool = False


def paces(settings: Settings, device: str, words: Words, check: Check) -> Iterator[Pace]:
    """One core, or a GPU with the arrays on it and then with them in pinned memory."""

    def timed(*options: str) -> Figure:
        return attempt(seconds_of, settings, device, [*words, *options], check)

    yield Pace(cpu_label(1) if device == "cpu" else device, timed())
    if device != "cpu" and hardware(settings, device):
        yield Pace(f"{device}, with transfers", timed("--transfers", "--pin"), has_transfers=True)


def copy_seconds(bytes_moved: int) -> float:
    source, copy = np.ones((2, bytes_moved // 2), np.uint8)
    return best_seconds(partial(np.copyto, copy, source), 5)


def rows_of(settings: Settings, device: str, work: Work) -> Iterator[Row]:
    """Each kind of peer has its own row, since a row's ratio is to its fastest."""
    ours: Callable[[], float] = partial(checked_seconds, settings, device, work)
    rivals = {"Treadle": ours, SERIAL: work.serial}
    seconds = in_turns(rivals, CPU_TURNS if device == "cpu" else 1, gap=math.inf)
    treadle = work.figure(seconds["Treadle"])
    name = SERIAL if work.share == 1 else f"{SERIAL} (scaled from {100 * work.share:.3g}%)"
    serial = {name: work.figure(derive(seconds[SERIAL], lambda each: each / work.share))}
    if device != "cpu":
        yield Row(work.title, device, work.unit, treadle, serial, GPU_RATIO, work.gpu_bound)
        return
    row = partial(Row, work.title, cpu_label(1), work.unit, treadle)
    yield row(serial, work.cpu_ratio)
    if work.bytes_moved:
        copy = work.figure(attempt(copy_seconds, work.bytes_moved))
        yield row({"a copy of as many bytes": copy}, MEMORY_RATIO)
    if work.others:
        yield row({name: work.figure(attempt(other)) for name, other in work.others.items()})


def benchmarks(name: str, works: Callable[[Settings, str], Iterable[Work]]) -> list[Benchmark]:
    """`works` is given the device, and is not called without it."""

    def rows(device: str, settings: Settings) -> Iterator[Row]:
        if not hardware(settings, device):
            gap = Missing(f"this machine has no {device} device", is_failure=False)
            yield Row(f"`{name}`", device, MILLISECONDS, gap)
            return
        for work in works(settings, device):
            yield from rows_of(settings, device, work)

    return [Benchmark(name, device, partial(rows, device)) for device in ("cuda", "cpu")]
