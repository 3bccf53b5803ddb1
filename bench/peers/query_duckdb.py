"""Times queries in DuckDB, on tables in its own storage. The job and the report are JSON."""

import json
import sys
import time
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np

job = json.loads(sys.argv[1])
base = duckdb.connect(config={"threads": job["threads"]})
for table, columns in job["tables"].items():
    base.register("coded", {name: np.load(column["path"]) for name, column in columns.items()})
    outputs = ", ".join(f"{column['sql']} AS {name}" for name, column in columns.items())
    base.execute(f"CREATE TABLE {table} AS SELECT {outputs} FROM coded")
    base.unregister("coded")

clock = time.process_time if job["threads"] == 1 else time.perf_counter
report = {}
for name, path in job["queries"].items():
    seconds = []
    for _ in range(3):
        start = clock()
        rows = base.execute(Path(path).read_text()).fetchall()
        seconds.append(clock() - start)
    money = next(i for i, cell in enumerate(rows[0]) if isinstance(cell, Decimal))
    digits = [int(str(row[money]).replace(".", "")) for row in rows]
    report[name] = {"seconds": min(seconds), "first_decimal": digits}
print(json.dumps(report))
