"""The softmax of each row, in Triton. A program holds a whole row in registers."""

import triton
import triton.language as tl


@triton.jit
def softmax(y: tl.tensor, x: tl.tensor, columns: tl.tensor, BLOCK: tl.constexpr) -> None:
    places = tl.arange(0, BLOCK)
    is_inside = places < columns
    offsets = tl.program_id(0).to(tl.int64) * columns + places
    row = tl.load(x + offsets, is_inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(y + offsets, powers / tl.sum(powers), is_inside)
