"""Mean shift of a photograph, tiled to 1920 x 1080."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cpu import Job, peer_seconds
from measure import (
    BENCH,
    PROGRAMS,
    Array,
    Benchmark,
    Settings,
    assignments,
    attempt,
    cpu_label,
    in_turns,
    package_version,
    require_close,
    require_device,
    run,
    time_treadle,
)
from table import MILLISECONDS, Row

APPLICATION = BENCH.parent / "apps/meanshift"
PROGRAM = APPLICATION / "meanshift.tdl"
# `sp`, `sr`, and a third of the seconds that cuda::meanShiftFiltering takes on an H200.
GPU_CASES = [(10, 20, 1.43e-3), (30, 30, 14.3e-3)]


def tiled_photograph(settings: Settings) -> tuple[str, Path]:
    """Its size in words, and its file."""
    height, width = (270, 480) if settings.is_quick else (1080, 1920)
    path = settings.scratch / "picture.npy"
    call = [PROGRAMS / "small.tdl", "tiled", f"tile={APPLICATION / 'astronaut.png'}"]
    options = [f"h={height}", f"w={width}", "--device", "cpu", "-o", path]
    run(settings, [settings.binaries / "treadle", "run", *call, *options])
    return f"{width} x {height}", path


def on_cpu(settings: Settings) -> Iterator[Row]:
    size, picture = tiled_photograph(settings)
    results: list[Array] = []

    def agrees(result: Array) -> None:
        results.append(result)
        require_close(result, results[0], 0)

    job = Job(
        "pyramid_filter", {"picture": str(picture), "sp": 10, "sr": 20, "levels": 0}, 1, agrees
    )

    def treadle() -> float:
        words = [PROGRAM, job.work, *assignments(job.arguments)]
        seconds, result = time_treadle(settings, "cpu", 1, 5, words)
        agrees(result)
        return seconds

    def opencv() -> float:
        package_version(settings, "opencv-python-headless")
        return peer_seconds(settings, job, "with_opencv.py")

    peers = in_turns({"OpenCV": opencv, "Treadle": treadle}, 1)
    work = f"`pyramid_filter`, {size}, sp 10, sr 20, no levels"
    yield Row(work, cpu_label(1), MILLISECONDS, peers.pop("Treadle"), peers, least_ratio=8)


def gpu_seconds(settings: Settings, device: str, picture: Path, sp: int, sr: int) -> float:
    require_device(settings, "cuda")  # the targets are for an NVIDIA GPU, also through OpenCL
    words = [PROGRAM, "filter", f"picture={picture}", f"sp={sp}", f"sr={sr}"]
    seconds, result = time_treadle(settings, device, 0, 5, words)
    require_close(result, time_treadle(settings, "cpu", 0, 1, words)[1], 0)
    return seconds


def on_gpu(device: str, allowance: float, settings: Settings) -> Iterator[Row]:
    size, picture = tiled_photograph(settings)
    for sp, sr, target in GPU_CASES:
        seconds = attempt(gpu_seconds, settings, device, picture, sp, sr)
        work = f"`filter`, {size}, sp {sp}, sr {sr}"
        yield Row(work, device, MILLISECONDS, seconds, bound=target * allowance)


BENCHMARKS = [
    Benchmark("meanshift", "cuda", partial(on_gpu, "cuda", 1)),
    Benchmark("meanshift", "opencl", partial(on_gpu, "opencl", 2)),
    Benchmark("meanshift", "cpu", on_cpu),
]
