"""Where NVIDIA's wheels keep the tools."""

import functools
import importlib.util
import os
from pathlib import Path

from warpsim.errors import WarpsimError

NVRTC_LIBRARY = "lib/libnvrtc.so.13"
# Relative to root(), which is the tools' working folder, so that no log or cubin names the host.
INCLUDE_FOLDERS = ("include", "include/cccl")
_WHEELS = ("cuda_*", "curand-*", "cutlass-*")


@functools.cache
def root() -> Path:
    package = importlib.util.find_spec("nvidia")
    for folder in (package and package.submodule_search_locations) or ():
        if (Path(folder) / "cu13" / NVRTC_LIBRARY).exists():
            return Path(folder) / "cu13"
    raise WarpsimError("NVIDIA's compiler is missing: install the wheel nvidia-cuda-nvrtc 13.")


def cutlass_folders() -> list[Path]:
    """Its headers' and then its utilities', if its wheel is installed beside the others."""
    source = root().parents[1] / "cutlass_library/source"
    return [one for one in (source / "include", source / "tools/util/include") if one.is_dir()]


def include_folders() -> tuple[str, ...]:
    return (*INCLUDE_FOLDERS, *(os.path.relpath(one, root()) for one in cutlass_folders()[:1]))


def installed() -> list[str]:
    """The name and version of each of NVIDIA's wheels that has a tool or headers."""
    found = (root().parents[1].glob(f"nvidia_{name}.dist-info") for name in _WHEELS)
    return sorted(path.stem for paths in found for path in paths)
