"""The works of programs/fast.tdl in Numba."""

import math
from typing import Any

import numba
import numpy as np
from job import ABSORBED, CELLS, PATH, SOFTENING, THREADS, Array, Call, G, serve
from numba import float32 as f32
from numba import int32 as i32
from numba import prange

numba.set_num_threads(THREADS)
# With one thread the plain loops are the faster.
jit = numba.njit(fastmath=True, parallel=THREADS > 1, error_model="numpy")


def photons(count: int) -> Call:
    @jit
    def run(count: int) -> Any:
        grids = np.zeros((THREADS, CELLS, CELLS))
        one, g = f32(1), f32(G)
        for part in prange(THREADS):
            for _ in range(part, count, THREADS):
                x = y = z = ux = uy = f32(0)
                uz = weight = one
                while True:
                    step = f32(-PATH) * math.log(f32(1 - np.random.random()))
                    x, y, z = x + step * ux, y + step * uy, z + step * uz
                    if z < 0 or z >= CELLS:
                        break
                    ring = min(int(math.sqrt(x * x + y * y)), CELLS - 1)
                    grids[part, ring, int(z)] += weight * f32(ABSORBED)
                    weight *= f32(1 - ABSORBED)
                    t = (one - g * g) / (one - g + (g + g) * f32(np.random.random()))
                    cosine = (one + g * g - t * t) / (g + g)
                    sine = math.sqrt(max(one - cosine * cosine, f32(0)))
                    azimuth = f32(2 * math.pi * np.random.random())
                    a, b = sine * math.cos(azimuth), sine * math.sin(azimuth)
                    k = a * ux + b * uy
                    along = cosine - k / (one + abs(uz))
                    ux, uy, uz = a + along * ux, b + along * uy, cosine * uz - (-k if uz < 0 else k)
        return grids.sum(0)

    return lambda: run(count)


def mandelbrot(size: int, limit: int) -> Call:
    @jit
    def run(steps: Array, limit: int) -> Array:
        size = len(steps)
        scale = f32(3 / size)
        for row in prange(size):
            for column in range(size):
                cx, cy = f32(column) * scale - f32(2), f32(row) * scale - f32(1.5)
                x = y = f32(0)
                step = 0
                while step < limit and x * x + y * y <= f32(4):
                    x, y = x * x - y * y + cx, f32(2) * x * y + cy
                    step += 1
                steps[row, column] = step
        return steps

    steps = np.empty((size, size), np.int32)
    return lambda: run(steps, limit)


def relax(start: Array, sweeps: int) -> Call:
    @jit
    def sweep(u: Array, out: Array) -> None:
        for y in prange(1, u.shape[0] - 1):
            for x in range(1, u.shape[1] - 1):
                out[y, x] = f32(0.25) * (u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1])

    pair = [np.empty_like(start), np.empty_like(start)]

    def call() -> Array:
        pair[0][:] = pair[1][:] = start
        for _ in range(sweeps):
            sweep(*pair)
            pair.reverse()
        return pair[0]

    return call


def histogram(data: Array) -> Call:
    @jit
    def run(data: Array) -> Any:
        bins = np.zeros((THREADS, 256), np.int64)
        for part in prange(THREADS):
            own = bins[part]
            for byte in data[len(data) * part // THREADS : len(data) * (part + 1) // THREADS]:
                own[byte] += 1
        return bins.sum(0)

    return lambda: run(data)


def softmax(x: Array) -> Call:
    @jit
    def run(x: Array, out: Array) -> Array:
        rows, n = x.shape
        for r in prange(rows):
            top, total = x[r, 0], f32(0)
            for i in range(n):
                top = max(top, x[r, i])
            for i in range(n):
                out[r, i] = math.exp(x[r, i] - top)
                total += out[r, i]
            for i in range(n):
                out[r, i] /= total
        return out

    out = np.empty_like(x)
    return lambda: run(x, out)


def stencil(image: Array) -> Call:
    @jit
    def run(image: Array, out: Array) -> Array:
        h, w = image.shape
        for y in prange(h):
            for x in range(w):
                total = f32(0)
                for dy in range(-2, 3):
                    for dx in range(-2, 3):
                        total += image[min(max(i32(y) + dy, 0), h - 1), min(max(x + dx, 0), w - 1)]
                out[y, x] = total / f32(25)
        return out

    out = np.empty_like(image)
    return lambda: run(image, out)


def nbody(bodies: Array) -> Call:
    @jit
    def run(x: Array, y: Array, z: Array, mass: Array, out: Array) -> Array:
        for i in prange(len(x)):
            ax = ay = az = f32(0)
            for j in range(len(x)):
                dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
                inverse = f32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + f32(SOFTENING))
                scale = mass[j] * inverse * inverse * inverse
                ax, ay, az = ax + scale * dx, ay + scale * dy, az + scale * dz
            out[0, i], out[1, i], out[2, i] = ax, ay, az
        return out

    out = np.empty_like(bodies[:3])
    return lambda: run(*bodies, out)


serve(photons, mandelbrot, relax, histogram, softmax, stencil, nbody)
