"""Calls a peer that was compiled to a shared library."""

import ctypes

import numpy as np
from job import JOB, Array, Call, serve

LIBRARY = ctypes.CDLL(JOB["library"])


def bind(name: str, result: Array, *arguments: Array | int) -> Call:
    """Each function takes its result first, and then pointers and `int`s."""
    function = LIBRARY[name]
    words = [each if isinstance(each, int) else each.ctypes for each in (result, *arguments)]

    def call() -> Array:
        function(*words)
        return result

    return call


def mandelbrot(size: int, limit: int) -> Call:
    return bind("mandelbrot", np.empty((size, size), np.int32), size, limit)


serve(mandelbrot)
