"""What a section reports, and how it is printed."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

Outcome = Literal["met", "missed", "failed", "skipped", "shown"]

_PREFIXES = {-3: "n", -2: "u", -1: "m", 0: "", 1: "k", 2: "M", 3: "G", 4: "T", 5: "P"}
_LAYOUT = "  {:<38} {:>14}  {:<25} {:>14} {:>7}  {:<17} {}"
HEADING = _LAYOUT.format("what", "perflab", "peer", "its figure", "ratio", "target", "").rstrip()


def quantity(value: float | None, unit: str) -> str:
    """Three digits, with an SI prefix if there is a unit."""
    if value is None:
        return ""
    if unit == "%":
        return f"{100 * value:.3g}%"
    if not unit or value == 0 or not math.isfinite(value):
        return f"{value:.3g} {unit}".rstrip()
    rounded = float(f"{value:.3g}")
    power = min(max(math.floor(math.log10(abs(rounded)) / 3), -3), 0 if unit == "s" else 5)
    return f"{rounded / 1000**power:.4g} {_PREFIXES[power]}{unit}"


@dataclass(frozen=True)
class Target:
    """Inclusive bounds on the ratio to the peer, or on perflab's own figure."""

    low: float | None = None
    high: float | None = None
    on: Literal["ratio", "figure"] = "ratio"

    def holds(self, value: float) -> bool:
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)

    def describe(self, unit: str) -> str:
        low, high = (
            quantity(v, unit if self.on == "figure" else "") for v in (self.low, self.high)
        )
        if low and high:
            return f"{low} to {high}"
        return f">= {low}" if low else f"<= {high}"


WITHIN_5_PERCENT = Target(0.95, 1.05)


@dataclass(frozen=True)
class Row:
    """One comparison. Figures are in SI units; without a target it is only shown."""

    what: str
    figure: float
    unit: str
    peer: str = ""
    peer_figure: float | None = None
    target: Target | None = None

    @property
    def ratio(self) -> float | None:
        return self.figure / self.peer_figure if self.peer_figure else None

    @property
    def outcome(self) -> Outcome:
        if self.target is None:
            return "shown"
        value = self.figure if self.target.on == "figure" else self.ratio
        return "met" if value is not None and self.target.holds(value) else "missed"

    def __str__(self) -> str:
        return _LAYOUT.format(
            self.what,
            quantity(self.figure, self.unit),
            self.peer,
            quantity(self.peer_figure, self.unit),
            "" if self.ratio is None else f"{self.ratio:.{3 if self.ratio < 10 else 1}f}",
            self.target.describe(self.unit) if self.target else "",
            {"met": "met", "missed": "MISSED"}.get(self.outcome, ""),
        ).rstrip()


@dataclass(frozen=True)
class Gap:
    """A comparison that could not be made."""

    what: str
    outcome: Literal["failed", "skipped"]
    reason: str

    def __str__(self) -> str:
        word = "FAILED" if self.outcome == "failed" else "skipped"
        return f"  {self.what:<38} {word}: {self.reason}"
