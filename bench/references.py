"""NumPy's answer to each CPU work, as a function that refuses a wrong result."""

from collections.abc import Callable

import numpy as np
from measure import Array, require_close

Check = Callable[[Array], None]


def mandelbrot(size: int, limit: int) -> Check:
    axis = np.arange(size, dtype=np.float32) * (np.float32(3) / np.float32(size))
    cx, cy = (each.ravel() for each in np.meshgrid(axis - 2, axis - 1.5))
    x, y, pixel = np.zeros_like(cx), np.zeros_like(cy), np.arange(size * size)
    steps = np.zeros(size * size, np.int32)
    for _ in range(limit):
        stays = x * x + y * y <= 4
        x, y, cx, cy, pixel = (each[stays] for each in (x, y, cx, cy, pixel))
        steps[pixel] += 1
        x, y = x * x - y * y + cx, 2 * x * y + cy

    def check(result: Array) -> None:
        # Fused arithmetic changes the count of a few pixels at the edge of the set.
        require_close(np.array(np.mean(result != steps.reshape(size, size))), np.array(0), 0.005)
        require_close(np.array(result.mean()), np.array(steps.mean()), 1e-3 * steps.mean())

    return check
