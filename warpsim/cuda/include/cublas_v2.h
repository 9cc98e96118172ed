// The part of cuBLAS's interface that `warpsim run` serves, for a program that is built without
// NVIDIA's header. Names and values are those of the cuBLAS manual for CUDA 13.
#pragma once

// Programs test for this to see whether cuBLAS's types are declared.
#define CUBLAS_API_H_

#include <cuda_runtime_api.h>
#include <library_types.h>

#ifdef __cplusplus
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
extern "C" {
#else
typedef struct {
    unsigned short bits;
} __half;
#endif

#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 1
#define CUBLAS_VERSION 130100

typedef struct cublasContext* cublasHandle_t;
typedef cudaDataType cublasDataType_t;
typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16,
} cublasStatus_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
typedef enum { CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 } cublasGemmAlgo_t;
typedef enum {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;
typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
} cublasComputeType_t;

const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

// The library exports the oldest calls with a suffix.
#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasSaxpy cublasSaxpy_v2
#define cublasDaxpy cublasDaxpy_v2
#define cublasSscal cublasSscal_v2
#define cublasDscal cublasDscal_v2
#define cublasScopy cublasScopy_v2
#define cublasDcopy cublasDcopy_v2
#define cublasSswap cublasSswap_v2
#define cublasDswap cublasDswap_v2
#define cublasSdot cublasSdot_v2
#define cublasDdot cublasDdot_v2
#define cublasSnrm2 cublasSnrm2_v2
#define cublasDnrm2 cublasDnrm2_v2
#define cublasSasum cublasSasum_v2
#define cublasDasum cublasDasum_v2
#define cublasSgemv cublasSgemv_v2
#define cublasDgemv cublasDgemv_v2
#define cublasSger cublasSger_v2
#define cublasDger cublasDger_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDgemm cublasDgemm_v2
#define cublasIsamax cublasIsamax_v2
#define cublasIdamax cublasIdamax_v2
#define cublasIsamin cublasIsamin_v2
#define cublasIdamin cublasIdamin_v2

#define WARPSIM_CALL(name, ...) cublasStatus_t name(cublasHandle_t handle, __VA_ARGS__)

cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
WARPSIM_CALL(cublasGetVersion, int* version);
WARPSIM_CALL(cublasSetStream, cudaStream_t stream);
WARPSIM_CALL(cublasGetStream, cudaStream_t* stream);
WARPSIM_CALL(cublasSetWorkspace, void* workspace, size_t size);
WARPSIM_CALL(cublasSetPointerMode, cublasPointerMode_t mode);
WARPSIM_CALL(cublasGetPointerMode, cublasPointerMode_t* mode);
WARPSIM_CALL(cublasSetMathMode, cublasMath_t mode);
WARPSIM_CALL(cublasGetMathMode, cublasMath_t* mode);
WARPSIM_CALL(cublasSetAtomicsMode, cublasAtomicsMode_t mode);
WARPSIM_CALL(cublasSetSmCountTarget, int count);

#define WARPSIM_COPIES(Kind, ...)                                            \
    cublasStatus_t cublasSet##Kind(__VA_ARGS__);                             \
    cublasStatus_t cublasGet##Kind(__VA_ARGS__);                             \
    cublasStatus_t cublasSet##Kind##Async(__VA_ARGS__, cudaStream_t stream); \
    cublasStatus_t cublasGet##Kind##Async(__VA_ARGS__, cudaStream_t stream)
WARPSIM_COPIES(Vector, int n, int size, const void* x, int incx, void* y, int incy);
WARPSIM_COPIES(Matrix, int rows, int columns, int size, const void* a, int lda, void* b, int ldb);

#define WARPSIM_X(T) T *x, int incx
#define WARPSIM_Y(T) T *y, int incy
#define WARPSIM_LEVELS_1_AND_2(X, x_, T)                                                    \
    WARPSIM_CALL(cublas##X##axpy, int n, const T* alpha, const WARPSIM_X(T), WARPSIM_Y(T)); \
    WARPSIM_CALL(cublas##X##scal, int n, const T* alpha, WARPSIM_X(T));                     \
    WARPSIM_CALL(cublas##X##copy, int n, const WARPSIM_X(T), WARPSIM_Y(T));                 \
    WARPSIM_CALL(cublas##X##swap, int n, WARPSIM_X(T), WARPSIM_Y(T));                       \
    WARPSIM_CALL(cublas##X##dot, int n, const WARPSIM_X(T), const WARPSIM_Y(T), T* result); \
    WARPSIM_CALL(cublas##X##nrm2, int n, const WARPSIM_X(T), T* result);                    \
    WARPSIM_CALL(cublas##X##asum, int n, const WARPSIM_X(T), T* result);                    \
    WARPSIM_CALL(cublasI##x_##amax, int n, const WARPSIM_X(T), int* result);                \
    WARPSIM_CALL(cublasI##x_##amin, int n, const WARPSIM_X(T), int* result);                \
    WARPSIM_CALL(cublas##X##gemv, cublasOperation_t trans, int m, int n, const T* alpha,    \
                 const T* a, int lda, const WARPSIM_X(T), const T* beta, WARPSIM_Y(T));     \
    WARPSIM_CALL(cublas##X##ger, int m, int n, const T* alpha, const WARPSIM_X(T),          \
                 const WARPSIM_Y(T), T* a, int lda)
WARPSIM_LEVELS_1_AND_2(S, s, float);
WARPSIM_LEVELS_1_AND_2(D, d, double);
WARPSIM_CALL(cublasDotEx, int n, const void* x, cudaDataType x_type, int incx, const void* y,
             cudaDataType y_type, int incy, void* result, cudaDataType result_type,
             cudaDataType compute);

#define WARPSIM_SHAPE cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define WARPSIM_PRODUCTS(X, T)                                                                    \
    WARPSIM_CALL(cublas##X##gemm, WARPSIM_SHAPE, const T* alpha, const T* a, int lda, const T* b, \
                 int ldb, const T* beta, T* c, int ldc);                                          \
    WARPSIM_CALL(cublas##X##gemmBatched, WARPSIM_SHAPE, const T* alpha, const T* const* a,        \
                 int lda, const T* const* b, int ldb, const T* beta, T* const* c, int ldc,        \
                 int batch);                                                                      \
    WARPSIM_CALL(cublas##X##gemmStridedBatched, WARPSIM_SHAPE, const T* alpha, const T* a,        \
                 int lda, long long stride_a, const T* b, int ldb, long long stride_b,            \
                 const T* beta, T* c, int ldc, long long stride_c, int batch)
WARPSIM_PRODUCTS(S, float);
WARPSIM_PRODUCTS(D, double);
WARPSIM_PRODUCTS(H, __half);

#define WARPSIM_MATRIX(Pointer, x) Pointer x, cudaDataType x##_type, int ld##x
#define WARPSIM_OPERANDS(Scalar, In, Out)                                          \
    const Scalar *alpha, WARPSIM_MATRIX(const In, a), WARPSIM_MATRIX(const In, b), \
        const Scalar *beta, WARPSIM_MATRIX(Out, c)
WARPSIM_CALL(cublasSgemmEx, WARPSIM_SHAPE, WARPSIM_OPERANDS(float, void*, void*));
WARPSIM_CALL(cublasGemmEx, WARPSIM_SHAPE, WARPSIM_OPERANDS(void, void*, void*),
             cublasComputeType_t compute, cublasGemmAlgo_t algorithm);
WARPSIM_CALL(cublasGemmBatchedEx, WARPSIM_SHAPE, WARPSIM_OPERANDS(void, void* const*, void* const*),
             int batch, cublasComputeType_t compute, cublasGemmAlgo_t algorithm);
WARPSIM_CALL(cublasGemmStridedBatchedEx, WARPSIM_SHAPE, const void* alpha,
             WARPSIM_MATRIX(const void*, a), long long stride_a, WARPSIM_MATRIX(const void*, b),
             long long stride_b, const void* beta, WARPSIM_MATRIX(void*, c), long long stride_c,
             int batch, cublasComputeType_t compute, cublasGemmAlgo_t algorithm);

#ifdef __cplusplus
}

// As it was called before CUDA 11.
inline WARPSIM_CALL(cublasGemmEx, WARPSIM_SHAPE, WARPSIM_OPERANDS(void, void*, void*),
                    cudaDataType compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb,
                        beta, c, c_type, ldc, static_cast<cublasComputeType_t>(compute), algorithm);
}
#endif
