"""Running an experiment, and the results folder that it leaves."""

import io
import json
import os
import re
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _inline
from ._process import BAD_INPUT, Argument, Error, command, execute

if TYPE_CHECKING:
    import pandas

# How a run names its folder: on standard output, or with --no-charts on standard error.
REPORT_LINE = re.compile(r"^Report: {2}(.*)/report\.html$", re.MULTILINE)
FOLDER_LINE = re.compile(r"^The results are in (.*)\.$", re.MULTILINE)
# The CSV has an apostrophe before text that a spreadsheet would take for a formula.
FORMULA_GUARD = "^'(?= *[=+\uff1d\uff0b\uff0d\uff20@-])"


class Results:
    """A results folder. A notebook shows its verdicts, charts and tables, and `print` its text."""

    def __init__(self, folder: Argument) -> None:
        # Resolved now, since results/latest and the current folder may both change.
        self.folder = Path(os.path.realpath(folder))
        self._json: dict[str, Any] = json.loads(self.export("json"))

    @property
    def cases(self) -> list[dict[str, Any]]:
        """Every case, whatever its status, as `perflab export --format json` has it."""
        return list(self._json["cases"])

    @property
    def hosts(self) -> list[dict[str, Any]]:
        """The machines, with their libraries and measured ceilings."""
        return list(self._json["hosts"])

    @property
    def verdicts(self) -> dict[str, list[str]]:
        """The sentences of each experiment's verdict, by its name."""
        return {each["name"]: list(each["verdict"]) for each in self._json["experiments"]}

    def export(self, format: str) -> str:
        """The text of `perflab export`: csv, json, markdown, latex, methods, gbench or t4."""
        return command("export", self.folder, "--format", format)

    def frame(self) -> "pandas.DataFrame":
        """A row for each case, with the columns of the CSV export. It needs pandas."""
        import pandas

        # Otherwise an experiment that is named 1 or NA would become a number.
        tables = [t for c in self.cases for t in (c, c.get("params", {}), c.get("tuning", {}))]
        texts = {key: str for table in tables for key in table if isinstance(table[key], str)}
        frame = pandas.read_csv(
            io.StringIO(self.export("csv")),
            dtype=texts,
            keep_default_na=False,
            na_values=[""],
            float_precision="round_trip",
        )
        return frame.replace(FORMULA_GUARD, "", regex=True)

    def __str__(self) -> str:
        return command("show", self.folder).rstrip()

    def __repr__(self) -> str:
        return f"perflab.load({str(self.folder)!r})"

    @cached_property
    def _html(self) -> str:
        return _inline.report_of(self.folder)

    def _repr_html_(self) -> str:
        return self._html

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


class RunError(Error):
    """A case failed, or a file could not be written. `results` has what was measured."""

    results: Results


def load(folder: Argument = "results/latest") -> Results:
    """Opens a results folder. That needs no plugin and no GPU."""
    return Results(folder)


def run(
    experiment: Argument,
    *options: Argument,
    out: Argument | None = None,
    quick: bool = False,
    device: str | None = None,
    set: Mapping[str, object] | None = None,
    check: bool = True,
    progress: bool = True,
) -> Results:
    """Measures an experiment file, or its text: a string with more than one line.

    `options` go to `perflab run` as they are. `out`, `quick`, `device` and `set` stand for the
    options of those names, as in `set={"products.n": [256, 512]}`. A failed case raises RunError,
    unless `check` is false.
    """
    words = [*options, *(["--quick"] if quick else [])]
    words += [] if out is None else ["--out", out]
    words += [] if device is None else ["--device", device]
    for key, value in (set or {}).items():
        values = value if isinstance(value, list | range) else [value]
        words += ["--set", f"{key}={', '.join(map(str, values))}"]
    if isinstance(experiment, str) and "\n" in experiment:
        finished = execute(["run", *words, "-"], experiment, progress)
    else:
        finished = execute(["run", *words, "--", experiment], show_progress=progress)

    folders = REPORT_LINE.findall(finished.output) or FOLDER_LINE.findall(finished.messages)
    if not folders:
        finished.check()
        raise Error("the run left no results; for --dry-run, use perflab.command", BAD_INPUT)
    results = Results(folders[-1])
    if finished.status and check:
        error = RunError(finished.failure(), finished.status, finished.output)
        error.results = results
        raise error
    sys.stderr.write(finished.messages)
    return results
