"""Makes the API reference from the templates' exported routines and their doc comments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from textwrap import fill

from generator.exports import Export, find_exports
from generator.overloads import cxx_names
from generator.precisions import Target
from generator.rename import rename_lines
from generator.source import read_text
from generator.template import HOST, Template

_OPENING = """\
# API reference

`./dev docs` makes this page from the templates. Each routine is shown in its widest precision,
and `magma_v2.h` declares them all. [The contract](contract.md) holds for each, and
[the C++ page](cpp.md) has the rules for their C++ forms. Devices, queues, events, untyped memory
and errors are described in [`magma_auxiliary.h`](../runtime/include/magma_auxiliary.h).

A routine whose name ends in `_internal` is called through a macro that lacks the ending and the
last three arguments."""


@dataclass(frozen=True)
class _Form:
    """A routine in one precision."""

    export: Export
    target: Target


def reference_page(templates: Sequence[Template], built: Sequence[str]) -> str:
    families = [
        (template, found) for template in templates if (found := _routines(template, built))
    ]
    rows = [f"| [{t.family}](#{t.family}) | {_summary(t)} |" for t, _ in families]
    parts = [_OPENING, "\n".join(["| Family | Has |", "|---|---|", *rows])]
    for template, routines in families:
        parts.append(f"## {template.family}")
        for written, forms in routines.items():
            parts.extend(_entry(written, forms))
    return "\n\n".join(parts) + "\n"


def _routines(template: Template, built: Sequence[str]) -> dict[str, list[_Form]]:
    """By their names in the template."""
    routines = defaultdict(list)
    for unit, target in template.variants(built):
        lines = unit.expand(target)[HOST]
        renamed = find_exports(rename_lines(lines, target))
        for written, export in zip(find_exports(lines), renamed, strict=True):
            routines[written.name].append(_Form(export, target))
    return routines


def _summary(template: Template) -> str:
    """The first sentence of the comment that opens it."""
    comment = takewhile(lambda line: line.startswith("// "), read_text(template.path).split("\n"))
    return " ".join(line[3:] for line in comment).partition(". ")[0].rstrip(".") + "."


def _entry(written: str, forms: Sequence[_Form]) -> Iterator[str]:
    shown = forms[-1]
    yield f"### {shown.export.name}"

    in_cxx = [name for form in forms for name in cxx_names(form.export, written, form.target)]
    others = {
        "Also": [form.export.name for form in forms[:-1]],
        "In C++:": [f"tephra::{name}" for name in dict.fromkeys(in_cxx)],
    }
    if any(others.values()):
        yield " ".join(
            f"{label} `{'`, `'.join(names)}`." for label, names in others.items() if names
        )

    prototype = " ".join(shown.export.prototype(shown.target).split()).replace("( ", "(")
    unbroken = prototype.replace(" ", "\N{NO-BREAK SPACE}").replace(",\N{NO-BREAK SPACE}", ", ")
    wrapped = fill(unbroken, 100, subsequent_indent="    ", break_long_words=False)
    yield "```c\n" + wrapped.replace("\N{NO-BREAK SPACE}", " ") + "\n```"
    yield from _paragraphs([line.removeprefix("///")[1:] for line in shown.export.doc])


def _paragraphs(doc: Sequence[str]) -> Iterator[str]:
    """One that is set in columns keeps its layout."""
    for has_text, lines in groupby(doc, bool):
        if has_text:
            text = "\n".join(lines)
            yield f"```text\n{text}\n```" if "  " in text else text.replace("*", r"\*")
