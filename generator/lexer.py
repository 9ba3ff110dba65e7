"""Splits C++ into just enough tokens to tell names from everything else."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from generator.source import Line, Location

_TOKEN = re.compile(
    r"""
      (?P<comment> //[^\n]* | /\*.*?\*/ )
    | (?P<string>  (?:u8|[uUL])? R"(?P<fence>[^\s()\\]*)\(.*?\)(?P=fence)"
                 | "(?:\\.|[^"\\\n])*" )
    | (?P<number>  \.?\d(?:[eEpP][+-]|'\w|[\w.])* | '(?:\\.|[^'\\\n])+' )
    | (?P<name>    [^\W\d]\w* )
    | (?P<space>   \s+ )
    | (?P<symbol>  :: | . )
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    text: str
    origin: Location

    @property
    def is_code(self) -> bool:
        return self.kind not in ("space", "comment")


def tokenize(lines: Sequence[Line]) -> Iterator[Token]:
    """Tokens whose texts, joined, are the lines again."""
    index = 0
    for match in _TOKEN.finditer("\n".join(line.text for line in lines)):
        text = match.group()
        yield Token(match.lastgroup or "symbol", text, lines[index].origin)
        index += text.count("\n")


def tokenize_text(text: str, file: str) -> Iterator[Token]:
    """The same for a whole file."""
    lines = enumerate(text.split("\n"), start=1)
    return tokenize([Line(line, Location(file, number)) for number, line in lines])


def has_code(lines: Sequence[Line]) -> bool:
    return any(token.is_code for token in tokenize(lines))
