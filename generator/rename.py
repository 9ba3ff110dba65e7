"""Carries source text from complex double to another precision, one whole name at a time."""

import re
from collections.abc import Sequence
from functools import cache

from generator import names
from generator.lexer import tokenize
from generator.precisions import Target
from generator.source import Line, SourceError

_rename = cache(names.rename)


def rename_lines(lines: Sequence[Line], target: Target) -> list[Line]:
    pieces: list[str] = []
    before = ("", "")
    for token in tokenize(lines):
        text = token.text
        if token.kind in ("comment", "string"):
            text = re.sub(r"\w+", lambda word: _rename_in_prose(word[0], target), text)
        elif before == ("tephra", "::") and text in (namespaces := _namespaces(target)):
            text = namespaces[text]
        elif token.kind == "name":
            try:
                text = _rename(text, target)
            except names.UnmappableName as error:
                raise SourceError(token.origin, str(error)) from None
        if token.is_code:
            before = (before[1], token.text)
        pieces.append(text)
    texts = "".join(pieces).split("\n") if lines else []
    return [Line(text, line.origin) for text, line in zip(texts, lines, strict=True)]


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
