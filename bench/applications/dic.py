"""One frame of image correlation: 10,000 subsets of 33 x 33, on stretched and turned speckle."""

from collections.abc import Callable, Iterator

import numpy as np
from measure import PROGRAMS, AbsentError, Array, Benchmark, Settings, require_close
from table import Unit

from applications._rows import Work, benchmarks, best_seconds, call, time_peer

FRAMES = Unit("frames/s", 1, is_rate=True)
MARGIN, STEP, RADIUS = 40, 10, 16
# Of (x, y). The middle of the picture moves by SHIFT.
GRADIENT = np.array([[0.004, 0.002], [-0.003, -0.001]])
SHIFT = np.array([2.3, -1.6])


def displacement(places: Array, size: int) -> Array:
    return np.asarray(SHIFT + (places - size / 2) @ GRADIENT.T)


def speckle(centres: Array, size: int) -> Array:
    """Gaussian spots, in 8 bits."""
    picture = np.zeros(size * size)
    for offset in np.ndindex(13, 13):
        pixels = np.rint(centres).astype(int) + offset - 6
        spots = np.exp(-((pixels - centres) ** 2).sum(1) / 4)
        picture += np.bincount(pixels % size @ [1, size], spots, size * size)
    return np.rint(picture * (255 / 8)).astype(np.float32).reshape(size, size)


def opencv_seconds(reference: Array, target: Array, places: Array, truth: Array) -> float:
    """Template matching and then its affine alignment of each point."""
    try:
        import cv2
    except ImportError as error:
        raise AbsentError("OpenCV is not installed") from error
    cv2.setNumThreads(1)
    reach, found = RADIUS + 8, []
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-5)
    align: Callable[..., tuple[float, Array]] = cv2.findTransformECC  # its stub demands a mask

    def track() -> None:
        for x, y in places:
            subset = reference[y - RADIUS : y + RADIUS + 1, x - RADIUS : x + RADIUS + 1]
            area = target[y - reach : y + reach + 1, x - reach : x + reach + 1]
            left, top = cv2.minMaxLoc(cv2.matchTemplate(area, subset, cv2.TM_CCOEFF_NORMED))[3]
            guess = np.array([[1, 0, left], [0, 1, top]], np.float32)
            _, warp = align(subset, area, guess, cv2.MOTION_AFFINE, criteria, None, 1)
            found.append(warp @ [RADIUS, RADIUS, 1] - reach)

    seconds = best_seconds(track, 1)
    require_close(np.array(found), truth, 0.1)
    return seconds


def works(settings: Settings, device: str) -> Iterator[Work]:
    side = 20 if settings.is_quick else 100
    size = 2 * MARGIN + STEP * (side - 1)
    centres = np.random.default_rng(1).uniform(0, size, (size * size // 12, 2))
    reference, target = speckle(centres, size), speckle(centres + displacement(centres, size), size)
    places = MARGIN + STEP * np.stack(np.meshgrid(range(side), range(side)), -1)
    truth = displacement(places, size)

    def check(result: Array) -> None:
        require_close(result[..., :2], truth[: len(result)], 0.03)
        if result[..., 2].mean() < 3:
            raise ValueError(f"a point takes only {result[..., 2].mean():.2f} iterations")

    def serial() -> float:
        out = np.zeros((side // 10, side, 3), np.float32)
        arguments = out, reference, target, size, MARGIN, STEP, len(out), side
        seconds = time_peer(settings, "dic.cpp", "correlate", *arguments)
        check(out)
        return seconds

    def opencv() -> float:
        return 10 * opencv_seconds(
            reference, target, places[::10].reshape(-1, 2), truth[::10].reshape(-1, 2)
        )

    grid = [MARGIN, MARGIN, STEP]
    words = call(settings, "dic", "frame", reference=reference, target=target, grid=grid, side=side)
    yield Work(
        f"`dic`, {side * side:,} points of 33 x 33",
        [PROGRAMS / "dic_frame.tdl", *words[1:]],
        check,
        serial,
        share=0.1,
        others={"OpenCV's ECC (scaled from 10%)": opencv},
        unit=FRAMES,
        gpu_bound=1000,
        calls=3 if device == "cpu" else 20,
    )


BENCHMARKS: list[Benchmark] = benchmarks("dic", works)
