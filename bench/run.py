#!/usr/bin/env python3
"""Checks and times Treadle beside its peers, and prints a Markdown table.

Build `treadle` and `time_call` first. The exit status is 1 if anything failed or gave a wrong
result; a missed target or an absent peer shows only in the table.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import algorithms
import applications
import cpu
import gpu
import hosts
import linalg
import maths
import meanshift
import overheads
import several
import skin
import sparse
import table
from measure import BENCH, Settings, hardware

BENCHMARKS = [
    *skin.BENCHMARKS,
    *meanshift.BENCHMARKS,
    *gpu.BENCHMARKS,
    *overheads.BENCHMARKS,
    *cpu.BENCHMARKS,
    *maths.BENCHMARKS,
    *algorithms.BENCHMARKS,
    *linalg.BENCHMARKS,
    *sparse.BENCHMARKS,
    *hosts.BENCHMARKS,
    *several.BENCHMARKS,
    *applications.benchmarks(),
]
NAMES = list(dict.fromkeys(benchmark.name for benchmark in BENCHMARKS))
DEVICES = ["cuda", "opencl", "cpu"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    add("--device", action="append", choices=DEVICES, help="may be repeated (default: all)")
    add("--quick", action="store_true", help="small sizes, to try the benchmarks out")
    add("--threads", type=int, default=1, help="for Treadle and its CPU peers alike (default: 1)")
    add("--timeout", type=float, default=600, help="seconds for any one process (default: 600)")
    add("--binaries", type=Path, default=BENCH.parent / "build/bin", help="(default: build/bin)")
    add("--mcml", help="the executable of MCML 1.2.2")
    add("--gpu-mcml", help="the executable of GPU-MCML, beside executable/safeprimes_base32.txt")
    add("--lammps", help="the executable of LAMMPS, with its GRANULAR package")
    add("--python", default=sys.executable, help="the Python that has the peers (default: this)")
    add("--ispc", default="ispc", help="the ISPC compiler (default: on PATH)")
    add("--nvcc", default="nvcc", help="the CUDA compiler, for CUB (default: on PATH)")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no {', '.join(sorted(unknown))}; choose from {', '.join(NAMES)}")
    if options.threads < 1:
        parser.error("--threads must be at least 1")
    for program in ("treadle", "time_call"):
        if not (options.binaries / program).is_file():
            parser.error(f"{options.binaries} has no {program}; try `ninja -C build {program}`")
    return options


def report(settings: Settings, devices: list[str]) -> int:
    wanted = {(name, device) for name in settings.names for device in devices}
    if ("mean", "cpu") in wanted:
        wanted |= {(work, "cpu") for work in cpu.WORKS}
    chosen = [each for each in BENCHMARKS if (each.name, each.device) in wanted]
    if not chosen:
        sys.exit("none of these benchmarks runs on these devices")
    for device in dict.fromkeys(benchmark.device for benchmark in chosen):
        # The CPU is listed once for each instruction set, and the first is used.
        for line in hardware(settings, device)[: 1 if device == "cpu" else None]:
            print(f"- {line}")
    compares = any((work, "cpu") in wanted for work in cpu.WORKS)
    if compares and (versions := ", ".join(cpu.versions(settings))):
        print(f"- {versions}")
    if settings.is_quick:
        print("- These are the small sizes of --quick, for which the targets are not meant.")
    print(f"\n{table.HEADING}", flush=True)
    rows = []
    for benchmark in chosen:
        for row in benchmark.rows(settings):
            print(table.line(row), flush=True)
            rows.append(row)
    if notes := table.notes(rows):
        print("", *notes, sep="\n")
    return any(gap.is_failure for row in rows for gap in row.gaps().values())


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="treadle-bench-") as scratch:
        settings = Settings(
            binaries=options.binaries.resolve(),
            scratch=Path(scratch),
            names=frozenset(options.names or NAMES),
            threads=options.threads,
            is_quick=options.quick,
            timeout=options.timeout,
            python=options.python,
            ispc=options.ispc,
            nvcc=options.nvcc,
            mcml=options.mcml,
            gpu_mcml=options.gpu_mcml,
            lammps=options.lammps,
        )
        return report(settings, options.device or DEVICES)


if __name__ == "__main__":
    sys.exit(main())
