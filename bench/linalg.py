"""Treadle's own dense products, inverses and solves beside cuBLAS, PyTorch and OpenBLAS."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from measure import (
    PEERS,
    PROGRAMS,
    Array,
    Benchmark,
    Settings,
    cpu_label,
    executable,
    in_turns,
    package_version,
    require_close,
    require_device,
    run,
    time_treadle,
)
from table import MILLISECONDS, Row

CALLS = 5
CPU_TURNS = 4
MATINV = "cuBLAS `matinvBatched`"
OURS_ON_CUDA = "Treadle on cuda"


@dataclass(frozen=True)
class Work:
    function: str
    element: str
    n: int
    device: str
    peer: str
    least_ratio: float | None = None
    count: int = 0

    def shape(self, settings: Settings) -> tuple[int, ...]:
        shrink = 16 if settings.is_quick else 1
        return (self.count // shrink, self.n, self.n) if self.count else (self.n // shrink,) * 2

    def title(self, settings: Settings) -> str:
        *count, n, _ = self.shape(settings)
        sizes = "".join(f"{each:,} of " for each in count) + f"{n} x {n}"
        return f"`{self.function}`, {sizes}, `{self.element}`"


WORKS = [
    Work("product", "f32", 4096, "cuda", "PyTorch", 0.75),
    Work("product", "f32", 4096, "opencl", OURS_ON_CUDA, 0.7),
    Work("product", "f64", 4096, "cuda", "PyTorch"),
    Work("inverse", "f32", 4096, "cuda", "PyTorch", 0.4),
    Work("inverse", "f32", 4096, "opencl", OURS_ON_CUDA),
    Work("inverse", "f64", 4096, "cuda", "PyTorch"),
    Work("solve", "f32", 4096, "cuda", "PyTorch"),
    Work("inverse_batched", "f32", 4, "cuda", MATINV, 10, count=1_000_000),
    Work("inverse_batched", "f32", 16, "cuda", MATINV, 3, count=100_000),
    Work("solve_batched", "f32", 4, "cuda", "PyTorch", count=1_000_000),
    Work("solve_batched", "f32", 16, "cuda", "PyTorch", count=100_000),
    Work("product", "f32", 2048, "cpu", "NumPy", 0.7),
    Work("product", "f64", 2048, "cpu", "NumPy"),
    # NumPy factors in f64 whatever it is given, so only that is a fair race.
    Work("inverse", "f64", 2048, "cpu", "NumPy"),
    Work("solve", "f64", 2048, "cpu", "NumPy"),
    Work("inverse_batched", "f64", 4, "cpu", "NumPy", count=1_000_000),
    Work("inverse_batched", "f64", 16, "cpu", "NumPy", count=10_000),
]


@cache
def noise(settings: Settings, shape: tuple[int, ...], element: str, is_regular: bool) -> Path:
    """A regular matrix has a large element in each row, off the diagonal, so it needs pivoting."""
    path = settings.scratch / f"{'x'.join(map(str, shape))}.{element}.{is_regular}.npy"
    random = np.random.default_rng([*shape, is_regular])
    values = random.random(shape) - 0.5
    if is_regular:
        n = shape[-1]
        columns = random.permuted(np.broadcast_to(np.arange(n), shape[:-1]), axis=-1)
        np.put_along_axis(values, columns[..., None], 1.5 * np.sqrt(n), axis=-1)
    np.save(path, values.astype(element.replace("f", "float")))
    return path


def inputs(settings: Settings, work: Work) -> dict[str, Path]:
    shape = work.shape(settings)
    paths = {"a": noise(settings, shape, work.element, True)}
    if not work.function.startswith("inverse"):
        columns = shape[-1] if work.function == "product" else 1
        paths["b"] = noise(settings, (*shape[:-1], columns), work.element, False)
    return paths


def require_right(settings: Settings, work: Work, result: Array) -> None:
    """Multiplies both sides of the work's equation by a vector, in f64."""
    a, *others = (np.load(path).astype(np.float64) for path in inputs(settings, work).values())
    probe = np.random.default_rng(0).uniform(1, 2, (result.shape[-1], 1))
    image = others[0] @ probe if others else probe
    got, expected = result @ probe, a @ image
    if work.function != "product":
        got, expected = a @ got, np.broadcast_to(image, got.shape)
    require_close(got, expected, 1000 * np.finfo(result.dtype).eps * np.abs(expected).max())


def treadle_seconds(settings: Settings, work: Work) -> float:
    require_device(settings, work.device)
    files = [f"{name}={path}" for name, path in inputs(settings, work).items()]
    words = [PROGRAMS / "dense.tdl", work.function, *files]
    seconds, result = time_treadle(settings, work.device, settings.threads, CALLS, words)
    require_right(settings, work, result)
    return seconds


def run_peers(settings: Settings, works: Sequence[Work]) -> dict[Work, float]:
    outputs = [settings.scratch / f"peer{number}.npy" for number in range(len(works))]
    jobs = [
        {"peer": work.peer, "function": work.function, "calls": CALLS, "output": str(output)}
        | {"inputs": [str(path) for path in inputs(settings, work).values()]}
        for work, output in zip(works, outputs, strict=True)
    ]
    # With these set, OpenBLAS would not choose its best kernel.
    command = ["env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE"]
    command += [str(executable(settings.python, "--python")), str(PEERS / "with_lapack.py")]
    report = run(settings, [*command, json.dumps(jobs)], OPENBLAS_NUM_THREADS=settings.threads)
    for work, output in zip(works, outputs, strict=True):
        require_right(settings, work, np.load(output))
    return dict(zip(works, json.loads(report), strict=True))


@cache
def cuda_peers(settings: Settings) -> dict[Work, float]:
    require_device(settings, "cuda")
    package_version(settings, "torch")
    chosen = [work for work in WORKS if work.device == "cuda" and work.function in settings.names]
    return run_peers(settings, chosen)


def peer_seconds(settings: Settings, work: Work) -> float:
    if work.peer == OURS_ON_CUDA:
        return treadle_seconds(settings, replace(work, device="cuda"))
    return (run_peers(settings, [work]) if work.device == "cpu" else cuda_peers(settings))[work]


def compare(work: Work, settings: Settings) -> Iterator[Row]:
    rivals = {
        "Treadle": partial(treadle_seconds, settings, work),
        work.peer: partial(peer_seconds, settings, work),
    }
    figures = in_turns(rivals, CPU_TURNS if work.device == "cpu" else 1)
    device = cpu_label(settings.threads) if work.device == "cpu" else work.device
    own = figures.pop("Treadle")
    yield Row(work.title(settings), device, MILLISECONDS, own, figures, work.least_ratio)


BENCHMARKS = [Benchmark(work.function, work.device, partial(compare, work)) for work in WORKS]
