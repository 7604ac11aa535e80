"""array-beam's fast variants against its plain ones."""

from lab import Lab, Section
from rows import Row, Target

# Rates that are set for an H100 or H200, and judged on no other chip.
HOPPER = 90
GPU_CASES = [(10, "even", 6.1e12), (1, "even", 2.1e12), (10, "uneven", 2.1e12)]
MANY_SOURCES = (10000, 20000, 50000)


def measure_gpu(lab: Lab) -> None:
    results = lab.run(f"""
        [experiment classic]
        plugin = array-beam
        variants = gpu/direct, gpu/tuned
        times = 200
        channels, spacing = {", ".join("({}, {})".format(*case) for case in GPU_CASES)}
        cache = hot
        max-time = 100ms
        """)
    judged = lab.host["gpu"]["capability"] == HOPPER
    for channels, spacing, least in GPU_CASES:
        with lab.attempt(what := f"gpu/tuned channels={channels} {spacing}"):
            tuned, direct = (
                results.case(variant, channels=channels, spacing=spacing).rate("items")
                for variant in ("gpu/tuned", "gpu/direct")
            )
            target = Target(low=least, on="figure") if judged else None
            lab.report(Row(what, tuned, "term/s", "gpu/direct", direct, target))


def measure_many_sources(lab: Lab) -> None:
    results = lab.run(f"""
        [experiment sources]
        plugin = array-beam
        variants = gpu/direct, gpu/tuned
        channels = 1
        sources = {", ".join(map(str, MANY_SOURCES))}
        max-time = 100ms
        """)
    target = Target(low=1e13, on="figure") if lab.host["gpu"]["capability"] == HOPPER else None
    for sources in MANY_SOURCES:
        with lab.attempt(what := f"gpu/tuned sources={sources}"):
            tuned, direct = (
                results.case(variant, sources=sources).rate("items")
                for variant in ("gpu/tuned", "gpu/direct")
            )
            lab.report(Row(what, tuned, "term/s", "gpu/direct", direct, target))


def measure_cpu(lab: Lab) -> None:
    results = lab.run("""
        [experiment core]
        plugin = array-beam
        variants = cpu/naive, cpu/simd
        times = 2
        sources = 64
        threads = 1
        max-time = 1s
        """)
    simd, naive = (results.case(variant).rate("items") for variant in ("cpu/simd", "cpu/naive"))
    lab.report(Row("cpu/simd channels=10", simd, "term/s", "cpu/naive", naive, Target(low=40)))


SECTIONS = [
    Section("gpu-beam", "gpu", "the classic size, all sources up; hot", measure_gpu),
    Section("gpu-beam-sources", "gpu", "one channel, many sources; cold", measure_many_sources),
    Section(
        "cpu-beam", "cpu", "vectors and the recurrence against loops, on one core", measure_cpu
    ),
]
