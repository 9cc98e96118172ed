"""The driver's contexts, which are all one here, and the calls that act on the whole GPU."""

from pathlib import Path

from warpsim.cuda.api.device import check_ordinal
from warpsim.cuda.api.streams import refuse_during_capture
from warpsim.cuda.calls import Caller, Ref, serves
from warpsim.cuda.causes import of_export_table
from warpsim.cuda.errors import CannotRunError, CudaError, require

_API_VERSION = 3020  # of a context
_FOUR_BYTE_BANKS = 1  # of cudaSharedMemConfig
_COMPILERS = ("libnvJitLink", "libnvrtc")  # they do without the driver's private tables


@serves("cuInit", survives_faults=True)
def _initialize(c: Caller, flags: int) -> None:
    require(flags == 0)


@serves("cudaProfilerStart cudaProfilerStop cuProfilerStart cuProfilerStop")
def _profile(c: Caller) -> None:
    """As with no profiler."""


@serves("cuLogsRegisterCallback cudaLogsRegisterCallback")
def _follow_log(c: Caller, function: int, data: int, out: Ref) -> None:
    """The log stays empty, as causes go to standard error."""
    out.set_if_given(1)


@serves("cuLogsUnregisterCallback cudaLogsUnregisterCallback", survives_faults=True)
def _leave_log(c: Caller) -> None:
    """Nothing was kept of it."""


@serves("cuGetExportTable cudaGetExportTable")
def _export_table(c: Caller) -> None:
    files = [Path(file) for file, _ in c.process.frames(c.callers)]
    if files and files[0].name.startswith(_COMPILERS):
        raise CudaError("NotSupported")
    raise CannotRunError(of_export_table(files, Path(f"/proc/{c.process.pid}/exe").resolve()))


@serves("warpsimUnsupported", survives_faults=True)
def _unsupported(c: Caller, name: Ref) -> None:
    raise c.context.unsupported(name.text())


@serves("warpsimAssume", survives_faults=True)
def _assume(c: Caller, code: Ref) -> None:
    c.context.assumed[code.text()] = None


@serves("cudaDeviceSynchronize cuCtxSynchronize")
def _synchronize(c: Caller) -> None:
    refuse_during_capture(*c.context.queue.streams)
    c.context.queue.wait_for_all()


@serves("cudaDeviceReset cuDevicePrimaryCtxReset", survives_faults=True)
def _reset(c: Caller) -> None:
    c.context.reset(c.process)


@serves("cudaSetDeviceFlags cuCtxSetFlags")
def _set_flags(c: Caller, flags: int) -> None:
    c.context.settings_of_program["flags"] = flags


@serves("cuDevicePrimaryCtxSetFlags")
def _set_primary_flags(c: Caller, ordinal: int, flags: int) -> None:
    check_ordinal(c, ordinal)
    _set_flags(c, flags)


@serves("cudaGetDeviceFlags cuCtxGetFlags")
def _get_flags(c: Caller, out: Ref) -> None:
    out.set(c.context.settings_of_program.get("flags", 0))


@serves("cudaDeviceSetCacheConfig cuCtxSetCacheConfig")
def _set_cache_preference(c: Caller, preference: int) -> None:
    require(0 <= preference <= 3)
    c.context.settings_of_program["cache"] = preference


@serves("cudaDeviceGetCacheConfig cuCtxGetCacheConfig")
def _get_cache_preference(c: Caller, out: Ref) -> None:
    out.set(c.context.settings_of_program.get("cache", 0))


@serves("cudaDeviceSetSharedMemConfig cudaFuncSetSharedMemConfig cudaCtxResetPersistingL2Cache")
@serves("cuCtxSetSharedMemConfig cuFuncSetSharedMemConfig cuCtxResetPersistingL2Cache")
def _no_effect(c: Caller) -> None:
    """Nor has it on a GPU whose banks have one width, and that sets no L2 aside."""


@serves("cudaDeviceGetSharedMemConfig cuCtxGetSharedMemConfig")
def _bank_width(c: Caller, out: Ref) -> None:
    out.set(_FOUR_BYTE_BANKS)


@serves("cuDevicePrimaryCtxRetain")
def _retain(c: Caller, out: Ref, ordinal: int) -> None:
    check_ordinal(c, ordinal)
    out.set(c.context.handle_of(c.context))


@serves("cuDevicePrimaryCtxRelease", survives_faults=True)
def _release(c: Caller, ordinal: int) -> None:
    check_ordinal(c, ordinal)
    c.context.queue.wait_for_all()


@serves("cuDevicePrimaryCtxGetState", survives_faults=True)
def _state(c: Caller, ordinal: int, flags: Ref, is_active: Ref) -> None:
    check_ordinal(c, ordinal)
    _get_flags(c, flags)
    is_active.set(1)


@serves("cuCtxCreate")
def _create(c: Caller, out: Ref, parameters: int, flags: int, ordinal: int) -> None:
    check_ordinal(c, ordinal)
    c.driver_contexts.append(c.context.handle_of(c.context))
    out.set(c.driver_contexts[-1])


@serves("cuCtxDestroy cuCtxDetach", survives_faults=True)
def _destroy(c: Caller) -> None:
    c.context.queue.wait_for_all()
    del c.driver_contexts[-1:]


@serves("cuCtxPushCurrent", survives_faults=True)
def _push(c: Caller, handle: int) -> None:
    c.driver_contexts.append(handle)


@serves("cuCtxPopCurrent", survives_faults=True)
def _pop(c: Caller, out: Ref) -> None:
    out.set_if_given(c.driver_contexts.pop() if c.driver_contexts else 0)


@serves("cuCtxSetCurrent", survives_faults=True)
def _set_current(c: Caller, handle: int) -> None:
    c.driver_contexts[-1:] = [handle] if handle else []


@serves("cuCtxGetCurrent", survives_faults=True)
def _get_current(c: Caller, out: Ref) -> None:
    """The runtime makes the primary context current once a program uses the GPU through it."""
    is_in_use = c.context.memory.generation > 0
    out.set(
        c.driver_contexts[-1] if c.driver_contexts else is_in_use * c.context.handle_of(c.context)
    )


@serves("cuStreamGetCtx")
def _context_of_stream(c: Caller, stream: int, out: Ref) -> None:
    out.set(c.context.handle_of(c.context))


@serves("cuCtxGetApiVersion")
def _api_version(c: Caller, handle: int, out: Ref) -> None:
    out.set(_API_VERSION)


@serves("cuCtxGetId")
def _identifier(c: Caller, handle: int, out: Ref) -> None:
    out.set(1)
