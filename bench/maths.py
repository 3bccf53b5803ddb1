"""The strict maths functions over an array in cache, beside glibc's vector library."""

from collections.abc import Iterator

import numpy as np
import references
from cpu import Job, peer_seconds, treadle_seconds
from measure import PEERS, PROGRAMS, AbsentError, Benchmark, Settings, attempt, cpu_label, run
from table import MILLISECONDS, Row

LENGTH = 4096
# Each with the range of its inputs, in the order of `which`.
FUNCTIONS = [(np.exp, -20, 20), (np.log, 1e-3, 1e3), (np.sin, -100, 100)]


def libmvec_seconds(settings: Settings, job: Job) -> float:
    """The better of two vector widths."""
    library = settings.scratch / "libmvec_peer.so"
    times = []
    for width in (256, 512):
        flags = ["-O3", "-march=native", "-ffast-math", f"-mprefer-vector-width={width}", "-fPIC"]
        run(settings, ["g++", *flags, "-shared", PEERS / "libmvec.cpp", "-o", library])
        if b"_ZGV" not in library.read_bytes():
            raise AbsentError("g++ calls no vector function of this C library")
        times.append(peer_seconds(settings, job, "with_library.py", library))
    return min(times)


def rows(settings: Settings) -> Iterator[Row]:
    repeats = 200 if settings.is_quick else 2000
    path = settings.scratch / "x.npy"
    for which, (function, low, high) in enumerate(FUNCTIONS):
        x = np.random.default_rng(1).uniform(low, high, LENGTH).astype(np.float32)
        np.save(path, x)
        expected = function(x.astype(np.float64))
        # libmvec's bound is 4 ULP.
        check = references.within(expected, 4 * np.abs(np.spacing(expected.astype(np.float32))))
        job = Job("repeated", {"x": str(path), "which": which, "repeats": repeats}, 1, check)
        seconds = attempt(treadle_seconds, settings, job, PROGRAMS / "maths.tdl")
        peers = {"libmvec": attempt(libmvec_seconds, settings, job)}
        work = f"`{function.__name__}` of {LENGTH} `f32`, {repeats} times"
        yield Row(work, cpu_label(1), MILLISECONDS, seconds, peers, least_ratio=0.8)


BENCHMARKS = [Benchmark("maths", "cpu", rows)]
