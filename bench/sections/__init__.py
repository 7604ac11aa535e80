"""Every section, in the order in which they run."""

from sections import batchmm, beam, ceilings, configs, fft, gemm, intensity

SECTIONS = [
    section
    for module in (ceilings, intensity, gemm, fft, batchmm, beam, configs)
    for section in module.SECTIONS
]
