"""Streams, events, callbacks and capture."""

from collections.abc import Sequence

from warpsim.cuda.api.device import GREATEST_PRIORITY, LEAST_PRIORITY
from warpsim.cuda.calls import Caller, Ref, serves
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.graphs import EventUse, Graph, Node
from warpsim.cuda.operations import HostCall
from warpsim.cuda.streams import Capture, Event, Stream, merged

_NON_BLOCKING, _DISABLE_TIMING, _EXTERNAL, _SET_DEPENDENCIES = 1, 2, 1, 1
# By the number of a launch attribute: the priority, and how the host waits.
_PRIORITY_ATTRIBUTE, _WAITING_ATTRIBUTE = 8, 3


def refuse_during_capture(*streams: Stream) -> None:
    for stream in streams:
        if stream.capture:
            stream.capture.is_invalidated = True
            raise CudaError("StreamCaptureUnsupported")


@serves("cudaStreamCreate cudaStreamCreateWithFlags cudaStreamCreateWithPriority")
@serves("cuStreamCreate cuStreamCreateWithPriority")
def _create_stream(c: Caller, out: Ref, flags: int = 0, priority: int = 0) -> None:
    require(flags <= _NON_BLOCKING)
    priority = max(GREATEST_PRIORITY, min(priority, LEAST_PRIORITY))
    stream = c.context.queue.new_stream(is_blocking=not flags, priority=priority)
    out.set(c.context.handle_of(stream))


@serves("cudaStreamDestroy cuStreamDestroy")
def _destroy_stream(c: Caller, handle: int) -> None:
    c.context.destroy(handle, Stream).is_destroyed = True


@serves("cudaStreamSynchronize cuStreamSynchronize")
def _synchronize_stream(c: Caller, handle: int) -> None:
    refuse_during_capture(stream := c.context.stream(c, handle))
    c.context.queue.wait(c.context.queue.frontier_of(stream))


@serves("cudaStreamQuery cuStreamQuery")
def _query_stream(c: Caller, handle: int) -> None:
    refuse_during_capture(stream := c.context.stream(c, handle))
    c.context.queue.poll(stream.frontier if stream.number else c.context.queue.frontier_of(stream))


@serves("cudaStreamGetFlags cuStreamGetFlags")
def _flags(c: Caller, handle: int, out: Ref) -> None:
    out.set(not c.context.stream(c, handle).is_blocking)


@serves("cudaStreamGetPriority cuStreamGetPriority")
def _priority(c: Caller, handle: int, out: Ref) -> None:
    out.set(c.context.stream(c, handle).priority)


@serves("cudaStreamGetId cuStreamGetId")
def _identifier(c: Caller, handle: int, out: Ref) -> None:
    out.set(c.context.stream(c, handle).number + 1)


@serves("cudaStreamGetDevice cuStreamGetDevice")
def _device(c: Caller, handle: int, out: Ref) -> None:
    c.context.stream(c, handle)
    out.set(0)


@serves("cudaStreamSetAttribute cuStreamSetAttribute")
def _set_attribute(c: Caller, handle: int, attribute: int, value: Ref) -> None:
    stream = c.context.stream(c, handle)
    if attribute == _PRIORITY_ATTRIBUTE:
        stream.priority = max(GREATEST_PRIORITY, min(value.get().priority, LEAST_PRIORITY))
    elif attribute == _WAITING_ATTRIBUTE:
        stream.waiting_policy = value.get().syncPolicy
    else:
        raise c.context.unsupported(f"{c.name} with attribute {attribute}")


@serves("cudaStreamGetAttribute cuStreamGetAttribute")
def _get_attribute(c: Caller, handle: int, attribute: int, out: Ref) -> None:
    stream = c.context.stream(c, handle)
    if attribute == _PRIORITY_ATTRIBUTE:
        out.set({"priority": stream.priority})
    elif attribute == _WAITING_ATTRIBUTE:
        out.set({"syncPolicy": stream.waiting_policy})
    else:
        raise c.context.unsupported(f"{c.name} with attribute {attribute}")


@serves("cudaStreamCopyAttributes cuStreamCopyAttributes")
def _copy_attributes(c: Caller, to: int, of: int) -> None:
    target, source = c.context.stream(c, to), c.context.stream(c, of)
    target.priority, target.waiting_policy = source.priority, source.waiting_policy


@serves("cudaEventCreate cudaEventCreateWithFlags cuEventCreate")
def _create_event(c: Caller, out: Ref, flags: int = 0) -> None:
    out.set(c.context.handle_of(Event(has_timing=not flags & _DISABLE_TIMING)))


@serves("cudaEventDestroy cuEventDestroy")
def _destroy_event(c: Caller, handle: int) -> None:
    c.context.destroy(handle, Event)


@serves("cudaEventRecord cudaEventRecordWithFlags cuEventRecord cuEventRecordWithFlags")
def _record(c: Caller, event_handle: int, handle: int, flags: int = 0) -> None:
    event, stream = c.context.find(event_handle, Event), c.context.stream(c, handle)
    if stream.capture and flags & _EXTERNAL:
        return c.context.queue.capture(stream, "EventRecord", EventUse(event, is_record=True))
    c.context.queue.record(event, stream)


@serves("cudaStreamWaitEvent cuStreamWaitEvent")
def _wait_for_event(c: Caller, handle: int, event_handle: int, flags: int) -> None:
    event, stream = c.context.find(event_handle, Event), c.context.stream(c, handle)
    if stream.capture and flags & _EXTERNAL:
        c.context.queue.capture(stream, "WaitEvent", EventUse(event, is_record=False))
    elif event.captured and event.captured[0].streams:
        capture, nodes = event.captured
        require(stream.number, "StreamCaptureImplicit")
        require(stream.capture in (None, capture), "StreamCaptureMerge")
        if not stream.capture:
            stream.capture = capture
            capture.streams.append(stream)
        stream.captured_after = tuple(dict.fromkeys((*stream.captured_after, *nodes)))
    else:
        require(not stream.capture or event.issue_us is None, "StreamCaptureIsolation")
        stream.frontier = merged(stream.frontier, event.frontier)


def _recorded(c: Caller, handle: int) -> Event:
    event = c.context.find(handle, Event)
    require(not (event.captured and event.captured[0].streams), "CapturedEvent")
    return event


@serves("cudaEventSynchronize cuEventSynchronize")
def _synchronize_event(c: Caller, handle: int) -> None:
    c.context.queue.wait(_recorded(c, handle).frontier)


@serves("cudaEventQuery cuEventQuery")
def _query_event(c: Caller, handle: int) -> None:
    c.context.queue.poll(_recorded(c, handle).frontier)


@serves("cudaEventElapsedTime cuEventElapsedTime")
def _elapsed(c: Caller, out: Ref, start_handle: int, end_handle: int) -> None:
    queue, times_us = c.context.queue, []
    for event in (_recorded(c, start_handle), _recorded(c, end_handle)):
        if event.issue_us is None or not event.has_timing:
            raise CudaError("InvalidResourceHandle")
        queue.poll(event.frontier)
        times_us.append(max(event.issue_us, queue.time_of(event.frontier)))
    out.set((times_us[1] - times_us[0]) / 1000)


def host_call(c: Caller, function: int, data: int, stream: int | None = None) -> HostCall:
    require(function)
    c.process.has_callbacks = True
    return HostCall(c.process, function, data, stream)


@serves("cudaLaunchHostFunc cuLaunchHostFunc")
def _launch_host_function(c: Caller, handle: int, function: int, data: int) -> None:
    c.context.queue.submit(host_call(c, function, data), c.context.stream(c, handle))


@serves("cudaStreamAddCallback cuStreamAddCallback")
def _add_callback(c: Caller, handle: int, function: int, data: int) -> None:
    refuse_during_capture(stream := c.context.stream(c, handle))
    c.context.queue.submit(host_call(c, function, data, handle), stream)


def _begin(stream: Stream, graph: Graph, after: tuple[Node, ...]) -> None:
    require(stream.number, "StreamCaptureUnsupported")
    require(not stream.capture, "IllegalState")
    stream.capture, stream.captured_after = Capture(graph, stream, [stream]), after


@serves("cudaStreamBeginCapture cuStreamBeginCapture")
def _begin_capture(c: Caller, handle: int) -> None:
    _begin(c.context.stream(c, handle), Graph(), ())


def nodes_of(c: Caller, graph: Graph, handles: Ref, count: int) -> tuple[Node, ...]:
    nodes = tuple(c.context.find(one, Node, "InvalidValue") for one in handles.array(count))
    require(all(one.graph is graph for one in nodes))
    return nodes


def listed_handles(c: Caller, things: Sequence[object]) -> int:
    """The address of an array of their handles, in memory that the program can read."""
    data = b"".join(c.context.handle_of(one).to_bytes(8, "little") for one in things)
    address = c.context.memory.allocate("pinned", len(data) + 8, c.process).address
    c.process.write(address, data)
    return address


@serves("cudaStreamBeginCaptureToGraph cuStreamBeginCaptureToGraph")
def _capture_to_graph(
    c: Caller, handle: int, graph: int, after: Ref, edges: int, count: int
) -> None:
    found = c.context.find(graph, Graph, "InvalidValue")
    _begin(c.context.stream(c, handle), found, nodes_of(c, found, after, count))


@serves("cudaStreamEndCapture cuStreamEndCapture")
def _end_capture(c: Caller, handle: int, out: Ref) -> None:
    stream = c.context.stream(c, handle)
    if not (capture := stream.capture):
        raise CudaError("IllegalState")
    require(capture.origin is stream, "StreamCaptureUnmatched")
    joined, pending = set[Node](), list(stream.captured_after)
    while pending:
        if (node := pending.pop()) not in joined:
            joined.add(node)
            pending += node.after
    is_joined = all(joined.issuperset(one.captured_after) for one in capture.streams)
    while capture.streams:
        member = capture.streams.pop()
        member.capture, member.captured_after = None, ()
    is_sound = is_joined and not capture.is_invalidated
    out.set_if_given(c.context.handle_of(capture.graph) if is_sound else 0)
    require(not capture.is_invalidated, "StreamCaptureInvalidated")
    require(is_joined, "StreamCaptureUnjoined")


@serves("cudaStreamIsCapturing cuStreamIsCapturing")
def _is_capturing(c: Caller, handle: int, out: Ref) -> None:
    capture = c.context.stream(c, handle).capture
    out.set(1 + capture.is_invalidated if capture else 0)


@serves("cudaStreamGetCaptureInfo cuStreamGetCaptureInfo")
def _capture_info(
    c: Caller, handle: int, status: Ref, number: Ref, graph: Ref, after: Ref, edges: Ref, count: Ref
) -> None:
    _is_capturing(c, handle, status)
    if not (stream := c.context.stream(c, handle)).capture:
        return
    number.set_if_given(c.context.handle_of(stream.capture))
    graph.set_if_given(c.context.handle_of(stream.capture.graph))
    count.set_if_given(len(stream.captured_after))
    edges.set_if_given(0)
    if after:
        after.set(listed_handles(c, stream.captured_after))


@serves("cudaStreamUpdateCaptureDependencies cuStreamUpdateCaptureDependencies")
def _update_dependencies(
    c: Caller, handle: int, after: Ref, edges: int, count: int, flags: int
) -> None:
    if not (stream := c.context.stream(c, handle)).capture:
        raise CudaError("IllegalState")
    kept = () if flags & _SET_DEPENDENCIES else stream.captured_after
    stream.captured_after = (*kept, *nodes_of(c, stream.capture.graph, after, count))


@serves("cudaThreadExchangeStreamCaptureMode cuThreadExchangeStreamCaptureMode")
def _exchange_capture_mode(c: Caller, mode: Ref) -> None:
    """The mode only decides which unsafe calls are refused, and none are here."""
    before, c.capture_mode = c.capture_mode, mode.get()
    mode.set(before)
