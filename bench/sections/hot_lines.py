"""How often a diagnosis is right, and what that of a CPU case costs."""

import json
import re
import time
from functools import partial

from lab import SOURCE, Json, Lab, Section
from rows import Row, Target

PLANTED = SOURCE / "tests" / "planted"
NO_FLAW = ("memory", "arithmetic", "unknown")
WITHIN_A_FACTOR = Target(1 / 1.5, 1.5)


def planted_line(source: str, experiment: str) -> tuple[str, int]:
    """The limiter and the line, from a comment such as `strided` or `strided: product`."""
    for number, text in enumerate((PLANTED / source).read_text(encoding="utf-8").splitlines(), 1):
        for limiter, name in re.findall(r"/\* ([a-z-]+)(?:: (.+?))? \*/", text):
            if (name or limiter).replace(" ", "-") == experiment:
                return limiter, number
    raise ValueError(f"{source} has no comment for {experiment}")


def measure_accuracy(source: str, setting: str, lab: Lab) -> None:
    path = (PLANTED / source).with_suffix(".ini")
    results = lab.run_file(path, "--no-charts", "--set", f"run.measure-counters={setting}")
    export = json.loads(lab.execute("perflab", "export", results.folder, "--format", "json"))
    by_variant: dict[str, dict[str, Json]] = {"planted": {}, "fixed": {}}
    for case in export["cases"]:
        by_variant[case["variant"].partition("/")[2]][case["experiment"]] = case
    planted, twins = by_variant.values()
    in_a_loop = {
        (record["experiment"], record["variant"]): max(
            record["seconds"]["median"], record.get("enqueue_seconds") or 0
        )
        for record in results.records
    }
    right = wrong = close = 0
    for name, case in planted.items():
        limiter, line = planted_line(source, name)
        right += case["limiter"] == limiter and case.get("lines", [{}])[0].get("line") == line
        wrong += case["limiter"] not in (limiter, "unknown")
        if name in twins:
            real = in_a_loop[name, case["variant"]] / in_a_loop[name, twins[name]["variant"]]
            estimate = case.get("estimated_gain", 1)
            close += WITHIN_A_FACTOR.holds(estimate / real)
            lab.report(Row(f"{name}: estimated gain", estimate, "", "its twin's", real))
    accused = sum(twin["limiter"] not in NO_FLAW for twin in twins.values())
    for what, figure, unit, target in (
        ("right limiter and line", right / len(planted), "%", Target(low=0.9, on="figure")),
        ("wrong limiters", wrong, "", Target(high=0, on="figure")),
        ("twins accused", accused, "", Target(high=0, on="figure")),
        ("gains within a factor of 1.5", close / len(twins), "%", Target(low=0.8, on="figure")),
    ):
        lab.report(Row(what, figure, unit, target=target))


def measure_cost(lab: Lab) -> None:
    """A resumed run that has no case left to measure does only what follows the last one."""
    for name in ("roofline", "gemm", "fft", "batchmm", "array-beam"):
        path = SOURCE / "configs" / f"{name}.ini"
        options = ("--device", "cpu", "--quick", "--no-charts", "--no-ceilings")
        results = lab.run_file(path, *options)
        cases = results.folder / "cases.jsonl"
        start = time.perf_counter()
        lab.execute("perflab", "run", path, *options, "--out", results.folder, "--resume")
        idle = time.perf_counter() - start
        with cases.open("w", encoding="utf-8") as file:
            for record in results.records:
                record.pop("lines_problem", None)
                record.get("metrics", {}).pop("busy_threads", None)
                print(json.dumps(record), file=file)
        start = time.perf_counter()
        lab.execute("perflab", "run", path, *options, "--out", results.folder, "--resume")
        added = time.perf_counter() - start - idle
        experiments = len({record["experiment"] for record in results.records})
        lab.report(
            Row(
                f"{name}, each experiment",
                added / experiments,
                "s",
                target=Target(high=1, on="figure"),
            )
        )


SECTIONS = [
    Section(
        "cpu-diagnoses",
        "cpu",
        "planted flaws and their twins",
        partial(measure_accuracy, "cpu.c", "yes"),
    ),
    Section(
        "gpu-diagnoses",
        "gpu",
        "planted flaws and their twins",
        partial(measure_accuracy, "gpu.cu", "yes"),
    ),
    Section(
        "gpu-diagnoses-instrumented",
        "gpu",
        "the same without counters",
        partial(measure_accuracy, "gpu.cu", "instrumented"),
    ),
    Section("cpu-diagnoses-cost", "cpu", "what auto adds", measure_cost, by_default=False),
]
