"""Whether the shipped configs give the CPU its best, and what finding that costs."""

import configparser
import json
from pathlib import Path

from lab import SOURCE, Lab, Results, Section
from rows import Row, Target

OPTIONS = ("--device", "cpu", "--no-charts", "--no-ceilings")


def with_best_threads() -> list[tuple[Path, str, configparser.SectionProxy]]:
    found = []
    for path in sorted((SOURCE / "configs").glob("*.ini")):
        sections = configparser.ConfigParser(interpolation=None, default_section="run")
        sections.read(path, encoding="utf-8")
        found += [
            (path, section.split()[1], sections[section])
            for section in sections.sections()
            if section.startswith("experiment ") and sections[section].get("threads") == "best"
        ]
    return found


def least_times(results: Results, threads: int | None = None) -> dict[str, float]:
    """By variant and problem."""
    times: dict[str, float] = {}
    for record in results.records:
        if (
            record["status"] == "ok"
            and not record.get("suspect")
            and threads in (None, record["threads"])
        ):
            key = json.dumps([record["variant"], record["params"], record["cache"]])
            times[key] = min(record["seconds"]["median"], times.get(key, float("inf")))
    return times


def sweep_keys(keys: configparser.SectionProxy, cores: int) -> list[str]:
    counts = sorted({cores, *(2**i for i in range(cores.bit_length()))})
    sweeps = [f"threads={','.join(map(str, counts))}"]
    if keys["plugin"] == "fft":
        sweeps.append("fftw=fftw,mkl")
    if keys["plugin"] == "gemm":  # where one call on few threads would take seconds
        many = f"threads >= {cores // 2} or m * n * k <= {512**3}"
        sweeps += ["blas=openblas,blis,mkl", f"where=({keys.get('where', '1 == 1')}) and ({many})"]
    return sweeps


def measure(lab: Lab) -> None:
    cores = lab.host["cpu"]["cores"]
    for path, name, keys in with_best_threads():
        with lab.attempt(what := f"{path.name} {name}"):
            only = ("--only", name, *OPTIONS)
            sweeps = [f"--set={name}.{key}" for key in sweep_keys(keys, cores)]
            sweep = lab.run_file(path, *only, *sweeps)  # first, so that the others find their plans
            best = lab.run_file(path, *only)
            every = lab.run_file(path, *only, "--set", f"{name}.threads=all")
            lab.report(
                Row(
                    f"{what}: wall time",
                    best.wall_seconds,
                    "s",
                    "all",
                    every.wall_seconds,
                    Target(high=2),
                )
            )
            least = least_times(sweep)
            picked = least_times(best)
            worst = max(picked.keys() & least.keys(), key=lambda key: picked[key] / least[key])
            lab.report(
                Row(
                    f"{what}: worst pick",
                    picked[worst],
                    "s",
                    "a sweep",
                    least[worst],
                    Target(high=1.1),
                )
            )
            # The same cases twice: a pick's ratio says nothing unless this one is smaller.
            once, twice = least_times(every, cores), least_times(sweep, cores)
            worst = max(once.keys() & twice.keys(), key=lambda key: once[key] / twice[key])
            lab.report(Row(f"{what}: worst repeat", once[worst], "s", "a sweep", twice[worst]))


SECTIONS = [
    Section(
        "cpu-baselines",
        "cpu",
        "threads = best against a sweep, and its cost",
        measure,
        by_default=False,
    )
]
