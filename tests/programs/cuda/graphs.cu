// Graphs: captured and built, with memory of their own, conditions and user objects.
#include <cooperative_groups.h>
#include <cuda.h>

#include <atomic>
#include <fstream>

#include "cases.h"

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

cudaGraph_t new_graph() {
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

// What `issue` puts in its stream goes into the graph, behind those nodes.
template <class Issue>
cudaGraph_t captured(Issue issue, cudaGraph_t graph = new_graph(), std::vector<cudaGraphNode_t> after = {}) {
    cudaStream_t stream = new_stream();
    OK(cudaStreamBeginCaptureToGraph(stream, graph, after.data(), nullptr, after.size(), cudaStreamCaptureModeRelaxed));
    issue(stream);
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

cudaGraph_t appending(int* number, int digit, cudaGraph_t graph = new_graph(), std::vector<cudaGraphNode_t> after = {}) {
    return captured([=](cudaStream_t stream) { append<<<1, 1, 0, stream>>>(number, digit); }, graph, after);
}

std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph) {
    size_t count;
    OK(cudaGraphGetNodes(graph, nullptr, &count));
    std::vector<cudaGraphNode_t> nodes(count);
    OK(cudaGraphGetNodes(graph, nodes.data(), &count));
    return nodes;
}

cudaGraphExec_t instance_of(cudaGraph_t graph, int flags = 0) {
    cudaGraphExec_t ready;
    OK(cudaGraphInstantiate(&ready, graph, flags));
    return ready;
}

int after_launch(cudaGraphExec_t ready, const int* number) {
    OK(cudaGraphLaunch(ready, 0));
    return on_host(number, 1)[0];
}

CASE(a_captured_graph) {
    cudaStream_t main = new_stream(), side = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    int* number = zeros<int>(1);
    size_t nodes;
    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, main>>>(number, 1);
    OK(cudaStreamWaitEvent(side, recorded(main)));
    append<<<1, 1, 0, side>>>(number, 2);
    OK(cudaStreamWaitEvent(main, recorded(side)));
    append<<<1, 1, 0, main>>>(number, 3);
    OK(cudaStreamEndCapture(main, &graph));
    OK(cudaGraphGetNodes(graph, nullptr, &nodes));
    CHECK(nodes == 3 && on_host(number, 1)[0] == 0);
    OK(cudaGraphInstantiate(&ready, graph));
    for (int n = 0; n < 2; ++n) OK(cudaGraphLaunch(ready, main));
    OK(cudaStreamSynchronize(main));
    CHECK(on_host(number, 1)[0] == 123123);
    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    GIVES(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(main));
    GIVES(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(main, &graph));
}

CASE(a_built_graph) {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaGraphNode_t fill, kernel, copy;
    int *number = zeros<int>(1), digit = 5, found = 0;
    void* arguments[] = {&number, &digit};
    const cudaMemsetParams four{number, 0, 4, 4, 1, 1};
    const cudaKernelNodeParams launch{(void*)append, 1, 1, 0, arguments};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, &found, number, 4, cudaMemcpyDefault));
    OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &four));
    OK(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
    OK(cudaGraphAddDependencies(graph, &kernel, &copy, nullptr, 1));
    OK(cudaGraphInstantiate(&ready, graph));
    for (int expected : {45, 46}) {
        OK(cudaGraphLaunch(ready, 0));
        OK(cudaDeviceSynchronize());
        CHECK(found == expected);
        digit = 6;
        OK(cudaGraphExecKernelNodeSetParams(ready, kernel, &launch));
    }
}

CASE(captured_nodes_give_parameters_that_can_be_changed) {
    int *numbers = zeros<int>(2), *other = on_gpu<int>({7});
    cudaGraph_t graph = captured([=](cudaStream_t stream) {
        cudaMemsetAsync(numbers, 0, 4, stream);
        append<<<1, 1, 0, stream>>>(numbers, 1);
        cudaMemcpyAsync(numbers + 1, numbers, 4, cudaMemcpyDefault, stream);
        cudaLaunchHostFunc(stream, [](void*) {}, other);
    });
    const auto nodes = nodes_of(graph);
    cudaMemsetParams fill;
    cudaMemcpy3DParms copy;
    CUDA_MEMCPY3D by_driver;
    CUDA_KERNEL_NODE_PARAMS launch;
    cudaHostNodeParams host;
    OK(cudaGraphMemsetNodeGetParams(nodes[0], &fill));
    OK(cuGraphKernelNodeGetParams(nodes[1], &launch));
    OK(cudaGraphMemcpyNodeGetParams(nodes[2], &copy));
    OK(cudaGraphHostNodeGetParams(nodes[3], &host));
    CHECK(fill.dst == numbers && fill.width == 4 && copy.srcPtr.ptr == numbers && host.userData == other);
    fill.elementSize = 4, fill.width = 1, fill.value = 3;
    *static_cast<int*>(launch.kernelParams[1]) = 2;
    OK(cudaGraphMemsetNodeSetParams(nodes[0], &fill));
    OK(cuGraphKernelNodeSetParams(nodes[1], &launch));
    CHECK(after_launch(instance_of(graph), numbers + 1) == 32);
    copy.srcPtr.ptr = other;
    OK(cudaGraphMemcpyNodeSetParams(nodes[2], &copy));
    OK(cuGraphMemcpyNodeGetParams(nodes[2], &by_driver));
    CHECK(by_driver.srcDevice == CUdeviceptr(other) && by_driver.WidthInBytes == 4);
    OK(cuGraphMemcpyNodeSetParams(nodes[2], &by_driver));
    CHECK(after_launch(instance_of(graph), numbers + 1) == 7);
}

__device__ int pair[2];

CASE(copies_of_symbols) {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t in, out;
    int *given = on_gpu<int>({4, 9}), *found = zeros<int>(1);
    OK(cudaGraphAddMemcpyNodeToSymbol(&in, graph, nullptr, 0, pair, given, 8, 0, cudaMemcpyDefault));
    OK(cudaGraphAddMemcpyNodeFromSymbol(&out, graph, &in, 1, found, pair, 4, 4, cudaMemcpyDefault));
    cudaGraphExec_t ready = instance_of(graph);
    CHECK(after_launch(ready, found) == 9);
    OK(cudaGraphExecMemcpyNodeSetParamsFromSymbol(ready, out, found, pair, 4, 0, cudaMemcpyDefault));
    CHECK(after_launch(ready, found) == 4);
    GIVES(cudaErrorInvalidValue, cudaGraphMemcpyNodeSetParamsToSymbol(in, pair, given, 8, 4, cudaMemcpyDefault));
}

CASE(an_instance_is_changed_and_its_graph_is_not) {
    int* number = zeros<int>(1);
    cudaGraph_t graph = appending(number, 1);
    cudaGraphNode_t first = nodes_of(graph)[0], child;
    OK(cudaGraphAddChildGraphNode(&child, graph, &first, 1, appending(number, 2)));
    cudaGraphExec_t ready = instance_of(graph);
    OK(cudaGraphExecChildGraphNodeSetParams(ready, child, appending(number, 3)));
    CHECK(after_launch(ready, number) == 13);
    GIVES(cudaErrorInvalidValue, cudaGraphExecChildGraphNodeSetParams(ready, child, new_graph()));
    unsigned is_enabled;
    OK(cudaGraphNodeSetEnabled(ready, first, 0));
    OK(cudaGraphNodeGetEnabled(ready, first, &is_enabled));
    CHECK(!is_enabled && after_launch(ready, number) == 133);
    cudaGraphExecUpdateResultInfo outcome;
    OK(cudaGraphExecUpdate(ready, graph, &outcome));
    CHECK(after_launch(ready, number) == 1332 && after_launch(instance_of(graph), number) == 133212);
    GIVES(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(ready, appending(number, 1), &outcome));
    cudaGraph_t other = appending(number, 1);
    appending(number, 2, other, nodes_of(other));
    GIVES(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(ready, other, &outcome));
    CHECK(outcome.result == cudaGraphExecUpdateErrorNodeTypeChanged && outcome.errorNode == nodes_of(other)[1]);
}

CASE(events_of_nodes) {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    cudaEvent_t start = recorded(), first, second, found;
    float ms;
    OK(cudaEventCreate(&first));
    OK(cudaEventCreate(&second));
    OK(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, first));
    cudaGraphExec_t ready = instance_of(graph);
    OK(cudaGraphExecEventRecordNodeSetEvent(ready, node, second));
    OK(cudaGraphEventRecordNodeGetEvent(node, &found));
    CHECK(found == first);
    OK(cudaGraphLaunch(ready, 0));
    OK(cudaDeviceSynchronize());
    OK(cudaEventElapsedTime(&ms, start, second));
    GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&ms, start, first));
}

__global__ void after_all_blocks(int* count, int factor) {
    atomicAdd(count, 1);
    cooperative_groups::this_grid().sync();
    if (!blockIdx.x) *count *= factor;
}

CASE(a_kernel_keeps_its_attributes_when_its_arguments_change) {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    int *count = zeros<int>(1), factor = 2;
    void* arguments[] = {&count, &factor};
    const cudaKernelNodeParams launch{(void*)after_all_blocks, 4, 1, 0, arguments};
    cudaKernelNodeAttrValue value{};
    value.cooperative = 1;
    OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
    OK(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeCooperative, &value));
    factor = 5, value.cooperative = 0;
    OK(cudaGraphKernelNodeSetParams(node, &launch));
    OK(cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributeCooperative, &value));
    CHECK(value.cooperative && after_launch(instance_of(graph), count) == 20);
}

size_t graph_bytes(cudaGraphMemAttributeType which = cudaGraphMemAttrUsedMemCurrent) {
    size_t size;
    OK(cudaDeviceGetGraphMemAttribute(0, which, &size));
    return size;
}

// Together these would not fit.
CASE(graphs_hold_their_memory_only_while_they_run) {
    constexpr size_t size = 30ull << 30;
    int* found = zeros<int>(1);
    for (int digit = 1; digit < 6; ++digit) {
        cudaGraphExec_t ready = instance_of(captured([=](cudaStream_t stream) {
            int* own;
            OK(cudaMallocAsync(&own, size, stream));
            cudaMemsetAsync(own, 0, 4, stream);
            append<<<1, 1, 0, stream>>>(own, digit);
            cudaMemcpyAsync(found, own, 4, cudaMemcpyDefault, stream);
            OK(cudaFreeAsync(own, stream));
        }));
        CHECK(after_launch(ready, found) == digit && after_launch(ready, found) == digit);
    }
    CHECK(graph_bytes() == 0 && graph_bytes(cudaGraphMemAttrUsedMemHigh) == size);
    size_t zero = 0;
    OK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero));
    CHECK(graph_bytes(cudaGraphMemAttrUsedMemHigh) == 0);
}

CASE(memory_that_outlives_its_graph_is_freed_before_the_next_launch) {
    cudaGraph_t graph = new_graph(), freeing = new_graph();
    cudaGraphNode_t node, other;
    cudaGraphNodeParams wish{cudaGraphNodeTypeMemAlloc};
    wish.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
    wish.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
    wish.alloc.bytesize = 4;
    OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &wish));
    int* own = static_cast<int*>(wish.alloc.dptr);
    captured([=](cudaStream_t stream) {
        cudaMemsetAsync(own, 0, 4, stream);
        append<<<1, 1, 0, stream>>>(own, 8);
    }, graph, {node});
    OK(cudaGraphAddMemFreeNode(&other, freeing, nullptr, 0, own));
    GIVES(cudaErrorInvalidValue, cudaGraphAddMemFreeNode(&other, freeing, nullptr, 0, own));
    GIVES(cudaErrorInvalidValue, cudaGraphAddMemFreeNode(&other, freeing, nullptr, 0, zeros<int>(1)));
    cudaGraphExec_t ready = instance_of(graph);
    CHECK(graph_bytes() == 0 && after_launch(ready, own) == 8 && graph_bytes() == 4);
    GIVES(cudaErrorInvalidValue, cudaGraphLaunch(ready, 0));
    OK(cudaFree(own));
    CHECK(after_launch(ready, own) == 8);
    OK(cudaFreeAsync(own, 0));
    CHECK(after_launch(ready, own) == 8);
    OK(cudaGraphLaunch(instance_of(freeing), 0));
    GIVES(cudaErrorInvalidValue, cudaFree(own));
    OK(cudaGraphExecDestroy(ready));
    ready = instance_of(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    CHECK(after_launch(ready, own) == 8 && after_launch(ready, own) == 8 && graph_bytes() == 4);
    OK(cudaFree(own));
}

struct Branches {
    cudaGraphNode_t node;
    cudaGraph_t* bodies;
};

Branches add_branches(cudaGraph_t graph, cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type, unsigned size) {
    const auto before = nodes_of(graph);
    cudaGraphNode_t node;
    cudaGraphNodeParams given{cudaGraphNodeTypeConditional};
    given.conditional.handle = handle, given.conditional.type = type, given.conditional.size = size;
    OK(cudaGraphAddNode(&node, graph, before.data(), nullptr, before.size(), &given));
    return {node, given.conditional.phGraph_out};
}

__global__ void decide(const cudaGraphConditionalHandle* handle, const int* value) {
    cudaGraphSetConditional(*handle, *value);
}

CASE(if_and_switch) {
    for (auto [type, expected] : {std::pair{cudaGraphCondTypeIf, 291919}, {cudaGraphCondTypeSwitch, 19299}}) {
        cudaGraph_t graph = new_graph();
        cudaGraphConditionalHandle handle;
        OK(cudaGraphConditionalHandleCreate(&handle, graph));
        int *number = zeros<int>(1), *value = zeros<int>(1);
        const auto* in_memory = on_gpu(std::vector{handle});
        captured([=](cudaStream_t stream) { decide<<<1, 1, 0, stream>>>(in_memory, value); }, graph);
        const Branches branches = add_branches(graph, handle, type, 2);
        for (int n : {0, 1}) appending(number, n + 1, branches.bodies[n]);
        cudaGraphExec_t ready = instance_of(appending(number, 9, graph, {branches.node}));
        for (int given : {0, 1, 2}) {
            OK(cudaMemcpy(value, &given, 4, cudaMemcpyDefault));
            OK(cudaGraphLaunch(ready, 0));
        }
        CHECK(on_host(number, 1)[0] == expected);
    }
}

__global__ void halve(cudaGraphConditionalHandle handle, int* state) {
    ++state[1];
    cudaGraphSetConditional(handle, (state[0] /= 2) > 0);
}

CASE(a_while_loop_starts_from_its_default_at_each_launch) {
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle handle;
    int* state = on_gpu<int>({1000, 0});
    OK(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
    captured([=](cudaStream_t stream) { halve<<<1, 1, 0, stream>>>(handle, state); },
             add_branches(graph, handle, cudaGraphCondTypeWhile, 1).bodies[0]);
    cudaGraphExec_t ready = instance_of(graph);
    CHECK(after_launch(ready, state + 1) == 10 && after_launch(ready, state + 1) == 11);
}

__global__ void chain(float* out, int iterations) {
    float x = threadIdx.x;
    for (int n = 0; n < iterations; ++n) x = x * 0.5f + 1;
    out[blockIdx.x] = x;
}

CASE(launches_of_one_instance_do_not_overlap) {
    float *out = zeros<float>(1), ms[2];
    cudaGraphExec_t ready = instance_of(captured([=](cudaStream_t stream) { chain<<<1, 32, 0, stream>>>(out, 5000000); }));
    for (int streams : {1, 2}) {
        cudaStream_t first = new_stream(), second = streams == 1 ? first : new_stream();
        cudaEvent_t start = recorded(first);
        OK(cudaGraphLaunch(ready, first));
        OK(cudaGraphLaunch(ready, second));
        cudaEvent_t end = recorded(second);
        OK(cudaDeviceSynchronize());
        OK(cudaEventElapsedTime(ms + streams - 1, start, end));
    }
    CHECK(ms[1] > 0.9f * ms[0]);
}

CASE(a_launch_that_lacks_memory_does_nothing) {
    int* number = zeros<int>(1);
    void* other;
    cudaGraphExec_t ready = instance_of(captured([=](cudaStream_t stream) {
        void* own[2];
        append<<<1, 1, 0, stream>>>(number, 1);
        for (void*& one : own) OK(cudaMallocAsync(&one, 30ull << 30, stream));
        for (void* one : own) OK(cudaFreeAsync(one, stream));
    }));
    OK(cudaMalloc(&other, 30ull << 30));
    GIVES(cudaErrorMemoryAllocation, cudaGraphLaunch(ready, 0));
    OK(cudaFree(other));
    CHECK(graph_bytes() == 0 && after_launch(ready, number) == 1);
}

CASE(nodes_of_other_graphs_and_destroyed_ones_are_refused) {
    int* number = zeros<int>(1);
    cudaGraph_t graph = appending(number, 1), clone;
    cudaGraphNode_t node = nodes_of(graph)[0], twin;
    GIVES(cudaErrorInvalidValue, cudaStreamBeginCaptureToGraph(new_stream(), new_graph(), &node, nullptr, 1, cudaStreamCaptureModeRelaxed));
    GIVES(cudaErrorInvalidValue, cudaGraphLaunch(cudaGraphExec_t(graph), 0));
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&twin, node, clone));
    OK(cudaGraphKernelNodeCopyAttributes(twin, node));
    OK(cudaGraphDestroyNode(twin));
    GIVES(cudaErrorInvalidValue, cudaGraphNodeFindInClone(&twin, node, clone));
    captured([=](cudaStream_t stream) {
        OK(cudaGraphDestroyNode(node));
        append<<<1, 1, 0, stream>>>(number, 2);
    }, graph, {node});
    CHECK(after_launch(instance_of(graph), number) == 2);
}

CASE(a_user_object_lives_as_long_as_an_instance) {
    static std::atomic<int> destroyed;
    cudaGraph_t graph = appending(zeros<int>(1), 1);
    cudaUserObject_t object;
    OK(cudaUserObjectCreate(&object, nullptr, [](void*) { ++destroyed; }, 1, cudaUserObjectNoDestructorSync));
    OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t ready = instance_of(graph);
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(ready, 0));
    OK(cudaDeviceSynchronize());
    CHECK(destroyed == 0);
    OK(cudaGraphExecDestroy(ready));
    while (!destroyed);
}

CASE(a_drawing) {
    int* number = zeros<int>(1);
    cudaGraph_t graph = appending(number, 1);
    OK(cudaGraphDebugDotPrint(appending(number, 2, graph, nodes_of(graph)), "graph.dot", 0));
    std::string text;
    std::getline(std::ifstream("graph.dot"), text, '}');
    CHECK(text.find("append") != text.npos && text.find("0 -> 1") != text.npos);
}
