void multiply(int count, int dim, const float *a, const float *b, float *c)
{
    for (int row = 0; row < count * dim; row++) {
        const int first_row = row - row % dim;
        for (int j = 0; j < dim; j++) {
            float sum = 0;
            for (int k = 0; k < dim; k++)
                sum += a[row * dim + k] * b[(first_row + k) * dim + j];
            c[row * dim + j] = sum;
        }
    }
}
