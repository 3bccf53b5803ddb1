"""Sparse products and conjugate gradients beside cuSPARSE and SciPy, and reading Matrix Market."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from measure import (
    PEERS,
    PROGRAMS,
    AbsentError,
    Benchmark,
    Settings,
    attempt,
    cpu_label,
    executable,
    require_close,
    require_device,
    run,
    time_treadle,
    timed_run,
)
from table import MILLISECONDS, Row

PROGRAM = PROGRAMS / "sparse_works.tdl"
BAND, GRID, UNEVEN = range(3)
CALLS = 5


@dataclass(frozen=True)
class Work:
    title: str
    function: str
    kind: int
    scalar: str
    count: int = 20
    least_ratio: float | None = None


WORKS = [
    Work("band product, {:,} rows of 33 diagonals", "products", BAND, "f32", least_ratio=2.2),
    Work("band product, {:,} rows of 33 diagonals", "products", BAND, "f64", least_ratio=1.8),
    Work("CSR product, the same {:,} rows", "csr_products", BAND, "f32"),
    Work("CSR product, the same {:,} rows", "csr_products", BAND, "f64"),
    Work("CSR product, {:,} uneven rows", "products", UNEVEN, "f32"),
    Work("CSR product, {:,} uneven rows", "products", UNEVEN, "f64"),
    Work("a step of CG, a grid of {:,} points", "gradients", GRID, "f64", count=200),
]


def rows_of(settings: Settings, device: str) -> int:
    return 40_000 if settings.is_quick else 1_000_000 if device == "cpu" else 4_000_000


@cache
def peer_seconds(settings: Settings, device: str) -> list[float]:
    """Of every work, in one process, since CuPy starts slowly."""
    require_device(settings, device)
    python = executable(settings.python, "--python")
    package = "scipy" if device == "cpu" else "cupy"
    script = f"import importlib.util; print(importlib.util.find_spec({package!r}) or '')"
    if not run(settings, [python, "-c", script]).strip():
        raise AbsentError(f"the package {package} is not installed; see --python")
    rows = rows_of(settings, device)
    works = [[w.function, w.kind, rows, f"float{w.scalar[1:]}", w.count] for w in WORKS]
    job = json.dumps({"device": device, "calls": CALLS, "works": works})
    command = [python, PEERS / "with_sparse.py", job]
    seconds: list[float] = json.loads(run(settings, command, OPENBLAS_NUM_THREADS=1))
    return seconds


def peer_device(device: str) -> str:
    return "cpu" if device == "cpu" else "cuda"


def peer_step(settings: Settings, device: str, number: int) -> float:
    return peer_seconds(settings, peer_device(device))[number] / WORKS[number].count


def treadle_step(settings: Settings, device: str, number: int) -> float:
    """The peer is also the reference, so without it there is no figure."""
    peer_step(settings, device, number)
    work = WORKS[number]
    sizes = [f"n={rows_of(settings, device)}", f"T={work.scalar}", "one=1"]
    words = [PROGRAM, work.function, f"count={work.count}"]
    words += ["--make", "a", PROGRAM, "matrix", f"kind={work.kind}", *sizes]
    words += ["--make", "x", PROGRAM, "vector", *sizes]
    seconds, result = time_treadle(settings, device, 1, CALLS, words)
    expected = np.load(settings.scratch / f"peer-{peer_device(device)}-{number}.npy")
    require_close(result, expected, (1e-3 if work.scalar == "f32" else 1e-9) * np.abs(expected))
    return seconds / work.count


def products(device: str, settings: Settings) -> Iterator[Row]:
    for number, work in enumerate(WORKS):
        peer = "SciPy" if device == "cpu" else "CuPy" if work.kind == GRID else "cuSPARSE CSR"
        yield Row(
            f"{work.title.format(rows_of(settings, device))}, `{work.scalar}`",
            cpu_label(1) if device == "cpu" else device,
            MILLISECONDS,
            attempt(treadle_step, settings, device, number),
            {peer: attempt(peer_step, settings, device, number)},
            work.least_ratio if device == "cuda" else None,
        )


def reading_seconds(settings: Settings, entries: int) -> float:
    """Entries of 17 digits in no order, which is the slowest kind of file."""
    side = entries // 10
    random = np.random.default_rng(1)
    places, values = random.integers(1, side + 1, (2, entries)).tolist(), random.random(entries)
    path = settings.scratch / "entries.mtx"
    with path.open("w") as file:
        file.write(f"%%MatrixMarket matrix coordinate real general\n{side} {side} {entries}\n")
        file.writelines(map("{} {} {:.17g}\n".format, *places, values.tolist()))
    command = [settings.binaries / "treadle", "run", PROGRAM, "total", f"entries={path}"]
    runs = [timed_run(settings, [*command, "--device", "cpu"]) for _ in range(4)]
    require_close(np.array(float(runs[0][1])), np.array(values.sum()), 1e-9 * entries)
    return min(seconds for seconds, _ in runs)


def reading(settings: Settings) -> Iterator[Row]:
    entries = 100_000 if settings.is_quick else 10_000_000
    title = f"the whole of `treadle run` on a Matrix Market file of {entries:,} entries"
    yield Row(title, "cpu", MILLISECONDS, attempt(reading_seconds, settings, entries), bound=3)


BENCHMARKS = [
    *(Benchmark("sparse", each, partial(products, each)) for each in ("cuda", "opencl", "cpu")),
    Benchmark("mtx", "cpu", reading),
]
