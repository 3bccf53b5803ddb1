"""Min-sum on MacKay's (1008, 504) code, beside a serial decoder and two other parallel forms."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from measure import BENCH, Array, Benchmark, Settings, require_close
from table import Figure, Row, Unit, derive

from applications._rows import SERIAL, call, paces, time_peer

CODE = BENCH.parent / "tests/applications/data/ldpc/MACKAY_504_1008.alist.gz"
BITS = 1008
SAMPLE = 1024
RATE = Unit("Gbit/s", 1e9, is_rate=True)


def rows(device: str, settings: Settings) -> Iterator[Row]:
    frames = SAMPLE * (1 if settings.is_quick else 4 if device == "cpu" else 128)
    checks = np.loadtxt(CODE, np.int32, skiprows=5 + BITS) - 1
    edges = np.argsort(checks.T.ravel()).astype(np.int32).reshape(BITS, 3)
    # At 2 dB, in quarters. Without early stop, the time does not depend on the noise.
    sample = np.random.default_rng(0).normal(12.7, 10.1, (SAMPLE, BITS)).round().astype(np.int8)
    expected = np.empty((SAMPLE, BITS), np.uint8)
    serial = (
        SAMPLE * BITS / time_peer(settings, "ldpc.cpp", "decode", expected, checks, sample, SAMPLE)
    )

    def check(result: Array) -> None:
        require_close(result, np.tile(np.packbits(expected, 1), (frames // SAMPLE, 1)), 0)

    def rate(seconds: Figure) -> Figure:
        return derive(seconds, lambda each: frames * BITS / each)

    ratios = np.tile(sample, (frames // SAMPLE, 1))
    arguments = {"bits_of": checks.T.copy(), "edges_of": edges.T.copy(), "ratios": ratios}
    arrays = call(settings, "ldpc", "decode", **arguments)[2:]

    def form(*words: str) -> list[object]:
        return [BENCH / "programs/ldpc_forms.tdl", *words, *arrays]

    title = "`ldpc`, min-sum, 10 iterations, (1008, 504)"
    own, *moved = paces(settings, device, form("in_teams", "by_edges=false"), check)
    target = {"least_ratio": 4.0} if device == "cpu" else {"bound": 20e9}
    yield Row(title, own.label, RATE, rate(own.seconds), {SERIAL: serial}, **target)
    for pace in moved:
        yield Row(title, pace.label, RATE, rate(pace.seconds), {SERIAL: serial})
    nodes = next(paces(settings, device, form("by_nodes"), check))
    peers = {"a kernel for each kind of node, in device memory": rate(nodes.seconds)}
    yield Row(title, own.label, RATE, rate(own.seconds), peers)
    by_edges = next(paces(settings, device, form("in_teams", "by_edges=true"), check))
    yield Row(f"{title}, `--by-edges`", own.label, RATE, rate(by_edges.seconds), peers)


BENCHMARKS = [Benchmark("ldpc", device, partial(rows, device)) for device in ("cuda", "cpu")]
