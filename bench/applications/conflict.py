"""`treadle conflict`: aircraft at ten levels over 1,000 nmi square, 20 minutes ahead."""

import json
from collections.abc import Iterator
from functools import cache
from statistics import NormalDist

import numpy as np
from measure import PROGRAMS, Array, Settings, require_close

from applications._rows import Work, benchmarks, call, time_peer

AIRCRAFT = 5000
THRESHOLD = 0.05
TIMES = np.array([0, 5, 10, 15, 20], np.float32)


def plans() -> tuple[Array, Array]:
    """Each aircraft turns every five minutes."""
    random = np.random.default_rng(1)
    turns = random.uniform(-0.5, 0.5, (AIRCRAFT, len(TIMES)))
    courses = random.uniform(0, 2 * np.pi, (AIRCRAFT, 1)) + np.cumsum(turns, axis=1)
    steps = random.uniform(400, 500, (AIRCRAFT, 1)) / 12 * np.exp(1j * courses)
    steps[:, 0] = random.uniform(0, 1000, AIRCRAFT) + 1j * random.uniform(0, 1000, AIRCRAFT)
    track = np.cumsum(steps, axis=1)
    places = np.stack([track.real, track.imag, np.zeros(track.shape)], axis=-1)
    altitudes = 30000 + 1000 * random.integers(0, 10, AIRCRAFT)
    return places.astype(np.float32), altitudes.astype(np.float32)


def traffic(settings: Settings, device: str) -> Iterator[Work]:
    places, altitudes = plans()
    peer_rows = np.zeros((20 * AIRCRAFT, 3), np.float32)

    def serial() -> float:
        bound = np.float32(THRESHOLD), np.float32(NormalDist().inv_cdf(1 - THRESHOLD))
        given = (places, altitudes, TIMES, AIRCRAFT, len(TIMES), *bound)
        return time_peer(settings, "conflict.cpp", "detect", peer_rows, len(peer_rows), *given)

    fill_once = cache(serial)

    def check(rows: Array) -> None:
        """A pair that only one of them reports must be at the threshold."""
        fill_once()
        ours, theirs = ({(a, b): p for a, b, p in each if p > 0} for each in (rows, peer_rows))
        pairs = sorted(ours.keys() | theirs.keys())
        both = [np.array([each.get(pair, THRESHOLD) for pair in pairs]) for each in (ours, theirs)]
        require_close(both[0], both[1], 0.002)

    points = settings.scratch / "conflict.points.csv"
    table = [np.tile(TIMES, AIRCRAFT), places.reshape(-1, 3), np.repeat(altitudes, len(TIMES))]
    np.savetxt(points, np.column_stack(table), "%.9g", ",")
    words = call(
        settings,
        "conflict",
        "detect",
        points=points,
        starts=len(TIMES) * np.arange(AIRCRAFT + 1),
        rules=json.dumps([5, 1000, 0.25, 1 / 57, 1, 0, THRESHOLD, False]),
    )
    yield Work(
        f"`conflict`, {AIRCRAFT:,} aircraft at ten levels",
        [*words, "--digest", PROGRAMS / "conflict_digest.tdl", "rows"],
        check,
        serial,
        cpu_ratio=2,
        gpu_bound=0.1,
        calls=5 if device == "cpu" else 20,
    )


BENCHMARKS = benchmarks("conflict", traffic)
