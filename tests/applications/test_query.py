"""`treadle query`, against DuckDB.

TREADLE_QUERY_SEEDS=FIRST:END runs those random queries, on `--device`, in place of the usual few.
"""

import csv
import datetime
import gzip
import json
import os
import runpy
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
from query_generator import COLUMNS, SIZES, TYPES, Query, make_table

BENCH = Path(__file__).resolve().parents[2] / "bench"
TPCH = runpy.run_path(str(BENCH / "applications/_tpch.py"))
SEEDS = os.environ.get("TREADLE_QUERY_SEEDS")


@pytest.fixture(autouse=True)
def _needs_the_command(treadle):
    if "SQL query" not in treadle("--help"):
        pytest.skip("this build has no libpg_query")


@pytest.fixture
def base(treadle):
    return Base(treadle)


class Base:
    """The same CSV files, for Treadle and for DuckDB."""

    def __init__(self, treadle):
        self.treadle, self.words, self.duck = treadle, [], duckdb.connect(config={"threads": 1})
        self.duck.execute(
            "SET ieee_floating_point_ops = false; SET error_on_division_by_zero = false"
        )

    def add(self, name, text, types=None):
        path = self.treadle.folder / f"{name}.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        self.words += ["--table", f"{name}={path.name}"]
        if types is not None:
            self.duck.execute(
                f"CREATE TABLE {name} AS FROM read_csv(?, header = true, escape = '\"', types = ?)",
                [str(path), types],
            )

    def add_random(self, seed):
        for name in SIZES:
            with (self.treadle.folder / "rows").open("w+", newline="") as file:
                csv.writer(file).writerows(make_table(seed, name))
                file.seek(0)
                self.add(name, file.read(), {column: TYPES[column[0]] for column in COLUMNS})

    def run(self, sql, *words, device="ref"):
        return self.treadle("query", sql, *self.words, *words, "--device", device, "--threads", 2)

    def rows(self, sql, *words, device="ref"):
        return json.loads(self.run(sql, "--json", *words, device=device), parse_float=Decimal)[
            "rows"
        ]

    def agrees(self, sql, device="ref", is_ordered=True):
        """Everything is exact, apart from the rounding of doubles."""
        expected = [
            [str(cell) if isinstance(cell, datetime.date) else cell for cell in row]
            for row in self.duck.execute(sql).fetchall()
        ]
        rows = self.rows(sql, device=device)
        if not is_ordered:
            for each in (rows, expected):
                each.sort(key=lambda row: [(cell is None, cell) for cell in row])
        assert len(rows) == len(expected), sql
        for row, wanted in zip(rows, expected, strict=True):
            for cell, value in zip(row, wanted, strict=True):
                if isinstance(value, float) and cell is not None:
                    assert float(cell) == pytest.approx(value, rel=1e-12, abs=1e-12), sql
                else:
                    assert cell == value, sql
        return rows

    def refuses(self, sql, saying, *words):
        self.treadle.refuses("query", sql, *self.words, *words, "--device", "ref", saying=saying)


@pytest.mark.parametrize("name", ["q1", "q3", "q6"])
def test_tpch(base, device, name):
    for table, columns in TPCH["tables"](20000).items():
        kinds = dict.fromkeys(TPCH["HUNDREDTHS"], "DECIMAL(15,2)") | {"o_shippriority": "INT"}
        kinds |= dict.fromkeys(TPCH["TEXTS"], "VARCHAR")
        base.add(table, TPCH["csv_of"](columns), {k: v for k, v in kinds.items() if k in columns})
    stored = BENCH / f"programs/query/{name}.tdl"
    sql = stored.with_suffix(".sql").read_text()
    assert len(base.agrees(sql, device)) == {"q1": 4, "q3": 10, "q6": 1}[name]
    emitted = base.treadle.folder / stored.name
    emitted.write_text(base.run(sql, "--emit"))
    assert emitted.read_text() == stored.read_text(), f"replace {stored} with {emitted}"


def check_random(base, seed, device):
    base.add_random(seed)
    sql, is_ordered = Query(seed).text()
    base.agrees(sql, device, is_ordered)


@pytest.mark.parametrize("seed", range(*map(int, SEEDS.split(":"))) if SEEDS else [101])
def test_random_queries(base, device, seed):
    check_random(base, seed, device)


@pytest.mark.parametrize("seed", [] if SEEDS else range(25))
def test_random_queries_on_the_interpreter(base, seed):
    check_random(base, seed, "ref")


def test_a_sum_past_64_bits_is_exact(base, device):
    rows = [f"{i % 3},{(-1) ** (i % 3) * 90000000000000000 - i}.{i % 100:02}" for i in range(9000)]
    base.add("t", "\n".join(["k,x", *rows]), {"x": "DECIMAL(19,2)"})
    sums = base.agrees(
        "SELECT k, sum(x) s, avg(x), min(x) FROM t GROUP BY k ORDER BY s DESC", device
    )
    assert sums[2][1] < -(2**63)
    base.refuses("SELECT sum(x) + 1 FROM t", "overflow: a formula uses a sum")


def test_an_overflow_is_an_error_only_in_a_row_that_is_used(base):
    base.add("t", "x\n3\n\n9223372036854775807\n-9223372036854775807\n")
    for formula in ("x * x", "x + 1", "x - 1", "x + 0.5", "sum(x * 2)"):
        base.refuses(f"SELECT {formula} FROM t", "need more than 64 bits")
    assert base.rows("SELECT sum(x * x) FROM t WHERE abs(x) < 9 AND x * x > 1") == [[9]]
    sql = "SELECT CASE WHEN abs(x) > 9 THEN 0 ELSE x * x END FROM t"
    assert base.rows(sql) == [[9], [None], [0], [0]]
    base.refuses("SELECT DATE '2000-01-01' + x FROM t WHERE x < 0", "outside the years 1 to 9999")
    base.refuses("SELECT x * 1e300 FROM t", "too large for a double")


def test_many_rows_are_ordered_by_the_radix_sort(base):
    rows = [f"{i * 7919 % 1009 - 500 if i % 50 else ''},{i}" for i in range(50001)]
    base.add("t", "\n".join(["a,b", *rows]), {"a": "INT"})
    sql = "SELECT * FROM t ORDER BY a DESC NULLS FIRST, b"
    assert "table.order(" in base.run(sql, "--emit")
    base.agrees(sql, "cpu")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM u JOIN v USING (i2, s2)",
        "SELECT u.i1, w.* FROM u, u AS w WHERE w.i1 = u.i1 + 1 AND u.m1 < w.m1",
        "SELECT u.i1, w.s1 FROM u LEFT JOIN v ON u.i1 = v.i1 JOIN u w ON w.i2 = v.i2",
        "SELECT u.i1, v.s1 FROM u LEFT JOIN u w ON w.i1 = u.i1 JOIN v ON v.i2 = w.i2",
        "SELECT u.i1, v.s1 FROM u LEFT JOIN v ON u.i2 = v.i2 AND false WHERE v.i1 IS NULL",
        "SELECT DISTINCT *, i1 + 1, i1 + 2, m1 * 2, m2 * 2, -f1, d1 + 1, NOT b1, s1 < s2 FROM u",
        "SELECT count(*), count(i1), sum(m1), min(s1), avg(f1) FROM u WHERE i1 > 99",
        "SELECT i3, count(*) FROM u WHERE i1 > 99 GROUP BY i3",
        "SELECT i2 AS k, sum(m1) / count(*) AS mean FROM u GROUP BY k HAVING mean > 9",
        "SELECT i2 + 1, max(d1) - min(d1), 100.0 * sum(i1) FROM u GROUP BY i2 + 1",
        "SELECT -1, - 2, -(3), - -4, 0, -2147483648, 7 % -2 FROM v WHERE d1 > '2000-02-29'",
        "SELECT I1, U.M1 FROM U ORDER BY m1 * i1 DESC, i3, m1, i1 LIMIT 5 OFFSET 38",
        "SELECT s1 FROM u LIMIT 0",
        "SELECT -i1 AS i1 FROM u ORDER BY +i1",
    ],
)
def test_forms_that_the_generator_lacks(base, sql):
    base.add_random(1)
    base.agrees(sql, is_ordered="ORDER" in sql)


def test_a_made_up_name_does_not_hide_a_column(base):
    base.add("t", "day\n2024-01-31\n2024-02-01\n2023-12-15\n", {"day": "DATE"})
    assert base.agrees("SELECT day(day) FROM t ORDER BY day") == [[15], [31], [1]]
    assert base.rows("SELECT year(day) FROM t ORDER BY year") == [[2023], [2024], [2024]]


def test_long_numbers(base):
    text = "f,wide,id\n0.12345678901234567,123456789012.5,12345678901234567890\n1,9.123456789,9\n"
    base.add("t", text, {"f": "DOUBLE", "wide": "DOUBLE"})
    assert base.agrees("SELECT count(*) FROM t WHERE f = 0.12345678901234567") == [[1]]
    assert base.agrees("SELECT max(wide) FROM t") == [[Decimal("123456789012.5")]]
    done = base.treadle.start("query", "SELECT max(id) FROM t", *base.words, "--device", "ref")
    assert done.stderr.startswith("warning: `id` is text, since line 2")


def test_dates_that_stay_text_get_a_warning(base):
    base.add("t", "us,de,uk,host\n3/1/2024,31.01.2024,31-Jan-24,10.0.12.1\n")
    done = base.treadle.start("query", "SELECT * FROM t", *base.words, "--device", "ref")
    assert [line.split("`")[1] for line in done.stderr.splitlines()] == ["us", "de", "uk"]


def test_a_decimal_comma_counts_for_every_column(base):
    base.add("t", "weight;price\n1,234;3,25\n")
    assert base.rows("SELECT weight FROM t") == [[Decimal("1.234")]]


def test_the_calendar(base):
    days = [datetime.date.fromordinal(day) for day in range(1, 3652060, 1543)]
    days += [datetime.date(year, 3, 1) - datetime.timedelta(1) for year in (1900, 2000, 2024)]
    base.add("t", "\n".join(["d", *map(str, days)]))
    rows = base.rows("SELECT d, year(d), month(d), day(d) FROM t")
    assert rows == [[str(day), day.year, day.month, day.day] for day in days]
    sql = "SELECT DATE '2024-01-31' + INTERVAL '1 month', d + INTERVAL '2' DAY FROM t LIMIT 1"
    assert base.rows(sql) == [["2024-02-29", "0001-01-03"]]


CLEAN = "name,price,day\ntea,3.25,2024-03-01\n#1 café,10.50,2024-12-31\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN, []),
        ("\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n", []),
        (CLEAN.replace("\n", "\r").rstrip(), []),
        (CLEAN.replace(",", ";").replace(".", ","), []),
        ("sep=|\n" + CLEAN.replace(",", "|"), []),
        (CLEAN.replace(",", "\t").replace("2024-03-01", "2024/3/1"), []),
        ("\n" + CLEAN.replace(",", " , ").replace("\n", ",\n\n"), []),
        (CLEAN.replace("tea,3.25", '"tea", "+3.25"').replace("10.50", "10.5"), []),
        ("Sales, 2024\n" + CLEAN, ["--skip", 1]),
        (gzip.compress(CLEAN.encode(), mtime=0), []),
    ],
)
def test_files_as_people_save_them(base, text, words):
    base.add("t", text)
    assert base.run("SELECT name, price, day FROM t", *words) == CLEAN


def test_text_stays_text(base):
    text = 'id,"a ""b"" }",zip,long\n1,"x,\n""y""",007,12345678901234567890\n2," z ",10,1\n'
    base.add("t", text)
    assert base.run("SELECT * FROM t") == text
    assert base.rows("""SELECT id FROM t WHERE "a ""b"" }" <> '"); print("' """) == [[1], [2]]
    assert base.run("SELECT '=1,2' AS f, -1 AS n FROM t LIMIT 1") == 'f,n\n"\'=1,2",-1\n'
    assert base.run("SELECT '=1,2' AS f FROM t LIMIT 1", "--verbatim") == 'f\n"=1,2"\n'
    base.run("SELECT zip, '' AS e, NULL AS n FROM t", "-o", "out.csv")
    assert (base.treadle.folder / "out.csv").read_text() == 'zip,e,n\n007,"",\n10,"",\n'


def test_nulls_and_empty_tables(base):
    base.add("t", "x,y\n1,\nNA,\n2.5,\n")
    base.add("none", "x,y\n")
    base.refuses("SELECT sum(x) FROM t", "`x` is text, since line 3 of t.csv has `NA`")
    done = base.treadle.start("query", "SELECT max(x) FROM t", *base.words, "--device", "ref")
    assert (done.stdout, done.stderr[:20]) == ("max\nNA\n", "warning: `x` is text")
    assert base.rows("SELECT sum(x), sum(y), count(y) FROM t", "--null", "NA") == [[3.5, None, 0]]
    sql = "SELECT max(CASE WHEN x = 'NA' OR x = '1' OR x = '2.5' THEN y END) FROM t"
    assert base.rows(sql) == [[None]]
    assert base.rows("SELECT count(*), max(x) FROM none") == [[0, None]]
    assert base.rows("SELECT sum(DATE '2024-03-01' - y) FROM t") == [[None]]
    sql = "SELECT count(*), count(none.y) FROM t LEFT JOIN none USING (x)"
    assert base.rows(sql) == [[3, 0]]


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("", "t.csv is empty"),
        ("x,y\n1,2\n3\n", "t.csv:3: error: the number of cells is 1, but the header has 2"),
        ('x,y\n"1\n",2\n3,4,5\n', "t.csv:4: error: the number of cells is 3"),
        ('x,y\n1,"2\n', "t.csv:2: error: a quote is never closed"),
        ('x,y\n1,"2"3\n', "t.csv:2: error: text follows a closing quote"),
        ("Sales,,\nx,y,z\n", "t.csv:1: error: this is no header"),
        ("x;y\n1,234;2\n", "t.csv:2: error: `1,234` is ambiguous"),
        ("x;y\n1.234;3,25\n", "t.csv:2: error: `1.234` is ambiguous"),
        ("x\ntea\ncafé\n".encode("cp1252"), "t.csv:3: error: this is not UTF-8"),
        ("Sales\nx;y\n1;2\n", "among `Sales`; --skip passes the lines of a title"),
        ("x,x\n1,2\n", "its table has two such columns"),
        ("x\n1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_files(base, text, saying):
    base.add("t", text)
    base.refuses("SELECT x FROM t", saying, "-o", "out.csv")


@pytest.mark.parametrize(
    ("sql", "saying"),
    [
        ("SELECT 'é',\n  x FORM t", "query:2:10: error: syntax error"),
        ("SELECT z FROM t", "query:1:8: error: there is no column `z` among `x`, `s`"),
        ("SELECT x FROM other", "there is no table `other`"),
        ("SELECT x FROM t JOIN t u ON t.x = u.x", "`x` is ambiguous"),
        ("SELECT s, sum(x) FROM t", "`s` must be in GROUP BY"),
        ("SELECT x FROM t WHERE sum(x) > 1", "an aggregate cannot stand in WHERE"),
        ("SELECT x FROM t WHERE s > x", "text and a number do not go together"),
        ("SELECT x FROM t WHERE x", "must be a condition"),
        ("SELECT x FROM t ORDER BY 2", "SELECT has no column number 2"),
        ("SELECT x FROM t LIMIT -1", "not negative"),
        ("SELECT DATE '2023-02-29' FROM t", "is not a date"),
        ("SELECT x FROM t; SELECT x FROM t", "exactly one"),
        ("DELETE FROM t", "delete, which is no SELECT, is not supported"),
        ("SELECT x FROM t UNION SELECT x FROM t", "UNION is not supported"),
        ("WITH u AS (SELECT 1) SELECT x FROM t", "WITH is not supported"),
        ("SELECT x FROM t WHERE x IN (SELECT 1)", "a subquery is not supported"),
        ("SELECT sum(x) OVER () FROM t", "a window function is not supported"),
        ("SELECT sum(x) FILTER (WHERE x > 1) FROM t", "FILTER is not supported"),
        ("SELECT sum(DISTINCT x) FROM t", "DISTINCT in `sum` is not supported"),
        ("SELECT upper(s) FROM t", "the function `upper` is not supported"),
        ("SELECT x.round(1) FROM t", "a point before a function's name is not supported"),
        ("SELECT '1'::\"interval\"(x) FROM t", "an interval that is not one whole number"),
        ("SELECT s || s FROM t", "the operator `||` is not supported"),
        ("SELECT 1 FROM t FULL JOIN t u ON t.x = u.x", "FULL JOIN is not supported"),
        ("SELECT 1 FROM t, t u WHERE t.x < u.x", "a cross join is not supported"),
        ("SELECT 1 FROM t LEFT JOIN t u ON t.s = u.s AND t.x < u.x", "is no equality"),
        pytest.param(f"SELECT {'1+' * 30000}1 FROM t", "over 100 levels", id="deep"),
        pytest.param(f"SELECT {'nullif(' * 40}x{', 1)' * 40} FROM t", "over 20000", id="wide"),
    ],
)
def test_bad_queries(base, sql, saying):
    base.add("t", "x,s\n1,a\n")
    base.refuses(sql, saying)


def test_a_join_that_is_too_large_is_refused_before_it_is_made(base):
    base.add("t", "x\n" + "1\n" * 47000)
    base.refuses("SELECT count(*) FROM t JOIN t u USING (x)", "the join gives 2209000000 rows")


def test_usage(base, treadle):
    assert treadle("query", "--demo", "--device", "ref").splitlines()[1] == "tea,2,22.40"
    treadle.refuses("query", saying="give a query")
    treadle.refuses("query", "SELECT 1", "--table", "t.csv", saying="NAME=FILE.csv")
    base.add("t", "x\n1\n")
    base.refuses("SELECT x FROM t", "t.csv", "-o", "t.csv")
