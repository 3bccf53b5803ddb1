"""The works of programs/fast.tdl in Dr.Jit, whose maths is fast by default."""

from typing import Any

import drjit as dr
from drjit.llvm import (
    PCG32,
    Array3f,
    Bool,
    Float,
    Float64,
    Int,
    TensorXf,
    TensorXf64,
    TensorXi,
    UInt,
    UInt8,
)
from job import ABSORBED, CELLS, PATH, SOFTENING, THREADS, Array, Call, G, serve

dr.set_thread_count(THREADS)


def finished(result: Any) -> Any:
    dr.eval(result)
    dr.sync_thread()
    return result


def photons(count: int) -> Call:
    @dr.syntax
    def run(count: int) -> Any:
        grid, rng = dr.zeros(Float64, CELLS * CELLS), PCG32(count)
        p, u, weight, inside = Array3f(0), Array3f(0, 0, 1), Float(1), Bool(True)
        while dr.hint(inside, exclude=[grid]):
            p -= PATH * dr.log(1 - rng.next_float32()) * u
            inside = (p.z >= 0) & (p.z < CELLS)
            ring = dr.minimum(UInt(dr.sqrt(p.x * p.x + p.y * p.y)), CELLS - 1)
            dr.scatter_add(grid, Float64(weight * ABSORBED), ring * CELLS + UInt(p.z), inside)
            weight *= 1 - ABSORBED
            t = (1 - G * G) / (1 - G + 2 * G * rng.next_float32())
            cosine = (1 + G * G - t * t) / (2 * G)
            sine = dr.sqrt(abs(1 - cosine * cosine))  # LLVM 15 cannot compile safe_sqrt
            b, a = (sine * each for each in dr.sincos(dr.two_pi * rng.next_float32()))
            k = a * u.x + b * u.y
            along = cosine - k / (1 + abs(u.z))
            u = Array3f(a + along * u.x, b + along * u.y, cosine * u.z - dr.mulsign(k, u.z))
        return TensorXf64(finished(grid), (CELLS, CELLS))

    return lambda: run(count)


def mandelbrot(size: int, limit: int) -> Call:
    @dr.syntax
    def run(size: int, limit: int) -> Any:
        pixel = dr.arange(UInt, size * size)
        cx, cy = Float(pixel % size) * (3 / size) - 2, Float(pixel // size) * (3 / size) - 1.5
        x, y, step = Float(0), Float(0), Int(0)
        while (step < limit) & (x * x + y * y <= 4):
            x, y = x * x - y * y + cx, 2 * x * y + cy
            step += 1
        return TensorXi(finished(step), (size, size))

    return lambda: run(size, limit)


def relax(start: Array, sweeps: int) -> Call:
    (h, w), first = start.shape, finished(Float(start.ravel()))

    def call() -> Any:
        i, u = dr.arange(UInt, h * w), first
        inside = (i >= w) & (i < (h - 1) * w) & (i % w > 0) & (i % w < w - 1)
        for _ in range(sweeps):
            a, b, c, d = (dr.gather(Float, u, j, inside) for j in (i - w, i + w, i - 1, i + 1))
            u = dr.select(inside, 0.25 * (a + b + c + d), u)
            dr.eval(u)
        return TensorXf(finished(u), (h, w))

    return call


def histogram(data: Array) -> Call:
    values = finished(UInt8(data))

    def call() -> Any:
        bins = dr.zeros(UInt, 256)
        dr.scatter_add(bins, 1, UInt(values))
        return finished(bins)

    return call


def softmax(x: Array) -> Call:
    n, values = x.shape[1], finished(Float(x.ravel()))

    def call() -> Any:
        powers = dr.exp(values - dr.repeat(dr.block_reduce(dr.ReduceOp.Max, values, n), n))
        dr.eval(powers)
        return TensorXf(finished(powers * dr.repeat(1 / dr.block_sum(powers, n), n)), x.shape)

    return call


def stencil(image: Array) -> Call:
    (h, w), pixels = image.shape, finished(Float(image.ravel()))

    def call() -> Any:
        i = dr.arange(UInt, h * w)
        rows = [dr.clip(Int(i // w) + dy, 0, h - 1) * w for dy in range(-2, 3)]
        columns = [dr.clip(Int(i % w) + dx, 0, w - 1) for dx in range(-2, 3)]
        total = sum(dr.gather(Float, pixels, y + x) for y in rows for x in columns)
        return TensorXf(finished(total / 25), (h, w))

    return call


def nbody(bodies: Array) -> Call:
    @dr.syntax
    def run(position: Any, mass: Any, n: int) -> Any:
        j, pull = UInt(0), dr.zeros(Array3f, n)
        while dr.hint(j < n, exclude=[position, mass]):
            offset = dr.gather(Array3f, position, j) - position
            inverse = dr.rsqrt(dr.squared_norm(offset) + SOFTENING)
            pull += dr.gather(Float, mass, j) * inverse * inverse * inverse * offset
            j += 1
        return finished(pull)

    position, mass = finished(Array3f(bodies[:3])), finished(Float(bodies[3]))
    return lambda: run(position, mass, len(mass))


serve(photons, mandelbrot, relax, histogram, softmax, stencil, nbody)
