// printf, the device heap and virtual methods. Built with -rdc=true, it needs elsewhere.cu.
#include "cases.h"

__global__ void say(const char* word) {
    if (threadIdx.x < 2) printf("%s %02d %.2f %lld %c%%\n", word, threadIdx.x, 1.5f, 1ll << 40, 'x');
}

CASE(prints) {
    printf("before\n");
    say<<<1, 32>>>(on_gpu(std::vector{'h', 'i', '\0'}));
    OK(cudaDeviceSynchronize());
    printf("after\n");
}

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct Line : Shape {
    __device__ int area() const override { return -1; }
};

__global__ void create(Shape** shapes) {
    shapes[threadIdx.x] = threadIdx.x % 2 ? (Shape*)new Line : new Square(threadIdx.x);
}
__global__ void measure(Shape** shapes, int* areas) {
    areas[threadIdx.x] = shapes[threadIdx.x]->area();
    delete shapes[threadIdx.x];
}

CASE(objects_outlive_their_launch) {
    Shape** shapes = zeros<Shape*>(40);
    int* areas = zeros<int>(40);
    create<<<1, 40>>>(shapes);
    measure<<<1, 40>>>(shapes, areas);
    const auto found = on_host(areas, 40);
    for (int n = 0; n < 40; ++n) CHECK(found[n] == (n % 2 ? -1 : n * n));
}

__global__ void exhaust(int* granted) {
    for (int n = 0; n < 100; ++n) {
        void* volatile block = malloc(1 << 20);
        free(block);
        *granted += block != nullptr;
    }
    void* volatile too_large = malloc(9 << 20);
    *granted += too_large != nullptr;
}

CASE(the_heap_has_8_mib_and_reuses_them) {
    int* granted = zeros<int>(1);
    exhaust<<<1, 1>>>(granted);
    CHECK(on_host(granted, 1)[0] == 100);
}

__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;
__global__ void apply(int (*function)(int), int* values) { values[threadIdx.x] = function(threadIdx.x); }

CASE(a_function_pointer_goes_through_the_host) {
    int (*function)(int), *values = zeros<int>(3);
    OK(cudaMemcpyFromSymbol(&function, chosen, sizeof(function)));
    apply<<<1, 3>>>(function, values);
    CHECK(on_host(values, 3) == std::vector{0, 2, 4});
}

#ifdef __CUDACC_RDC__
extern __device__ int calls;
__device__ int fibonacci(int n);
static __global__ void call_elsewhere(int* out) { out[0] = fibonacci(out[0]), out[1] = calls; }

CASE(separately_compiled_code) {
    int* out = on_gpu(std::vector{10, 0});
    call_elsewhere<<<1, 1>>>(out);
    CHECK(on_host(out, 2) == std::vector{55, 177});
}
#endif
