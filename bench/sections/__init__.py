"""Every section, in the order in which they run."""

from sections import (
    baselines,
    batchmm,
    beam,
    ceilings,
    configs,
    counters,
    edits,
    fft,
    fft_shapes,
    gemm,
    harness,
    hot_lines,
    intensity,
    kernel_files,
    live,
    opencl,
    python,
    strategy,
    tuner,
)

WORKLOADS = (intensity, gemm, fft_shapes, fft, batchmm, beam)
STUDIES = (baselines, counters, hot_lines, opencl, strategy, tuner, edits, live, configs)
SECTIONS = [
    section
    for module in (ceilings, harness, kernel_files, python, *WORKLOADS, *STUDIES)
    for section in module.SECTIONS
]
