#!/usr/bin/env python3
"""Times add, scale, transpose, product and inverse by size, and prints Markdown tables.

Columns of the CPU give the processor time of one thread, except cpu-all.
Build `treadle` and `time_dense` first. Figures that were taken on several machines are joined with
--save and --load. The exit status is 1 if a column failed or gave a wrong result.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import table
from measure import BENCH, PEERS, PROGRAMS
from table import MILLISECONDS, Figure, Missing, Row, Unit, derive

OPERATIONS = ["add", "scale", "transpose", "product", "inverse"]
CUBIC = ["product", "inverse"]
SIDES = [256, 512, 1024, 2048, 4096, 8192]
# The sides at which the targets are judged.
STREAM_SIDE = 16384
CUBIC_SIDES = [4096, 8192]
ARRAYS_MOVED = {"copy": 2, "add": 3, "scale": 2, "transpose": 2}
GIGABYTES = Unit("GB/s", 1e9, is_rate=True)

# For each column and work, the seconds without and with transfers, or why there are none.
Figures = dict[str, dict[str, list[float] | str]]


@dataclass(frozen=True)
class Column:
    title: str
    device: str = ""  # of Treadle
    is_vendor: bool = False
    threads: int = 1  # 0 is every core


COLUMNS = {
    "c++": Column("Serial C++"),
    "numpy": Column("NumPy"),
    "octave": Column("Octave"),
    "cpu": Column("cpu", "cpu"),
    "cpu-vendor": Column("cpu, vendor", "cpu", is_vendor=True),
    "cpu-all": Column("cpu, all cores", "cpu", threads=0),
    "cuda": Column("cuda", "cuda"),
    "cuda-vendor": Column("cuda, vendor", "cuda", is_vendor=True),
    "opencl": Column("opencl", "opencl"),
    "torch": Column("PyTorch"),
}


def key_of(operation: str, side: int, kind: str = "f32") -> str:
    return f"{operation} {kind} {side}"


def absence(name: str, options: argparse.Namespace) -> str | None:
    """Why this machine cannot have the column."""
    if device := COLUMNS[name].device:
        listing = subprocess.check_output([options.binaries / "treadle", "devices"], text=True)
        lines = [line for line in listing.splitlines() if line.startswith(device)]
        return f"there is no {device}" if all("not available" in line for line in lines) else None
    if name in ("numpy", "torch"):
        probe = f"import importlib.util as u, sys; sys.exit(u.find_spec('{name}') is None)"
        return (
            f"{name} is not installed" if subprocess.call([options.python, "-c", probe]) else None
        )
    program = "g++" if name == "c++" else "octave-cli"
    return None if shutil.which(program) else f"{program} is not installed"


def command_of(name: str, options: argparse.Namespace, scratch: Path) -> list[str | Path]:
    """A program that answers as time_dense.cpp says."""
    if name == "c++":
        source = PEERS / "dense_serial.cpp"
        subprocess.check_call(["g++", "-O3", "-march=native", source, "-o", scratch / "serial"])
        return [scratch / "serial"]
    if name == "octave":
        return ["octave-cli", "--norc", "--no-history", "--quiet", PEERS / "dense_octave.m"]
    if name in ("numpy", "torch"):
        return [options.python, PEERS / "dense_arrays.py", name]
    mode = "vendor" if COLUMNS[name].is_vendor else "own"
    return [
        options.binaries / "time_dense",
        PROGRAMS / "dense_sizes.tdl",
        COLUMNS[name].device,
        str(COLUMNS[name].threads),
        mode,
    ]


def works_of(name: str, sides: list[int]) -> Iterator[tuple[str, str, int]]:
    for operation in CUBIC if COLUMNS[name].is_vendor else OPERATIONS:
        yield from ((operation, "f32", side) for side in sides)
    if name in ("cuda", "torch") and sides == SIDES:
        streams = [each for each in ARRAYS_MOVED if each != "copy" or name == "torch"]
        yield from ((operation, "f32", STREAM_SIDE) for operation in streams)
    if name in ("cuda", "cuda-vendor", "torch") and sides == SIDES:
        yield from ((operation, "f64", CUBIC_SIDES[0]) for operation in CUBIC)


def measure(name: str, options: argparse.Namespace) -> dict[str, list[float] | str]:
    figures: dict[str, list[float] | str] = {}
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(
            command_of(name, options, Path(scratch)), stdin=pipe, stdout=pipe, text=True
        ) as timer,
    ):
        assert timer.stdin and timer.stdout
        for operation, kind, side in works_of(name, options.sides):
            key = key_of(operation, side, kind)
            half = figures.get(key_of(operation, side // 2, kind))
            if half == "not run" or (isinstance(half, list) and 8 * half[0] > options.longest):
                figures[key] = "not run"
                continue
            transfers = (
                COLUMNS[name].device in ("cuda", "opencl") and kind == "f32" and side != STREAM_SIDE
            )
            print(key, int(transfers), file=timer.stdin, flush=True)
            words = timer.stdout.readline().split()
            if not words:
                return figures | {key: "FAILED"}
            figures[key] = "unused" if words == ["unused"] else [float(word) for word in words]
    return figures


def cell(figure: list[float] | str) -> str:
    if isinstance(figure, str):
        return figure
    return " / ".join(MILLISECONDS.show(each).removesuffix(" ms") for each in figure)


def size_table(operation: str, figures: Figures) -> str:
    keys = {side: key_of(operation, side) for side in SIDES}
    names = [name for name in COLUMNS if set(figures.get(name, {})) & set(keys.values())]
    rows = [[f"`{operation}`", *(COLUMNS[name].title for name in names)]]
    rows += [
        [str(side), *(cell(figures[name].get(key, "")) for name in names)]
        for side, key in keys.items()
    ]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|--:" * len(rows[0]) + "|", *lines[1:]])


def target_rows(figures: Figures) -> Iterator[Row]:
    def seconds(name: str, key: str) -> Figure:
        figure = figures.get(name, {}).get(key, "not run")
        return Missing(figure, figure == "FAILED") if isinstance(figure, str) else figure[0]

    def rate(name: str, operation: str) -> Figure:
        moved = ARRAYS_MOVED[operation] * 4 * STREAM_SIDE**2
        return derive(seconds(name, key_of(operation, STREAM_SIDE)), lambda time: moved / time)

    for operation in OPERATIONS[:3]:
        peers = {"PyTorch's copy": rate("torch", "copy")}
        yield Row(
            f"`{operation}`, {STREAM_SIDE}", "cuda", GIGABYTES, rate("cuda", operation), peers, 0.9
        )
    for operation in CUBIC:
        for kind, side in [*(("f32", side) for side in CUBIC_SIDES), ("f64", CUBIC_SIDES[0])]:
            key = key_of(operation, side, kind)
            work, peers = f"`{operation}`, {side}, `{kind}`", {"PyTorch": seconds("torch", key)}
            yield Row(work, "cuda, vendor", MILLISECONDS, seconds("cuda-vendor", key), peers, 0.95)
            yield Row(work, "cuda", MILLISECONDS, seconds("cuda", key), peers)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "columns",
        nargs="*",
        metavar="COLUMN",
        help=f"any of {', '.join(COLUMNS)} (default: those not loaded)",
    )
    add("--sides", type=int, nargs="+", choices=SIDES, default=SIDES, help="(default: all)")
    add(
        "--longest",
        type=float,
        default=30,
        help="skip a call of over this many seconds (default: 30)",
    )
    add(
        "--load",
        type=Path,
        action="append",
        default=[],
        help="figures from --save; may be repeated",
    )
    add("--save", type=Path, help="write the figures as JSON")
    add("--binaries", type=Path, default=BENCH.parent / "build/bin", help="(default: build/bin)")
    add("--python", default=sys.executable, help="the Python that has the peers (default: this)")
    options = parser.parse_args()
    if unknown := set(options.columns) - set(COLUMNS):
        parser.error(f"there is no {', '.join(sorted(unknown))}; choose from {', '.join(COLUMNS)}")
    for program in ("treadle", "time_dense"):
        if not (options.binaries / program).is_file():
            parser.error(f"{options.binaries} has no {program}; try `ninja -C build {program}`")
    return options


def main() -> int:
    options = parse_options()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    figures: Figures = {}
    for path in options.load:
        figures |= json.loads(path.read_text())
    for name in options.columns or [name for name in COLUMNS if name not in figures]:
        if reason := absence(name, options):
            print(f"- {COLUMNS[name].title} is unmeasured: {reason}")
            continue
        figures[name] = measure(name, options)
        if options.save:
            options.save.write_text(json.dumps(figures))
    print(*(size_table(operation, figures) for operation in OPERATIONS), sep="\n\n")
    if "torch" in figures:
        print("", table.HEADING, *map(table.line, target_rows(figures)), sep="\n")
    return any("FAILED" in column.values() for column in figures.values())


if __name__ == "__main__":
    sys.exit(main())
