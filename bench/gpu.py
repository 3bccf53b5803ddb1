"""Treadle on CUDA beside the copy rate, PyTorch and CUB."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from measure import (
    EXAMPLES,
    PEERS,
    PROGRAMS,
    Array,
    Benchmark,
    Settings,
    Words,
    attempt,
    executable,
    package_version,
    require_close,
    require_device,
    run,
    time_treadle,
)
from table import MICROSECONDS, MILLISECONDS, Figure, Row, Unit, derive

DEVICE = "cuda"
CALLS = 20
SWEEPS = 100
LAUNCHES = 10000
BANDWIDTH = Unit("GB/s", 1e9, is_rate=True)
# The works of peers/with_torch.py that each benchmark needs.
NEEDS = {
    "axpy": ["copy", "axpy"],
    "sum": ["copy", "total"],
    "relax": ["copy", "relax"],
    "blend": ["copy", "blend"],
    "histogram": ["uniform", "constant"],
    "softmax": ["softmax"],
    "launch": ["launches"],
    "query": ["copy"],
}


def side_of(settings: Settings) -> int:
    return 2**10 if settings.is_quick else 2**14


def elements(settings: Settings) -> str:
    return f"2^{(side_of(settings) ** 2).bit_length() - 1} elements"


@dataclass(frozen=True)
class Peers:
    """What the one run of peers/with_torch.py gave. A fault is kept for each figure it affects."""

    report: Mapping[str, float | str]
    fault: Exception | None = None
    native_fault: Exception | None = None


@cache
def run_peers(settings: Settings) -> Peers:
    works = sorted({work for name in settings.names for work in NEEDS.get(name, [])})
    library, native_fault = None, None
    try:
        require_device(settings, DEVICE)
        package_version(settings, "torch")
        if {"uniform", "softmax", "launches"} & set(works):
            try:
                flags = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC", "-o", "cub.so"]
                run(settings, [executable(settings.nvcc, "--nvcc"), *flags, PEERS / "cub.cu"])
                library = str(settings.scratch / "cub.so")
            except Exception as error:
                native_fault = error
        job = {"device": DEVICE, "works": works, "library": library, "side": side_of(settings)}
        job |= {"calls": CALLS, "sweeps": SWEEPS, "launches": LAUNCHES}
        python = executable(settings.python, "--python")
        output = run(settings, [python, PEERS / "with_torch.py", json.dumps(job)])
        return Peers(json.loads(output.splitlines()[-1]), None, native_fault)
    except Exception as error:
        return Peers({}, error)


def outcome(settings: Settings, work: str, peer: str) -> tuple[float, Array]:
    peers = run_peers(settings)
    if fault := peers.fault or (peers.native_fault if peer == "native" else None):
        raise fault
    seconds = peers.report.get(f"{work}.{peer}", peers.report.get(work, "no result"))
    if isinstance(seconds, str):
        raise RuntimeError(f"{work}, {peer}: {seconds}")
    return seconds, np.load(settings.scratch / f"{work}.{peer}.npy")


def checked(settings: Settings, work: str, seconds: float, result: Array) -> float:
    _, expected = outcome(settings, work, "reference")
    tolerance = 1e-5 if work in ("total", "softmax") else 1e-6
    require_close(result, expected, tolerance * expected if expected.dtype.kind == "f" else 0)
    return seconds


def peer_seconds(settings: Settings, work: str, peer: str) -> Figure:
    return attempt(lambda: checked(settings, work, *outcome(settings, work, peer)))


def treadle_seconds(settings: Settings, work: str, words: Words) -> Figure:
    return attempt(
        lambda: checked(settings, work, *time_treadle(settings, DEVICE, 0, CALLS, words))
    )


def make(name: str, *call: str) -> Words:
    return ["--make", name, PROGRAMS / "data.tdl", *call]


def digest(kind: str) -> Words:
    return ["--digest", PROGRAMS / "data.tdl", f"digest_{kind}"]


def against_copy(name: str, settings: Settings) -> Iterator[Row]:
    side = side_of(settings)

    def vector(name: str, seed: int) -> Words:
        return make(name, "vector", f"count={side * side}", f"seed={seed}")

    def matrix(name: str, seed: int) -> Words:
        return make(name, "matrix", f"rows={side}", f"columns={side}", f"seed={seed}")

    basics, teams = EXAMPLES / "basics.tdl", EXAMPLES / "teams.tdl"
    terms = [*matrix("a", 0), *matrix("b", 1), *matrix("c", 2)]
    # The number counts the arrays that must be read or written, which leaves out relax's copies.
    arrays, words = {
        "axpy": (3, [basics, "axpy", "a=2.5", *vector("x", 0), *vector("y", 1), *digest("vector")]),
        "sum": (1, [PROGRAMS / "small.tdl", "total", *vector("x", 0)]),
        "relax": (
            2 * SWEEPS,
            [basics, "relax", f"sweeps={SWEEPS}", *matrix("start", 0), *digest("matrix")],
        ),
        "blend": (4, [teams, "blend", "s=2.5", "t=0.5", *terms, *digest("matrix")]),
    }[name]
    size = 4 * side * side
    rate = derive(treadle_seconds(settings, NEEDS[name][1], words), lambda t: arrays * size / t)
    copy = derive(peer_seconds(settings, "copy", "torch"), lambda t: 2 * size / t)
    work = f"`{name}`, {elements(settings)}" + (f", {SWEEPS} sweeps" if name == "relax" else "")
    yield Row(work, DEVICE, BANDWIDTH, rate, {"PyTorch's copy": copy}, least_ratio=0.85)


def against_libraries(settings: Settings, title: str, work: str, words: Words) -> Row:
    seconds = treadle_seconds(settings, work, words)
    peers = {
        "CUB": peer_seconds(settings, work, "native"),
        "PyTorch": peer_seconds(settings, work, "torch"),
    }
    title = f"{title}, {elements(settings)}"
    return Row(title, DEVICE, MILLISECONDS, seconds, peers, least_ratio=0.8)


def histogram(settings: Settings) -> Iterator[Row]:
    for work, kinds in (("uniform", 256), ("constant", 1)):
        data = make("bytes", "bytes", f"count={side_of(settings) ** 2}", f"kinds={kinds}")
        words = [EXAMPLES / "basics.tdl", "histogram", *data]
        yield against_libraries(settings, f"`histogram` of {work} bytes", work, words)


def softmax(settings: Settings) -> Iterator[Row]:
    x = make("x", "matrix", f"rows={side_of(settings) ** 2 // 4096}", "columns=4096", "seed=0")
    words = [EXAMPLES / "teams.tdl", "softmax", *x, *digest("matrix")]
    yield against_libraries(settings, "`softmax` of rows of 4096", "softmax", words)


def launch(settings: Settings) -> Iterator[Row]:
    words = [PROGRAMS / "small.tdl", "launches", f"count={LAUNCHES}"]
    each = derive(treadle_seconds(settings, "launches", words), lambda t: t / LAUNCHES)
    native = derive(peer_seconds(settings, "launches", "native"), lambda t: t / LAUNCHES)
    work = "a kernel of 256 iterations in a host loop"
    yield Row(work, DEVICE, MICROSECONDS, each, {"CUDA C++": native}, bound=4e-6)


BENCHMARKS = [
    *(
        Benchmark(name, DEVICE, partial(against_copy, name))
        for name in ("axpy", "sum", "relax", "blend")
    ),
    Benchmark("histogram", DEVICE, histogram),
    Benchmark("softmax", DEVICE, softmax),
    Benchmark("launch", DEVICE, launch),
]
