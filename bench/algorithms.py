"""The library's scan, filter, sort and FFT beside CUB, cuFFT, `std::stable_sort` and FFTW."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from measure import (
    PEERS,
    PROGRAMS,
    AbsentError,
    Array,
    Benchmark,
    Settings,
    attempt,
    cpu_label,
    executable,
    require_close,
    require_device,
    run,
    time_treadle,
)
from table import MILLISECONDS, Row

PROGRAM = PROGRAMS / "algorithms.tdl"
SOURCES = {
    "CUB": "algorithms.cu",
    "cuFFT": "algorithms.cu",
    "`std::stable_sort`": "stable_sort.cpp",
    "FFTW": "fftw.cpp",
}


@dataclass(frozen=True)
class Work:
    name: str
    function: str
    device: str
    peer: str
    least_ratio: float
    rows: int
    columns: int
    calls: int = 20

    def is_transform(self) -> bool:
        return self.name == "fft"

    def shape(self, settings: Settings) -> tuple[int, int]:
        return self.rows // (64 if settings.is_quick else 1), self.columns

    def title(self, settings: Settings) -> str:
        rows, columns = self.shape(settings)
        if self.function == "rows":
            return f"`fft` of {rows:,} rows of {columns}, `c32`"
        if self.function == "plane":
            return f"`fft` of {rows} x {columns}, `c32`"
        return f"`{self.name}`, 2^{rows.bit_length() - 1} `u32`"


WORKS = [
    Work("scan", "scan", "cuda", "CUB", 0.8, 2**28, 1),
    Work("filter", "filter", "cuda", "CUB", 0.8, 2**28, 1),
    Work("sort", "sorted", "cuda", "CUB", 0.5, 2**28, 1),
    Work("fft", "rows", "cuda", "cuFFT", 0.7, 2**16, 1024),
    Work("fft", "plane", "cuda", "cuFFT", 0.5, 4096, 4096),
    Work("sort", "sorted", "cpu", "`std::stable_sort`", 5, 2**24, 1, calls=5),
    Work("fft", "rows", "cpu", "FFTW", 0.5, 2**8, 1024, calls=2000),
    Work("fft", "rows", "cpu", "FFTW", 0.5, 2**14, 1024),
    Work("fft", "plane", "cpu", "FFTW", 0.5, 4096, 4096),
]


@cache
def compiled(settings: Settings, source: str) -> Path:
    program = settings.scratch / source.replace(".", "_")
    files = [PEERS / source, "-o", program]
    if source.endswith(".cu"):
        require_device(settings, "cuda")
        nvcc = executable(settings.nvcc, "--nvcc")
        run(settings, [nvcc, "-O3", "-arch=native", *files, "-lcufft"])
        return program
    libraries = ["-lfftw3f"] if source == "fftw.cpp" else []
    if libraries and "/" not in run(settings, ["g++", "-print-file-name=libfftw3f.so"]):
        raise AbsentError("libfftw3-dev is not installed")
    run(settings, ["g++", "-O3", "-march=native", *files, *libraries])
    return program


@cache
def peer_outcome(settings: Settings, work: Work) -> tuple[float, Array]:
    program = compiled(settings, SOURCES[work.peer])
    output = run(settings, [program, work.function, *work.shape(settings), work.calls])
    numbers = np.array(output.split(), np.float64)
    return float(numbers[0]), numbers[1:]


def treadle_seconds(settings: Settings, work: Work) -> float:
    """The peer is also the reference, so without it there is no figure."""
    _, expected = peer_outcome(settings, work)
    rows, columns = work.shape(settings)
    kind = "signal" if work.is_transform() else "words"
    sizes = [f"m={rows}", f"n={columns}"] if work.is_transform() else [f"count={rows}"]
    words = [PROGRAM, work.function, "--make", "x", PROGRAM, kind, *sizes]
    words += ["--digest", PROGRAM, f"digest_{kind}"]
    seconds, digest = time_treadle(settings, work.device, 1, work.calls, words)
    require_close(digest, expected, 1e-6 * np.abs(expected).max() if work.is_transform() else 0)
    return seconds


def compare(work: Work, settings: Settings) -> Iterator[Row]:
    peers = {work.peer: attempt(lambda: peer_outcome(settings, work)[0])}
    seconds = attempt(treadle_seconds, settings, work)
    device = cpu_label(1) if work.device == "cpu" else work.device
    yield Row(work.title(settings), device, MILLISECONDS, seconds, peers, work.least_ratio)


BENCHMARKS = [Benchmark(work.name, work.device, partial(compare, work)) for work in WORKS]
