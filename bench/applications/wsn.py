"""The channel of a sensor network with a node to each 100 square metres, up to a million nodes."""

import json
import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from measure import (
    Array,
    Benchmark,
    Settings,
    attempt,
    cpu_label,
    require_close,
    require_device,
    run,
)
from table import Row, Unit

from applications._rows import GPU_RATIO, SERIAL, time_peer

RATE = Unit("M node-slots/s", 1e6, is_rate=True)
LOSS, EXPONENT, SHADOWING, RANGE, FLOOR, DEVIATION, DUTY = 55, 3.3, 4, 100, -98, 2, 0.02
CHECKED_NODES, CHECKED_SLOTS = 10_000, 100


def simulate(settings: Settings, device: str, nodes: object, slots: int, *options: str) -> Any:
    require_device(settings, device)
    loss = {"loss_db": LOSS, "exponent": EXPONENT, "shadowing_db": SHADOWING, "range": RANGE}
    noise = {"floor_dbm": FLOOR, "deviation_db": DEVIATION}
    scenario = {"nodes": nodes, "path_loss": loss, "noise": noise, "duty": DUTY, "slots": slots}
    (settings.scratch / "field.json").write_text(json.dumps(scenario))
    words = ["wsn", "field.json", "--device", device, "--threads", 1, "--json", *options]
    return json.loads(run(settings, [settings.binaries / "treadle", *words]))


def scattered(count: int) -> dict[str, object]:
    return {"count": count, "size": [10 * math.sqrt(count)] * 2}


@cache
def checked_run(settings: Settings, device: str) -> tuple[Array, float]:
    """The table of nodes that the serial version must match, and its receptions in a node-slot."""
    simulate(settings, device, scattered(CHECKED_NODES), CHECKED_SLOTS, "-o", "nodes.csv")
    table = np.loadtxt(settings.scratch / "nodes.csv", delimiter=",", skiprows=1)
    return table, float(table[:, -1].mean()) / CHECKED_SLOTS


def treadle_rate(settings: Settings, device: str, count: int, slots: int) -> float:
    report = simulate(settings, device, scattered(count), slots)
    # Edges aside, every size has the statistics of the one that is held to the serial version.
    if abs(report["received"] / count / slots / checked_run(settings, device)[1] - 1) > 0.1:
        raise ValueError(f"wrong result: {report}")
    return count * slots / float(report["processor_seconds" if device == "cpu" else "seconds"])


def reception_curve() -> Array:
    index, k = np.arange(1281), np.arange(2, 17)
    ratios = np.ldexp(1 + index % 128 / 128, index // 128 - 4)[:, None]
    terms = np.array([(-1) ** i * math.comb(16, i) for i in range(2, 17)])
    errors = np.exp(20 * ratios * (1 / k - 1)) @ terms / 30
    return np.asarray((1 - errors) ** 400, np.float32)


def serial_rate(settings: Settings, device: str) -> float:
    count, slots = CHECKED_NODES, CHECKED_SLOTS
    table = checked_run(settings, device)[0]
    tallies = np.empty((count, 4), np.int64)
    radio = np.array([-LOSS, EXPONENT, SHADOWING, RANGE, FLOOR, DEVIATION], np.float32)
    inputs = (table[:, 1:3].astype(np.float32), count, radio, reception_curve())
    seconds = time_peer(
        settings, "wsn.cpp", "wsn", tallies, *inputs, np.uint32(DUTY * 2**32), slots
    )
    # The random numbers are the same, so only rounding can tip a packet.
    require_close(tallies, table[:, 4:], 1)
    require_close(np.abs(tallies - table[:, 4:]).sum(axis=0), np.zeros(4), 100)
    return count * slots / seconds


def rows(device: str, settings: Settings) -> Iterator[Row]:
    serial = {f"{SERIAL} (on 10,000)": attempt(serial_rate, settings, device)}
    label, ratio, work = (cpu_label(1), 2, 5e6) if device == "cpu" else (device, GPU_RATIO, 2e9)
    for count in (10_000,) if settings.is_quick else (10_000, 100_000, 1_000_000):
        slots = 64 if settings.is_quick else max(32, int(work / count))
        rate = attempt(treadle_rate, settings, device, count, slots)
        yield Row(f"`wsn`, {count:,} nodes, {slots:,} slots", label, RATE, rate, serial, ratio)


BENCHMARKS = [Benchmark("wsn", device, partial(rows, device)) for device in ("cuda", "cpu")]
