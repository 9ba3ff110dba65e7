"""The files that one template yields."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from generator.exports import Export, find_exports, in_c_types
from generator.lexer import has_code, tokenize
from generator.overloads import overloads
from generator.precisions import Target
from generator.rename import rename_lines
from generator.source import Line, Location, SourceError
from generator.template import HOST, Section, Template


def family_plan(template: Template, built: Sequence[str]) -> list[str]:
    """The names that family_files gives, in a tenth of its time."""
    names = set()
    for unit, target, section, lines in _stretches(template, built):
        names.add(_file_name(unit, target, section))
        headers = _export_headers(template.family, target)
        if section == HOST and not names.issuperset(headers) and any(find_exports(lines)):
            names.update(headers)
    return sorted(names)


def family_files(template: Template, built: Sequence[str]) -> dict[str, str]:
    """The name and text of each file, for the built precisions.

    A source file holds one precision. A header holds all of them, and no #line directives, so that
    an edit elsewhere in the template does not rebuild the files that include it.
    """
    sources: dict[str, str] = {}
    headers: dict[str, list[str]] = defaultdict(list)
    interfaces: dict[str, list[str]] = {}
    exported_by: dict[str, Target] = {}

    for unit, target, section, original in _stretches(template, built):
        name = _file_name(unit, target, section)
        lines = rename_lines(original, target)
        if section.kind == "interface":
            # The toolkit's headers would cost each kernel file a second.
            types = "tephra_types.h" if section.name else "magma_types.h"
            interfaces.setdefault(name, [f'#include "{types}"'])
            interfaces[name].append("\n".join(line.text for line in lines))
        elif section.kind == "public":
            headers[name].append(in_c_types(list(tokenize(lines)), target))
        else:
            sources[name] = _with_line_directives(lines)

        if section == HOST and (exports := list(find_exports(lines))):
            for export in exports:
                if exported_by.setdefault(export.name, target).name != target.name:
                    cause = f"'{export.name}' is the same in two precisions: is it missing a letter"
                    raise SourceError(export.head[0].origin, f"{cause}, or '//% prefix'?")
            for_c, *for_cxx = _export_headers(template.family, target)
            sources[name] = f'#include "{for_c}"\n{sources[name]}'
            headers[for_c].append(_with_c_linkage(exports, target))
            for header in for_cxx:
                as_written = [export.name for export in find_exports(original)]
                headers[header].append(overloads(exports, as_written, target, for_c))

    banner = f"/* Generated from {template.path.name}. Edit that file, not this one. */\n"
    files = sources | {name: guarded_header(name, parts) for name, parts in headers.items()}
    # No guard by name: a family's suites and problems may have interfaces of the same name.
    files |= {name: f"#pragma once\n\n{_body(parts)}\n" for name, parts in interfaces.items()}
    return {name: banner + text for name, text in sorted(files.items())}


def _stretches(
    template: Template, built: Sequence[str]
) -> Iterator[tuple[Template, Target, Section, list[Line]]]:
    for unit, target in template.variants(built):
        for section, lines in unit.expand(target).items():
            if has_code(lines):
                yield unit, target, section, lines


def _file_name(unit: Template, target: Target, section: Section) -> str:
    stem = f"{unit.stem}_{target.name}" if target.name else unit.stem
    return {
        "host": f"{stem}.cpp",
        "kernels": f"{stem}_{section.name}.cu",
        "interface": f"{unit.stem}_{section.name}.hpp" if section.name else f"{unit.stem}.hpp",
        "public": f"{section.name or f'tephra_{unit.family}'}.h",
        "test": f"{stem}.test.cpp",
        "benchmark": f"{stem}.benchmark.cpp",
    }[section.kind]


def _export_headers(family: str, target: Target) -> list[str]:
    """For C, and for C++ if there is a precision to overload on."""
    return [f"tephra_{family}.h", *([f"tephra_{family}.hpp"] if target.high else [])]


def guarded_header(name: str, parts: Sequence[str]) -> str:
    guard = "TEPHRA_GENERATED_" + name.upper().replace(".", "_")
    body = _body(['#include "magma_types.h"', *parts])
    return f"#ifndef {guard}\n#define {guard}\n\n{body}\n\n#endif\n"


def _body(parts: Sequence[str]) -> str:
    return "\n\n".join(part.strip("\n") for part in parts)


def _with_c_linkage(exports: Sequence[Export], target: Target) -> str:
    declarations = ["\n".join([*export.doc, export.prototype(target)]) for export in exports]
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
