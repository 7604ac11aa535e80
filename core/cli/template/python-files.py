import triton
import triton.language as tl


@triton.jit
def scale_and_add(
    n: tl.tensor,
    a: tl.tensor,
    x: tl.tensor,
    y: tl.tensor,
    out: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    is_inside = at < n
    tl.store(out + at, a * tl.load(x + at, is_inside) + tl.load(y + at, is_inside), is_inside)
