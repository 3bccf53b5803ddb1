"""TPC-H's Q1, Q3 and Q6, from the programs that `treadle query --emit` gives for them.

The columns are already coded, and DuckDB's are in its own storage: no row times reading CSV.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import gpu
import numpy as np
from measure import (
    PEERS,
    PROGRAMS,
    Array,
    Benchmark,
    Settings,
    assignments,
    attempt,
    hardware,
    package_version,
    run,
)
from table import MILLISECONDS, Figure, Missing, Row, derive

from applications import _tpch
from applications._rows import (
    SERIAL,
    Pace,
    copy_seconds,
    paces,
    time_peer,
)

COPY_RATIO = 0.5


@dataclass(frozen=True)
class Query:
    name: str
    shape: tuple[int, int]  # of the answer's words
    first_decimal: int  # among them
    is_scan: bool


QUERIES = [
    Query("q1", (4, 11), 3, True),
    Query("q3", (10, 4), 1, False),
    Query("q6", (1, 1), 0, True),
]


def lines_of(settings: Settings) -> int:
    return 600_000 if settings.is_quick else 60_000_000


def path_of(settings: Settings, column: str) -> str:
    return str(settings.scratch / f"query.{column}.npy")


@cache
def tables(settings: Settings) -> dict[str, _tpch.Columns]:
    made = _tpch.tables(lines_of(settings))
    for columns in made.values():
        for name, cells in columns.items():
            np.save(path_of(settings, name), cells)
    return made


def inputs(settings: Settings, query: Query) -> dict[str, Array | int]:
    """By the names of the program's parameters without their numbers, and in their order."""
    known: dict[str, Array | int] = {}
    for table, columns in tables(settings).items():
        known |= columns | {f"{table}_rows": len(next(iter(columns.values())))}
    program = (PROGRAMS / f"query/{query.name}.tdl").read_text()
    return {name: known[name] for name in re.findall(r"^    (\w+)_0: ", program, re.MULTILINE)}


@cache
def serial(settings: Settings, query: Query) -> tuple[float, Array]:
    answer = np.zeros(query.shape, np.int64)
    return time_peer(
        settings, "query.cpp", query.name, answer, *inputs(settings, query).values()
    ), answer


def paces_of(settings: Settings, device: str, query: Query) -> Iterator[Pace]:
    def check(answer: Array) -> None:
        if not np.array_equal(answer, serial(settings, query)[1]):
            raise ValueError(f"wrong result: {answer.tolist()}")

    arguments = {
        f"{name}_0": value if isinstance(value, int) else path_of(settings, name)
        for name, value in inputs(settings, query).items()
    }
    words = [PROGRAMS / f"query/{query.name}.tdl", *assignments(arguments)]
    return paces(settings, device, words, check)


def decoding(column: str) -> str:
    if column in _tpch.TEXTS:
        return f"{_tpch.TEXTS[column]}[{column} + 1]::ENUM{tuple(_tpch.TEXTS[column])}"
    if column in _tpch.HUNDREDTHS:
        return f"({column} * 0.01)::DECIMAL(15, 2)"
    return f"DATE '1970-01-01' + {column}::INT" if column in _tpch.DATES else f"{column}::INT"


@cache
def duckdb_report(settings: Settings, threads: int) -> Any:
    package_version(settings, "duckdb")
    job = {
        "threads": threads,
        "queries": {query.name: str(PROGRAMS / f"query/{query.name}.sql") for query in QUERIES},
        "tables": {
            table: {
                name: {"path": path_of(settings, name), "sql": decoding(name)} for name in columns
            }
            for table, columns in tables(settings).items()
        },
    }
    output = run(settings, [settings.python, PEERS / "query_duckdb.py", json.dumps(job)])
    return json.loads(output.splitlines()[-1])


def duckdb_seconds(settings: Settings, threads: int, query: Query) -> float:
    report = duckdb_report(settings, threads)[query.name]
    if report["first_decimal"] != serial(settings, query)[1][:, query.first_decimal].tolist():
        raise ValueError(f"wrong result: {report['first_decimal']}")
    return float(report["seconds"])


def bytes_read(settings: Settings, query: Query) -> int:
    return sum(
        each.nbytes for each in inputs(settings, query).values() if not isinstance(each, int)
    )


def bandwidth_row(settings: Settings, title: str, query: Query, seconds: Figure) -> Row:
    read = bytes_read(settings, query)
    copied = 2 * 4 * gpu.side_of(settings) ** 2
    copy = derive(gpu.peer_seconds(settings, "copy", "torch"), lambda each: copied / each)
    rate = derive(seconds, lambda each: read / each)
    title += f", {read / lines_of(settings):g} bytes a row"
    return Row(title, "cuda", gpu.BANDWIDTH, rate, {"PyTorch's copy": copy}, COPY_RATIO)


def rows_of(settings: Settings, device: str, query: Query) -> Iterator[Row]:
    is_cpu = device == "cpu"
    title = f"`query`, {query.name.upper()} on {lines_of(settings):,} rows"
    threads = 1 if is_cpu else len(os.sched_getaffinity(0))
    name = "DuckDB" if is_cpu else f"DuckDB on {threads} threads"
    duckdb = {name: attempt(duckdb_seconds, settings, threads, query)}
    plain = {SERIAL: attempt(lambda: serial(settings, query)[0])}
    for pace in paces_of(settings, device, query):
        row = partial(Row, title, pace.label, MILLISECONDS, pace.seconds)
        if pace.has_transfers:
            yield row(duckdb | plain)
            continue
        yield row(plain)
        yield row(duckdb)
        if query.is_scan and is_cpu:
            copy = attempt(copy_seconds, bytes_read(settings, query))
            yield row({"a copy of as many bytes": copy})
        elif query.is_scan:
            yield bandwidth_row(settings, title, query, pace.seconds)


def rows(device: str, settings: Settings) -> Iterator[Row]:
    if not hardware(settings, device):
        gap = Missing(f"this machine has no {device} device", is_failure=False)
        yield Row("`query`", device, MILLISECONDS, gap)
        return
    for query in QUERIES:
        yield from rows_of(settings, device, query)


BENCHMARKS = [Benchmark("query", device, partial(rows, device)) for device in ("cuda", "cpu")]
