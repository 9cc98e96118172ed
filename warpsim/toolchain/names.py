"""C++ names: demangling them, and finding the kernel that a user means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pycxxfilt

from warpsim.errors import SpecError

_LISTED = 20
_ANONYMOUS = "(anonymous namespace)::"
_STATIC = re.compile(r"__nv_static_(\d{1,4})_")  # with the length of what names the file
_ARITHMETIC = re.compile(r"((un)?signed|char|short|int|long|float|double|bool| )+")


@dataclass(frozen=True, slots=True)
class Signature:
    symbol: str
    name: str  # qualified, with any template arguments
    parameter_types: tuple[str, ...] | None  # None for an extern "C" function

    def __str__(self) -> str:
        types = self.parameter_types
        return self.name if types is None else f"{self.name}({', '.join(types)})"


def demangle(symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    try:
        return (pycxxfilt.itanium_demangle(symbol) or symbol).replace(_ANONYMOUS, "")
    except ValueError:
        return symbol


def as_written(symbol: str) -> str:
    """Demangled, and without the mark of its file that separate compilation puts on a static."""
    if mark := _STATIC.match(symbol):
        symbol = symbol[mark.end() + int(mark[1]) + 1 :] or symbol
    return demangle(symbol)


def signature_of(symbol: str) -> Signature:
    text = as_written(symbol)
    if text == symbol or not text.endswith(")"):
        return Signature(symbol, text, None)
    head, types = split_parameters(text)
    # A template's name follows its return type.
    return Signature(symbol, split_outside_brackets(head, " ")[-1], types)


def split_parameters(text: str) -> tuple[str, tuple[str, ...]]:
    """`f(int, float*)` as `f` and its two types."""
    depth = 0
    for index in reversed(range(len(text))):
        depth += (text[index] == ")") - (text[index] == "(")
        if depth == 0:
            types = split_outside_brackets(text[index + 1 : -1], ",")
            return text[:index], tuple(part.strip() for part in types if part.strip())
    return text, ()


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, start, round_depth, angle_depth = [], 0, 0, 0
    for index, character in enumerate(text):
        round_depth += (character in "([{") - (character in ")]}")
        if round_depth == 0:
            angle_depth = max(0, angle_depth + (character == "<") - (character == ">"))
            if character == separator and angle_depth == 0:
                parts.append(text[start:index])
                start = index + 1
    return [*parts, text[start:]]


def is_pointer(type_name: str | None, size_bytes: int) -> bool | None:
    if size_bytes != 8:
        return False
    if type_name is None:
        return None
    if re.search(r"[*&]( ?(const|volatile|restrict))*($|\))", type_name):
        return True
    # The mangled name leaves a type such as `Traits<T>::pointer` unresolved.
    return None if ">::" in type_name and not _ARITHMETIC.fullmatch(type_name) else False


def choose(
    kernels: Sequence[Signature], name: str | None, field: str, templates: Sequence[str] = ()
) -> Signature:
    """The kernel called `name`. `templates` are those that the source has but did not compile."""
    if not kernels and not templates:
        raise SpecError({field: ["It holds no kernel (no `__global__` function)."]})
    if name is None:
        if len(kernels) == 1 and not templates:
            return kernels[0]
        problem = f"There are several kernels, so name one of: {listing(kernels, templates)}."
    elif len(matches := matching(kernels, name)) == 1:
        return matches[0]
    elif matches:
        problem = f"`{name}` fits several kernels, so name one of: {listing(matches)}."
    else:
        problem = f"There is no kernel `{name}`. There are: {listing(kernels, templates)}."
    raise SpecError({"name": [problem]})


def matching(kernels: Sequence[Signature], name: str) -> list[Signature]:
    """An exact name wins over one that leaves out namespaces or template arguments."""
    wanted = _squeezed(name).removeprefix("::")
    spellings = {
        kernel: {kernel.symbol, _squeezed(kernel.name), _squeezed(str(kernel))}
        for kernel in kernels
    }
    if exact := [kernel for kernel in kernels if wanted in spellings[kernel]]:
        return exact
    return [
        kernel
        for kernel in kernels
        if any(
            f"::{spelling}".endswith(f"::{wanted}")
            for spelling in (*spellings[kernel], kernel.name.partition("<")[0])
        )
    ]


def listing(kernels: Sequence[Signature], templates: Sequence[str] = ()) -> str:
    """Overloads are shown with their parameters, which is how to name them."""
    names = [kernel.name for kernel in kernels]
    shown = [str(k) if names.count(k.name) > 1 else k.name for k in kernels]
    shown = sorted([*shown, *(f"{template}<...>" for template in templates)])
    rest = f" and {len(shown) - _LISTED} more" if len(shown) > _LISTED else ""
    return ", ".join(f"`{text[:300]}`" for text in shown[:_LISTED]) + rest


def _squeezed(name: str) -> str:
    """The same for `const float *` and the demangler's `float const*`."""
    name = re.sub(r"\bconst\s+((?:(?:un)?signed\s+|long\s+)*[\w:]+)", r"\1 const", name)
    return "".join(name.split())
