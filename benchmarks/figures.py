"""A measured figure: its repeats, and the target that their median is held to."""

import statistics
from collections.abc import Iterable, Sequence

import msgspec


class Figure(msgspec.Struct, omit_defaults=True):
    name: str
    unit: str
    samples: list[float]
    at_least: float | None = None
    at_most: float | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def value(self) -> str:
        return self._with_unit(rounded(self.median))

    @property
    def spread(self) -> str:
        if len(self.samples) == 1:
            return ""
        return f"{rounded(min(self.samples))} to {rounded(max(self.samples))}"

    @property
    def verdict(self) -> str:
        if self.at_least is not None:
            target, met = f"at least {self.at_least:g}", self.median >= self.at_least
        elif self.at_most is not None:
            target, met = f"at most {self.at_most:g}", self.median <= self.at_most
        else:
            return ""
        return f"{self._with_unit(target)}: {'met' if met else 'MISSED'}"

    def _with_unit(self, text: str) -> str:
        return f"{text}x" if self.unit == "x" else f"{text} {self.unit}".strip()


class Result(msgspec.Struct):
    """One row of the table, as it is saved."""

    title: str
    setting: str  # when, on what, and which commit
    figures: list[Figure]


def rounded(number: float) -> str:
    """To three significant digits."""
    short = float(f"{number:.3g}")
    return f"{short:,.0f}" if abs(short) >= 100 else f"{short:g}"


def ratios(these: Iterable[float], those: Iterable[float]) -> list[float]:
    """Repeat by repeat, so that a slow minute of the machine falls on both sides."""
    return [this / that for this, that in zip(these, those, strict=True)]


def p99(samples: Sequence[float]) -> float:
    return statistics.quantiles(samples, n=100, method="inclusive")[98]
