void multiply(int m, int n, int k, const float *a, const float *b, float *c)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int step = 0; step < k; step++)
                sum += a[i * k + step] * b[step * n + j];
            c[i * n + j] = sum;
        }
}
