"""The default search against the exhaustive one, each from an empty kernel cache."""

import shutil

from lab import SOURCE, Lab, Section
from rows import Row, Target


def search(lab: Lab, strategy: str) -> tuple[float, float]:
    """The winner's time for a call, and the time that finding it took."""
    shutil.rmtree(lab.cache, ignore_errors=True)
    results = lab.run_file(
        SOURCE / "configs/gemm-tune.ini",
        *("--set", f"run.tune-strategy={strategy}", "--no-ceilings", "--no-charts"),
    )
    winner = results.case("gpu/regtile")
    return winner.seconds, float(winner.records[0]["search"]["seconds"])


def measure(lab: Lab) -> None:
    with lab.attempt("gemm-tune.ini"):
        call, taken = search(lab, "auto")
        best_call, all_taken = search(lab, "exhaustive")
        lab.report(Row("the winner's call", call, "s", "exhaustive", best_call, Target(high=1.02)))
        lab.report(Row("the search", taken, "s", "exhaustive", all_taken, Target(high=0.2)))


SECTIONS = [
    Section("gpu-tuner", "gpu", "the default search against all", measure, by_default=False),
]
