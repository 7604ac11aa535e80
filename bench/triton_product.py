"""A product of square f16 matrices in Triton. As a program, it prints triton.autotune's pick."""

import itertools
import json
import time

import torch
import triton
import triton.language as tl

SIZE = 4096
SPACE = {
    "ROWS": (64, 128, 256),
    "COLUMNS": (64, 128, 256),
    "DEPTH": (32, 64),
    "warps": (4, 8),
    "stages": (2, 3, 4),
}


@triton.jit
def product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    n: tl.tensor,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    rows = (tl.program_id(0) * ROWS + tl.arange(0, ROWS))[:, None]
    columns = (tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS))[None, :]
    sums = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, n, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * n + inner[None, :])
        sums = tl.dot(left, tl.load(b + inner[:, None] * n + columns), sums)
    tl.store(c + rows * n + columns, sums.to(tl.float16))


def autotune() -> dict[str, object]:
    configs = [
        triton.Config({"ROWS": rows, "COLUMNS": columns, "DEPTH": depth}, warps, stages)
        for rows, columns, depth, warps, stages in itertools.product(*SPACE.values())
    ]
    tuned = triton.autotune(configs, key=["n"])(product)
    a, b, c = torch.rand(3, SIZE, SIZE, device="cuda", dtype=torch.float16) * 2 - 1
    start = time.perf_counter()
    tuned[lambda chosen: (SIZE // chosen["ROWS"], SIZE // chosen["COLUMNS"])](a, b, c, SIZE)
    torch.cuda.synchronize()
    best = tuned.best_config
    winner = best.kwargs | {"warps": best.num_warps, "stages": best.num_stages}
    return {"seconds": time.perf_counter() - start, "winner": winner, "space": SPACE}


if __name__ == "__main__":
    print(json.dumps(autotune()))
