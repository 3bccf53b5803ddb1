"""Seeded random tables, and queries over them whose answers SQL fixes."""

import datetime
import random

WORDS = ["ash", "Ash", "birch", "cedar", "elm", "élan", "fir", "oak", "a,b", 'say "hi"', "50%"]
# The letter of a column's name gives its kind, and the type that DuckDB is told.
TYPES = {
    "i": "BIGINT",
    "m": "DECIMAL(18,2)",
    "f": "DOUBLE",
    "d": "DATE",
    "s": "VARCHAR",
    "b": "BOOL",
}
COLUMNS = ["i1", "i2", "i3", "m1", "m2", "f1", "d1", "s1", "s2", "b1"]
SIZES = {"t": 1500, "u": 40, "v": 9}


def make_table(seed, name):
    """Rows of text, with the header first. The floats are eighths, so their sums are exact."""
    rng = random.Random(f"{seed} {name}")
    words = rng.sample(WORDS, 7)
    reach = rng.choice([127, 255, 40000, 3 * 10**9])
    makers = {
        "i1": lambda: rng.randint(0, 30),
        "i2": lambda: rng.randint(-2, 2),
        "i3": lambda: rng.choice([reach, rng.randint(-reach * (seed % 2), reach)]),
        "m1": lambda: f"{rng.randint(-500, 3000) / 100:.2f}",
        "m2": lambda: f"{rng.randint(0, 12) / 4:.2f}",
        "f1": lambda: f"{rng.randint(-80, 80) / 8:e}",
        "d1": lambda: datetime.date(1999, 12, 1) + datetime.timedelta(rng.randint(0, 500)),
        "s1": lambda: rng.choice(words),
        "s2": lambda: rng.choice(words[:2]),
        "b1": lambda: rng.choice(["true", "false"]),
    }
    gaps = {column: rng.choice([0, 0.2]) for column in COLUMNS}
    return [COLUMNS] + [
        ["" if rng.random() < gaps[column] else makers[column]() for column in COLUMNS]
        for _ in range(SIZES[name])
    ]


class Query:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.tables = []

    def pick(self, *choices):
        return self.rng.choice(choices)

    def column(self, kind, tables=None):
        name = self.pick(*[column for column in COLUMNS if column[0] == kind])
        return f"{self.pick(*(tables or self.tables))}.{name}"

    def literal(self, kind):
        return {
            "i": f"({self.rng.randint(-3, 20)})",
            "m": f"({self.rng.randint(-20, 99) / 10})",
            "f": f"({self.rng.randint(-8, 8) / 4}e0)",
            "d": f"DATE '2000-{self.rng.randint(1, 12):02}-15'",
            "s": f"'{self.pick(*WORDS, 'dogwood', 'zz', '')}'",
            "b": self.pick("true", "false"),
        }[kind]

    def value(self, kind, depth):
        if depth == 0 or self.rng.random() < 0.2:
            return self.column(kind) if self.rng.random() < 0.8 else self.literal(kind)
        forms = {
            "i": ["{i} + {i}", "{i} - {i}", "{i} * {I}", "{i} % {i}", "-{i}", "abs({i})"],
            "m": ["{m} + {i}", "{m} - {m}", "{M} * {M}", "round({m}, 1)", "abs({m})", "{m} % {m}"],
            "f": ["{f} + {I}", "{f} * {F}", "-{f}", "round({f})", "{I} / 4", "{I}::double"],
            "d": ["{d} + 40", "{d} - 366"],
            "s": [],
            "b": ["{b} AND {b}", "{b} OR {b}", "NOT {b}", "{x} IS NULL", "{x} IS NOT NULL"],
        }[kind]
        forms += [
            "CASE WHEN {b} THEN {k} ELSE {k} END",
            "CASE {i} WHEN 1 THEN {k} WHEN 2 THEN {k} END",
        ]
        forms += ["coalesce({k}, {k})", "nullif({k}, {k})"]
        if kind == "i":
            forms += ["extract(year FROM {d})", "month({d})", "day({d})", "{d} - {d}"]
        if kind == "b":
            pattern = self.pick("%a%", "_l%", "%r", "a_h", "%", "%_,_", "50%")
            forms += ["{x} " + sign + " {x}" for sign in ("=", "<>", "<", "<=", ">", ">=")]
            forms += ["{x} BETWEEN {x} AND {x}", "{x} NOT IN ({x}, {x})", "{x} IN ({x}, NULL)"]
            forms += ["{m} < {i}", "{f} >= {m}", "{s} LIKE '" + pattern + "'"]
        first, *parts = self.pick(*forms).split("{")
        letters = {"k": kind, "x": self.pick(*TYPES)}
        for part in parts:
            letter = letters.get(part[0], part[0])
            # A capital asks for a small factor, so that nothing overflows.
            small = f"{self.pick(*self.tables)}.{letter.lower()}1"
            first += (small if letter.isupper() else self.value(letter, depth - 1)) + part[2:]
        return f"({first})"

    def source(self):
        first, *others = self.rng.sample(list(SIZES), self.pick(1, 1, 2, 2, 3))
        self.tables, text = [first], first
        for table in others:
            ties = [
                f"{self.column(left)} = {self.column(right, [table])}"
                for left, right in self.rng.sample(
                    ["ii", "ss", "mi", "mm", "ff", "ii"], self.pick(1, 1, 2)
                )
            ]
            earlier, self.tables = self.tables, self.pick(self.tables, [table])
            ties += [self.value("b", 1)] * self.pick(0, 0, 1)
            self.tables = [*earlier, table]
            text += f" {self.pick('JOIN', 'LEFT JOIN')} {table} ON {' AND '.join(ties)}"
        return text

    def aggregate(self):
        function = self.pick("count", "distinct", "sum", "sum", "avg", "min", "max")
        value = self.value(self.pick(*("imf" if function in ("sum", "avg") else TYPES)), 2)
        return f"count(DISTINCT {value})" if function == "distinct" else f"{function}({value})"

    def text(self):
        """The query, and whether it orders its rows."""
        rest = f"FROM {self.source()}"
        if self.rng.random() < 0.7:
            rest += f" WHERE {self.value('b', 2)} OR {self.value('b', 1)}"
        form = self.pick("plain", "distinct", "groups", "groups", "groups", "total")
        count = 0 if form == "total" else self.pick(1, 2) if form == "groups" else self.pick(2, 4)
        outputs = [self.value(self.pick(*TYPES), self.pick(0, 0, 2)) for _ in range(count)]
        if form == "groups":
            rest += " GROUP BY " + ", ".join(map(str, range(1, count + 1)))
            rest += self.pick("", "", f" HAVING sum({self.value('m', 1)}) > 9 OR count(*) = 1")
        if form in ("groups", "total"):
            outputs += ["count(*)", *(self.aggregate() for _ in range(self.pick(1, 3)))]
        is_ordered = count > 0 and self.rng.random() < 0.5
        if is_ordered:
            rest += " ORDER BY " + ", ".join(
                f"{i + 1}{self.pick('', ' DESC')}{self.pick('', ' NULLS FIRST')}"
                for i in self.rng.sample(range(count), count)
            )
            rest += self.pick("", " LIMIT 7", " LIMIT 100 OFFSET 3")
        return f"SELECT {'DISTINCT ' * (form == 'distinct')}{', '.join(outputs)} {rest}", is_ordered
