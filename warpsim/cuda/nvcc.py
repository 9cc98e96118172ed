"""The bundled nvcc, set up so that what it builds can be run, and the libraries to run it with."""

import contextlib
import hashlib
import importlib.util
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from warpsim.toolchain import targets, wheels

LIBRARIES = (
    "libwarpsim_program.so",
    "libcudart.so.13",
    "libcuda.so.1",
    "libcublas.so.13",
    "libcublasLt.so.13",
)
_TARGET = re.compile(r"--?(arch|gpu-architecture|gencode|generate-code|code|gpu-code)\b")
_RELOCATABLE = re.compile(
    r"--?(rdc|relocatable-device-code)(=true)?$|--?(dc|device-c|dlink|device-link)$"
)
_LINKED = ("-lcuda", "-lcublas", "-lcublasLt")
_NVCC_SETTINGS = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH")
_STATIC_RUNTIME = re.compile(r"(--?cudart[= ]static|-lcudart_static)$")


def library_folder() -> Path:
    headers = importlib.util.find_spec("warpsim.cuda._headers")
    assert headers
    assert headers.origin
    return Path(headers.origin).parent


def _link_folder(cache_dir: Path) -> Path:
    """Has the names that a linker looks for, which wheels cannot hold as they are links."""
    links = {
        **{name.rpartition(".")[0]: library_folder() / name for name in LIBRARIES[1:]},
        "libnvrtc.so": wheels.root() / wheels.NVRTC_LIBRARY,
    }
    folder = cache_dir / f"link-{hashlib.sha256(repr(links).encode()).hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, target in links.items():
        if not (folder / name).is_symlink():
            with contextlib.suppress(FileExistsError):
                (folder / name).symlink_to(target)
    return folder


def target_flags(sm: int) -> list[str]:
    suffix = targets.target_suffix(targets.current_name(sm))
    return [f"-gencode=arch=compute_{suffix},code=sm_{suffix}"]


def command_for(arguments: Sequence[str], sm: int, cache_dir: Path) -> list[str]:
    """`sm` stands for `native`, and for no target where nvcc's default would run nowhere else."""
    words = list(arguments)
    for at in reversed(range(1, len(words))):
        if words[at - 1].lstrip("-") in ("arch", "gpu-architecture", "cudart", "rdc"):
            words[at - 1 : at + 1] = [f"{words[at - 1]}={words[at]}"]
    words = [one for one in words if not _STATIC_RUNTIME.match(one)]
    words = [re.sub("=native$", f"=sm_{sm}", one) if _TARGET.match(one) else one for one in words]
    if any(map(_RELOCATABLE.match, words)) and not any(map(_TARGET.match, words)):
        words += target_flags(sm)
    if not any(one.lstrip("-").startswith("cudart=") for one in words):
        words.append("-cudart=shared")
    # Lines, for the faults of kernels and for the host's allocations.
    if not {"-G", "--device-debug", "-lineinfo", "--generate-line-info"} & set(words):
        words.append("-lineinfo")
    if not {"-g", "--debug"} & set(words):
        words.append("-Xcompiler=-g1")
    folders = Path(__file__).with_name("include"), *wheels.cutlass_folders()
    words += [f"-isystem={one}" for one in folders]
    words += [f"-L{_link_folder(cache_dir)}", f"-Xlinker=-rpath-link,{library_folder()}"]
    return [str(wheels.root() / "bin/nvcc"), *words]


class BuildError(Exception):
    """nvcc has said why."""


def build(
    source: Path, sm: int, cache_dir: Path, flags: Sequence[str], *, is_portable: bool
) -> Path:
    """The program, from the cache if neither the source nor anything that it includes has changed.

    One that `is_portable` also has PTX for every GPU, unless its source needs this one.
    """
    own = [] if any(map(_TARGET.match, flags)) else target_flags(sm)
    command = command_for([str(source.resolve()), "-O2", *flags, *own, *_LINKED], sm, cache_dir)
    versions = [*wheels.installed(), *(os.environ.get(one, "") for one in _NVCC_SETTINGS)]
    key = hashlib.sha256(repr([command, is_portable, versions, Path.cwd()]).encode()).hexdigest()
    folder = cache_dir / "programs" / key[:32]
    program, stamp = folder / source.stem, folder / "inputs.stamp"
    if program.exists() and stamp.exists() and _is_current(stamp.read_text()):
        return program
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        built, listed = Path(scratch, "program"), Path(scratch, "inputs")
        command += ["-o", str(built), "-MD", "-MF", str(listed), "-MT", "program"]
        oldest = f"-gencode=arch=compute_{targets.TARGETS[0]},code=compute_{targets.TARGETS[0]}"
        is_built = (
            is_portable and not subprocess.run([*command, oldest], capture_output=True).returncode
        )
        if not is_built and subprocess.run(command, stdout=2).returncode:
            raise BuildError
        inputs = shlex.split(listed.read_text().replace("\\\n", " ").partition(":")[2])
        built.replace(program)
        stamp.write_text("\n".join(map(_fingerprint, dict.fromkeys(inputs))))
    return program


def _fingerprint(name: str) -> str:
    status = Path(name).stat()
    return f"{status.st_mtime_ns} {status.st_size} {name}"


def _is_current(stamp: str) -> bool:
    try:
        return all(line == _fingerprint(line.split(" ", 2)[2]) for line in stamp.splitlines())
    except (OSError, IndexError):
        return False
