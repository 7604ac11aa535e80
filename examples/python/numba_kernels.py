"""Matrix products in single precision, as Numba's CUDA kernels."""

from typing import Any

from numba import cuda, float32

TILE = 16


def blocks_for(rows: int, columns: int) -> tuple[int, int]:
    return (columns + TILE - 1) // TILE, (rows + TILE - 1) // TILE


@cuda.jit
def naive(a: Any, b: Any, c: Any) -> None:
    column, row = cuda.grid(2)
    if row < c.shape[0] and column < c.shape[1]:
        total = float32(0)
        for k in range(a.shape[1]):
            total += a[row, k] * b[k, column]
        c[row, column] = total


@cuda.jit
def shared(a: Any, b: Any, c: Any) -> None:
    """Each block loads a tile of a and one of b, and uses every element TILE times."""
    of_a = cuda.shared.array((TILE, TILE), float32)
    of_b = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    depth = a.shape[1]
    total = float32(0)
    for first in range(0, depth, TILE):
        of_a[y, x] = a[row, first + x] if row < c.shape[0] and first + x < depth else 0
        of_b[y, x] = b[first + y, column] if column < c.shape[1] and first + y < depth else 0
        cuda.syncthreads()
        for k in range(TILE):
            total += of_a[y, k] * of_b[k, x]
        cuda.syncthreads()
    if row < c.shape[0] and column < c.shape[1]:
        c[row, column] = total


@cuda.jit
def batched(a: Any, b: Any, c: Any) -> None:
    """A thread for each product of two 2 x 2 matrices."""
    i = cuda.grid(1)
    if i < c.shape[0]:
        for row in range(2):
            for column in range(2):
                c[i, row, column] = a[i, row, 0] * b[i, 0, column] + a[i, row, 1] * b[i, 1, column]
