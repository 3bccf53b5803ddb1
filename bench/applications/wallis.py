"""Wallis's filter on noise under uneven light, at both depths, with small and large windows."""

import json
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from measure import AbsentError, Array, Benchmark, Settings, require_close
from references import within

from applications._rows import Work, benchmarks, best_seconds, call, time_peer

BRIGHTNESS, CONTRAST = 0.6, 0.8
Blur = Callable[[Array], Array]


def uneven_noise(side: int, white: int) -> Array:
    light = np.linspace(0.1, 1, side, dtype=np.float32)
    noise = np.random.default_rng(1).random((side, side), np.float32)
    return (white * noise * np.outer(light, light)).astype(np.min_scalar_type(white))


def formula(picture: Array, blur: Blur, goal: list[float]) -> Array:
    """`blur` gives the sum over each window, or any multiple of it."""
    levels = picture.astype(np.float64)
    counts = blur(np.ones_like(levels))
    mean = blur(levels) / counts
    deviation = np.sqrt(np.maximum(blur(levels * levels) / counts - mean * mean, 0))
    gain = CONTRAST * goal[1] / (CONTRAST * deviation + (1 - CONTRAST) * goal[1])
    moved = (levels - mean) * gain + BRIGHTNESS * goal[0] + (1 - BRIGHTNESS) * mean
    return np.asarray(np.clip(np.rint(moved), 0, np.iinfo(picture.dtype).max))


def scipy_blur(window: int) -> Blur:
    from scipy import ndimage

    return partial(ndimage.uniform_filter, size=window, mode="constant")


def opencv_blur(window: int) -> Blur:
    import cv2

    cv2.setNumThreads(1)
    return lambda levels: cv2.blur(levels, (window, window), borderType=cv2.BORDER_CONSTANT)


def case(settings: Settings, side: int, bits: int, window: int, has_others: bool) -> Work:
    white = 2**bits - 1
    picture, goal = uneven_noise(side, white), [0.5 * white, 0.2 * white, BRIGHTNESS, CONTRAST]
    expected = np.zeros_like(picture)

    def serial() -> float:
        arguments = expected, picture, side, side, window // 2, np.array(goal, np.float32)
        return time_peer(settings, "wallis.cpp", f"wallis{bits}", *arguments)

    def other(blur_for: Callable[[int], Blur]) -> float:
        try:
            blur = blur_for(window)
        except ImportError as error:
            raise AbsentError(f"the package {error.name} is not installed") from error
        results = []
        seconds = best_seconds(lambda: results.append(formula(picture, blur, goal)), 1)
        require_close(results[0], expected, 1)
        return seconds

    seconds = serial()
    others = {"SciPy": partial(other, scipy_blur), "OpenCV": partial(other, opencv_blur)}
    stated = json.dumps([*goal, white, -1])
    words = call(settings, "wallis", "filter", picture=picture, window=window, goal=stated)
    title = f"`wallis`, {side} x {side} of {bits} bits, window {window}"
    return Work(
        title,
        words,
        within(expected, 1),
        lambda: seconds,
        others=others if has_others else {},
        calls=5,
    )


def works(settings: Settings, device: str) -> Iterator[Work]:
    side = 512 if settings.is_quick else 2048 if device == "cpu" else 6000
    for bits, window in (8, 15), (8, 501), (16, 51):
        yield case(settings, side, bits, window, has_others=bits == 16)


BENCHMARKS: list[Benchmark] = benchmarks("wallis", works)
