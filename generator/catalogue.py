"""Lists the tuning parameters that the templates' interfaces declare."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from generator.lexer import tokenize_text
from generator.source import read_text


def catalogue_source(interfaces: Sequence[Path]) -> str:
    """The definition of tuning::all_parameters, from the generated interface headers."""
    declared = {header.name: list(_parameters(header)) for header in interfaces}
    includes = "".join(
        f'#include "generated/{name}"\n' for name, found in declared.items() if found
    )
    entries = [f"        &{name},\n" for found in declared.values() for name in found]
    return (
        "/* Generated from the templates' declarations. Edit those, not this file. */\n"
        f'#include <array>\n\n{includes}#include "runtime/tuning.hpp"\n\n'
        "std::span<tephra::tuning::Parameter* const> tephra::tuning::all_parameters() {\n"
        f"    static constexpr std::array<Parameter*, {len(entries)}> all{{\n"
        f"{''.join(entries)}    }};\n    return all;\n}}\n"
    )


def _parameters(header: Path) -> Iterator[str]:
    """The full name of each variable of type tuning::Parameter that stands in a namespace."""
    tokens = tokenize_text(read_text(header), str(header))
    scopes: list[str | None] = []  # None for the braces of anything but a named namespace
    statement: list[str] = []
    for word in (token.text for token in tokens if token.is_code):
        declares = "".join(statement[-5:-1]).endswith("tuning::Parameter") and word in "({"
        if declares and None not in scopes:
            yield "::".join(["", *filter(None, scopes), statement[-1]])
        if word == "{":
            after = "".join(f"{part} " for part in statement).partition("namespace ")[2]
            scopes.append(after.replace(" ", "") or None)
        elif word == "}":
            scopes.pop()
        statement = [] if word in ("{", "}", ";") else [*statement, word]
