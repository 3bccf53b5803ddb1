"""What it costs to start a program, and a small loop, on the CPU."""

import json
import statistics
import tempfile
from collections.abc import Iterator

import numpy as np
from measure import (
    EXAMPLES,
    PROGRAMS,
    Benchmark,
    Settings,
    attempt,
    require_close,
    time_treadle,
    timed_run,
)
from table import MICROSECONDS, MILLISECONDS, Row


def start_seconds(settings: Settings, cache: str) -> float:
    call = [EXAMPLES / "basics.tdl", "axpy", "a=2", "x=[1, 2]", "y=[10, 20]"]
    command = [settings.binaries / "treadle", "run", *call, "--device", "cpu", "--json"]
    seconds, output = timed_run(settings, command, XDG_CACHE_HOME=cache)
    require_close(np.array(json.loads(output)), np.array([12, 24]), 0)
    return seconds


def cold_start(settings: Settings) -> float:
    caches = [tempfile.mkdtemp(dir=settings.scratch) for _ in range(3)]
    return statistics.median(start_seconds(settings, cache) for cache in caches)


def warm_start(settings: Settings) -> float:
    cache = tempfile.mkdtemp(dir=settings.scratch)
    start_seconds(settings, cache)
    return statistics.median(start_seconds(settings, cache) for _ in range(11))


def start(settings: Settings) -> Iterator[Row]:
    work = "the whole of `treadle run` for `axpy`"
    yield Row(f"{work}, cold", "cpu", MILLISECONDS, attempt(cold_start, settings), bound=1)
    yield Row(f"{work}, warm", "cpu", MILLISECONDS, attempt(warm_start, settings), bound=0.05)


def launch_seconds(settings: Settings, threads: int) -> float:
    count = 100_000
    words = [PROGRAMS / "small.tdl", "launches", f"count={count}"]
    seconds, result = time_treadle(settings, "cpu", threads, 5, words)
    require_close(result, np.full(256, count), 0)
    return seconds / count


def launch(settings: Settings) -> Iterator[Row]:
    every, one = (attempt(launch_seconds, settings, threads) for threads in (0, 1))
    work = "a kernel of 256 iterations in a host loop"
    # Waking a thread costs several such loops, so within half of one thread's speed none was woken.
    peers = {"Treadle on 1 thread": one}
    yield Row(work, "cpu, every core", MICROSECONDS, every, peers, least_ratio=0.5)


BENCHMARKS = [Benchmark("start", "cpu", start), Benchmark("launch", "cpu", launch)]
