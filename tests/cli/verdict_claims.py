"""verdict_claims.py COUNT: makes seeded random studies, and checks what their verdicts say."""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

SIZES = [1, 2, 4, 8, 16]
VARIANTS = ["cpu/a", "cpu/b", "gpu/g", "gpu/h"]
HOSTS = [
    {
        "hostname": name,
        "cpu": {"name": f"CPU {name}", "cores": 4},
        "gpu": {"name": "GPU"},
    }
    for name in "ab"
]
checked = Counter()


def interval(median, width):
    return {
        "median": median,
        "ci_low": median * (1 - width),
        "ci_high": median * (1 + width),
    }


def make_study(rng):
    """Times lie on a coarse grid, so that ties are common."""
    key = rng.choice(["n", "n", "n", "kind"])
    mixed = rng.random() < 0.2
    variants = rng.sample(VARIANTS, rng.randint(2, 4))
    records = []
    for size in SIZES[: rng.randint(1, 5)]:
        host = rng.randrange(2) if mixed else 0
        work = size if key == "n" else 1
        for variant in variants:
            seconds = work * 2 ** rng.randint(0, 3) * rng.uniform(0.97, 1.03) * 1e-3
            width = rng.choice([0.001, 0.05])
            record = {
                "experiment": "e",
                "plugin": "p",
                "variant": variant,
                "params": {key: size if key == "n" else f"k{size}"},
                "set": [key],
                "threads": 4 * variant.startswith("cpu"),
                "round": 0,
                "host": host,
                "status": rng.choices(["ok", "crashed", "skipped"], [12, 1, 1])[0],
                "suspect": rng.random() < 0.04,
                "flops": work,
                "bytes": work,
                "error": 0,
                "tolerance": 1,
                "seconds": interval(seconds, width),
            }
            if variant.startswith("gpu"):
                record["with_transfers_seconds"] = interval(seconds * rng.choice([1, 2, 5]), width)
            records.append(record)
    return key, records


def verdict_of(key, records, baseline):
    folder = Path("study")
    folder.mkdir(exist_ok=True)
    values = ", ".join(dict.fromkeys(str(r["params"][key]) for r in records))
    (folder / "config.ini").write_text(f"[experiment e]\nplugin = p\n{key} = {values}\n{baseline}")
    (folder / "run.json").write_text(json.dumps({"format": 1, "hosts": HOSTS}))
    (folder / "cases.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    export = subprocess.check_output(["perflab", "export", folder, "--format", "json"])
    return " ".join(json.loads(export)["experiments"][0]["verdict"])


def fastest(cases, device="", time="seconds"):
    times = [r[time] for r in cases if r["variant"].startswith(device)]
    return min(times, key=lambda t: t["median"], default=None)


def standing(own, other):
    if own["ci_high"] < other["ci_low"]:
        return "wins"
    return "loses" if other["ci_high"] < own["ci_low"] else "ties"


def gpu_standing(cases, time):
    return standing(fastest(cases, "gpu", time), fastest(cases, "cpu"))


def is_contested(cases):
    return fastest(cases, "gpu") and fastest(cases, "cpu")


def claim(name, holds):
    checked[name] += 1
    assert holds, name


def problem_in_view(text, position, problems):
    named = re.findall(r"At (?:the largest problem \()?(?:n|kind)=k?(\d+)", text[:position])
    if named:
        return problems[int(named[-1])]
    (only,) = problems.values()
    return only


def check_answer(text, problems):
    speedup = re.search(r"speed-up of gpu/\w over cpu/\w[^.]*? is ([\d.]+)x", text)
    answer = re.match(r"The (GPU|CPU) [^.]*\.", text)
    if not answer:
        return
    cases = problem_in_view(text, speedup.start(), problems)
    alone, moved = (gpu_standing(cases, t) for t in ("seconds", "with_transfers_seconds"))
    said = answer[0]
    claim("answer", ("transfers included" in said) == (moved == "wins"))
    claim("answer", said.startswith("The GPU wins") == ("wins" in (alone, moved)))
    claim("answer", ("tie" in said) == (moved != "wins" and "ties" in (alone, moved)))
    ratio = fastest(cases, "cpu")["median"] / fastest(cases, "gpu")["median"]
    claim("speed-up", abs(float(speedup[1]) / ratio - 1) < 0.05)


def clear_winner(cases):
    best = min(cases, key=lambda r: r["seconds"]["median"])
    beaten = all(r is best or standing(best["seconds"], r["seconds"]) == "wins" for r in cases)
    return best["variant"] if beaten and len(cases) > 1 else None


def check_winners(text, problems):
    for best in re.finditer(r"(\wpu/\w)(?: \(4 threads\))? is best:", text):
        claim(
            "best",
            clear_winner(problem_in_view(text, best.start(), problems)) == best[1],
        )
    winners = Counter(clear_winner(cases) for cases in problems.values())
    for variant, count in re.findall(r"(\wpu/\w) (?:is best )?in (\d+)", text):
        claim("best in", int(count) <= winners[variant])
    for count in re.findall(r"Of the (\d+) problems", text):
        claim("shared", int(count) == sum(len(cases) > 1 for cases in problems.values()))


def check_break_even(text, problems):
    sweep = re.search(r"with transfers the GPU (.*); alone it ([^.]*)\.", text)
    for time, said in zip(["with_transfers_seconds", "seconds"], sweep.groups() if sweep else []):
        standings = {n: gpu_standing(c, time) for n, c in problems.items() if is_contested(c)}
        named = [int(n) for n in re.findall(r"n=(\d+)", said)]
        claim("one machine", len({problems[n][0]["host"] for n in named}) <= 1)
        if named:
            claim("wins from", standings[named[0]] == "wins")
        for word, size in re.findall(r"it (\w+) at n=(\d+)", said):
            claim("misses at", standings[int(size)] == word and int(size) < named[0])
        if "leaves out" in text or len({c[0]["host"] for c in problems.values()}) > 1:
            continue
        wins = [n for n in standings if standings[n] == "wins"]
        if named:
            claim("wins on", all(n in wins for n in standings if n >= named[0]))
        claim("never wins", ("at no size" in said) == (not wins))


def check_study(seed):
    rng = random.Random(seed)
    key, records = make_study(rng)
    text = verdict_of(key, records, rng.choice(["", "", "baseline = cpu/a\n"]))
    problems = {}
    for record in records:
        if record["status"] == "ok" and not record["suspect"]:
            problems.setdefault(int(str(record["params"][key]).lstrip("k")), []).append(record)
    try:
        claim("no size", key == "n" or not re.search(r"largest|size", text))
        claim("no blanks", not re.search(r"\(\)|\bnan|\binf", text))
        for size in re.findall(r"largest problem \(n=(\d+)", text):
            claim("largest", int(size) == max(r["params"]["n"] for r in records))
        for count in re.findall(r"(\d+) failed case", text):
            claim("failed", int(count) == sum(r["status"] == "crashed" for r in records))
        check_answer(text, problems)
        check_winners(text, problems)
        check_break_even(text, problems)
    except Exception:
        print(f"seed {seed}: {text}")
        raise


if __name__ == "__main__":
    for number in range(int(sys.argv[1])):
        check_study(number)
    print(dict(checked))
    assert len(checked) == 14 and min(checked.values()) >= 5, "a kind of claim was hardly made"
