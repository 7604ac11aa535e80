"""What the GPU's counters read beside Nsight Compute's, what they cost, and what they explain."""

import configparser
import csv
import json
import re
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from lab import SOURCE, Json, Lab, Results, Section, UnavailableError
from rows import WITHIN_5_PERCENT, Row, Target

# Far larger than the cache, since ncu starts from a clean one and perflab from a partly dirty one.
CASES = {
    "intensity-roofline": ("gpu/tuned", "n = 256Mi\nops = 32"),
    "gemm": ("gpu/regtile", "n = 8192"),
    "fft": ("gpu/cufft", "n = 8192\nrank = 2"),
    "batchmm": ("gpu/tuned", "count = 2Mi\ndim = 8"),
    "array-beam": ("gpu/tuned", "sources = 10000\ntimes = 100\nchannels = 1"),
}
FLOPS = {
    f"smsp__sass_thread_inst_executed_op_{width}{operation}_pred_on.sum": weight
    for width in "fd"
    for operation, weight in (("add", 1), ("mul", 1), ("fma", 2))
}
MOST_ADDED_SECONDS = 3
GPU_ALONE = ("--device", "gpu", "--no-charts", "--no-ceilings")
BYTES = {"dram__bytes_read.sum": 1, "dram__bytes_write.sum": 1}


def need_counters(folder: Path) -> None:
    host = json.loads((folder / "run.json").read_text(encoding="utf-8"))["hosts"][0]
    if "counters_problem" in host:
        raise UnavailableError(host["counters_problem"])


def ncu_totals(lab: Lab, ini: str) -> Counter[str]:
    """Each metric, summed over the kernels of a call."""
    if not shutil.which("ncu"):
        raise UnavailableError("ncu is not installed")
    options = ("--csv", "--print-units", "base", "--metrics", ",".join((*FLOPS, *BYTES)))
    printed = lab.execute("perflab", "profile", lab.write(ini), "--", *options)
    totals: Counter[str] = Counter()
    for row in csv.DictReader(line for line in printed.splitlines() if line.startswith('"')):
        totals[row["Metric Name"]] += round(float(row["Metric Value"].replace(",", "")))
    return totals


def measure_agreement(lab: Lab) -> None:
    for plugin, (variant, keys) in CASES.items():
        with lab.attempt(plugin):
            ini = f"[experiment e]\nplugin = {plugin}\nvariants = {variant}\n{keys}\n"
            results = lab.run(f"{ini}measure-counters = yes\n")
            need_counters(results.folder)
            metrics = results.case(variant).records[0]["metrics"]
            totals = ncu_totals(lab, ini)
            for name, unit, weights in (("dram_bytes", "B", BYTES), ("counted_flops", "", FLOPS)):
                peer = sum(weight * totals[counter] for counter, weight in weights.items())
                lab.report(
                    Row(f"{plugin} {name}", metrics[name], unit, "ncu", peer, WITHIN_5_PERCENT)
                )


def exported(lab: Lab, results: Results) -> Json:
    return dict(json.loads(lab.execute("perflab", "export", results.folder, "--format", "json")))


def measure_classics(lab: Lab) -> None:
    results = lab.run_file(SOURCE / "configs" / "classics.ini", "--no-charts")
    need_counters(results.folder)
    vague = (
        "bottleneck is unknown",
        "shows no bottleneck",
        "no single bottleneck",
        "no problem that",
    )
    left = sum(
        any(words in sentence for sentence in experiment["verdict"] for words in vague)
        for experiment in exported(lab, results)["experiments"]
    )
    lab.report(Row("verdicts without a cause", left, "", target=Target(high=0, on="figure")))


def seconds_after_last_case(lab: Lab, path: Path, *options: str) -> float:
    """From the last record until the run ends: all inspection, and the writing of the report."""
    out = lab.folder / "watched"
    shutil.rmtree(out, ignore_errors=True)
    cases, lines, last_growth = out / "cases.jsonl", 0, time.perf_counter()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(lab.execute, "perflab", "run", path, "--out", out, *options, exits=(0, 1))
        while not wait([run], timeout=0.02).done:
            if cases.exists() and (now := cases.read_bytes().count(b"\n")) > lines:
                lines, last_growth = now, time.perf_counter()
        run.result()
    seconds = time.perf_counter() - last_growth
    need_counters(out)
    return seconds


def last_problem(plan: str) -> list[str]:
    """Tests that only the last problem of a dry run passes."""
    sizes = re.findall(r" (\w+)=(\d+)\b", plan.splitlines()[-1])
    return [f"{key} == {value}" for key, value in sizes]


def measure_cost(lab: Lab) -> None:
    """`auto` counts one problem of an experiment, so the others are left out."""
    for path in sorted((SOURCE / "configs").glob("*.ini")):
        sections = configparser.ConfigParser(interpolation=None, strict=False)
        sections.read(path, encoding="utf-8")
        for name in (s.split()[1] for s in sections.sections() if s.startswith("experiment ")):
            options: tuple[str, ...] = ("--only", name, *GPU_ALONE)
            plan = lab.execute("perflab", "run", path, *options, "--dry-run", exits=(0, 2))
            if not plan:
                continue
            where = [sections[f"experiment {name}"].get("where", "1 == 1"), *last_problem(plan)]
            options += ("--set", f"{name}.where=({') and ('.join(where)})".replace("\n", " "))
            with lab.attempt(what := f"{path.stem} {name}"):
                added = seconds_after_last_case(lab, path, *options, "--quick")
                if added > MOST_ADDED_SECONDS:  # part of that may be spent without counters too
                    without = ("--quick", "--set", "run.measure-counters=no")
                    added -= seconds_after_last_case(lab, path, *options, *without)
                lab.report(
                    Row(what, added, "s", target=Target(high=MOST_ADDED_SECONDS, on="figure"))
                )


SECTIONS = [
    Section("gpu-counters", "gpu", "counted bytes and flops against ncu's", measure_agreement),
    Section("gpu-diagnoses", "gpu", "verdicts of classics.ini", measure_classics, by_default=False),
    Section("gpu-counters-cost", "gpu", "what auto adds", measure_cost, by_default=False),
]
