"""A matrix product in plain Python."""

Matrix = list[list[float]]


def product(a: Matrix, b: Matrix) -> Matrix:
    c = [[0.0] * len(b[0]) for _ in a]
    for i in range(len(a)):
        for j in range(len(b[0])):
            for k in range(len(b)):
                c[i][j] += a[i][k] * b[k][j]
    return c
