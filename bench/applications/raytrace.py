"""Paths among nine knots: beside serial C++, and through queues beside one plain loop."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
from measure import Array, Benchmark, Settings, attempt, cpu_label, hardware, run
from table import Row, Unit

from applications._orbit import forward, screen
from applications._rows import Work, benchmarks, call, checked_seconds, time_peer

PATHS = Unit("M paths/s", 1e6, is_rate=True)
COLOUR, SUN, SKY = 0.7, 0.9, [0.33, 0.41, 0.55]
BOUNCES = 6
DISTANCE = 2.2
PEER_SIZE = 270, 480, 2  # height, width and samples
SIZES = {"cpu": PEER_SIZE, "cuda": (1080, 1920, 8)}


def knots() -> Array:
    """The corners of 207,362 triangles."""
    u, v = np.meshgrid(*(np.linspace(0, 2 * np.pi, n + 1) for n in (480, 24)), indexing="ij")

    def spine(u: Array) -> Array:
        reach = 2 + np.cos(3 * u)
        return np.stack([reach * np.sin(2 * u), np.sin(3 * u), reach * np.cos(2 * u)], -1)

    along = spine(u + 1e-4) - spine(u - 1e-4)
    first = np.cross(along, [0, 1, 0])
    across = [
        each / np.linalg.norm(each, axis=-1)[..., None] for each in (first, np.cross(along, first))
    ]
    tube = spine(u) + 0.5 * (np.cos(v)[..., None] * across[0] + np.sin(v)[..., None] * across[1])
    a, b, c, d = tube[:-1, :-1], tube[1:, :-1], tube[1:, 1:], tube[:-1, 1:]
    knot = np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, 3) / 12
    square = np.array([[-30, -30], [30, -30], [30, 30], [-30, -30], [30, 30], [-30, 30]])
    floor = np.column_stack([square, np.full(6, knot[..., 2].min())]).reshape(2, 3, 3)
    places = [np.array([x, y, 0]) for x in (-0.6, 0, 0.6) for y in (-0.4, 0, 0.4)]
    return np.concatenate([floor, *(knot + place for place in places)], dtype=np.float32)


@cache
def building(settings: Settings) -> list[object]:
    corners = knots()
    return call(
        settings,
        "raytrace",
        "build",
        corners=corners,
        normals=np.zeros_like(corners),
        material_numbers=np.zeros(len(corners), np.int32),
        materials=[[[COLOUR] * 3, [0, 0, 0], 0, 1]],
    )


def serial(settings: Settings) -> tuple[float, Array]:
    outputs = ["-o", "nodes=raytrace.nodes.npy", "-o", "surfaces=raytrace.surfaces.npy"]
    treadle = settings.binaries / "treadle"
    run(settings, [treadle, "run", *building(settings), "--device", "cpu", *outputs])
    nodes, surfaces = (
        np.load(settings.scratch / f"raytrace.{name}.npy") for name in ("nodes", "surfaces")
    )
    height, width, samples = PEER_SIZE
    *plane, ahead = screen(30, 20, 30, height, width)
    frame = np.array(
        [-DISTANCE * ahead, *plane, -forward(-25, 45), [SUN] * 3, SKY, [COLOUR] * 3], np.float32
    )
    picture = np.zeros((height, width, 3), np.float32)
    arguments = picture, height, width, samples, BOUNCES, frame, nodes, surfaces
    return time_peer(settings, "raytrace.cpp", "render", *arguments), picture


@cache
def peer_picture(settings: Settings) -> Array:
    return serial(settings)[1]


def check(settings: Settings, height: int, result: Array) -> None:
    """The two draw different random numbers, so the means of 9 x 16 blocks are compared."""
    expected, found = (
        picture.reshape(9, rows // 9, 16, -1, 3).mean((1, 3), dtype=np.float64)
        for picture, rows in ((peer_picture(settings), PEER_SIZE[0]), (result, height))
    )
    errors = found - expected
    if not (np.abs(errors).max() < 0.04 and abs(errors.mean()) < 0.003):
        raise ValueError(f"wrong result: a block is {np.abs(errors).max()} from the peer's")


def works(settings: Settings, device: str) -> Iterator[Work]:
    height, width, samples = SIZES[device]
    view = [[0, 0, 0], 30, 20, DISTANCE, 30, height, width, samples, BOUNCES, 0, -25, 45, SUN, SKY]
    words = call(
        settings, "raytrace", "render", view=json.dumps(view), first=0, count=height * width
    )
    paths = height * width * samples
    yield Work(
        f"`raytrace`, 207,362 triangles, {width} x {height} x {samples} paths of up to 6 bounces",
        [*words, "--make", "scene", *building(settings)],
        partial(check, settings, height),
        lambda: serial(settings)[0],
        share=float(np.prod(PEER_SIZE)) / paths,
        unit=PATHS,
        amount=paths,
    )


def queue_rows(device: str, settings: Settings) -> Iterator[Row]:
    if not hardware(settings, device):
        return
    queued = next(works(settings, device))
    plain = replace(queued, words=[*queued.words[:2], "uses_queues=false", *queued.words[2:]])
    with_queues, without = (
        work.figure(attempt(checked_seconds, settings, device, work)) for work in (queued, plain)
    )
    label = cpu_label(1) if device == "cpu" else device
    yield Row("`queue` in that ray tracer", label, PATHS, with_queues, {"one plain loop": without})


BENCHMARKS = [
    *benchmarks("raytrace", works),
    *(Benchmark("queue", device, partial(queue_rows, device)) for device in ("cuda", "cpu")),
]
