"""NumPy's answer to each CPU work, as a function that refuses a wrong result."""

from collections.abc import Callable

import numpy as np
from measure import Array, require_close

Check = Callable[[Array], None]


def within(expected: Array, tolerance: float | Array) -> Check:
    return lambda result: require_close(result, expected, tolerance)


def photons(count: int) -> Check:
    cells, path, absorbed, g = 64, 1.6, 0.015, 0.82
    own_count, rng = min(count, 200_000), np.random.default_rng(1)
    grid, weight = np.zeros(cells * cells), 1 / own_count
    p, u = np.zeros((3, own_count)), np.zeros((3, own_count))
    u[2] = 1
    while p.size:
        p += rng.exponential(path, p.shape[1]) * u
        inside = (p[2] >= 0) & (p[2] < cells)
        p, u = p[:, inside], u[:, inside]
        ring = np.minimum(np.hypot(p[0], p[1]).astype(int), cells - 1)
        np.add.at(grid, ring * cells + p[2].astype(int), weight * absorbed)
        weight *= 1 - absorbed
        t = (1 - g * g) / (1 - g + 2 * g * rng.random(p.shape[1]))
        cosine = np.clip((1 + g * g - t * t) / (2 * g), -1, 1)
        # Unlike the programs under test, this takes any random direction across the old one.
        across = np.cross(u, rng.standard_normal(u.shape), axis=0)
        u = cosine * u + np.sqrt((1 - cosine**2) / (across**2).sum(0)) * across

    def shares(weights: Array) -> Array:
        blocks = weights.reshape(4, cells // 4, 4, cells // 4).sum((1, 3))
        return np.append(blocks, blocks.sum())

    # A photon's share of a block lies between 0 and 1, which bounds the variance.
    expected = shares(grid)
    error = np.sqrt(expected * (1 - expected) * (1 / count + 1 / own_count))
    return lambda result: require_close(shares(result) / count, expected, 4 * error)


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
        share = np.mean(result != steps.reshape(size, size))
        if share > 0.005 or abs(result.mean() / steps.mean() - 1) > 0.002:
            raise ValueError(
                f"wrong result in {share:.2%} of the pixels, "
                f"with a mean of {result.mean():.3f} steps, not {steps.mean():.3f}"
            )

    return check


def relax(start: Array, sweeps: int) -> Check:
    u = start.astype(np.float64)
    for _ in range(sweeps):
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return within(u, 1e-5)


def histogram(data: Array) -> Check:
    return within(np.bincount(data, minlength=256), 0)


def softmax(x: Array) -> Check:
    powers = np.exp(x.astype(np.float64))
    expected = powers / powers.sum(1, keepdims=True)
    return within(expected, 1e-4 * expected)


def stencil(image: Array) -> Check:
    (h, w), padded = image.shape, np.pad(image.astype(np.float64), 2, mode="edge")
    return within(np.mean([padded[y : y + h, x : x + w] for y, x in np.ndindex(5, 5)], 0), 1e-5)


def nbody(bodies: Array) -> Check:
    position, mass = bodies[:3].astype(np.float64), bodies[3]
    offsets = (position - here[:, None] for here in position.T)
    pulls = np.array([each @ (mass * ((each**2).sum(0) + 0.01) ** -1.5) for each in offsets]).T
    return within(pulls, 1e-4 * np.abs(pulls).max())
