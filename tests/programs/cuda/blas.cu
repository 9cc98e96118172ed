// cuBLAS and cuBLASLt against the host. The numbers are small and whole, so results are exact.
#include <cublasLt.h>

#include "cases.h"

#ifndef CUBLAS_API_H_
#error "Programs test for this, as they do with NVIDIA's header."
#endif

static cublasHandle_t blas() {
    cublasHandle_t handle;
    OK(cublasCreate(&handle));
    return handle;
}

struct Shape {
    int m, n, k, batch = 1;
    bool flips_a = false, flips_b = false;
    int pad = 0;

    int lda() const { return (flips_a ? k : m) + pad; }
    int ldb() const { return (flips_b ? n : k) + pad; }
    int ldc() const { return m + pad; }
    int size_a() const { return lda() * (flips_a ? m : k); }
    int size_b() const { return ldb() * (flips_b ? k : n); }
    int size_c() const { return ldc() * n; }
    cublasOperation_t op_a() const { return flips_a ? CUBLAS_OP_T : CUBLAS_OP_N; }
    cublasOperation_t op_b() const { return flips_b ? CUBLAS_OP_T : CUBLAS_OP_N; }
};

// `run` is to give C = 2 A B - C. `then` is what else it does to a sum in a row.
template <class In, class Out, class Run, class Then>
void check(Shape s, Run run, Then then) {
    const auto a = small_numbers<In>(s.size_a() * s.batch + 1, 1);
    const auto b = small_numbers<In>(s.size_b() * s.batch + 1, 1);
    const auto c = small_numbers<Out>(s.size_c() * s.batch, 3);
    Out* const out = on_gpu(c);
    OK(run(on_gpu(a), on_gpu(b), out));
    const auto got = on_host(out, c.size());
    for (size_t at = 0; at < c.size(); ++at) {
        const int one = at / s.size_c(), j = at % s.size_c() / s.ldc(), i = at % s.ldc();
        float sum = 0;
        for (int k = 0; k < s.k && i < s.m; ++k)
            sum += float(a[one * s.size_a() + (s.flips_a ? k + i * s.lda() : i + k * s.lda())]) *
                   float(b[one * s.size_b() + (s.flips_b ? j + k * s.ldb() : k + j * s.ldb())]);
        CHECK(float(got[at]) == (i < s.m ? then(2 * sum - float(c[at]), i) : float(c[at])));
    }
}

template <class In, class Out, class Run>
void check(Shape s, Run run) {
    check<In, Out>(s, run, [](float sum, int) { return sum; });
}

template <class In, class Out, class Scale = float>
void check_any(Shape s, cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
    const Scale alpha = 2, beta = -1;
    check<In, Out>(s, [&](In* a, In* b, Out* c) {
        return cublasGemmStridedBatchedEx(blas(), s.op_a(), s.op_b(), s.m, s.n, s.k, &alpha, a, in,
                                          s.lda(), s.size_a(), b, in, s.ldb(), s.size_b(), &beta, c,
                                          out, s.ldc(), s.size_c(), s.batch, compute,
                                          CUBLAS_GEMM_DEFAULT);
    });
}

const float two = 2, minus_one = -1;

CASE(floats_with_edges_splits_and_no_depth) {
    for (Shape s : {Shape{256, 384, 20, 1, true},
                    {37, 19, 23, 1, false, true, 2},
                    {38, 22, 26, 1, true},
                    {130, 66, 10, 1, false, true},
                    {16, 8, 1500},
                    {16, 8, 0, 1, false, false, 4}})
        check<float, float>(s, [&](float* a, float* b, float* c) {
            return cublasSgemm(blas(), s.op_a(), s.op_b(), s.m, s.n, s.k, &two, a, s.lda(), b,
                               s.ldb(), &minus_one, c, s.ldc());
        });
}

CASE(halves_in_a_batch) {
    for (Shape s : {Shape{248, 136, 168, 3, true}, {33, 21, 45, 2, false, true}})
        check_any<__half, __half>(s, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
}

CASE(other_types) {
    check_any<__nv_bfloat16, float>({72, 40, 136, 1, false, true}, CUDA_R_16BF, CUDA_R_32F,
                                    CUBLAS_COMPUTE_32F);
    check_any<float, float>({72, 40, 100}, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
    check_any<double, double, double>({70, 40, 50, 1, true}, CUDA_R_64F, CUDA_R_64F,
                                      CUBLAS_COMPUTE_64F);
}

CASE(a_batch_of_pointers_with_scalars_on_the_device) {
    const Shape s{9, 7, 5, 2};
    const cublasHandle_t handle = blas();
    const float* const scalars = on_gpu<float>({2, -1});
    OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    check<float, float>(s, [&](float* a, float* b, float* c) {
        const auto both = [](float* first, int size) {
            return on_gpu<float*>({first, first + size});
        };
        return cublasSgemmBatched(handle, s.op_a(), s.op_b(), s.m, s.n, s.k, scalars,
                                  both(a, s.size_a()), s.lda(), both(b, s.size_b()), s.ldb(),
                                  scalars + 1, both(c, s.size_c()), s.ldc(), 2);
    });
}

template <class T>
static void set(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name, T value) {
    OK(cublasLtMatmulDescSetAttribute(operation, name, &value, sizeof(value)));
}

static cublasLtMatrixLayout_t layout(int rows, int columns, int ld, cublasLtOrder_t order) {
    cublasLtMatrixLayout_t found;
    OK(cublasLtMatrixLayoutCreate(&found, CUDA_R_32F, rows, columns, ld));
    OK(cublasLtMatrixLayoutSetAttribute(found, CUBLASLT_MATRIX_LAYOUT_ORDER, &order,
                                        sizeof(order)));
    return found;
}

CASE(lt_with_a_bias_and_in_rows) {
    cublasLtHandle_t lt;
    cublasLtMatmulDesc_t operation;
    OK(cublasLtCreate(&lt));
    OK(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    const auto rows = CUBLASLT_ORDER_ROW, columns = CUBLASLT_ORDER_COL;
    check<float, float>({16, 8, 12}, [&](float* a, float* b, float* c) {
        const auto out = layout(8, 16, 16, rows);
        return cublasLtMatmul(lt, operation, &two, b, layout(8, 12, 12, rows), a,
                              layout(12, 16, 16, rows), &minus_one, c, out, c, out, nullptr,
                              nullptr, 0, 0);
    });
    set(operation, CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_BIAS);
    set(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, on_gpu(ramp<float>(16, -8)));
    const auto run = [&](float* a, float* b, float* c) {
        const auto out = layout(16, 8, 16, columns);
        return cublasLtMatmul(lt, operation, &two, a, layout(12, 16, 12, columns), b,
                              layout(12, 8, 12, columns), &minus_one, c, out, c, out, nullptr,
                              nullptr, 0, 0);
    };
    check<float, float>({16, 8, 12, 1, true}, run,
                        [](float sum, int row) { return std::max(0.f, sum + row - 8); });
}

CASE(level_2) {
    check<float, float>({16, 1, 12}, [](float* a, float* x, float* y) {
        return cublasSgemv(blas(), CUBLAS_OP_N, 16, 12, &two, a, 16, x, 1, &minus_one, y, 1);
    });
    float *const a = on_gpu(ramp<float>(6)), *const x = on_gpu<float>({1, 9, 2}),
                 *const y = zeros<float>(5);
    OK(cublasSgemv(blas(), CUBLAS_OP_T, 2, 3, &two, a, 2, x, -2, &minus_one, y, 2));
    CHECK(on_host(y, 5) == std::vector<float>{2, 0, 14, 0, 26});
    OK(cublasSger(blas(), 2, 3, &minus_one, x, 2, y, 2, a, 2));
    CHECK(on_host(a, 6) == std::vector<float>{-2, -3, -12, -25, -22, -47});
}

CASE(level_1) {
    const int n = 3000;
    const cublasHandle_t handle = blas();
    float *const x = zeros<float>(2 * n), *const y = on_gpu(std::vector<float>(n, 1));
    OK(cublasSetVector(n, 4, ramp<float>(n, -2000).data(), 1, x, 2));
    OK(cublasSaxpy(handle, n, &two, x, 2, y, -1));
    CHECK(on_host(y, n)[0] == 1999 && on_host(y, n)[n - 1] == -3999);
    float sum;
    int index;
    OK(cublasSasum(handle, n, x, 2, &sum));
    CHECK(sum == 2000 * 2001 / 2 + 999 * 1000 / 2);
    OK(cublasSdot(handle, 2, x, 2, y, 1, &sum));
    CHECK(sum == -2000 * 1999 - 1999 * 1997);
    OK(cublasIsamax(handle, n, y, 1, &index));
    CHECK(index == n);
    OK(cublasIsamin(handle, n, y, 1, &index));
    CHECK(index == 1000);  // the first of 1 and -1
    double *const pair = on_gpu<double>({3, 4, 0, 0}), length, half = 0.5;
    OK(cublasDswap(handle, 2, pair, 1, pair + 2, 1));
    OK(cublasDscal(handle, 2, &half, pair + 2, 1));
    OK(cublasDnrm2(handle, 4, pair, 1, &length));
    CHECK(length == 2.5 && on_host(pair, 1)[0] == 0);
    OK(cublasDestroy(handle));
}

CASE(a_new_stream_takes_over_the_workspace_of_one_whose_work_is_unfinished) {
    const cublasHandle_t handle = blas();
    double* lengths = zeros<double>(3);
    const double* sides = on_gpu<double>({3, 4, 5, 12, 8, 15});
    OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    for (int n = 0; n < 3; ++n) {
        cudaStream_t stream = new_stream();
        OK(cublasSetStream(handle, stream));
        OK(cublasDnrm2(handle, 2, sides + 2 * n, 1, lengths + n));
        OK(cudaStreamDestroy(stream));
    }
    OK(cudaDeviceSynchronize());
    CHECK(on_host(lengths, 3) == std::vector<double>{5, 13, 17});
}

extern "C" cublasStatus_t cublasZtrsm_v2();

CASE(refusals) {
    float* const x = zeros<float>(16);
    GIVES(CUBLAS_STATUS_INVALID_VALUE,
          cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &two, x, 3, x, 4, &two, x, 4));
    GIVES(CUBLAS_STATUS_NOT_SUPPORTED, cublasZtrsm_v2());
}
