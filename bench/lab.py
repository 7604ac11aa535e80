"""Runs perflab for the sections, and gathers what they report."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from recorded import RecordedSpace
from rows import Gap, Row

Json = dict[str, Any]
Device = Literal["cpu", "gpu"]
SOURCE = Path(__file__).resolve().parent.parent
EXIT_UNAVAILABLE = 77


class UnavailableError(Exception):
    """This machine lacks what a comparison needs."""


class FailedError(Exception):
    """Something that should have worked did not."""


@dataclass(frozen=True)
class Case:
    """The verified records of one case, one for each round."""

    records: list[Json]

    def __getitem__(self, field: str) -> float:
        return float(self.records[0][field])

    @property
    def seconds(self) -> float:
        return statistics.median(float(r["seconds"]["median"]) for r in self.records)

    def rate(self, work: Literal["flops", "bytes", "items"]) -> float:
        return self[work] / self.seconds


@dataclass(frozen=True)
class Results:
    folder: Path
    records: list[Json]
    wall_seconds: float

    def case(self, variant: str, **keys: object) -> Case:
        """The one case with these parameters, tunables or fields. Raises unless it is sound."""
        found = [
            record
            for record in self.records
            if record["variant"] == variant
            and record.get("phase") != "search"
            and keys.items() <= {**record, **record["params"], **record["tuning"]}.items()
        ]
        if len({record["round"] for record in found}) != len(found) or not found:
            raise FailedError(f"{len(found)} records match {variant} {keys}")
        for record in found:
            if record["status"] == "skipped":
                raise UnavailableError(record["message"])
            if record["status"] != "ok":
                raise FailedError(f"{variant} is {record['status']}: {record['message']}")
            if record.get("suspect"):
                raise FailedError(f"{variant} is suspect: {', '.join(record['warnings'])}")
        return Case(found)


@dataclass(frozen=True)
class Section:
    name: str
    device: Device | None  # skipped where that device is missing, or not chosen
    summary: str  # says what is compared
    measure: Callable[[Lab], None]
    by_default: bool = True


class Lab:
    """One build of perflab, with a working folder and a cache that starts empty."""

    def __init__(self, build: Path, folder: Path, spaces: list[RecordedSpace]) -> None:
        self.spaces = spaces
        self.build = build
        self.folder = folder
        self.cache = folder / "cache"
        self.rows: list[Row | Gap] = []
        self.ceilings: dict[Device, Json] = {}
        self._runs = 0

    def report(self, row: Row | Gap) -> None:
        self.rows.append(row)
        print(row, flush=True)

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """Reports a comparison that cannot be made, and goes on after it."""
        try:
            yield
        except UnavailableError as lack:
            self.report(Gap(what, "skipped", str(lack)))
        except FailedError as failure:
            self.report(Gap(what, "failed", str(failure)))
        except Exception as failure:  # each peer has errors of its own
            self.report(Gap(what, "failed", f"{type(failure).__name__}: {failure}"))

    def execute(self, program: str, *arguments: object, exits: tuple[int, ...] = (0,)) -> str:
        """Runs a program of the build tree, and gives its standard output."""
        path = self.build / program
        if not path.exists():
            raise UnavailableError(f"{path} was not built")
        done = subprocess.run(
            [str(path), *map(str, arguments)],
            env={**os.environ, "PERFLAB_CACHE": str(self.cache)},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == EXIT_UNAVAILABLE:
            raise UnavailableError(done.stderr.strip())
        if done.returncode not in exits:
            raise FailedError(f"{program} exited with {done.returncode}: {done.stderr.strip()}")
        return done.stdout

    def plain_seconds(self, workload: str, *arguments: object) -> float:
        """What a library call takes in one of the plain C loops."""
        return float(self.execute(f"bench/plain_{workload}", *arguments))

    @cached_property
    def host(self) -> Json:
        return dict(json.loads(self.execute("perflab", "machine", "--json", "--no-ceilings")))

    def measure_ceiling(self, device: Device, choice: str) -> Json:
        """`choice` is for --device. The CPU's is for all cores."""
        host = json.loads(self.execute("perflab", "machine", "--json", "--device", choice))
        found = [ceiling for ceiling in host["ceilings"] if ceiling["device"] == device]
        if not found:
            raise FailedError(f"perflab machine measured no {choice} ceiling")
        return dict(max(found, key=lambda ceiling: int(ceiling["threads"])))

    def ceiling(self, device: Device) -> Json:
        """Measured once."""
        if device not in self.ceilings:
            self.ceilings[device] = self.measure_ceiling(device, device)
        return self.ceilings[device]

    def peak(self, device: Device, unit: str) -> float:
        rate = self.ceiling(device)["ops_per_s"].get(unit)
        if rate is None:
            raise UnavailableError(f"the {device.upper()} has no {unit} ceiling")
        return float(rate)

    def write(self, ini: str) -> Path:
        self._runs += 1
        path = self.folder / f"{self._runs:02}.ini"
        path.write_text(textwrap.dedent(ini), encoding="utf-8")
        return path

    def run(self, ini: str, *, compile_ahead: bool = False) -> Results:
        """Measures the experiments in this text, without ceilings or charts."""
        path = self.write(ini)
        if compile_ahead:
            chip = f"sm_{self.host['gpu']['capability']}"
            self.execute("perflab", "run", path, "--dry-run", "--compile-for", chip, exits=(0, 1))
        uncounted = [] if "measure-counters" in ini else ["--set", "run.measure-counters=no"]
        return self.run_file(path, "--no-ceilings", "--no-charts", *uncounted)

    def run_file(self, path: Path, *options: object) -> Results:
        self._runs += 1
        out = self.folder / f"{self._runs:02}-results"
        start = time.perf_counter()
        self.execute("perflab", "run", path, "--out", out, *options, exits=(0, 1))
        wall_seconds = time.perf_counter() - start
        lines = (out / "cases.jsonl").read_text(encoding="utf-8").splitlines()
        return Results(out, [json.loads(line) for line in lines], wall_seconds)
