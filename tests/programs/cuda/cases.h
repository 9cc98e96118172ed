// A program of cases that check themselves. Each prints `ok NAME` or `FAILED NAME ...`.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

struct Case {
    const char* name;
    void (*run)();
};
inline std::vector<Case> cases;

#define CASE(name)                                                                \
    static void case_##name();                                                    \
    static const bool has_##name = (cases.push_back({#name, case_##name}), true); \
    static void case_##name()

#define CHECK(...) \
    if (!(__VA_ARGS__)) throw "line " + std::to_string(__LINE__) + ": " #__VA_ARGS__
#define GIVES(expected, ...)                              \
    if (const int got = (__VA_ARGS__); got != (expected)) \
    throw "line " + std::to_string(__LINE__) + ": " + std::to_string(got) + " from " #__VA_ARGS__
#define OK(...) GIVES(0, __VA_ARGS__)

template <class T>
T* on_gpu(const std::vector<T>& values) {
    T* pointer;
    OK(cudaMalloc(&pointer, values.size() * sizeof(T)));
    OK(cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return pointer;
}

template <class T>
T* zeros(size_t count) {
    return on_gpu(std::vector<T>(count));
}

template <class T>
std::vector<T> on_host(const T* pointer, size_t count) {
    std::vector<T> values(count);
    OK(cudaMemcpy(values.data(), pointer, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}

template <class T = int>
std::vector<T> ramp(size_t count, int first = 0) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

inline cudaStream_t new_stream() {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

inline cudaEvent_t recorded(cudaStream_t stream = 0) {
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event, stream));
    return event;
}

// Whole numbers from -most to most, which every format holds exactly.
template <class T>
std::vector<T> small_numbers(size_t count, int most) {
    std::vector<T> values(count);
    for (T& one : values) one = T(float(rand() % (2 * most + 1) - most));
    return values;
}

// With an argument, only the case of that name runs.
int main(int argc, char** argv) {
    int failures = 0;
    for (const Case& one : cases) {
        if (argc > 1 && strcmp(argv[1], one.name)) continue;
        try {
            cudaGetLastError();
            one.run();
            printf("ok %s\n", one.name);
        } catch (const std::string& why) {
            printf("FAILED %s at %s\n", one.name, why.c_str());
            ++failures;
            cudaDeviceReset();
        }
        fflush(stdout);
    }
    return failures;
}
