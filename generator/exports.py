"""Finds the routines that a template exports, and derives their C declarations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from generator.lexer import Token, tokenize
from generator.precisions import Target
from generator.source import Line, SourceError


@dataclass(frozen=True)
class Export:
    """An `extern "C"` function: the lines of its doc comment, and the head of its definition."""

    doc: Sequence[str]
    head: Sequence[Token]

    @property
    def name(self) -> str:
        before = takewhile(lambda token: token.text != "(", self.head)
        return [token.text for token in before if token.is_code][-1]

    def prototype(self, target: Target) -> str:
        return _one_parameter_per_line(in_c_types(self.head, target)) + ";"


def find_exports(lines: Sequence[Line]) -> Iterator[Export]:
    tokens = list(tokenize(lines))
    code = [index for index, token in enumerate(tokens) if token.is_code]
    conditions = 0
    for first, second in pairwise(code):
        pair = tokens[first].text, tokens[second].text
        if pair[0] == "#":
            conditions += pair[1].startswith("if") - (pair[1] == "endif")
        if pair != ("extern", '"C"') or not (signature := _signature(tokens[second + 1 :])):
            continue
        where = tokens[first].origin
        doc = _doc_comment(tokens[:first])
        if not doc:
            raise SourceError(where, "an exported routine needs a /// doc comment")
        if conditions:
            raise SourceError(where, "the header cannot follow an #if: use '//% if'")
        yield Export(doc, signature)


def _signature(after_linkage: Sequence[Token]) -> list[Token]:
    """What C needs of a definition's head. Empty if the tokens only declare."""
    head = list(takewhile(lambda token: token.text not in ("{", ";"), after_linkage))
    rest = after_linkage[len(head) :]
    if not rest or rest[0].text == ";":
        return []
    if any(token.is_code for token in head):
        return [token for token in head if token.kind != "comment" and token.text != "noexcept"]
    for token in takewhile(lambda token: token.text != "}", rest[1:]):
        if token.text == "{":
            raise SourceError(token.origin, 'give each exported routine its own extern "C"')
    return []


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
