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
NAME = r"\wpu/\w"
THREADS = r"(?: \(\d threads?\))?"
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
    reference = rng.choice([None, None, "cpu/a"])
    reference_threads = rng.choice([1, 1, 4])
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
                "status": rng.choices(["ok", "crashed", "wrong", "skipped"], [24, 1, 1, 2])[0],
                "suspect": rng.random() < 0.04,
                "flops": work,
                "bytes": work,
                "error": 0,
                "tolerance": 1,
                "seconds": interval(seconds, width),
            }
            if variant == reference:
                record.update(reference=True, threads_worked=reference_threads)
            if variant.startswith("gpu"):
                record["with_transfers_seconds"] = interval(seconds * rng.choice([1, 2, 5]), width)
            records.append(record)
    return key, records


def verdict_of(key, records, ending):
    folder = Path("study")
    folder.mkdir(exist_ok=True)
    values = ", ".join(dict.fromkeys(str(r["params"][key]) for r in records))
    (folder / "config.ini").write_text(f"[experiment e]\nplugin = p\n{key} = {values}\n{ending}")
    (folder / "run.json").write_text(json.dumps({"format": 1, "hosts": HOSTS}))
    (folder / "cases.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    export = subprocess.check_output(["perflab", "export", folder, "--format", "json"])
    return "\n".join(json.loads(export)["experiments"][0]["verdict"])


def fastest(cases, device="", time="seconds"):
    times = [r[time] for r in cases if r["variant"].startswith(device)]
    return min(times, key=lambda t: t["median"], default=None)


def standing(own, other):
    if own["ci_high"] < other["ci_low"]:
        return "wins"
    return "loses" if other["ci_high"] < own["ci_low"] else "ties"


def gpu_standing(cases, time):
    return standing(fastest(cases, "gpu", time), fastest(cases, "cpu"))


def is_contested(cases, has_baseline):
    on_cpu = [r for r in cases if r["threads"] and (has_baseline or not is_serial_reference(r))]
    return fastest(cases, "gpu") and on_cpu


def claim(name, holds):
    checked[name] += 1
    assert holds, name


def problem_in_view(text, position, problems):
    named = re.findall(r"At (?:the largest problem \()?(?:n|kind)=k?(\d+)", text[:position])
    if named:
        return problems[int(named[-1])]
    (only,) = problems.values()
    return only


def is_serial_reference(record):
    return record.get("reference") and record["threads_worked"] == 1


def case_of(variant, cases):
    (case,) = (r for r in cases if r["variant"] == variant)
    return case


def check_relation(said, own, other):
    ratio = re.match(r"([\d.]+)x (?:\(.*?\) )?(faster|slower)", said)
    if not ratio and "less than 1%" not in said:
        claim("tie", standing(own, other) == "ties")
        return
    wins = "faster" in said
    claim("relation", standing(own, other) == ("wins" if wins else "loses"))
    real = (other["median"] / own["median"]) ** (1 if wins else -1)
    claim("speed-up", abs((float(ratio[1]) if ratio else 1) / real - 1) < 0.011)


def from_host(case):
    return case.get("with_transfers_seconds", case["seconds"])


def check_sentences(text, problems):
    """Follows what "it" means, and checks every time and every comparison."""
    topic = other = None
    for sentence in re.finditer(r"\S.*?\.(?=\s|$)", text):
        said = re.sub(r"^At .*?, (?!machine)", "", sentence[0])
        subject = re.match(rf"({NAME}|[Ii]t){THREADS} (is|takes) (.*)", said)
        moved = re.match(rf"With transfers, (it|the GPU) is (.*?)(?:, using ({NAME}))?\.$", said)
        if subject and subject[1].lower() != "it":
            topic = subject[1]
        if moved:
            cases = problem_in_view(text, sentence.end(), problems)
            own = case_of(moved[3] or topic, cases)
            check_relation(moved[2], from_host(own), from_host(case_of(other, cases)))
        elif subject and subject[2] == "takes":
            own = case_of(topic, problem_in_view(text, sentence.end(), problems))
            number, unit = re.match(r"([\d.]+) (\w+)", subject[3]).groups()
            seconds = float(number) * {"ms": 1e-3, "us": 1e-6}[unit]
            claim("time", abs(seconds / own["seconds"]["median"] - 1) < 0.006)
        elif subject and (
            pair := re.match(rf"(.*) (?:than|as) (?:the \w+, )?({NAME})", subject[3])
        ):
            cases = problem_in_view(text, sentence.end(), problems)
            other = pair[2]
            check_relation(pair[1], *(case_of(v, cases)["seconds"] for v in (topic, other)))


def check_answer(text, problems, has_baseline):
    answer = re.search(r"^The (GPU|CPU) (wins|and)[^.]*\.[^,\n]*", text, re.MULTILINE)
    if not answer:
        return
    cases = problem_in_view(text, answer.end(), problems)
    alone, moved = (gpu_standing(cases, t) for t in ("seconds", "with_transfers_seconds"))
    said = answer[0].split(".")[0]
    claim("answer", ("even with transfers" in said) == (moved == "wins"))
    claim("answer", said.startswith("The GPU wins") == ("wins" in (alone, moved)))
    claim("answer", ("only if" in said) == (alone == "wins" != moved))
    claim("answer", ("tie" in said) == (moved == "ties" and alone != "wins"))
    claim("answer", ("transfers count" in said) == (moved == "loses" and alone == "ties"))
    on_cpu = [r for r in cases if r["threads"]]
    claim("fair answer", has_baseline or not all(map(is_serial_reference, on_cpu)))
    pair = re.search(rf"({NAME}) is [^\n]*? (?:than|as) \D*?({NAME})", text[answer.start() :])
    if pair and "\n" not in text[answer.start() : answer.start() + pair.end()]:
        claim("best of each", case_of(pair[1], cases)["seconds"] == fastest(cases, "gpu"))
        claim("best of each", case_of(pair[2], cases)["seconds"] == fastest(cases, "cpu"))


def check_own(text, records, own):
    def count(variant, *statuses):
        return sum(r["variant"] == variant and r["status"] in statuses for r in records)

    def suspects(variant):
        return sum(
            r["variant"] == variant and r["status"] == "ok" and r["suspect"] for r in records
        )

    called_correct = re.search(r"^(.*?) (?:is|are) correct", text, re.MULTILINE)
    for variant in own:
        doubts = count(variant, "crashed", "wrong") + suspects(variant)
        is_correct = count(variant, "ok") and not doubts
        claim("correct", bool(is_correct) == bool(called_correct and variant in called_correct[1]))
        troubles = re.search(rf"{variant} ((?:gives|crashes|is suspect)[^.]*)", text)
        total = count(variant, "ok", "crashed", "wrong")
        for words, number in (
            ("gives a wrong result", count(variant, "wrong")),
            ("crashes", count(variant, "crashed")),
            ("is suspect", suspects(variant)),
        ):
            claim("troubles", bool(number) == bool(troubles and words in troubles[1]))
            if 0 < number < total:
                claim("troubles", f"{words} in {number} of {total} cases" in troubles[1])
    if any(count(variant, "ok", "crashed", "wrong") for variant in own):
        claim("own first", text.startswith(tuple(own)))


def clear_winner(cases):
    best = min(cases, key=lambda r: r["seconds"]["median"])
    beaten = all(r is best or standing(best["seconds"], r["seconds"]) == "wins" for r in cases)
    return best["variant"] if beaten and len(cases) > 1 else None


def check_winners(text, problems):
    for best in re.finditer(rf"({NAME}){THREADS} is the fastest\.", text):
        claim(
            "best",
            clear_winner(problem_in_view(text, best.start(), problems)) == best[1],
        )
    winners = Counter(clear_winner(cases) for cases in problems.values())
    for variant, count in re.findall(rf"({NAME}) (?:is the fastest )?on (?:all )?(\d+|both)", text):
        claim("best in", int(count.replace("both", "2")) <= winners[variant])
    shared = sum(
        any(not is_serial_reference(r) for r in sorted(c, key=lambda r: r["seconds"]["median"])[1:])
        for c in problems.values()
    )
    for count in re.findall(r"(?:of the|on all) (\d+) problems", text):
        claim("shared", int(count) == shared)


def check_break_even(text, problems, has_baseline):
    sweep = re.search(r"With transfers, the GPU (.*)\. Without them, it ([^.]*)\.", text)
    sweep = sweep or re.search(r"With or without transfers, the GPU (([^.]*))\.", text)
    for time, said in zip(["with_transfers_seconds", "seconds"], sweep.groups() if sweep else []):
        standings = {
            n: gpu_standing(c, time) for n, c in problems.items() if is_contested(c, has_baseline)
        }
        named = [int(n) for n in re.findall(r"n=(\d+)", said)]
        claim("one machine", len({problems[n][0]["host"] for n in named}) <= 1)
        if named:
            claim("wins from", standings[named[-1]] == "wins")
        for word, size in re.findall(r"(\w+) at n=(\d+)", said):
            claim("misses at", standings[int(size)] == word and int(size) < named[-1])
        if "leaves out" in text or len({c[0]["host"] for c in problems.values()}) > 1:
            continue
        wins = [n for n in standings if standings[n] == "wins"]
        if named:
            claim("wins on", all(n in wins for n in standings if n >= named[-1]))
        claim("never wins", ("at no size" in said) == (not wins))
        claim("always wins", ("at every size" in said) == (len(wins) == len(standings)))


def check_study(seed):
    rng = random.Random(seed)
    key, records = make_study(rng)
    baseline = rng.choice(["", "", "baseline = cpu/a\n"])
    own = rng.sample(VARIANTS[1:], rng.choice([0, 0, 1, 2]))
    text = verdict_of(key, records, baseline + "".join(f"[variant {name}]\n" for name in own))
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
            claim("failed", int(count) == sum(r["status"] in ("crashed", "wrong") for r in records))
        check_own(text, records, own)
        check_sentences(text, problems)
        check_answer(text, problems, bool(baseline))
        check_winners(text, problems)
        check_break_even(text, problems, bool(baseline))
    except Exception:
        print(f"seed {seed}: {text}")
        raise


if __name__ == "__main__":
    for number in range(int(sys.argv[1])):
        check_study(number)
    print(dict(checked))
    assert len(checked) == 23 and min(checked.values()) >= 5, "a kind of claim was hardly made"
