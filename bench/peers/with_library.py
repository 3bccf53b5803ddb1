"""Calls a peer that was compiled to a shared library."""

import ctypes

import numpy as np
from job import CELLS, JOB, THREADS, Array, Call, serve

LIBRARY = ctypes.CDLL(JOB["library"])


def bind(name: str, result: Array, *arguments: Array | int) -> Call:
    """Each function takes the number of threads, its result, and then pointers and `int`s."""
    function = LIBRARY[name]
    words = [each if isinstance(each, int) else each.ctypes for each in (result, *arguments)]

    def call() -> Array:
        function(THREADS, *words)
        return result

    return call


def photons(count: int) -> Call:
    return bind("photons", np.empty((CELLS, CELLS)), count)


def mandelbrot(size: int, limit: int) -> Call:
    return bind("mandelbrot", np.empty((size, size), np.int32), size, limit)


def relax(start: Array, sweeps: int) -> Call:
    return bind("relax", np.empty_like(start), np.empty_like(start), start, *start.shape, sweeps)


def histogram(data: Array) -> Call:
    return bind("histogram", np.empty(256, np.int64), data, len(data))


def softmax(x: Array) -> Call:
    return bind("softmax", np.empty_like(x), x, *x.shape)


def stencil(image: Array) -> Call:
    return bind("stencil", np.empty_like(image), image, *image.shape)


def nbody(bodies: Array) -> Call:
    return bind("nbody", np.empty_like(bodies[:3]), bodies, bodies.shape[1])


def repeated(x: Array, which: int, repeats: int) -> Call:
    return bind("repeated", np.empty_like(x), x, len(x), which, repeats)


serve(photons, mandelbrot, relax, histogram, softmax, stencil, nbody, repeated)
