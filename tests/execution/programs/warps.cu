// Instructions that exchange values between lanes. Each result fills a row of the output.
#define ALL 0xffffffffu
#define ROW(value) (out[threadIdx.x] = (value), out += blockDim.x)

__global__ void shuffles(int* out, const int* in) {
    const int t = threadIdx.x, x = in[t];
    for (int width = 32; width >= 2; width /= 4) {
        ROW(__shfl_sync(ALL, x, in[t + 32], width));
        ROW(__shfl_up_sync(ALL, x, 3, width));
        ROW(__shfl_down_sync(ALL, x, 1, width));
        ROW(__shfl_xor_sync(ALL, x, 1, width));
    }
    ROW(__shfl_xor_sync(ALL, (long long)x << 32, 16) >> 32);
    ROW(in[__shfl_sync(ALL, x, 5)]);
}

__global__ void votes(int* out, const int* in) {
    const int t = threadIdx.x, x = in[t];
    ROW(__ballot_sync(ALL, x % 2));
    ROW(__any_sync(ALL, t == 9) + 2 * __any_sync(ALL, x < 0));
    ROW(__all_sync(ALL, t != 9) + 2 * __all_sync(ALL, x >= 0));
    ROW(__uni_sync(ALL, t < 9) + 2 * __uni_sync(ALL, x < 0));
    ROW(__match_any_sync(ALL, x % 4));
    ROW(__match_any_sync(ALL, (long long)(x % 3) << 32));
    int same;
    ROW(__match_all_sync(ALL, x >> 20, &same) + 2 * same);
    ROW(__match_all_sync(ALL, x, &same) + 2 * same);
    unsigned mask;
#define LANE_MASK(name) asm("mov.u32 %0, %%lanemask_" #name ";" : "=r"(mask)); ROW(mask)
    LANE_MASK(lt); LANE_MASK(le); LANE_MASK(eq); LANE_MASK(ge); LANE_MASK(gt);
}

// Groups of lanes, each with its own mask, meet at one instruction and at different ones.
__global__ void partial_masks(int* out, const int* in) {
    __shared__ int passed[32];
    const int t = threadIdx.x;
    const unsigned group = 0xffu << (t & 24);
    int x = in[t];
    ROW(__ballot_sync(group, x % 2) & group);
    ROW(__shfl_xor_sync(group, x, 4));
    ROW(__any_sync(group, t == 9));
    if (t % 2) {
        passed[t] = in[x];
        __syncwarp();
        x = passed[t ^ 1];
    } else {
        passed[t] = x + 1;
        __syncwarp();
        x = passed[t ^ 1] * 2;
    }
    ROW(x);
    x = in[t];
    for (int round = 0; round < t / 8; ++round) x += __shfl_xor_sync(group, x, 1 << round);
    ROW(x);
    if (in[t] % 2) {
        x = __shfl_xor_sync(ALL, in[t + 32], 1) + in[t + 1];
    } else {
        x = __shfl_xor_sync(ALL, t, 1) * 3;
    }
    ROW(x);
    ROW(t % 3 ? in[__popc(__ballot_sync(ALL, in[t] < 99))] : __ballot_sync(ALL, t < 9));
}

#if __CUDA_ARCH__ >= 800
__global__ void reductions(int* out, const int* in) {
    const int t = threadIdx.x, x = in[t] - 100;
    ROW(__reduce_add_sync(ALL, x));
    ROW(__reduce_min_sync(ALL, x));
    ROW(__reduce_max_sync(ALL, x));
    ROW(__reduce_min_sync(ALL, (unsigned)x));
    ROW(__reduce_max_sync(ALL, (unsigned)x));
    ROW(__reduce_and_sync(ALL, x | 0x55));
    ROW(__reduce_or_sync(ALL, x & 0x55));
    ROW(__reduce_xor_sync(ALL, x));
    ROW(__reduce_add_sync(0xffu << (t & 24), x));
}
#endif

__global__ void positions(int* out) {
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int lane, bytes;
    asm("mov.u32 %0, %%laneid; mov.u32 %1, %%dynamic_smem_size;" : "=r"(lane), "=r"(bytes));
    out += 4 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
    *(int4*)out = make_int4(thread, block, lane, gridDim.z + bytes);
}

// The second warp has half of its lanes, and asks the other half.
__global__ void absent_lanes(int* out, const int* in) {
    ROW(__shfl_xor_sync(ALL, in[threadIdx.x], 16));
}
