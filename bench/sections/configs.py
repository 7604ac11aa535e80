"""How long the shipped experiments take, with ceilings and charts, from an empty cache."""

import shutil

from lab import SOURCE, FailedError, Lab, Section
from rows import Row, Target


def report_wall_time(lab: Lab, name: str, limit: float, *options: str) -> None:
    with lab.attempt(what := " ".join((name, *options))):
        shutil.rmtree(lab.cache, ignore_errors=True)
        results = lab.run_file(SOURCE / "configs" / name, *options)
        for record in results.records:
            if record["status"] not in ("ok", "skipped") and record.get("phase") != "search":
                raise FailedError(f"{record['variant']} is {record['status']}: {record['message']}")
        lab.report(Row(what, results.wall_seconds, "s", target=Target(high=limit, on="figure")))


def measure_gpu(lab: Lab) -> None:
    report_wall_time(lab, "roofline.ini", 30)
    report_wall_time(lab, "array-beam.ini", 60, "--only", "tuning")


def measure_cpu(lab: Lab) -> None:
    limits = {"roofline": 60, "fft": 120, "gemm": 120, "batchmm": 120, "classics": 300}
    for name, limit in limits.items():
        report_wall_time(lab, f"{name}.ini", limit, "--device", "cpu")


SECTIONS = [
    Section("gpu-configs", "gpu", "wall time of shipped configs", measure_gpu, by_default=False),
    Section("cpu-configs", "cpu", "wall time of shipped configs", measure_cpu, by_default=False),
]
