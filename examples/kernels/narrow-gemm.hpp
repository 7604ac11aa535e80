#include <cublasLt.h>
#include <stdexcept>

// C = A B' through cuBLASLt, for square row-major matrices. Its 8-bit kernels take only that form.
class Product
{
  public:
    Product(int n, cudaDataType input, cudaDataType output) : is_integer(output == CUDA_R_32I)
    {
        const cublasOperation_t transpose = CUBLAS_OP_T;
        check(cublasLtCreate(&handle));
        check(cublasLtMatmulDescCreate(&product,
                                       is_integer ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F,
                                       is_integer ? CUDA_R_32I : CUDA_R_32F));
        check(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
                                             sizeof transpose));
        check(cublasLtMatrixLayoutCreate(&inputs, input, n, n, n));
        check(cublasLtMatrixLayoutCreate(&outputs, output, n, n, n));
    }

    Product(const Product &) = delete;
    Product &operator=(const Product &) = delete;

    ~Product()
    {
        cublasLtMatrixLayoutDestroy(outputs);
        cublasLtMatrixLayoutDestroy(inputs);
        cublasLtMatmulDescDestroy(product);
        cublasLtDestroy(handle);
    }

    void operator()(const void *a, const void *b, void *c, void *workspace, size_t bytes,
                    cudaStream_t stream) const
    {
        const float real_one = 1;
        const int whole_one = 1, zero = 0;
        const void *one = is_integer ? static_cast<const void *>(&whole_one) : &real_one;
        check(cublasLtMatmul(handle, product, one, b, inputs, a, inputs, &zero, c, outputs, c,
                             outputs, nullptr, workspace, bytes, stream));
    }

  private:
    static void check(cublasStatus_t status)
    {
        if (status != CUBLAS_STATUS_SUCCESS)
            throw std::runtime_error(cublasLtGetStatusString(status));
    }

    bool is_integer;
    cublasLtHandle_t handle = nullptr;
    cublasLtMatmulDesc_t product = nullptr;
    cublasLtMatrixLayout_t inputs = nullptr, outputs = nullptr;
};
