"""Made-up tables with the shape of TPC-H's, coded as `treadle query` codes a CSV file's columns.

Money and rates are hundredths, dates are days since 1970, and a text is its index in TEXTS.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]

TEXTS = {
    "c_mktsegment": ["AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"],
    "l_linestatus": ["F", "O"],
    "l_returnflag": ["A", "N", "R"],
}
HUNDREDTHS = ("l_extendedprice", "l_discount", "l_tax")
DATES = ("l_shipdate", "o_orderdate")
FIRST_ORDER, LAST_ORDER, TODAY = 8035, 10440, 9298
# So that the keys of a small sample need 32 bits too.
FIRST_KEY = 100_000


def tables(lines: int) -> dict[str, Columns]:
    """An order has four lines on average, and a customer ten orders."""
    random = np.random.default_rng(0)
    orders, customers = lines // 4, lines // 40

    def between(low: int, high: int, count: int, kind: type[np.integer[Any]]) -> NDArray[Any]:
        return random.integers(low, high + 1, count, np.int32).astype(kind, copy=False)

    sizes = between(1, 7, orders, np.int32)
    sizes[orders // 2 :] = 8 - sizes[: orders // 2]
    keys = FIRST_KEY + 4 * np.arange(orders, dtype=np.int32)
    ordered = between(FIRST_ORDER, LAST_ORDER, orders, np.uint16)
    shipped = np.repeat(ordered, sizes) + between(1, 121, lines, np.uint16)
    is_received = shipped + between(1, 30, lines, np.uint16) <= TODAY
    quantity = between(1, 50, lines, np.uint8)
    return {
        "customer": {
            "c_custkey": FIRST_KEY + np.arange(customers, dtype=np.int32),
            "c_mktsegment": between(0, 4, customers, np.uint8),
        },
        "orders": {
            "o_orderkey": keys,
            "o_custkey": between(FIRST_KEY, FIRST_KEY + customers - 1, orders, np.int32),
            "o_orderdate": ordered,
            "o_shippriority": np.zeros(orders, np.uint8),
        },
        "lineitem": {
            "l_orderkey": np.repeat(keys, sizes),
            "l_quantity": quantity,
            "l_extendedprice": quantity * between(90000, 209900, lines, np.int32),
            "l_discount": between(0, 10, lines, np.uint8),
            "l_tax": between(0, 8, lines, np.uint8),
            "l_returnflag": np.where(is_received, 2 * between(0, 1, lines, np.uint8), 1),
            "l_linestatus": (shipped > TODAY).view(np.uint8),
            "l_shipdate": shipped,
        },
    }


def csv_of(columns: Columns) -> str:
    def spelled(name: str) -> list[str]:
        cells = columns[name]
        if name in TEXTS:
            return [TEXTS[name][code] for code in cells]
        if name in HUNDREDTHS:
            return [f"{cell // 100}.{cell % 100:02}" for cell in cells.tolist()]
        return [str(cell) for cell in (cells.astype("M8[D]") if name in DATES else cells)]

    rows = zip(*map(spelled, columns), strict=True)
    return "".join(",".join(row) + "\n" for row in (columns, *rows))
