"""Growing one seed through a noisy labyrinth that fills a fifth of a volume."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from measure import Array, Settings

from applications._rows import Work, agrees_mostly, benchmarks, best_seconds, call, time_peer

EDGE = 20
PERIOD = 48


def labyrinth(side: int) -> Array:
    """One side of a gyroid at 100, and the rest at 0, with noise of 8."""
    angles = np.arange(side, dtype=np.float32) * np.float32(2 * np.pi / PERIOD)
    z, y, x = np.ix_(angles, angles, angles)
    field = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    noise = np.random.default_rng(1).standard_normal(field.shape, np.float32)
    return np.asarray(np.round(8 * noise) + np.float32(100) * (field > 0.9), np.float32)


def flood(volume: Array, seed: Array) -> float:
    from skimage import segmentation

    start = tuple(seed[0])
    fill = segmentation.flood  # untyped
    return best_seconds(partial(fill, volume, start, connectivity=1, tolerance=45))


def works(settings: Settings, device: str) -> Iterator[Work]:
    side = 64 if settings.is_quick else 192 if device == "cpu" else 384
    volume = labyrinth(side)
    seed = np.full((1, 3), side // 2 // PERIOD * PERIOD + PERIOD // 8, np.int32)
    expected = np.zeros(volume.shape, np.uint8)
    peer = partial(time_peer, settings, "segment.cpp")
    queue_seconds = peer("by_queue", expected, volume, side, seed, np.float32(EDGE))
    if not 0.15 < expected.mean() < 0.25:
        raise ValueError(f"the region fills {expected.mean()} of the volume")
    check = partial(agrees_mostly, expected=expected, tolerance=0, share=1)

    def sweeps() -> float:
        region = np.zeros_like(expected)
        seconds = peer("by_sweeps", region, volume, side, seed, np.float32(EDGE))
        check(region)
        return seconds

    bounds = np.array([[-np.inf], [np.inf]], np.float32)
    inputs = {"image": volume[..., None], "seeds": seed, "low": bounds[0], "high": bounds[1]}
    yield Work(
        f"`grow`, {side} x {side} x {side}",
        call(settings, "segment", "grow", axes=3, channels=1, edge=EDGE, **inputs),
        check,
        partial(float, queue_seconds),
        others={
            "serial C++ in sweeps": sweeps,
            "scikit-image's `flood`, without diffusion": partial(flood, volume, seed),
        },
    )


BENCHMARKS = benchmarks("segment", works)
