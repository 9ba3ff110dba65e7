"""The files that one template yields."""

import json
from collections import defaultdict
from collections.abc import Sequence

from generator import exports
from generator.lexer import has_code, tokenize
from generator.precisions import Target
from generator.rename import rename_lines
from generator.source import Line, Location
from generator.template import HOST, Template


def public_header_name(family: str) -> str:
    return f"tephra_{family}.h"


def family_files(template: Template, built: Sequence[str]) -> dict[str, str]:
    """The name and text of each file, for the built precisions.

    A source file holds one precision. A header holds all of them, and no #line directives, so that
    an edit elsewhere in the template does not rebuild the files that include it.
    """
    family = template.family
    public = public_header_name(family)
    sources: dict[str, str] = {}
    headers: dict[str, list[str]] = defaultdict(list)

    for target in (target for target in template.targets if target.is_built(built)):
        stem = f"{family}_{target.name}" if target.name else family
        for section, original in template.expand(target).items():
            if not has_code(original):
                continue
            lines = rename_lines(original, target)
            if section == HOST:
                prototypes = list(exports.prototypes(lines, target))
                include = f'#include "{public}"\n' if prototypes else ""
                sources[f"{stem}.cpp"] = include + _with_line_directives(lines)
                if prototypes:
                    headers[public].append(_with_c_linkage(prototypes))
            elif section.kind == "kernels":
                sources[f"{stem}_{section.name}.cu"] = _with_line_directives(lines)
            elif section.kind == "interface":
                headers[f"{family}.hpp"].append("\n".join(line.text for line in lines))
            else:
                name = f"{section.name}.h" if section.name else public
                headers[name].append(_as_c(lines, target))

    banner = f"/* Generated from {template.path.name}. Edit that file, not this one. */\n"
    files = sources | {name: guarded_header(name, parts) for name, parts in headers.items()}
    return {name: banner + text for name, text in sorted(files.items())}


def guarded_header(name: str, parts: Sequence[str]) -> str:
    guard = "TEPHRA_GENERATED_" + name.upper().replace(".", "_")
    body = "\n\n".join(part.strip("\n") for part in parts)
    return f'#ifndef {guard}\n#define {guard}\n\n#include "magma_types.h"\n\n{body}\n\n#endif\n'


def _as_c(lines: Sequence[Line], target: Target) -> str:
    return exports.in_c_types(list(tokenize(lines)), target)


def _with_c_linkage(declarations: Sequence[str]) -> str:
    opening, closing = '#ifdef __cplusplus\nextern "C" {\n#endif', "#ifdef __cplusplus\n}\n#endif"
    return "\n\n".join([opening, *declarations, closing])


def _with_line_directives(lines: Sequence[Line]) -> str:
    continuations = _continuations(lines)
    output = []
    expected = Location("", 0)
    for index, line in enumerate(lines):
        if line.origin != expected and index not in continuations:
            expected = line.origin
            output.append(f"#line {expected.line} {json.dumps(expected.file, ensure_ascii=False)}")
        output.append(line.text)
        expected = Location(expected.file, expected.line + 1)
    return "\n".join(output) + "\n"


def _continuations(lines: Sequence[Line]) -> set[int]:
    """The lines that continue a macro, a comment or a string: no directive may precede them."""
    inside = {index + 1 for index, line in enumerate(lines) if line.text.endswith("\\")}
    index = 0
    for token in tokenize(lines):
        breaks = token.text.count("\n")
        if token.kind != "space":
            inside.update(range(index + 1, index + breaks + 1))
        index += breaks
    return inside
