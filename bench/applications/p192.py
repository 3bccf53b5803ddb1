"""Chains of P-192 products beside one core of GMP, and multiples of the curve's base point."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from measure import Array, Benchmark, Settings, attempt
from table import Row, Unit, derive

from applications._rows import call, paces, time_peer

P = 2**192 - 2**64 - 1
B = 0x64210519E59C80E70FA7E9AB72243049FEB8DEECC146B9B1
BASE_X = 0x188DA80EB03090F67CBF20EB43A18800F4FF0AFD82FF1012
BASE_Y = 0x07192B95FFC8DA78631011ED6B24CDD573F977A11E794811
TIMES = 1000
SAMPLE = 2048
PRODUCTS = Unit("G products/s", 1e9, is_rate=True)
MULTIPLES = Unit("thousand/s", 1e3, is_rate=True)


def numbers(rows: Array) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in rows]


def products(device: str, settings: Settings) -> Iterator[Row]:
    count = SAMPLE if settings.is_quick else 2**15 if device == "cpu" else 2**21
    a, b = np.random.default_rng(0).integers(0, 2**32, (2, count, 6), np.uint32)
    pairs = zip(numbers(a[-SAMPLE:]), numbers(b[-SAMPLE:]), strict=True)
    expected = [x * pow(y, TIMES, P) % P for x, y in pairs]

    def check(result: Array) -> None:
        if numbers(result.T[-SAMPLE:]) != expected:
            raise ValueError("wrong result")

    def gmp() -> float:
        out = np.empty_like(a[:SAMPLE])
        arguments = (out, a[-SAMPLE:], b[-SAMPLE:], SAMPLE, TIMES)
        seconds = time_peer(settings, "p192.cpp", "chains", *arguments)
        if [each % P for each in numbers(out)] != expected:
            raise ValueError("wrong result")
        return SAMPLE * TIMES / seconds

    peers = {"one core of GMP": attempt(gmp)}
    words = call(settings, "p192", "products", a=a.T.copy(), b=b.T.copy(), times=TIMES)
    for pace in paces(settings, device, words, check):
        rate = derive(pace.seconds, lambda each: count * TIMES / each)
        bound = 60e9 if device == "cuda" and not pace.has_transfers else None
        title = f"`p192`, {count:,} chains of {TIMES} products"
        yield Row(title, pace.label, PRODUCTS, rate, peers, bound=bound)


def multiples(device: str, settings: Settings) -> Iterator[Row]:
    count = 64 if settings.is_quick else 2**12 if device == "cpu" else 2**20
    k = np.random.default_rng(0).integers(0, 2**32, (6, count), np.uint32)
    x, y = (
        np.frombuffer(each.to_bytes(24, "little"), np.uint32)[:, None].repeat(count, 1)
        for each in (BASE_X, BASE_Y)
    )

    def check(result: Array) -> None:
        points = set(zip(numbers(result[:6, -64:].T), numbers(result[6:, -64:].T), strict=True))
        if len(points) < 64 or any((u**3 - 3 * u + B - v * v) % P for u, v in points):
            raise ValueError("wrong result: these are not distinct points of the curve")

    for pace in paces(settings, device, call(settings, "p192", "multiples", k=k, x=x, y=y), check):
        rate = derive(pace.seconds, lambda each: count / each)
        yield Row(f"`p192`, {count:,} multiples of a point", pace.label, MULTIPLES, rate)


BENCHMARKS = [
    Benchmark("p192", device, partial(rows, device))
    for device in ("cuda", "cpu")
    for rows in (products, multiples)
]
