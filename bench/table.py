"""Measured rows, their verdicts, and the Markdown that shows them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Missing:
    """Why there is no figure: something is not installed, or it failed or gave a wrong result."""

    reason: str
    is_failure: bool


Figure = float | Missing


def derive(figure: Figure, formula: Callable[[float], float]) -> Figure:
    return figure if isinstance(figure, Missing) else formula(figure)


@dataclass(frozen=True)
class Unit:
    name: str
    size: float
    is_rate: bool = False

    def show(self, figure: Figure) -> str:
        if isinstance(figure, Missing):
            return "FAILED" if figure.is_failure else "unmeasured"
        amount = figure / self.size
        return f"{amount:.0f} {self.name}" if amount >= 100 else f"{amount:.3g} {self.name}"


MILLISECONDS = Unit("ms", 1e-3)
MICROSECONDS = Unit("µs", 1e-6)


@dataclass(frozen=True)
class Row:
    work: str
    device: str
    unit: Unit
    treadle: Figure
    peers: Mapping[str, Figure] = field(default_factory=dict)
    least_ratio: float | None = None
    bound: float | None = None  # on Treadle's own figure: a floor for a rate, else a ceiling

    def best_peer(self) -> Figure:
        measured = [figure for figure in self.peers.values() if not isinstance(figure, Missing)]
        if not measured:
            return Missing("a row has no measured peer", is_failure=False)
        return max(measured) if self.unit.is_rate else min(measured)

    def ratio(self) -> float | None:
        """How many times as fast as the fastest measured peer Treadle is."""
        peer = self.best_peer()
        if isinstance(self.treadle, Missing) or isinstance(peer, Missing):
            return None
        return self.treadle / peer if self.unit.is_rate else peer / self.treadle

    def gaps(self) -> dict[str, Missing]:
        figures = {"Treadle": self.treadle, **self.peers}
        return {name: figure for name, figure in figures.items() if isinstance(figure, Missing)}

    def target(self) -> str:
        parts = [] if self.least_ratio is None else [f"{self.least_ratio:g}x"]
        if self.bound is not None:
            parts.append(("" if self.unit.is_rate else "under ") + self.unit.show(self.bound))
        return " and ".join(parts)

    def verdict(self) -> str:
        if isinstance(self.treadle, Missing):
            return self.unit.show(self.treadle)
        if not self.target():
            return ""
        tests = []
        if self.bound is not None:
            is_under = self.treadle < self.bound
            tests.append(not is_under if self.unit.is_rate else is_under)
        if self.least_ratio is not None and (ratio := self.ratio()) is not None:
            tests.append(ratio >= self.least_ratio)
        if not tests:
            return "unmeasured"
        if not all(tests):
            return "**no**"
        return "as far as measured" if self.gaps() else "yes"


HEADING = (
    "| Work | Device | Treadle | Peers | Ratio | Target | Met |\n|---|---|--:|---|--:|---|---|"
)


def line(row: Row) -> str:
    ratio = row.ratio()
    cells = [
        row.work,
        row.device,
        row.unit.show(row.treadle),
        "; ".join(f"{name} {row.unit.show(figure)}" for name, figure in row.peers.items()),
        "" if ratio is None else f"{ratio:.2f}x",
        row.target(),
        row.verdict(),
    ]
    return f"| {' | '.join(cells)} |"


def notes(rows: Sequence[Row]) -> list[str]:
    """The reason for each missing figure, once."""
    texts = (
        f"- {name} FAILED in {row.work}, on {row.device}: {gap.reason}"
        if gap.is_failure
        else f"- {name} is unmeasured: {gap.reason}"
        for row in rows
        for name, gap in row.gaps().items()
    )
    return list(dict.fromkeys(texts))
