"""fft's own kernels against cuFFT and VkFFT, on three sets of shapes."""

import random
from collections.abc import Sequence
from functools import partial
from statistics import geometric_mean

from lab import SOURCE, Lab, Section
from rows import Row, Target

Shape = tuple[int, int, int]  # rank, n, batch
MeanTargets = dict[tuple[str, str], float | None]  # by kind and precision

POINTS = 2**24


def filled(rank: int, *edges: int) -> list[Shape]:
    return [(rank, n, max(1, POINTS // n**rank)) for n in edges]


TUNED_SHAPES = [
    *filled(1, 256, 4096, 16384, 65536, 1048576),
    *((1, 1000, 16384), (1, 1009, 16384), (1, 4099, 4096)),
    *filled(2, 64, 128, 256, 1024, 4096),
    *((2, 1024, 1), (2, 2048, 1)),
    *filled(3, 32, 64, 256),
]
MIXED_SHAPES = [
    *filled(1, 96, 360, 2187, 3001, 7681, 10000, 196608),
    *filled(2, 100, 257, 768, 1500),
    *filled(3, 24, 50, 128, 200),
]


def random_shapes() -> list[Shape]:
    """Four of each rank, with any edge, evenly on a logarithmic scale. Never tune on these."""
    draw = random.Random(1).random  # the one method whose sequence Python keeps
    return [
        filled(rank, round(8 * (POINTS ** (1 / rank) / 8) ** draw()))[0]
        for rank in (1, 2, 3)
        for _ in range(4)
    ]


def race(
    lab: Lab, shapes: Sequence[Shape], keys: tuple[str, str], mean: float | None, rivals: str
) -> None:
    """Sets gpu/tuned against the fastest of its rivals at each shape."""
    kind, precision = keys
    has_vkfft = "vkfft" in rivals
    peer = "the faster" if has_vkfft else rivals
    results = lab.run(
        ((SOURCE / "bench/vkfft.ini").read_text(encoding="utf-8") if has_vkfft else "")
        + f"[experiment shapes]\nplugin = fft\nvariants = {rivals}, gpu/tuned\n"
        f"rank, n, batch = {', '.join(map(str, shapes))}\n"
        f"kind = {kind}\nprecision = {precision}\nmax-time = 25ms\ntransfer-memory = none\n",
        compile_ahead=True,
    )
    ratios = []
    for rank, n, batch in shapes:
        with lab.attempt(what := f"{kind} {precision} rank={rank} n={n} batch={batch}"):
            ours, *theirs = (
                results.case(variant, rank=rank, n=n, batch=batch).rate("bytes")
                for variant in ("gpu/tuned", *rivals.split(", "))
            )
            least = Target(low=1 if has_vkfft else 0.9)
            lab.report(Row(what, ours, "B/s", peer, max(theirs), least))
            ratios.append(ours / max(theirs))
    if len(ratios) == len(shapes):
        what, target = f"{kind} {precision}, geometric mean", Target(low=mean) if mean else None
        lab.report(Row(what, geometric_mean(ratios), "", peer, 1, target))


def measure(lab: Lab, shapes: Sequence[Shape], means: MeanTargets, rivals: str) -> None:
    for keys, mean in means.items():
        race(lab, shapes, keys, mean, rivals)


def section(
    name: str, shapes: Sequence[Shape], means: MeanTargets, rivals: str = "gpu/cufft"
) -> Section:
    summary = f"gpu/tuned against {rivals} on {len(shapes)} shapes; cold"
    run = partial(measure, shapes=shapes, means=means, rivals=rivals)
    return Section(name, "gpu", summary, run, by_default=False)


C2C, R2C = ("c2c", "f32"), ("r2c", "f32")
SECTIONS = [
    section(
        "gpu-fft-shapes",
        TUNED_SHAPES,
        {C2C: 1.6, R2C: 1.6, ("c2c", "f64"): 1.2, ("r2c", "f64"): 1.2},
    ),
    section("gpu-fft-mixed", MIXED_SHAPES, {C2C: 1.65, R2C: 1.9}),
    section("gpu-fft-random", random_shapes(), {C2C: None, R2C: None}),
    section("gpu-fft-vkfft", MIXED_SHAPES, {C2C: 1.5}, "gpu/cufft, gpu/vkfft"),
]
