"""Texture objects and surface objects."""

from typing import Any

from warpsim.cuda.api.arrays import Array, Format, driver_format, format_of
from warpsim.cuda.calls import Caller, Ref, Struct, number_of, serves
from warpsim.cuda.errors import require
from warpsim.kernels.textures import texture_table
from warpsim.spec import TYPES
from warpsim.spec.arguments import JobTexture

# As cudaResourceType, cudaTextureAddressMode and cudaTextureFilterMode have them.
_ARRAY, _MIPMAP, _LINEAR, _PITCHED = range(4)
_ADDRESSING, _FILTERS = ("wrap", "clamp", "mirror", "border"), ("point", "linear")
_READ_AS_INTEGER, _NORMALIZED_COORDINATES, _SRGB = 1, 2, 16  # the driver's flags
_MOST_LEVEL = 32


def _memory(c: Caller, resource: Struct) -> dict[str, Any]:
    """The fields of a texture that say where its texels are."""
    require(0 <= resource.resType <= _PITCHED)
    if resource.resType in (_ARRAY, _MIPMAP):
        handle = resource.res.array.hArray if c.is_driver else resource.res.array.array
        array = c.context.find(number_of(handle), Array)
        shape = array.extent[0], array.rows, 1 if array.is_layered else array.slices
        size_bytes = sum(array.level(one).size_bytes for one in range(array.levels))
        layers = array.slices if array.is_layered else 1
        layout = {"shape": shape, "layers": layers, "levels": array.levels}
        return layout | _texels(array.format, array.address, size_bytes)
    given = resource.res.linear if resource.resType == _LINEAR else resource.res.pitch2D
    texel = (
        driver_format(c, given.format, given.numChannels)
        if c.is_driver
        else format_of(c, given.desc)
    )
    address = number_of(given.devPtr)
    require(c.context.memory.block_at(address))
    if resource.resType == _LINEAR:
        width = given.sizeInBytes // TYPES[texel[0]].size_bytes // texel[1]
        require(0 < width < 2**31)
        return {"shape": (width,)} | _texels(texel, address, given.sizeInBytes)
    require(0 < given.width < 2**31 and 0 < given.height < 2**31)
    layout = {"shape": (given.width, given.height), "pitch_bytes": given.pitchInBytes}
    return layout | _texels(texel, address, given.pitchInBytes * given.height)


def _texels(texel: Format, address: int, size_bytes: int) -> dict[str, Any]:
    count = size_bytes // TYPES[texel[0]].size_bytes
    return {"type": texel[0], "channels": texel[1], "address": address, "count": count}


def _sampling(c: Caller, given: Struct, type_name: str) -> dict[str, Any]:
    if given.flags & _SRGB if c.is_driver else given.sRGB:
        raise c.context.unsupported("A texture in sRGB")
    normalizes = not given.flags & _READ_AS_INTEGER if c.is_driver else given.readMode == 1
    is_float = TYPES[type_name].is_float
    is_narrow = not is_float and TYPES[type_name].size_bytes < 4
    require(c.is_driver or is_narrow or not normalizes or is_float, "InvalidNormSetting")
    require(not given.filterMode or is_float or (normalizes and is_narrow), "InvalidFilterSetting")

    def level(value: float, least: float = 0) -> float:
        return max(least, min(value, _MOST_LEVEL))

    return {
        "addressing": tuple(_ADDRESSING[mode % 4] for mode in given.addressMode),
        "filter": _FILTERS[given.filterMode % 2],
        "level_filter": _FILTERS[given.mipmapFilterMode % 2],
        "level_bias": level(given.mipmapLevelBias, -_MOST_LEVEL),
        "least_level": level(given.minMipmapLevelClamp),
        "most_level": level(given.maxMipmapLevelClamp),
        "normalized_coordinates": bool(
            given.flags & _NORMALIZED_COORDINATES if c.is_driver else given.normalizedCoords
        ),
        "normalized_values": normalizes and is_narrow,
        "border": tuple(given.borderColor),
    }


def _add(c: Caller, out: Ref, fields: dict[str, Any], *described_by: Struct) -> None:
    settings, textures = c.context.settings_of_program, c.context.executor.textures
    handle = settings["textures"] = settings.get("textures", 0) + 1
    textures.specs[handle] = texture = JobTexture(handle=handle, **fields)
    textures.tables += (texture_table(texture, handle, texture.address),)
    textures.descriptions[handle] = described_by
    out.set(handle)


@serves("cudaCreateTextureObject cuTexObjectCreate")
def _create_texture(c: Caller, out: Ref, resource: Ref, sampling: Ref, view: int) -> None:
    if view:
        raise c.context.unsupported("A resource view of a texture")
    fields = _memory(c, given := resource.get())
    fields |= _sampling(c, wishes := sampling.get(), fields["type"])
    fields |= {"filter": "point"} if given.resType == _LINEAR else {}
    _add(c, out, fields, given, wishes)


@serves("cudaCreateSurfaceObject cuSurfObjectCreate")
def _create_surface(c: Caller, out: Ref, resource: Ref) -> None:
    require((given := resource.get()).resType == _ARRAY)
    _add(c, out, _memory(c, given), given)


@serves("cudaGetTextureObjectResourceDesc cudaGetTextureObjectTextureDesc")
@serves("cudaGetSurfaceObjectResourceDesc cuSurfObjectGetResourceDesc")
@serves("cuTexObjectGetResourceDesc cuTexObjectGetTextureDesc")
def _describe(c: Caller, out: Ref, handle: int) -> None:
    require(given := c.context.executor.textures.descriptions.get(handle, ()))
    require(len(given) > 1 or "TextureDesc" not in c.name)
    if not (found := list(filter(out.can_hold, given))):
        raise c.context.unsupported(f"{c.name} for an object that the other interface has made")
    out.set(*found)


@serves("cudaDestroyTextureObject cudaDestroySurfaceObject cuTexObjectDestroy cuSurfObjectDestroy")
def _destroy(c: Caller, handle: int) -> None:
    textures = c.context.executor.textures
    require(not handle or handle in textures.specs)
    c.context.queue.flush()
    textures.specs.pop(handle, None)
    textures.descriptions.pop(handle, None)
    textures.tables = tuple(one for one in textures.tables if one.handle != handle)
