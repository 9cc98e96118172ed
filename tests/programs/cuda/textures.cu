// Textures and surfaces, against the rules of the Programming Guide's "Texture Fetching".
#include <cuda.h>

#include "cases.h"

using Floats = std::vector<float>;

template <class T>
cudaResourceDesc array_of(const std::vector<T>& texels, cudaExtent extent, unsigned flags = 0) {
    cudaResourceDesc resource{cudaResourceTypeArray};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    OK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
    cudaMemcpy3DParms copy{};
    copy.extent = {extent.width, std::max(extent.height, 1ul), std::max(extent.depth, 1ul)};
    copy.srcPtr = {(void*)texels.data(), extent.width * sizeof(T), extent.width, copy.extent.height};
    copy.dstArray = resource.res.array.array, copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    return resource;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& sampling = {}) {
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

template <class Read>
__global__ void each(Read read, float* values) {
    values[threadIdx.x] = read(values[threadIdx.x]);
}

template <class Read>
Floats read_at(const Floats& places, Read read) {
    float* values = on_gpu(places);
    each<<<1, places.size()>>>(read, values);
    return on_host(values, places.size());
}

CASE(linear_memory) {
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {on_gpu(ramp(12, 1)), cudaCreateChannelDesc<int4>(), 48};
    const auto texture = texture_of(resource);
    CHECK(read_at({0, 2, 3}, [=] __device__(float x) {
              const int4 texel = tex1Dfetch<int4>(texture, x);
              return 100 * texel.x + texel.w;
          }) == Floats{104, 912, 0});
}

CASE(addressing) {
    const cudaResourceDesc row = array_of(Floats{10, 20, 30, 40}, {4, 0, 0});
    const std::pair<cudaTextureAddressMode, Floats> modes[] = {{cudaAddressModeWrap, {40, 20, 20}},
                                                               {cudaAddressModeClamp, {10, 20, 40}},
                                                               {cudaAddressModeMirror, {10, 20, 30}},
                                                               {cudaAddressModeBorder, {0, 20, 0}}};
    for (const auto& [mode, expected] : modes) {
        cudaTextureDesc sampling{{mode}};
        sampling.normalizedCoords = true;
        const auto texture = texture_of(row, sampling);
        CHECK(read_at({-0.1, 0.3, 1.3}, [=] __device__(float x) { return tex1D<float>(texture, x); }) == expected);
    }
}

CASE(filtering_has_weights_of_8_bits) {
    const auto texture = texture_of(array_of(Floats{0, 256, 1024, 1280}, {2, 2, 0}),
                                    {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear});
    CHECK(read_at({0, 0.75, 0.8, 9}, [=] __device__(float x) { return tex2D<float>(texture, x, 1); }) ==
          Floats{512, 576, 589, 768});
}

CASE(bytes_as_fractions) {
    const auto texture = texture_of(array_of(std::vector<uchar2>{{0, 255}, {51, 102}}, {2, 1, 0}),
                                    {{}, cudaFilterModePoint, cudaReadModeNormalizedFloat});
    CHECK(read_at({0, 1}, [=] __device__(float x) { return tex2D<float2>(texture, x, 0).y; }) == Floats{1, 0.4f});
}

CASE(volumes_layers_and_gathers) {
    const Floats texels = ramp<float>(24);
    const auto volume = texture_of(array_of(texels, {4, 3, 2}));
    const auto layers = texture_of(array_of(texels, {4, 3, 2}, cudaArrayLayered));
    const auto plane = texture_of(array_of(texels, {4, 6, 0}, cudaArrayTextureGather));
    CHECK(read_at({0, 1}, [=] __device__(float z) { return tex3D<float>(volume, 3, 1, z); }) == Floats{7, 19});
    CHECK(read_at({0, 1}, [=] __device__(float z) { return tex2DLayered<float>(layers, 1, 2, z); }) == Floats{9, 21});
    CHECK(read_at({0, 1, 2, 3}, [=] __device__(float n) {
              const float4 four = tex2Dgather<float4>(plane, 2, 1);
              return n == 0 ? four.x : n == 1 ? four.y : n == 2 ? four.z : four.w;
          }) == Floats{5, 6, 2, 1});
}

CASE(a_surface_is_written_and_read) {
    const cudaResourceDesc plane = array_of(ramp<float>(8), {4, 2, 0}, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    OK(cudaCreateSurfaceObject(&surface, &plane));
    CHECK(read_at({0, 3, 4}, [=] __device__(float x) {
              const float old = surf2Dread<float>(surface, 4 * x, 1, cudaBoundaryModeZero);
              surf2Dwrite(old + 100, surface, 4 * x, 0, cudaBoundaryModeZero);
              return old;
          }) == Floats{4, 7, 0});
    const auto texture = texture_of(plane);
    CHECK(read_at({0, 1, 3}, [=] __device__(float x) { return tex2D<float>(texture, x, 0); }) == Floats{104, 1, 107});
}

CASE(objects_and_arrays_describe_themselves) {
    const cudaResourceDesc plane = array_of(ramp<float>(8), {4, 2, 0});
    const auto texture = texture_of(plane, {{cudaAddressModeMirror}, cudaFilterModeLinear});
    cudaResourceDesc resource;
    cudaTextureDesc sampling;
    CUDA_ARRAY_DESCRIPTOR shape;
    OK(cudaGetTextureObjectResourceDesc(&resource, texture));
    OK(cudaGetTextureObjectTextureDesc(&sampling, texture));
    OK(cuArrayGetDescriptor(&shape, CUarray(resource.res.array.array)));
    CHECK(sampling.addressMode[0] == cudaAddressModeMirror && sampling.filterMode == cudaFilterModeLinear);
    CHECK(shape.Width == 4 && shape.Height == 2 && shape.Format == CU_AD_FORMAT_FLOAT && shape.NumChannels == 1);
    OK(cudaDestroyTextureObject(texture));
    GIVES(cudaErrorInvalidValue, cudaGetTextureObjectResourceDesc(&resource, texture));
}

CASE(copies_between_arrays) {
    const cudaArray_t source = array_of(ramp<float>(8), {4, 2, 0}).res.array.array;
    const cudaArray_t target = array_of(Floats(8), {4, 2, 0}).res.array.array;
    const float nine = 9;
    Floats found(8);
    OK(cudaMemcpy2DArrayToArray(target, 8, 0, source, 4, 0, 8, 2));
    OK(cuMemcpyHtoA(CUarray(target), 0, &nine, 4));
    OK(cuMemcpyAtoA(CUarray(target), 4, CUarray(source), 12, 4));
    OK(cudaMemcpy2DFromArray(found.data(), 16, target, 0, 0, 16, 2, cudaMemcpyDefault));
    CHECK(found == Floats{9, 3, 1, 2, 0, 0, 5, 6});
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpyAtoH(found.data(), CUarray(target), 4, 32));
}
