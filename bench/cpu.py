"""Treadle on the CPU beside other languages."""

import json
import re
import statistics
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import references
from measure import (
    EXAMPLES,
    PEERS,
    PROGRAMS,
    AbsentError,
    Array,
    Benchmark,
    Settings,
    assignments,
    attempt,
    cpu_label,
    executable,
    hardware,
    in_turns,
    package_version,
    run,
    time_treadle,
)
from table import MILLISECONDS, Figure, Missing, Row

CALLS = 5
ROUNDS = 8
WORKS = ["photons", "mandelbrot", "relax", "histogram", "softmax", "stencil", "nbody"]
# Each language's package, and its programs.
LANGUAGES = {
    "Numba": ("numba", "with_numba.py"),
    "Taichi": ("taichi", "with_taichi.py"),
    "Warp": ("warp-lang", "with_warp.py"),
    "Dr.Jit": ("drjit", "with_drjit.py"),
}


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


def prepare(settings: Settings, work: str) -> tuple[str, Job]:
    """The size of a work in words, and its job."""
    side, count, bodies = (512, 20_000, 1024) if settings.is_quick else (2048, 500_000, 8192)
    rng = np.random.default_rng(1)

    def job(reference: Callable[..., references.Check], **values: int | Array) -> Job:
        arguments: dict[str, int | str] = {}
        for name, value in values.items():
            path = settings.scratch / f"{name}.npy"
            arguments[name] = value if isinstance(value, int) else str(path)
            if not isinstance(value, int):
                np.save(path, value)
        return Job(work, arguments, settings.threads, reference(**values))

    def noise(*shape: int) -> Array:
        return rng.random(shape, np.float32)

    square = f"{side} x {side}"
    match work:
        case "photons":
            return f"{count:,} in a slab", job(references.photons, count=count)
        case "mandelbrot":
            return square, job(references.mandelbrot, size=side, limit=256)
        case "relax":
            start = noise(side, side)
            return f"{square}, 100 sweeps", job(references.relax, start=start, sweeps=100)
        case "histogram":
            data = rng.integers(0, 256, 16 * side * side, np.uint8)
            return f"{len(data):,} uniform bytes", job(references.histogram, data=data)
        case "softmax":
            return f"{side} rows of 4096", job(references.softmax, x=8 * noise(side, 4096))
        case "stencil":
            image = noise(side, side)
            return f"5 x 5 with clamped edges, {square}", job(references.stencil, image=image)
        case _:
            return f"{bodies} bodies", job(references.nbody, bodies=noise(4, bodies))


def language_seconds(settings: Settings, job: Job, name: str) -> float:
    package, script = LANGUAGES[name]
    package_version(settings, package)
    if name == "Warp" and job.threads > 1:
        raise AbsentError("it runs a CPU kernel on one thread")
    return peer_seconds(settings, job, script)


@cache
def ispc_libraries(settings: Settings) -> list[Path]:
    """With AVX-512 there are two, since the gang that is faster depends on the work."""
    ispc = executable(settings.ispc, "--ispc")
    has_avx512 = any("avx512" in line for line in hardware(settings, "cpu"))
    targets = ["avx512skx-i32x16", "avx2-i32x16"] if has_avx512 else ["host"]
    for target in targets:
        flags = ["-O3", "--pic", "--woff", "--opt=fast-math", "--math-lib=fast"]
        run(settings, [ispc, *flags, f"--target={target}", PEERS / "works.ispc", "-o", "works.o"])
        sources = [PEERS / "ispc_tasks.cpp", "works.o", "-fopenmp"]
        run(settings, ["g++", "-O2", "-shared", "-fPIC", *sources, "-o", f"{target}.so"])
    return [settings.scratch / f"{target}.so" for target in targets]


def ispc_seconds(settings: Settings, job: Job) -> float:
    libraries = ispc_libraries(settings)
    return min(peer_seconds(settings, job, "with_library.py", each) for each in libraries)


@cache
def compare(settings: Settings, work: str) -> Row:
    size, job = prepare(settings, work)
    measures = {
        "Treadle": partial(treadle_seconds, settings, job, PROGRAMS / "fast.tdl"),
        **{name: partial(language_seconds, settings, job, name) for name in LANGUAGES},
        "ISPC": partial(ispc_seconds, settings, job),
    }
    peers = in_turns(measures, 1 if settings.is_quick else ROUNDS)
    seconds = peers.pop("Treadle")
    device = cpu_label(settings.threads)
    return Row(f"`{work}`, {size}", device, MILLISECONDS, seconds, peers, least_ratio=0.9)


def against_languages(work: str, settings: Settings) -> Iterator[Row]:
    yield compare(settings, work)


def mean(settings: Settings) -> Iterator[Row]:
    rows = [compare(settings, work) for work in WORKS]
    gaps = {
        name: Missing("see the rows above", is_failure=True) if gap.is_failure else gap
        for row in rows
        for name, gap in row.gaps().items()
    }

    def geometric_mean(figures: list[Figure]) -> Figure:
        seconds = [figure for figure in figures if not isinstance(figure, Missing)]
        missing = (figure for figure in figures if isinstance(figure, Missing))
        return next(missing, None) or statistics.geometric_mean(seconds)

    treadle = geometric_mean([row.treadle for row in rows])
    peers = {"the fastest in each": geometric_mean([row.best_peer() for row in rows])}
    peers |= {name: gap for name, gap in gaps.items() if name != "Treadle"}
    work = f"geometric mean of these {len(rows)}"
    yield Row(work, cpu_label(settings.threads), MILLISECONDS, treadle, peers, least_ratio=1.4)


def versions(settings: Settings) -> Iterator[str]:
    """Of the languages that work. The rows say what is wrong with the others."""
    for name, (package, _) in LANGUAGES.items():
        with suppress(AbsentError, RuntimeError):
            yield f"{name} {package_version(settings, package)}"
    with suppress(AbsentError, RuntimeError):
        banner = run(settings, [executable(settings.ispc, "--ispc"), "--version"])
        yield from (f"ISPC {number}" for number in re.findall(r"\d+\.\d+\.\d+", banner)[:1])


BENCHMARKS = [
    Benchmark("serial", "cpu", against_serial),
    *(Benchmark(work, "cpu", partial(against_languages, work)) for work in WORKS),
    Benchmark("mean", "cpu", mean),
]
