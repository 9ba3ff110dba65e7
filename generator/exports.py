"""Derives C declarations from a template's definitions."""

import re
from collections.abc import Iterator, Sequence

from generator.lexer import Token, tokenize
from generator.precisions import Target
from generator.source import Line, SourceError


def prototypes(lines: Sequence[Line], target: Target) -> Iterator[str]:
    """Each `extern "C"` function defined in the lines: its doc comment and its prototype."""
    tokens = list(tokenize(lines))
    code = [index for index, token in enumerate(tokens) if token.is_code]
    for first, second, third in zip(code, code[1:], code[2:], strict=False):
        if (tokens[first].text, tokens[second].text) != ("extern", '"C"'):
            continue
        end = next((i for i in code if i >= third and tokens[i].text in ("{", ";")), third)
        if end == third or tokens[end].text == ";":
            continue  # a block of declarations, or one of them
        doc = _doc_comment(tokens[:first])
        if not doc:
            raise SourceError(tokens[first].origin, "an exported routine needs a /// doc comment")
        signature = in_c_types(tokens[third:end], target).rstrip()
        yield "\n".join([*doc, _one_parameter_per_line(signature) + ";"])


def in_c_types(tokens: Sequence[Token], target: Target) -> str:
    """The tokens' text, with Scalar and Real spelled as a C program would."""
    types = {}
    for prefix, precision in (("", target.high), ("Low", target.low)):
        if precision:
            types[f"{prefix}Scalar"] = precision.scalar_type
            types[f"{prefix}Real"] = precision.real_type
    return "".join(types.get(token.text, token.text) for token in tokens)


def _doc_comment(before: Sequence[Token]) -> list[str]:
    doc: list[str] = []
    for token in reversed(before):
        if token.text.startswith("///"):
            doc.insert(0, token.text)
        elif token.kind != "space" or token.text.count("\n") > 1:
            break
    return doc


def _one_parameter_per_line(signature: str) -> str:
    head, _, parameters = " ".join(signature.split()).partition("(")
    return f"{head}(\n    " + re.sub(r", ", ",\n    ", parameters.lstrip())
