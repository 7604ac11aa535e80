"""How often the diagnosis of a CPU case is right, and what it costs."""

import json
import time

from lab import SOURCE, Json, Lab, Section
from rows import Row, Target

PLANTED = SOURCE / "tests" / "planted"
NO_FLAW = ("memory", "arithmetic", "unknown")
WITHIN_A_FACTOR = Target(1 / 1.5, 1.5)


def planted_line(experiment: str) -> tuple[str, int]:
    """The limiter and the line, from a comment such as `strided` or `strided: product`."""
    for number, text in enumerate((PLANTED / "cpu.c").read_text(encoding="utf-8").splitlines(), 1):
        limiter, _, name = text.partition(" /* ")[2].removesuffix(" */").partition(": ")
        if (name or limiter).replace(" ", "-") == experiment:
            return limiter, number
    raise ValueError(f"cpu.c has no comment for {experiment}")


def measure_accuracy(lab: Lab) -> None:
    results = lab.run_file(PLANTED / "cpu.ini", "--no-charts")
    export = json.loads(lab.execute("perflab", "export", results.folder, "--format", "json"))
    by_variant: dict[str, dict[str, Json]] = {"cpu/planted": {}, "cpu/fixed": {}}
    for case in export["cases"]:
        by_variant[case["variant"]][case["experiment"]] = case
    planted, twins = by_variant.values()
    right = wrong = close = 0
    for name, case in planted.items():
        limiter, line = planted_line(name)
        right += case["limiter"] == limiter and case.get("lines", [{}])[0].get("line") == line
        wrong += case["limiter"] not in (limiter, "unknown")
        if name in twins:
            real = case["seconds"]["median"] / twins[name]["seconds"]["median"]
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
    Section("cpu-diagnoses", "cpu", "planted flaws and their twins", measure_accuracy),
    Section("cpu-diagnoses-cost", "cpu", "what auto adds", measure_cost, by_default=False),
]
