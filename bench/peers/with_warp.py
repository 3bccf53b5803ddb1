"""The works of programs/fast.tdl in Warp.

Warp takes a bare literal for a constant, so a variable starts from a conversion such as `float(0)`.
"""

# ruff: noqa: RUF046, UP018

from typing import Any

import warp as wp
from job import ABSORBED, CELLS, PATH, SOFTENING, Array, Call, G, serve

wp.set_module_options({"fast_math": True, "optimization_level": 3, "enable_backward": False})
wp.set_device("cpu")


def giving(out: Any, kernel: Any, shape: Any, *inputs: Any, clears: bool = False) -> Call:
    def call() -> Any:
        if clears:
            out.zero_()
        wp.launch(kernel, shape, [*inputs, out])
        return out

    return call


def photons(count: int) -> Call:
    @wp.kernel
    def run(grid: wp.array2d[wp.float64]) -> None:
        rng = wp.rand_init(1, wp.tid())
        p, u, weight = wp.vec3(), wp.vec3(0.0, 0.0, 1.0), float(1)
        while True:
            p -= PATH * wp.log(1.0 - wp.randf(rng)) * u
            if p[2] < 0.0 or p[2] >= float(CELLS):
                break
            ring = wp.min(int(wp.sqrt(p[0] * p[0] + p[1] * p[1])), CELLS - 1)
            wp.atomic_add(grid, ring, int(p[2]), wp.float64(weight * ABSORBED))
            weight *= 1.0 - ABSORBED
            t = (1.0 - G * G) / (1.0 - G + 2.0 * G * wp.randf(rng))
            cosine = (1.0 + G * G - t * t) / (2.0 * G)
            sine = wp.sqrt(wp.max(1.0 - cosine * cosine, 0.0))
            azimuth = wp.tau * wp.randf(rng)
            a, b = sine * wp.cos(azimuth), sine * wp.sin(azimuth)
            k = a * u[0] + b * u[1]
            along = cosine - k / (1.0 + wp.abs(u[2]))
            u = wp.vec3(a + along * u[0], b + along * u[1], cosine * u[2] - k * wp.sign(u[2]))

    return giving(wp.empty((CELLS, CELLS), wp.float64), run, count, clears=True)


def mandelbrot(size: int, limit: int) -> Call:
    @wp.kernel
    def run(scale: float, steps: wp.array2d[int]) -> None:
        row, column = wp.tid()
        cx, cy = float(column) * scale - 2.0, float(row) * scale - 1.5
        x, y, step = float(0), float(0), int(0)
        while step < limit and x * x + y * y <= 4.0:
            following = x * x - y * y + cx
            y = 2.0 * x * y + cy
            x = following
            step += 1
        steps[row, column] = step

    return giving(wp.empty((size, size), int), run, (size, size), 3 / size)


def relax(start: Array, sweeps: int) -> Call:
    @wp.kernel
    def sweep(u: wp.array2d[float], out: wp.array2d[float]) -> None:
        y, x = wp.tid()
        out[y + 1, x + 1] = 0.25 * (u[y, x + 1] + u[y + 2, x + 1] + u[y + 1, x] + u[y + 1, x + 2])

    first, *pair = (wp.array(start, float) for _ in range(3))

    def call() -> Any:
        for each in pair:
            wp.copy(each, first)
        for _ in range(sweeps):
            wp.launch(sweep, [extent - 2 for extent in start.shape], pair)
            pair.reverse()
        return pair[0]

    return call


def histogram(data: Array) -> Call:
    @wp.kernel
    def run(data: wp.array[wp.uint8], bins: wp.array[wp.int64]) -> None:
        wp.atomic_add(bins, int(data[wp.tid()]), wp.int64(1))

    return giving(wp.empty(256, wp.int64), run, len(data), wp.array(data, wp.uint8), clears=True)


def softmax(x: Array) -> Call:
    @wp.kernel
    def run(x: wp.array2d[float], out: wp.array2d[float]) -> None:
        r = wp.tid()
        top, total = float(x[r, 0]), float(0)
        for i in range(x.shape[1]):
            top = wp.max(top, x[r, i])
        for i in range(x.shape[1]):
            power = wp.exp(x[r, i] - top)
            out[r, i] = power
            total += power
        for i in range(x.shape[1]):
            out[r, i] = out[r, i] / total

    return giving(wp.empty(x.shape, float), run, len(x), wp.array(x, float))


def stencil(image: Array) -> Call:
    h, w = image.shape

    @wp.kernel
    def run(image: wp.array2d[float], out: wp.array2d[float]) -> None:
        y, x = wp.tid()
        total = float(0)
        for dy in range(-2, 3):
            for dx in range(-2, 3):
                total += image[wp.clamp(y + dy, 0, h - 1), wp.clamp(x + dx, 0, w - 1)]
        out[y, x] = total / 25.0

    return giving(wp.empty((h, w), float), run, (h, w), wp.array(image, float))


def nbody(bodies: Array) -> Call:
    n = bodies.shape[1]

    @wp.kernel
    def run(position: wp.array[wp.vec3], mass: wp.array[float], out: wp.array2d[float]) -> None:
        i = wp.tid()
        here, pull = position[i], wp.vec3()
        for j in range(n):
            offset = position[j] - here
            inverse = 1.0 / wp.sqrt(wp.length_sq(offset) + SOFTENING)
            pull += mass[j] * inverse * inverse * inverse * offset
        for axis in range(3):
            out[axis, i] = pull[axis]

    inputs = wp.array(bodies[:3].T.copy(), wp.vec3), wp.array(bodies[3], float)
    return giving(wp.empty((3, n), float), run, n, *inputs)


serve(photons, mandelbrot, relax, histogram, softmax, stencil, nbody)
