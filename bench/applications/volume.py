"""Frames of the CT scan that `treadle volume --demo` shows, zoomed until it fills their height."""

import json
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from measure import BENCH, Array, Settings, run
from table import Unit

from applications._orbit import screen
from applications._rows import Work, benchmarks, call, time_peer

SCAN = BENCH.parent / "apps/volume/stent.nrrd"
SIZES = np.array([128, 128, 256], np.int32)
HEIGHT, WIDTH = 1080, 1920
AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
VIEW = {"azimuth": 30, "elevation": 20, "field": 30, "pixel": 256 / HEIGHT}
POINTS = [
    [225, 0.55, 0.15, 0.1, 0],
    [405, 0.85, 0.35, 0.25, 0.15],
    [675, 1, 0.85, 0.65, 0.5],
    [1125, 1, 1, 1, 0.9],
]
FRAMES = Unit("frames/s", 1, is_rate=True)
ROW_STEP = 4  # the peer casts every fourth row


def preparation(settings: Settings, function: str) -> list[object]:
    if function == "maximum_projection":
        return call(settings, "volume", "prepare_projection", voxels=SCAN)
    arguments = {"voxels": SCAN, "axes": AXES, "points": POINTS, "opacity_length": 1}
    return call(settings, "volume", "prepare_compositing", **arguments)


def prepared(settings: Settings, function: str) -> list[Array]:
    """The peer has each voxel once, which suits its caches."""
    is_shaded = function == "composite"
    names = ["edges", "clearances", "table", "span"] if is_shaded else ["faces", "peaks"]
    outputs = [word for name in names for word in ("-o", f"{name}=volume.{name}.npy")]
    words = ["run", *preparation(settings, function), "--device", "cpu", *outputs]
    run(settings, [settings.binaries / "treadle", *words])
    wide, *tables = (np.load(settings.scratch / f"volume.{name}.npy") for name in names)
    parts = [wide[:-1, :, :-1, 0], wide[:-1, :, :-1, 2]] if is_shaded else [wide[:, :, :-1, 0, 0]]
    return [*(np.pad(part, (0, 1), "edge") for part in parts), *tables]


def serial(settings: Settings, function: str) -> tuple[float, Array]:
    corner, right, down, forward = screen(
        VIEW["azimuth"], VIEW["elevation"], VIEW["field"], HEIGHT, WIDTH
    )
    eye = (SIZES - 1) / 2 - VIEW["pixel"] / np.linalg.norm(right) * forward
    camera = np.array([eye, corner + (right + down) / 2, right, down], np.float32)
    channels = (4,) if function == "composite" else ()
    picture = np.zeros((HEIGHT // ROW_STEP, WIDTH, *channels), np.float32)
    arguments = picture, HEIGHT, WIDTH, ROW_STEP, camera, SIZES
    scan = prepared(settings, function)
    return time_peer(settings, "volume.cpp", function, *arguments, *scan), picture


@cache
def peer_picture(settings: Settings, function: str) -> Array:
    return serial(settings, function)[1]


def check(settings: Settings, function: str, result: Array) -> None:
    """Rounding moves a few samples to other rows of the table, or to other planes of voxels."""
    expected = np.nan_to_num(peer_picture(settings, function))
    errors = np.abs(np.nan_to_num(result[::ROW_STEP]) - expected) / expected.max()
    if not (errors.mean() < 1e-4 and np.mean(errors > 0.01) < 1e-3):
        raise ValueError(f"wrong result: it is {errors.mean()} from the peer's, on average")


def serial_seconds(settings: Settings, function: str) -> float:
    return serial(settings, function)[0]


def works(settings: Settings, _device: str) -> Iterator[Work]:
    view = json.dumps(VIEW | {"axes": AXES, "height": HEIGHT, "width": WIDTH, "samples": 2})
    for function, kind in (("composite", "shaded"), ("maximum_projection", "maximum projection")):
        words = call(settings, "volume", function, view=view)
        yield Work(
            f"`volume`, CT of 128 x 128 x 256 at 1080p, {kind}",
            [*words, "--make", "scan", *preparation(settings, function)],
            partial(check, settings, function),
            partial(serial_seconds, settings, function),
            share=1 / ROW_STEP,
            unit=FRAMES,
            gpu_bound=200,
        )


BENCHMARKS = benchmarks("volume", works)
