"""Flow and extrapolation of the FMI composites, which a GPU gets tiled to a continent's size."""

import gzip
from collections.abc import Iterator
from functools import partial

import numpy as np
from measure import BENCH, Array, Settings
from references import within

from applications._rows import Work, agrees_mostly, benchmarks, best_seconds, call, time_peer

FRAMES = sorted((BENCH.parent / "tests/applications/data/nowcast").glob("*.pgm.gz"))[:3]
HEIGHT, WIDTH = 1226, 760
LEAD = 30


def farneback(coded: Array) -> float:
    import cv2

    cv2.setNumThreads(1)
    flow = np.zeros((*coded.shape[1:], 2), np.float32)
    pairs = [(coded[0], coded[1]), (coded[1], coded[2])]
    return best_seconds(
        lambda: [
            cv2.calcOpticalFlowFarneback(*pair, flow, 0.5, 6, 31, 3, 5, 1.1, 0) for pair in pairs
        ]
    )


def remap(frame: Array, flow: Array) -> float:
    """The sampling alone, along straight paths that it is given."""
    import cv2

    cv2.setNumThreads(1)
    shifts = np.moveaxis(cv2.resize(flow, frame.shape[::-1]), 2, 0)
    y, x = (np.indices(frame.shape) - LEAD * shifts).astype(np.float32)
    return best_seconds(partial(cv2.remap, frame, x, y, cv2.INTER_LINEAR))


def works(settings: Settings, device: str) -> Iterator[Work]:
    pixels = [gzip.decompress(path.read_bytes())[-HEIGHT * WIDTH :] for path in FRAMES]
    coded = np.frombuffer(b"".join(pixels), np.uint8).reshape(-1, HEIGHT, WIDTH)
    if device != "cpu" and not settings.is_quick:
        coded = np.tile(coded, (1, 3, 6))
    frames = np.where(coded == 255, np.nan, coded / np.float32(2) - 32).astype(np.float32)
    count, height, width = frames.shape
    gaps = np.full(count - 1, 5, np.float32)

    flow = np.zeros((-(-height // 16), -(-width // 16), 2), np.float32)
    seconds = time_peer(settings, "nowcast.cpp", "motion", flow, frames, gaps, count, height, width)
    yield Work(
        f"`motion`, {count} frames of {width} x {height}",
        call(settings, "nowcast", "motion", frames=frames, gaps=gaps),
        within(flow, 0.01),
        partial(float, seconds),
        others={"OpenCV's Farneback": partial(farneback, coded)},
        calls=10,
    )

    last, forecast = frames[-1], np.zeros_like(frames[-1])
    arguments = (forecast, last, flow, height, width, np.float32(LEAD))
    seconds = time_peer(settings, "nowcast.cpp", "extrapolate", *arguments)
    yield Work(
        f"`extrapolate`, {width} x {height}, {LEAD} minutes",
        call(settings, "nowcast", "extrapolate", frame=last, flow=flow, lead=LEAD),
        partial(agrees_mostly, expected=forecast, tolerance=0.2, share=0.9999),
        partial(float, seconds),
        others={"OpenCV's `remap` alone": partial(remap, last, flow)},
        calls=10,
    )


BENCHMARKS = benchmarks("nowcast", works)
