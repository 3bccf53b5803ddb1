"""What the tuner finds, as Markdown tables. It works on copies of the programs."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from results import BENCH, parser_for

SP, SR = 10, 20


@dataclass(frozen=True)
class Bench:
    treadle: Path
    folder: Path
    devices: list[str]
    seconds: int
    is_large: bool

    def output(self, *words: object, **environment: str) -> str:
        command = [str(word) for word in words]
        done = subprocess.run(
            command, cwd=self.folder, env=os.environ | environment, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(command)} failed: {done.stderr.strip()}")
        return done.stdout

    def tune(self, device: str, *words: object) -> Any:
        options = ["--device", device, "--seconds", self.seconds, "--json"]
        return json.loads(self.output(self.treadle, "tune", *words, *options))[0]

    def time(self, device: str, *words: object, **environment: str) -> float:
        timer = self.treadle.with_name("time_call")
        report = self.output(timer, *words, "--device", device, **environment)
        return float(json.loads(report)["best"])

    def noise(self, name: str, *shape: int) -> str:
        np.save(self.folder / name, np.random.default_rng(1).random(shape, np.float32))
        return f"{name}={name}.npy"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(first: str, columns: list[str]) -> None:
    print()
    row(first, *columns)
    print("|---|" + "--:|" * len(columns))


def milliseconds(seconds: float) -> str:
    return f"{float(f'{seconds * 1e3:.3g}'):g} ms"


def serial_meanshift(bench: Bench, picture: Any) -> tuple[float, Any]:
    flags = ["-O3", "-march=native", "-shared", "-fPIC"]
    bench.output("g++", *flags, BENCH / "peers/meanshift.cpp", "-o", "serial.so")
    function = ctypes.CDLL(str(bench.folder / "serial.so")).meanshift
    result = np.empty_like(picture)
    start = time.perf_counter()
    function(result.ctypes, picture.ctypes, *picture.shape[:2], SP, SR)
    return time.perf_counter() - start, result


def worth(contribution: Any) -> str:
    """The chosen value, and the slowest other."""
    slower = [
        each
        for each in contribution["alternatives"]
        if each.get("is_measurable") and each["ratio"] > 1
    ]
    if not slower:
        return ""
    worst = max(slower, key=lambda each: each["ratio"])
    return f"{contribution['value']}: {worst['ratio']:.2f}x over {worst['value']}"


def ablation(bench: Bench) -> None:
    height, width = (1080, 1920) if bench.is_large else (270, 480)
    sizes = [f"h={height}", f"w={width}", "--device", "cpu", "-o", "picture.npy"]
    tile = "tile=meanshift/astronaut.png"
    bench.output(bench.treadle, "run", "programs/small.tdl", "tiled", tile, *sizes)
    serial, expected = serial_meanshift(bench, np.load(bench.folder / "picture.npy"))
    call = ["meanshift/meanshift.tdl", "filter", "picture=picture.npy", f"sp={SP}", f"sr={SR}"]
    saved = bench.folder / "meanshift/meanshift.tuning.json"
    columns: list[dict[str, str]] = []
    for device in bench.devices:
        report = bench.tune(device, *call, "--ablate")
        tuned = bench.time(device, *call, "-o", "tuned.npy")
        if not np.array_equal(np.load(bench.folder / "tuned.npy"), expected):
            raise RuntimeError(f"the pixels of {device} are not those of the serial loop")
        tuning = json.loads(saved.read_text())
        tuning["results"][-1]["choices"] = {"meanshift_forms.FORM": "PLAIN"}
        saved.write_text(json.dumps(tuning))
        columns.append(
            {
                "Tuned": milliseconds(tuned),
                "Over untuned": f"{report['speed_up']:.2f}x",
                "Over the untuned plain loop": f"{bench.time(device, *call) / tuned:.1f}x",
                f"Over serial C++, {milliseconds(serial)}": f"{serial / tuned:.1f}x",
            }
            | {f"`{each['choice']}`": worth(each) for each in report["ablation"] if worth(each)}
        )
        print(device, columns[-1], file=sys.stderr)  # a column takes a minute or more
    heading(f"`filter`, {width} x {height}, sp {SP}, sr {SR}", bench.devices)
    for name in dict.fromkeys(name for column in columns for name in column):
        row(name, *(column.get(name, "") for column in columns))


def defaults(bench: Bench) -> None:
    side = 4096 if bench.is_large else 1024
    image = bench.noise("image", side, side)
    calls = [
        ["fast", "mandelbrot", f"size={side}", "limit=256"],
        ["fast", "relax", bench.noise("start", side, side), "sweeps=20"],
        ["fast", "softmax", bench.noise("x", side, 4096)],
        ["fast", "stencil", image],
        ["fast", "nbody", bench.noise("bodies", 4, 8 * side)],
        ["fast", "photons", f"count={side * side // 8}"],
        ["teams", "matmul", bench.noise("a", side // 2, side), bench.noise("b", side, side // 2)],
    ]
    heading("Tuned over untuned", bench.devices)
    for module, *call in calls:
        reports = [bench.tune(device, f"programs/{module}.tdl", *call) for device in bench.devices]
        cells = (f"{each['speed_up']:.2f}x {json.dumps(each['choices'])}" for each in reports)
        row(f"`{call[0]}`", *cells)


def sharing(bench: Bench) -> None:
    count = 1 << 24
    call = ["programs/basics.tdl", "axpy", "a=2", bench.noise("x", count), bench.noise("y", count)]
    heading("`axpy` of 2^24, from the host and back", bench.devices)
    for name, setting in (("Shared where it can be", "0"), ("Copied", "1")):
        times = (
            bench.time(device, *call, "--transfers", "--calls", 30, TREADLE_NO_SHARING=setting)
            for device in bench.devices
        )
        row(name, *map(milliseconds, times))


def main() -> None:
    tables = {each.__name__: each for each in (ablation, defaults, sharing)}
    parser = parser_for(__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--device", action="append", required=True, help="may be repeated")
    parser.add_argument("--seconds", type=int, default=60, help="for each search (default: 60)")
    parser.add_argument("--large", action="store_true", help="sizes for a GPU")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        untuned = shutil.ignore_patterns("*.tuning.json")
        shutil.copytree(BENCH / "programs", folder / "programs", ignore=untuned)
        shutil.copytree(BENCH.parent / "apps/meanshift", folder / "meanshift", ignore=untuned)
        for name in given.tables:
            tables[name](Bench(given.treadle, folder, given.device, given.seconds, given.large))


if __name__ == "__main__":
    main()
