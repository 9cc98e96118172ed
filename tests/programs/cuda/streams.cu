// Streams, events, callbacks, host threads and the host's clocks.
#include <nvtx3/nvToolsExt.h>
#include <sys/time.h>

#include <chrono>
#include <thread>

#include "cases.h"

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

// A thousand iterations take about 10 us.
__global__ void chain(float* out, int iterations) {
    float x = threadIdx.x;
    for (int n = 0; n < iterations; ++n) x = x * 0.5f + 1, x *= x, x = x * 0.25f - 1, x *= x, x -= 1;
    *out = x;
}

float ms_between(cudaEvent_t start, cudaEvent_t end) {
    float ms;
    OK(cudaEventSynchronize(end));
    OK(cudaEventElapsedTime(&ms, start, end));
    return ms;
}

float chain_ms(float* out, int iterations, int launches = 1) {
    cudaEvent_t start = recorded();
    for (int n = 0; n < launches; ++n) chain<<<1, 32>>>(out, iterations);
    return ms_between(start, recorded());
}

CASE(events_give_simulated_time) {
    float* out = zeros<float>(1);
    const float one = chain_ms(out, 500000), ten = chain_ms(out, 500000, 10);
    // Five dependent operations of 4 cycles each, at 1,980 MHz.
    CHECK(fabs(one / (500000 * 20 / 1980e3) - 1) < 0.15);
    CHECK(fabs(ten / one - 10) < 0.5);
}

CASE(the_clocks_of_the_host_include_the_wait_and_not_the_simulator) {
    float* out = zeros<float>(1);
    timeval before, after;
    const auto start = std::chrono::steady_clock::now();
    const clock_t used = clock();
    gettimeofday(&before, nullptr);
    const float ms = chain_ms(out, 400000, 5000);  // twenty seconds
    gettimeofday(&after, nullptr);
    const std::chrono::duration<double> steady = std::chrono::steady_clock::now() - start;
    const double of_day = after.tv_sec - before.tv_sec + (after.tv_usec - before.tv_usec) / 1e6;
    for (double seconds : {steady.count(), of_day, double(clock() - used) / CLOCKS_PER_SEC})
        CHECK(fabs(seconds * 1000 / ms - 1) < 0.02);
}

CASE(streams_overlap) {
    float* out = zeros<float>(2);
    const float alone = chain_ms(out, 500000);
    cudaStream_t left = new_stream(), right = new_stream();
    cudaEvent_t start = recorded(left);
    chain<<<1, 32, 0, left>>>(out, 500000);
    chain<<<1, 32, 0, right>>>(out + 1, 500000);
    OK(cudaStreamWaitEvent(left, recorded(right)));
    CHECK(ms_between(start, recorded(left)) < 1.5 * alone);
}

CASE(a_query_is_not_ready_until_the_time_has_passed) {
    chain<<<1, 32>>>(zeros<float>(1), 5000000);
    cudaEvent_t end = recorded();
    GIVES(cudaErrorNotReady, cudaEventQuery(end));
    while (cudaStreamQuery(0) == cudaErrorNotReady);
    OK(cudaEventQuery(end));
    OK(cudaGetLastError());
}

CASE(callbacks_keep_their_place) {
    int* number;
    cudaStream_t stream = new_stream();
    OK(cudaMallocHost(&number, 4));
    *number = 1;
    append<<<1, 1, 0, stream>>>(number, 2);
    OK(cudaLaunchHostFunc(stream, [](void* at) { *(int*)at = *(int*)at * 10 + 3; }, number));
    append<<<1, 1, 0, stream>>>(number, 4);
    OK(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void* at) { *(int*)at *= -1; }, number, 0));
    while (*(volatile int*)number != -1234);  // with no call to wait in
}

__global__ void wait_for(volatile int* flag) {
    while (!*flag);
    flag[1] = *flag + 1;
}

CASE(a_kernel_waits_for_the_host) {
    int* flag;
    OK(cudaHostAlloc(&flag, 8, cudaHostAllocMapped));
    *flag = 0;
    wait_for<<<1, 1>>>(flag);
    GIVES(cudaErrorNotReady, cudaStreamQuery(0));
    *flag = 7;
    OK(cudaDeviceSynchronize());
    CHECK(flag[1] == 8);
}

CASE(attributes_of_streams) {
    cudaStream_t first = new_stream(), second = new_stream();
    cudaStreamAttrValue value{};
    value.priority = -2;
    OK(cudaStreamSetAttribute(first, cudaStreamAttributePriority, &value));
    OK(cudaStreamCopyAttributes(second, first));
    value.priority = 0;
    OK(cudaStreamGetAttribute(second, cudaStreamAttributePriority, &value));
    CHECK(value.priority == -2);
}

CASE(host_threads) {
    int* numbers = zeros<int>(4);
    std::vector<std::thread> threads;
    for (int n = 0; n < 4; ++n) {
        threads.emplace_back([=] {
            cudaSetDevice(9);  // an error of this thread's alone
            for (int digit : {n + 1, 7}) append<<<1, 1, 0, cudaStreamPerThread>>>(numbers + n, digit);
            cudaStreamSynchronize(cudaStreamPerThread);
        });
    }
    for (std::thread& one : threads) one.join();
    OK(cudaGetLastError());
    CHECK(on_host(numbers, 4) == std::vector{17, 27, 37, 47});
}

CASE(ranges) {
    int* number = zeros<int>(1);
    CHECK(nvtxRangePushA("two digits") == 0);
    for (int digit : {1, 2}) append<<<1, 1>>>(number, digit);
    CHECK(nvtxRangePop() == 0);
}
