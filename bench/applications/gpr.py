"""`treadle gpr`: steps of a dipole over lossy ground, in a cube with absorbing borders."""

import json
from collections.abc import Iterator
from functools import cache

import numpy as np
from measure import Array, Settings, require_close

from applications._rows import Work, benchmarks, call, time_peer

CELL = 0.01
BORDER = 10
COURANT = 0.35
TIME_STEP = COURANT * CELL / 299_792_458
IMPEDANCE = 376.730313668
PERMITTIVITY, CONDUCTIVITY = 6, 0.01
FILTER = np.array([1, -6, 15, 44, 15, -6, 1]) / 64


def ground(side: int) -> tuple[Array, Array]:
    """What each electric component keeps and gains, with ground in the lower half of axis 0."""
    heights = np.arange(side) + np.array([[0.5], [0], [0]])
    share = np.clip(side / 2 - heights + 0.5, 0, 1)
    constant = 1 + (PERMITTIVITY - 1) * share
    loss = CONDUCTIVITY * IMPEDANCE * COURANT * CELL * share / 2
    keeps, gains = (
        np.repeat(each.astype(np.float32), side * side)
        for each in ((constant - loss) / (constant + loss), 1 / (constant + loss))
    )
    return keeps, gains


def dipole(settings: Settings, device: str) -> Iterator[Work]:
    is_small = device == "cpu" or settings.is_quick
    side, steps, peer_steps = (64, 60, 60) if is_small else (128, 1000, 8)
    source = np.array([side // 2 + 1, side // 2, side // 2])
    receiver = source + np.array([-2, 3, 1])
    delay = (np.arange(steps) - 20) / 8
    moments = (delay * np.exp(-(delay**2))).astype(np.float32)
    trace = np.zeros(peer_steps, np.float32)

    @cache
    def serial() -> float:
        shape = (3, side, side, side)
        taps = source[:, None] + np.indices((7, 7, 7)).reshape(3, -1) - 3
        places = np.ravel_multi_index((np.full(343, 2), *taps), shape)
        weights = np.einsum("i,j,k", FILTER, FILTER, FILTER).astype(np.float32)
        drives = (-moments * COURANT * IMPEDANCE / CELL**2).astype(np.float32)
        read = int(np.ravel_multi_index((2, *receiver), shape))
        model = (side, BORDER, COURANT, *ground(side), places, weights, 343, drives)
        return time_peer(settings, "gpr.cpp", "a_scan", trace, *model, peer_steps, read, calls=1)

    def check(traces: Array) -> None:
        serial()
        require_close(traces[0, :peer_steps], trace, 1e-4 * np.abs(trace).max())
        require_close(traces[0], np.zeros(steps), 1e6 * np.abs(trace).max())  # stays stable

    def antenna(cell: Array) -> str:
        return json.dumps([[2, ((cell + np.array([0, 0, 0.5])) * CELL).tolist()]])

    size = side * CELL
    inside = [[CELL] * 3, [size - CELL] * 3]
    words = call(
        settings,
        "gpr",
        "a_scan",
        grid=json.dumps([[side] * 3, [CELL] * 3, [BORDER] * 3, inside, TIME_STEP]),
        materials=json.dumps([[1, 0, 1, 0], [PERMITTIVITY, CONDUCTIVITY, 1, 0]]),
        shapes=json.dumps([[0, [0, 0, 0], [size / 2, size, size], 0, 1]]),
        sources=antenna(source),
        moments=moments[None],
        receivers=antenna(receiver),
    )
    title = f"`gpr`, {steps} steps of {side}^3 cells"
    yield Work(title, words, check, serial, share=peer_steps / steps, cpu_ratio=2, calls=2)


BENCHMARKS = benchmarks("gpr", dipole)
