"""Treadle on the CPU beside other languages."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import references
from measure import (
    BENCH,
    EXAMPLES,
    Benchmark,
    Settings,
    assignments,
    attempt,
    cpu_label,
    executable,
    run,
    time_treadle,
)
from table import MILLISECONDS, Row

PEERS = BENCH / "peers"
CALLS = 5


@dataclass(frozen=True)
class Job:
    work: str
    arguments: Mapping[str, int | str]  # an array is the path of a .npy file
    threads: int
    check: references.Check


def treadle_seconds(settings: Settings, job: Job, program: Path) -> float:
    words = [program, job.work, *assignments(job.arguments)]
    seconds, result = time_treadle(settings, "cpu", job.threads, CALLS, words)
    job.check(result)
    return seconds


def peer_seconds(settings: Settings, job: Job, script: str, library: Path | None = None) -> float:
    output = settings.scratch / "peer.npy"
    output.unlink(missing_ok=True)
    request = {
        "work": job.work,
        "arguments": job.arguments,
        "threads": job.threads,
        "calls": CALLS,
        "output": str(output),
        "library": str(library),
    }
    command = [executable(settings.python, "--python"), PEERS / script, json.dumps(request)]
    report = run(settings, command, OMP_NUM_THREADS=job.threads)
    job.check(np.load(output))
    return float(json.loads(report.splitlines()[-1])["best"])


def serial_seconds(settings: Settings, job: Job, contraction: str) -> float:
    library = settings.scratch / "serial.so"
    flags = ["-O3", "-march=native", contraction, "-shared", "-fPIC"]
    run(settings, ["g++", *flags, PEERS / "serial.cpp", "-o", library])
    return peer_seconds(settings, job, "with_library.py", library)


def against_serial(settings: Settings) -> Iterator[Row]:
    size, limit = 512 if settings.is_quick else 2048, 256
    job = Job("mandelbrot", {"size": size, "limit": limit}, 1, references.mandelbrot(size, limit))
    seconds = attempt(treadle_seconds, settings, job, EXAMPLES / "basics.tdl")
    peers = {
        f"g++ `{contraction}`": attempt(serial_seconds, settings, job, contraction)
        for contraction in ("-ffp-contract=off", "-ffp-contract=fast")
    }
    work = f"`mandelbrot`, {size} x {size}, strict maths"
    yield Row(work, cpu_label(1), MILLISECONDS, seconds, peers, least_ratio=7)


BENCHMARKS = [Benchmark("serial", "cpu", against_serial)]
