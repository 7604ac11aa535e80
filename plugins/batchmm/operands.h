/* What the host code and the kernels share. NVRTC has no stdint.h. */
#ifndef BATCHMM_OPERANDS_H
#define BATCHMM_OPERANDS_H

enum {
    MAX_DIM = 64
};

/* c[i] = a[i] b[i] for `count` row-major matrices of edge `dim`. */
struct operands {
    const void *a;
    void *b; /* written only when it is generated */
    void *c;
    unsigned long long count;
    int dim;
};

#endif
