"""CUDA arrays. Here they are rows with no gaps, in device memory of their own."""

from dataclasses import dataclass, replace

from warpsim.cuda.api.memory import allocate, free
from warpsim.cuda.calls import Caller, Ref, Struct, names_of, serves
from warpsim.cuda.errors import require
from warpsim.spec import TYPES

_LAYERED, _CUBEMAP = 1, 4
_KINDS = ("int", "uint", "float")  # as cudaChannelFormatKind has them
_DRIVER_TYPES = {
    **{f"SIGNED_INT{bits}": f"int{bits}" for bits in (8, 16, 32)},
    **{f"UNSIGNED_INT{bits}": f"uint{bits}" for bits in (8, 16, 32)},
    "HALF": "float16",
    "FLOAT": "float32",
}
# The type of a channel, and their number.
Format = tuple[str, int]


@dataclass(frozen=True, eq=False)
class Array:
    """Or a mipmap of them."""

    format: Format
    extent: tuple[int, int, int]  # as it was given: an axis that it lacks is 0
    flags: int
    levels: int = 1
    address: int = 0

    @property
    def is_layered(self) -> bool:
        return bool(self.flags & (_LAYERED | _CUBEMAP))

    @property
    def texel_bytes(self) -> int:
        return TYPES[self.format[0]].size_bytes * self.format[1]

    @property
    def row_bytes(self) -> int:
        return self.extent[0] * self.texel_bytes

    @property
    def rows(self) -> int:
        return max(1, self.extent[1])

    @property
    def slices(self) -> int:
        """Or layers."""
        return max(1, self.extent[2])

    @property
    def size_bytes(self) -> int:
        """Of its first level."""
        return self.row_bytes * self.rows * self.slices

    def level(self, number: int) -> "Array":
        x, y, z = (side and max(1, side >> number) for side in self.extent)
        skipped = sum(self.level(one).size_bytes for one in range(number))
        extent = x, y, self.extent[2] if self.is_layered else z
        return replace(self, extent=extent, levels=1, address=self.address + skipped)


def format_of(c: Caller, given: Struct) -> Format:
    """From a cudaChannelFormatDesc."""
    if given.f >= len(_KINDS):
        kind = names_of("enum cudaChannelFormatKind", "").get(given.f)
        raise c.context.unsupported(f"A texture of {kind}")
    sizes = [one for one in (given.x, given.y, given.z, given.w) if one]
    name = f"{_KINDS[given.f]}{given.x}"
    is_valid = name in _DRIVER_TYPES.values() and len(set(sizes)) == 1 and len(sizes) != 3
    require(is_valid, "InvalidChannelDescriptor")
    return name, len(sizes)


def driver_format(c: Caller, number: int, channels: int) -> Format:
    if (name := names_of("CUarray_format", "CU_AD_FORMAT_").get(number, "")) not in _DRIVER_TYPES:
        raise c.context.unsupported(f"A texture of CU_AD_FORMAT_{name}")
    require(channels in (1, 2, 4))
    return _DRIVER_TYPES[name], channels


def _create(c: Caller, out: Ref, array: Array) -> None:
    require(array.extent[0])
    levels = min(max(1, array.levels), max(array.extent[: 3 - array.is_layered]).bit_length())
    size_bytes = sum(array.level(one).size_bytes for one in range(levels))
    address = allocate(c, "device", size_bytes).address
    out.set(c.context.handle_of(replace(array, levels=levels, address=address)))


@serves("cudaMallocArray")
def _create_plane(c: Caller, out: Ref, given: Ref, width: int, height: int, flags: int) -> None:
    _create(c, out, Array(format_of(c, given.get()), (width, height, 0), flags))


@serves("cudaMalloc3DArray")
def _create_volume(c: Caller, out: Ref, given: Ref, extent: Struct, flags: int) -> None:
    _create_mipmap(c, out, given, extent, 1, flags)


@serves("cudaMallocMipmappedArray")
def _create_mipmap(
    c: Caller, out: Ref, given: Ref, extent: Struct, levels: int, flags: int
) -> None:
    sides = extent.width, extent.height, extent.depth
    _create(c, out, Array(format_of(c, given.get()), sides, flags, levels))


@serves("cuArrayCreate cuArray3DCreate cuMipmappedArrayCreate")
def _create_by_driver(c: Caller, out: Ref, description: Ref, levels: int = 1) -> None:
    given = description.get()
    sides = given.Width, given.Height, getattr(given, "Depth", 0)
    texel = driver_format(c, given.Format, given.NumChannels)
    _create(c, out, Array(texel, sides, getattr(given, "Flags", 0), levels))


@serves("cudaGetMipmappedArrayLevel cuMipmappedArrayGetLevel")
def _level(c: Caller, out: Ref, handle: int, number: int) -> None:
    require(number < (array := c.context.find(handle, Array)).levels)
    out.set(c.context.handle_of(array.level(number)))


@serves("cudaFreeArray cudaFreeMipmappedArray cuArrayDestroy cuMipmappedArrayDestroy")
def _free(c: Caller, handle: int) -> None:
    if handle:
        free(c, c.context.destroy(handle, Array).address, "device")


@serves("cudaGetChannelDesc")
def _describe_channels(c: Caller, out: Ref, handle: int) -> None:
    name, channels = c.context.find(handle, Array).format
    sizes = [8 * TYPES[name].size_bytes * (one < channels) for one in range(4)]
    out.set_if_given([*sizes, _KINDS.index(name.rstrip("0123456789"))])


@serves("cudaArrayGetInfo")
def _describe(c: Caller, channels: Ref, extent: Ref, flags: Ref, handle: int) -> None:
    _describe_channels(c, channels, handle)
    extent.set_if_given(c.context.find(handle, Array).extent)
    flags.set_if_given(c.context.find(handle, Array).flags)


@serves("cuArrayGetDescriptor cuArray3DGetDescriptor")
def _describe_by_driver(c: Caller, out: Ref, handle: int) -> None:
    array = c.context.find(handle, Array)
    formats = names_of("CUarray_format", "CU_AD_FORMAT_").items()
    number = next(n for n, name in formats if _DRIVER_TYPES.get(name) == array.format[0])
    texel = number, array.format[1]
    out.set([*array.extent, *texel, array.flags] if "3D" in c.name else [*array.extent[:2], *texel])
