"""Carries source text from complex double to another precision, one whole name at a time."""

import re
from collections.abc import Sequence
from functools import cache

from generator import names
from generator.lexer import Token, tokenize
from generator.precisions import Target
from generator.source import Line, SourceError

_rename = cache(names.rename)


def rename_lines(lines: Sequence[Line], target: Target) -> list[Line]:
    pieces: list[str] = []
    tokens = list(tokenize(lines))
    namespaces = _namespaces(target)
    for index, token in enumerate(tokens):
        text = token.text
        if token.kind in ("comment", "string"):
            text = re.sub(r"\w+", lambda word: _rename_in_prose(word[0], target), text)
        elif text in namespaces and _names_a_namespace(tokens, index):
            text = namespaces[text]
        elif token.kind == "name":
            try:
                text = _rename(text, target)
            except names.UnmappableName as error:
                raise SourceError(token.origin, str(error)) from None
        pieces.append(text)
    texts = "".join(pieces).split("\n") if lines else []
    return [Line(text, line.origin) for text, line in zip(texts, lines, strict=True)]


def _names_a_namespace(tokens: Sequence[Token], index: int) -> bool:
    """Tells the z of tephra::z from a variable of that name."""
    before = [token.text for token in tokens[max(0, index - 4) : index] if token.is_code]
    after = [token.text for token in tokens[index + 1 : index + 3] if token.is_code]
    return before[-2:] == ["tephra", "::"] or before[-1:] == ["namespace"] or after[:1] == ["::"]


def _rename_in_prose(word: str, target: Target) -> str:
    try:
        return _rename(word, target)
    except names.UnmappableName:
        return word


def _namespaces(target: Target) -> dict[str, str]:
    if target.high is None:
        return {}
    if target.low is None:
        return {"z": target.high.letter}
    return {"z": target.high.letter, "c": target.low.letter, "zc": target.name}
