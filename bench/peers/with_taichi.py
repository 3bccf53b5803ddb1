"""The works of programs/fast.tdl in Taichi."""

import math
from typing import Any

import taichi as ti
from job import ABSORBED, CELLS, PATH, SOFTENING, THREADS, Array, Call, G, serve

ti.init(ti.cpu, cpu_max_num_threads=THREADS, fast_math=True, offline_cache=False)


def field(array: Array, kind: Any = ti.f32) -> Any:
    result = ti.field(kind, array.shape)
    result.from_numpy(array)
    return result


def giving(result: Any, kernel: Any) -> Call:
    def call() -> Any:
        kernel()
        ti.sync()
        return result

    return call


def photons(count: int) -> Call:
    # `+=` on a field is atomic, so each thread assigns to a grid of its own.
    own, grid = ti.field(ti.f64, (THREADS, CELLS, CELLS)), ti.field(ti.f64, (CELLS, CELLS))

    @ti.kernel
    def run():
        own.fill(0)
        grid.fill(0)
        ti.loop_config(block_dim=1)
        for part in range(THREADS):
            for _ in range((count + part) // THREADS):
                p, u, weight = ti.Vector([0.0, 0.0, 0.0]), ti.Vector([0.0, 0.0, 1.0]), 1.0
                while True:
                    p -= PATH * ti.log(1 - ti.random()) * u
                    if p.z < 0 or p.z >= CELLS:
                        break
                    ring, depth = ti.min(int(p.xy.norm()), CELLS - 1), int(p.z)
                    own[part, ring, depth] = own[part, ring, depth] + weight * ABSORBED
                    weight *= 1 - ABSORBED
                    t = (1 - G * G) / (1 - G + 2 * G * ti.random())
                    cosine = (1 + G * G - t * t) / (2 * G)
                    sine = ti.sqrt(ti.max(1 - cosine * cosine, 0))
                    azimuth = 2 * math.pi * ti.random()
                    a, b = sine * ti.cos(azimuth), sine * ti.sin(azimuth)
                    k = a * u.x + b * u.y
                    along = cosine - k / (1 + abs(u.z))
                    down = cosine * u.z - ti.select(u.z < 0, -k, k)
                    u = ti.Vector([a + along * u.x, b + along * u.y, down])
        for part, ring, depth in own:
            grid[ring, depth] += own[part, ring, depth]

    return giving(grid, run)


def mandelbrot(size: int, limit: int) -> Call:
    steps = ti.field(ti.i32, (size, size))

    @ti.kernel
    def run():
        for row, column in steps:
            cx, cy = column * (3 / size) - 2, row * (3 / size) - 1.5
            x, y, step = 0.0, 0.0, 0
            while step < limit and x * x + y * y <= 4:
                x, y = x * x - y * y + cx, 2 * x * y + cy
                step += 1
            steps[row, column] = step

    return giving(steps, run)


def relax(start: Array, sweeps: int) -> Call:
    h, w = start.shape
    first, pair = field(start), (field(start), field(start))
    template: Any = ti.template()

    @ti.kernel
    def sweep(u: template, out: template):
        for y in range(1, h - 1):
            for x in range(1, w - 1):
                out[y, x] = 0.25 * (u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1])

    def run() -> None:
        for each in pair:
            each.copy_from(first)
        for index in range(sweeps):
            sweep(pair[index % 2], pair[1 - index % 2])

    return giving(pair[sweeps % 2], run)


def histogram(data: Array) -> Call:
    n, share, values = len(data), -(-len(data) // THREADS), field(data, ti.u8)
    own, bins = ti.field(ti.i64, (THREADS, 256)), ti.field(ti.i64, 256)

    @ti.kernel
    def run():
        own.fill(0)
        bins.fill(0)
        ti.loop_config(block_dim=1)
        for part in range(THREADS):
            for i in range(part * share, ti.min((part + 1) * share, n)):
                byte = int(values[i])
                own[part, byte] = own[part, byte] + 1
        for part, byte in own:
            bins[byte] += own[part, byte]

    return giving(bins, run)


def softmax(x: Array) -> Call:
    rows, n = x.shape
    values, out = field(x), ti.field(ti.f32, x.shape)

    @ti.kernel
    def run():
        for r in range(rows):
            top, total = values[r, 0], 0.0
            for i in range(n):
                top = ti.max(top, values[r, i])
            for i in range(n):
                out[r, i] = ti.exp(values[r, i] - top)
                total += out[r, i]
            for i in range(n):
                out[r, i] = out[r, i] / total

    return giving(out, run)


def stencil(image: Array) -> Call:
    h, w = image.shape
    pixels, out = field(image), ti.field(ti.f32, image.shape)

    @ti.kernel
    def run():
        for y in range(h):
            for x in range(w):
                total = 0.0
                for dy, dx in ti.static(ti.ndrange((-2, 3), (-2, 3))):
                    row = ti.min(ti.max(y + dy, 0), h - 1)
                    total += pixels[row, ti.min(ti.max(x + dx, 0), w - 1)]
                out[y, x] = total / 25

    return giving(out, run)


def nbody(bodies: Array) -> Call:
    n = bodies.shape[1]
    b, out = field(bodies), ti.field(ti.f32, (3, n))

    @ti.kernel
    def run():
        for i in range(n):
            here, pull = ti.Vector([b[0, i], b[1, i], b[2, i]]), ti.Vector([0.0, 0.0, 0.0])
            for j in range(n):
                offset = ti.Vector([b[0, j], b[1, j], b[2, j]]) - here
                inverse = ti.rsqrt(offset.norm_sqr() + SOFTENING)
                pull += b[3, j] * inverse * inverse * inverse * offset
            out[0, i], out[1, i], out[2, i] = pull

    return giving(out, run)


serve(photons, mandelbrot, relax, histogram, softmax, stencil, nbody)
