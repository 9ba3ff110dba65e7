"""Derives the C++ overloads of a template's exported routines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from generator.exports import Export, in_c_types
from generator.names import has_precision, without_precision
from generator.precisions import Target

_CXX_TYPES = {
    "magmaFloatComplex": "std::complex<float>",
    "magmaDoubleComplex": "std::complex<double>",
}
_COMPLEX_TYPE = re.compile(rf"\b(?:{'|'.join(_CXX_TYPES)})\b")
_PARAMETER = re.compile(r"(?P<type>[\w\s*]*[\s*])(?P<name>\w+)(?P<extents>(?:\[\w*\])*)")
_QUALIFIERS = {"const", "struct", "enum"}

# The keywords, and what else a function in tephra.hpp cannot be called.
_RESERVED = re.compile(
    r"align(as|of)|and|api|asm|assert|auto|bit(and|or)|bool|break|case|catch|char|class|compl"
    r"|concept|const(eval|expr|init)?|continue|decltype|default|delete|detail|do|double|else|enum"
    r"|explicit|export|extern|false|float|for|friend|goto|if|inline|int|long|mutable|namespace|new"
    r"|not|operator|or|private|protected|public|register|requires|return|short|signed|sizeof|static"
    r"|std|struct|switch|template|this|throw|true|try|type(def|id|name)|union|unsigned|using"
    r"|virtual|void|volatile|while|xor"
)

# What TEPHRA_CALLER supplies to a routine whose name ends in _internal.
_CALLER = ["func", "file", "line"]


@dataclass(frozen=True)
class _Parameter:
    declaration: str
    name: str

    @property
    def kind(self) -> str:
        """Its type, but for what is const."""
        return re.sub(rf"\bconst\b|\b{self.name}\b|\s", "", self.declaration)


def overloads(
    exports: Sequence[Export], as_written: Sequence[str], target: Target, c_header: str
) -> str:
    """`as_written` has each routine's name in the template.

    Of twins such as magma_zgemm and magmablas_zgemm, the first is taken.
    """
    definitions: dict[tuple[str, ...], str] = {}
    for export, written in zip(exports, as_written, strict=True):
        for signature, definition in _definitions(export, written, target):
            definitions.setdefault(signature, definition)
    opening = f'#include "{c_header}"\n#include "tephra-call.hpp"\n\nTEPHRA_BEGIN_NAMESPACE'
    return "\n\n".join([opening, *definitions.values(), "TEPHRA_END_NAMESPACE"])


def cxx_names(export: Export, written: str, target: Target) -> list[str]:
    if target.high is None:
        return []
    return [signature[0] for signature, _ in _definitions(export, written, target)]


def _definitions(
    export: Export, written: str, target: Target
) -> Iterator[tuple[tuple[str, ...], str]]:
    assert target.high
    head = " ".join(in_c_types(export.head, target).split())
    result, rest = re.split(rf"\b{export.name}\b", head, maxsplit=1)
    parameters = _parameters(rest.strip()[1:-1])
    if parameters is None or ("*" in result and _COMPLEX_TYPE.search(result)):
        return

    arguments = [
        f"detail::to_c({p.name})" if _COMPLEX_TYPE.search(p.declaration) else p.name
        for p in parameters
    ]
    has_caller = written.endswith("_internal") and [p.name for p in parameters[-3:]] == _CALLER
    if has_caller:
        parameters, arguments = parameters[:-3], [*arguments[:-3], "nullptr", "nullptr", "0"]
    call = f"detail::checked([&] {{ return ::{export.name}({', '.join(arguments)}); }})"
    if _COMPLEX_TYPE.search(result):
        call = f"detail::from_c({call})"

    # With no scalar among its arguments, the caller names the precision: get_potrf_nb<double>(n).
    scalar = target.high.scalar_type
    listed = ", ".join(p.declaration for p in parameters)
    needs_telling = has_precision(written, target) and not _takes_a_scalar(export)
    template = (
        f"template <class Scalar, detail::If<Scalar, {scalar}> = 0>\n" if needs_telling else ""
    )

    for name in without_precision(written, target):
        name = name.removesuffix("_internal") if has_caller else name
        name += "_" if _RESERVED.fullmatch(name) else ""
        text = f"{template}inline {result}{name}({listed}) {{\n    return {call};\n}}"
        yield (name, *(p.kind for p in parameters)), "\n".join([*export.doc, _in_cxx_types(text)])


def _takes_a_scalar(export: Export) -> bool:
    """A Real does not count, since d and z share it."""
    words = [token.text for token in export.head]
    return "Scalar" in words[words.index("(") :]


def _parameters(text: str) -> list[_Parameter] | None:
    """None if one has no name, or is more than words, stars and extents: C's form must do then."""
    if text.strip() in ("", "void"):
        return []
    parameters = []
    for declaration in map(str.strip, text.split(",")):
        match = _PARAMETER.fullmatch(declaration)
        if (
            not match
            or _RESERVED.fullmatch(match["name"])
            or set(match["type"].split()) <= _QUALIFIERS
        ):
            return None
        is_awkward = match["extents"].count("[") > 1 or "volatile" in match["type"]
        if is_awkward and _COMPLEX_TYPE.search(declaration):
            return None
        parameters.append(_Parameter(declaration, match["name"]))
    return parameters


def _in_cxx_types(text: str) -> str:
    return _COMPLEX_TYPE.sub(lambda match: _CXX_TYPES[match[0]], text)
