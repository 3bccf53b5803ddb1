"""`treadle radiation`: bundles through 64^3 cells of gas, of optical thickness 1, to cold walls."""

import json
from collections.abc import Iterator
from functools import cache

import numpy as np
from measure import PROGRAMS, Array, Settings, require_close

from applications._rows import Work, benchmarks, call, time_peer

SIDE = 64
PEER_BUNDLES = 1_000_000


def shares(ends: Array) -> Array:
    """Of the bundles, in each layer along each axis. The first and last layers are walls."""
    layers = [ends.sum(axis=others) for others in ((0, 1), (0, 2), (1, 2))]
    return np.asarray(np.concatenate(layers) / ends.sum())


def cube(settings: Settings, device: str) -> Iterator[Work]:
    bundles = PEER_BUNDLES if settings.is_quick else 5_000_000
    z, y, x = np.meshgrid(*[(np.arange(SIDE) + 0.5) / SIDE] * 3, indexing="ij")
    absorption = (0.5 + x).astype(np.float32)
    temperature = (900 + 400 * np.sin(np.pi * y) * z).astype(np.float32)
    peer_ends = np.zeros((SIDE + 2,) * 3, np.int64)

    def serial() -> float:
        walled = np.pad(absorption, 1, constant_values=-1), np.pad(temperature, 1)
        arguments = (peer_ends, *walled, SIDE + 2, np.float32(1 / SIDE), PEER_BUNDLES)
        return time_peer(settings, "radiation.cpp", "exchange", *arguments, calls=2)

    fill_once = cache(serial)

    def check(ends: Array) -> None:
        fill_once()
        require_close(np.array(ends.sum()), np.array(bundles), 0)
        expected = shares(peer_ends)
        require_close(shares(ends), expected, 5 * np.sqrt(2 * expected / PEER_BUNDLES))

    words = call(
        settings,
        "radiation",
        "exchange",
        absorption=absorption,
        temperature=temperature,
        cell_size=json.dumps([1 / SIDE] * 3),
        walls=json.dumps([[0, 1, False]] * 6),
        bundles=bundles,
    )
    yield Work(
        f"`radiation`, {bundles // 10**6} million bundles through {SIDE}^3 cells",
        [*words, "--digest", PROGRAMS / "radiation_digest.tdl", "ends"],
        check,
        serial,
        share=PEER_BUNDLES / bundles,
        cpu_ratio=2,
        gpu_bound=5e-3,
        calls=2 if device == "cpu" else 10,
    )


BENCHMARKS = benchmarks("radiation", cube)
