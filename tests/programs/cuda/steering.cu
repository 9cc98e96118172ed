// Small values that steer a program, after a launch that is far past any budget.
#include "cases.h"

__global__ void heavy(float* values) {
    float x = values[blockIdx.x];
    for (int n = 0; n < 100000; ++n) x = x * 0.5f + 1;
    values[blockIdx.x] = x;
}

__global__ void count_down(cudaGraphConditionalHandle handle, int* left) {
    cudaGraphSetConditional(handle, --*left);
}

__global__ void test_first(cudaGraphConditionalHandle handle, const float* values) {
    cudaGraphSetConditional(handle, values[0] < 0);
}

template <class Body>
void loop(Body body) {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaGraphNode_t node;
    cudaStream_t stream = new_stream();
    cudaGraphNodeParams given{cudaGraphNodeTypeConditional};
    given.conditional.type = cudaGraphCondTypeWhile, given.conditional.size = 1;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphConditionalHandleCreate(&given.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
    OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &given));
    OK(cudaStreamBeginCaptureToGraph(stream, given.conditional.phGraph_out[0], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    body(given.conditional.handle, stream);
    OK(cudaStreamEndCapture(stream, given.conditional.phGraph_out));
    OK(cudaGraphInstantiate(&ready, graph));
    OK(cudaGraphLaunch(ready, 0));
}

CASE(a_counter_ends_a_loop) {
    int* left = on_gpu<int>({3});
    float* values = zeros<float>(100000);
    loop([=](auto handle, auto stream) {
        heavy<<<100000, 32, 0, stream>>>(values);
        count_down<<<1, 1, 0, stream>>>(handle, left);
    });
    CHECK(on_host(left, 1)[0] == 0);
}

CASE(a_result_ends_a_loop) {
    float* values = zeros<float>(100000);
    loop([=](auto handle, auto stream) {
        heavy<<<100000, 32, 0, stream>>>(values);
        test_first<<<1, 1, 0, stream>>>(handle, values);
    });
}

CASE(a_handle_of_no_graph) {
    count_down<<<1, 1>>>(0, zeros<int>(1));
    GIVES(cudaErrorIllegalAddress, cudaDeviceSynchronize());
}

__global__ void clear(int* flag) { *flag = 0; }

CASE(a_flag_in_managed_memory) {
    int* flag;
    OK(cudaMallocManaged(&flag, 4));
    for (int n = 0; n < 2; ++n) {
        *flag = 1;
        clear<<<1, 1>>>(flag);
        OK(cudaDeviceSynchronize());
        CHECK(*flag == 0);
    }
}
