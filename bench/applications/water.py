"""The surface and a frame of 32 Gerstner waves."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from measure import Array, Settings
from references import within

from applications._rows import Work, agrees_mostly, benchmarks, call, time_peer

COUNT = 32
STEEPNESS, TIME, SPACING = 0.9, 1e6, 0.1
EYE, PITCH, FIELD, SUN = 4, 12, 40, [15, 14]


def works(settings: Settings, device: str) -> Iterator[Work]:
    rng = np.random.default_rng(1)
    lengths = np.geomspace(20, 0.4, COUNT)
    angles = rng.uniform([190, 0], [310, 360], (COUNT, 2))
    waves = np.column_stack([lengths, lengths / (2 * np.pi * COUNT), angles])
    table = settings.scratch / "waves.csv"
    np.savetxt(table, waves, delimiter=",")
    sea = partial(call, settings, "water", waves=table, steepness=STEEPNESS, time=TIME)
    is_small = settings.is_quick or device == "cpu"

    size = 1024 if is_small else 2048
    planes = np.zeros((6, size, size), np.float32)
    moment = (waves, COUNT, STEEPNESS, TIME)
    seconds = time_peer(settings, "water.cpp", "surface", planes, *moment, size, SPACING)
    yield Work(
        f"`surface`, {COUNT} waves, {size} x {size}",
        sea("surface", size=size, spacing=SPACING),
        within(planes, 1e-5),
        partial(float, seconds),
    )

    height, width, stride = (360, 640, 5) if is_small else (1080, 1920, 15)
    rows = np.zeros((height // stride, width, 3), np.uint8)
    view = np.array([EYE, PITCH, FIELD, *SUN], float)
    arguments = (rows, *moment, height, width, view, stride)
    seconds = time_peer(settings, "water.cpp", "frame", *arguments)

    def check(picture: Array) -> None:
        agrees_mostly(picture[stride // 2 :: stride], rows, 2, 0.99)

    yield Work(
        f"`frame`, {COUNT} waves, {width} x {height}",
        sea("frame", height=height, width=width, eye=EYE, pitch=PITCH, field=FIELD, sun=SUN),
        check,
        partial(float, seconds),
        share=1 / stride,
    )


BENCHMARKS = benchmarks("water", works)
