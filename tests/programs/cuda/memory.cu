// The device's properties, each kind of memory, and copies.
#include "cases.h"

__global__ void add(int* values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

CASE(properties) {
    cudaDeviceProp gpu;
    int count, threads, blocks, grid, block;
    OK(cudaGetDeviceCount(&count));
    OK(cudaGetDeviceProperties(&gpu, 0));
    OK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
    CHECK(count == 1 && gpu.major == 9 && gpu.multiProcessorCount == 132 && threads == 2048);
    CHECK(strstr(gpu.name, "H100") && gpu.sharedMemPerBlockOptin == 227 * 1024);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 40000));
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add));
    CHECK(blocks == 5 && block == 1024 && grid == 2 * 132);
    cudaFuncAttributes kernel;
    OK(cudaFuncGetAttributes(&kernel, add));
    CHECK(kernel.numRegs > 0 && kernel.binaryVersion == 90 && kernel.ptxVersion == 90);
    GIVES(cudaErrorInvalidDevice, cudaSetDevice(1));
}

CASE(memory_runs_out_at_the_true_size) {
    char *most, *more;
    size_t free_bytes, total_bytes;
    OK(cudaMalloc(&most, 70ull << 30));
    GIVES(cudaErrorMemoryAllocation, cudaMalloc(&more, 11ull << 30));
    GIVES(cudaErrorMemoryAllocation, cudaGetLastError());
    OK(cudaMemGetInfo(&free_bytes, &total_bytes));
    CHECK(total_bytes == 80ull << 30 && free_bytes <= 10ull << 30);
    int* far = reinterpret_cast<int*>(most + (69ull << 30));
    OK(cudaMemset(far, 0, 128));
    add<<<1, 32>>>(far, 3);
    CHECK(on_host(far, 32) == std::vector(32, 3));
    OK(cudaFree(most));
    OK(cudaMalloc(&more, 11ull << 30));
    OK(cudaFree(more));
    GIVES(cudaErrorInvalidValue, cudaFree(more));
}

CASE(managed_and_pinned_memory_need_no_copy) {
    int *managed, *pinned;
    OK(cudaMallocManaged(&managed, 256));
    OK(cudaMallocHost(&pinned, 256));
    for (int* values : {managed, pinned}) {
        std::iota(values, values + 64, 0);
        for (int round = 1; round <= 3; ++round) {
            add<<<2, 32>>>(values, 10);
            OK(cudaDeviceSynchronize());
            CHECK(values[63] == 63 + 11 * round - 1);
            values[63] += 1;
        }
    }
    cudaPointerAttributes kind;
    OK(cudaPointerGetAttributes(&kind, managed + 5));
    CHECK(kind.type == cudaMemoryTypeManaged);
}

CASE(registered_memory) {
    std::vector values = ramp(64);
    int* mapped;
    OK(cudaHostRegister(values.data(), 256, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer(&mapped, values.data(), 0));
    add<<<2, 32>>>(mapped, 1);
    OK(cudaHostUnregister(values.data()));
    CHECK(values == ramp(64, 1));
}

CASE(pitched_copies_and_memsets) {
    int* rows;
    size_t pitch;
    std::vector values = ramp(30), back = ramp(30, 100);
    OK(cudaMallocPitch(&rows, &pitch, 40, 3));
    OK(cudaMemcpy2D(rows, pitch, values.data(), 40, 40, 3, cudaMemcpyHostToDevice));
    add<<<1, 10>>>(rows + pitch / 4, 50);
    OK(cudaMemset2D(rows + 9, pitch, 0xff, 4, 3));
    OK(cudaMemcpy2D(back.data(), 40, rows, pitch, 40, 3, cudaMemcpyDefault));
    for (int n = 0; n < 30; ++n) CHECK(back[n] == (n % 10 == 9 ? -1 : n + 50 * (n / 10 == 1)));
}

CASE(a_box_of_a_volume) {
    std::vector values = ramp(4 * 5 * 6), box = std::vector(2 * 2 * 2, 0);
    cudaMemcpy3DParms in{}, out{};
    in.extent = {16, 5, 6}, in.kind = out.kind = cudaMemcpyDefault;
    in.srcPtr = {values.data(), 16, 4, 5};
    OK(cudaMalloc3D(&in.dstPtr, in.extent));
    OK(cudaMemcpy3D(&in));
    out.srcPtr = in.dstPtr, out.srcPos = {4, 2, 3}, out.extent = {8, 2, 2};
    out.dstPtr = {box.data(), 8, 2, 2};
    OK(cudaMemcpy3D(&out));
    CHECK(box == std::vector{69, 70, 73, 74, 89, 90, 93, 94});
}

CASE(a_copy_past_the_end_is_refused) {
    int* values = zeros<int>(8);
    GIVES(cudaErrorInvalidValue, cudaMemcpy(values + 1, ramp(8).data(), 32, cudaMemcpyHostToDevice));
    GIVES(cudaErrorInvalidValue, cudaMemset(values, 0, 33));
}

CASE(stream_ordered_memory) {
    cudaStream_t stream;
    int *values, last;
    OK(cudaStreamCreate(&stream));
    OK(cudaMallocAsync(&values, 128, stream));
    OK(cudaMemsetAsync(values, 1, 128, stream));
    add<<<1, 32, 0, stream>>>(values, 1);
    OK(cudaMemcpyAsync(&last, values + 31, 4, cudaMemcpyDeviceToHost, stream));
    OK(cudaFreeAsync(values, stream));
    OK(cudaStreamSynchronize(stream));
    CHECK(last == 0x01010102);
}

CASE(a_launch_repeats_on_new_memory) {
    // The copy leaves L2 as the first launch did not find it, so that one is timed again.
    for (int n = 0; n < 3; ++n) {
        int* values;
        OK(cudaMalloc(&values, 4096));
        if (n) OK(cudaMemset(values, 0, 2048 * n));
        add<<<4, 256>>>(values, 1);
        OK(cudaFree(values));
    }
}

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total = 100;
__managed__ int calls;
__global__ void weigh() { atomicAdd(&total, weights[threadIdx.x]), atomicAdd(&calls, 1); }

CASE(symbols) {
    int weight = 10, found;
    calls = 1;
    weigh<<<1, 4>>>();
    OK(cudaMemcpyToSymbol(weights, &weight, 4, 4));
    weigh<<<1, 4>>>();
    OK(cudaMemcpyFromSymbol(&found, total, 4));
    CHECK(found == 100 + 10 + 18 && calls == 9);
    GIVES(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(found, &weight, 4));
}

struct Link {
    Link* next;
    int value;
};
__global__ void walk(Link first, int* sum) {
    for (Link* link = &first; link; link = link->next) *sum += link->value;
}

CASE(pointers_inside_data) {
    Link link{nullptr, 1};
    for (int n = 2; n <= 5; ++n) link = {on_gpu(std::vector{link}), n};
    int* sum = zeros<int>(1);
    walk<<<1, 1>>>(link, sum);
    CHECK(on_host(sum, 1)[0] == 15);
}

CASE(a_refused_launch_does_not_stick) {
    int* values = zeros<int>(32);
    add<<<1, 2048>>>(values, 1);
    GIVES(cudaErrorInvalidValue, cudaPeekAtLastError());
    CHECK(!strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidValue"));
    add<<<1, 32, 100000>>>(values, 1);
    GIVES(cudaErrorInvalidValue, cudaGetLastError());
    OK(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    add<<<1, 32, 100000>>>(values, 1);
    CHECK(on_host(values, 32) == std::vector(32, 1));
}

CASE(a_batch_of_copies) {
    int *source = on_gpu(ramp(4)), *target = zeros<int>(4);
    void *targets[] = {target, target + 3}, *sources[] = {source + 2, source + 1};
    size_t sizes[] = {8, 4}, first = 0;
    cudaMemcpyAttributes order{cudaMemcpySrcAccessOrderStream};
    OK(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &order, &first, 1, cudaStreamPerThread));
    CHECK(on_host(target, 4) == std::vector{2, 3, 0, 1});
}

CASE(the_gpu_is_found_on_its_bus) {
    char name[16];
    int ordinal = -1;
    OK(cudaDeviceGetPCIBusId(name, sizeof(name), 0));
    OK(cudaDeviceGetByPCIBusId(&ordinal, name));
    CHECK(ordinal == 0);
    GIVES(cudaErrorInvalidDevice, cudaDeviceGetByPCIBusId(&ordinal, "0000:3b:00.0"));
}

CASE(a_call_that_is_not_simulated_says_so) {
    cudaIpcMemHandle_t handle;
    for (int n = 0; n < 2; ++n) GIVES(cudaErrorNotSupported, cudaIpcGetMemHandle(&handle, zeros<int>(1)));
}
