// Programs that go wrong. Each case is run by itself.
#include <unistd.h>

#include <cassert>
#include <csignal>

#include "cases.h"
#include "helpers.h"

__global__ void fill(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 1; }  // fill

CASE(overrun) {
    int* values;
    OK(cudaMalloc(&values, 100 * sizeof(int)));  // allocated
    fill<<<1, 128>>>(values);
    OK(cudaDeviceSynchronize());
}

__global__ void fill_by_helper(int* values) { put_one(values, threadIdx.x); }

CASE(overrun_in_a_header) { fill_by_helper<<<1, 32>>>(zeros<int>(30)); }

CASE(null_pointer) {
    int* values = zeros<int>(1);
    fill<<<1, 32>>>(nullptr);
    OK(cudaGetLastError());
    GIVES(cudaErrorIllegalAddress, cudaDeviceSynchronize());
    GIVES(cudaErrorIllegalAddress, cudaMemset(values, 0, 4));
    for (int n = 0; n < 2; ++n) GIVES(cudaErrorIllegalAddress, cudaGetLastError());
}

CASE(use_after_free) {
    int* values = zeros<int>(32);
    OK(cudaFree(values));  // freed
    fill<<<1, 32>>>(values);
    GIVES(cudaErrorIllegalAddress, cudaDeviceSynchronize());
}

template <class Issue>
cudaGraphExec_t captured(Issue issue) {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStream_t stream = new_stream();
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    issue(stream);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&ready, graph));
    return ready;
}

CASE(use_after_a_graph) {
    int* values;
    cudaGraphExec_t ready = captured([&](cudaStream_t stream) {
        OK(cudaMallocAsync(&values, 128, stream));
        OK(cudaFreeAsync(values, stream));  // freed by a node
    });
    OK(cudaGraphLaunch(ready, 0));
    fill<<<1, 32>>>(values);
    GIVES(cudaErrorIllegalAddress, cudaDeviceSynchronize());
}

CASE(use_before_a_graph) {
    int* values;
    captured([&](cudaStream_t stream) { OK(cudaMallocAsync(&values, 128, stream)); });  // allocated by a node
    fill<<<1, 32>>>(values);
    GIVES(cudaErrorIllegalAddress, cudaDeviceSynchronize());
}

CASE(memset_after_free) {
    int* values = zeros<int>(1);
    cudaGraphExec_t ready = captured([=](cudaStream_t stream) { cudaMemsetAsync(values, 0, 4, stream); });
    OK(cudaFree(values));  // freed under a graph
    OK(cudaGraphLaunch(ready, 0));
    GIVES(cudaErrorIllegalAddress, cudaDeviceSynchronize());
}

__global__ void expect_ones(const int* values) { assert(values[threadIdx.x] == 1); }  // asserts

CASE(failed_assert) {
    expect_ones<<<1, 2>>>(on_gpu(std::vector{1, 2}));
    GIVES(cudaErrorAssert, cudaDeviceSynchronize());
}

__global__ void reverse(int* values, int racing_block) {
    __shared__ int tile[64];
    tile[threadIdx.x] = values[threadIdx.x];  // race writes
    if (blockIdx.x != racing_block) __syncthreads();
    values[64 + blockIdx.x * 64 + threadIdx.x] = tile[63 - threadIdx.x];  // race reads
}

CASE(race) { reverse<<<1, 64>>>(on_gpu(ramp(128)), 0); }
CASE(race_in_one_block) { reverse<<<500, 64>>>(on_gpu(ramp(501 * 64)), 123); }

__global__ void half_written(int* out) {
    __shared__ int tile[64];
    if (threadIdx.x < 32) tile[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x ^ 1];  // unwritten
}

CASE(uninitialized) { half_written<<<1, 64>>>(zeros<int>(64)); }

__global__ void split_barrier(int* out) {
    if (threadIdx.x % 2) __syncthreads();  // some lanes
    out[threadIdx.x] = 1;
}

CASE(divergent_barrier) { split_barrier<<<1, 64>>>(zeros<int>(64)); }

// Each of three lanes waits for the next.
__global__ void stuck(volatile int* out, uint3 masks) {
    if (threadIdx.x == 0) {
        while (!out[0]) __syncwarp(masks.x), out[0] = 1;
    } else if (threadIdx.x == 1) {
        while (!out[1]) __syncwarp(masks.y), out[1] = 1;
    } else {
        while (!out[2]) __syncwarp(masks.z), out[2] = 1;  // third
    }
}

CASE(deadlock) { stuck<<<1, 3>>>(zeros<int>(3), {0b011, 0b110, 0b101}); }

__global__ void spin(volatile int* flag) {
    while (!*flag);
}

void work_first() {
    fill<<<1, 32>>>(zeros<int>(32));
    OK(cudaDeviceSynchronize());
}

CASE(endless) {
    work_first();
    spin<<<1, 32>>>(zeros<int>(1));
    cudaDeviceSynchronize();
}

CASE(crash) {
    work_first();
    *(volatile int*)zeros<int>(1) = 1;
}

// Prints the numbers of two processes, of which one has left its group, and waits.
CASE(hangs) {
    work_first();
    const pid_t child = fork();
    if (child) printf("%d %d\n", getpid(), child), fflush(stdout);
    if (!child) setsid();
    for (;;) pause();
}

CASE(second_gpu) {
    work_first();
    GIVES(cudaErrorInvalidDevice, cudaSetDevice(1));
}
