// The driver's API. The folder that it runs in has scale.ptx, scale.cubin and scale.fatbin.
#include <cuda.h>

#include "cases.h"

void scales(CUfunction kernel) {
    CUdeviceptr values;
    int factor = 3;
    void* arguments[] = {&values, &factor};
    std::vector back = ramp(64);
    OK(cuMemAlloc(&values, 256));
    OK(cuMemcpyHtoD(values, back.data(), 256));
    OK(cuMemsetD32(values, 7, 1));
    OK(cuLaunchKernel(kernel, 2, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
    OK(cuMemcpyDtoH(back.data(), values, 256));
    CHECK(back[0] == 26 && back[63] == 194);
    OK(cuMemFree(values));
}

void loads(const char* file) {
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr offset;
    size_t size;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    OK(cuModuleLoad(&module, file));
    GIVES(CUDA_ERROR_NOT_FOUND, cuModuleGetFunction(&kernel, module, "other"));
    OK(cuModuleGetFunction(&kernel, module, "scale"));
    OK(cuModuleGetGlobal(&offset, &size, module, "offset"));
    OK(cuMemsetD32(offset, 5, size / 4));
    scales(kernel);
    OK(cuModuleUnload(module));
}

CASE(ptx) { loads("scale.ptx"); }
CASE(cubin) { loads("scale.cubin"); }
CASE(fatbin) { loads("scale.fatbin"); }

CASE(bad_modules) {
    CUmodule module;
    const char* name;
    GIVES(CUDA_ERROR_FILE_NOT_FOUND, cuModuleLoad(&module, "none.ptx"));
    GIVES(CUDA_ERROR_INVALID_PTX, cuModuleLoadData(&module, ".version 8.0\n.target sm_80\nwords"));
    OK(cuGetErrorName(CUDA_ERROR_INVALID_PTX, &name));
    CHECK(!strcmp(name, "CUDA_ERROR_INVALID_PTX"));
}

CASE(an_entry_point_by_name) {
    CUresult (*attribute)(int*, CUdevice_attribute, CUdevice);
    int warp;
    OK(cudaGetDriverEntryPointByVersion("cuDeviceGetAttribute", (void**)&attribute, 12000, 0));
    OK(attribute(&warp, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
    CHECK(warp == 32);
}

CASE(linking_one_image) {
    CUlinkState link;
    CUmodule module;
    CUfunction kernel;
    void* cubin;
    OK(cuLinkCreate(0, nullptr, nullptr, &link));
    OK(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "scale.ptx", 0, nullptr, nullptr));
    OK(cuLinkComplete(link, &cubin, nullptr));
    OK(cuModuleLoadData(&module, cubin));
    OK(cuLinkDestroy(link));
    OK(cuModuleGetFunction(&kernel, module, "scale"));
}

__global__ void count_up(int* values) { values[blockIdx.x * 1024 + threadIdx.x] = blockIdx.x; }

CASE(virtual_memory) {
    CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle parts[2];
    CUdeviceptr start;
    size_t size, before, left, total;
    int is_supported;
    OK(cuDeviceGetAttribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                            0));
    CHECK(is_supported);
    OK(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    OK(cuMemGetInfo(&before, &total));
    const size_t reserved = 2 * (total / size + 1) * size;
    OK(cuMemAddressReserve(&start, reserved, 0, 0, 0));
    GIVES(CUDA_ERROR_OUT_OF_MEMORY, cuMemCreate(parts, reserved, &properties, 0));
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemCreate(parts, size + 1, &properties, 0));
    for (int n : {0, 1}) {
        OK(cuMemCreate(&parts[n], size, &properties, 0));
        OK(cuMemMap(start + n * size, size, 0, parts[n], 0));
    }
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemMap(start, size, 0, parts[1], 0));
    for (auto part : parts) OK(cuMemRelease(part));
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemSetAccess(start, 3 * size, &access, 1));
    OK(cuMemSetAccess(start, 2 * size, &access, 1));
    OK(cuMemGetInfo(&left, &total));
    CHECK(before - left == 2 * size);

    int* across = (int*)(start + size) - 1024;
    count_up<<<2, 1024>>>(across);
    CHECK(on_host(across + 1023, 2) == std::vector{0, 1});

    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree(start));
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemAddressFree(start, reserved));
    OK(cuMemUnmap(start, 2 * size));
    OK(cuMemAddressFree(start, reserved));
    OK(cuMemGetInfo(&left, &total));
    CHECK(left == before);

    OK(cuMemCreate(parts, total / size / 2 * size, &properties, 0));
    OK(cudaDeviceReset());
    OK(cudaMemGetInfo(&left, &total));
    CHECK(left >= before);
}

CASE(a_stream_writes_a_value) {
    int* values = zeros<int>(4);
    OK(cuStreamWriteValue32(0, CUdeviceptr(values + 1), 7, 0));
    OK(cuStreamWriteValue64(0, CUdeviceptr(values + 2), 9ull << 32 | 8, 0));
    CHECK(on_host(values, 4) == std::vector{0, 7, 8, 9});
}
