"""Splits C++ into just enough tokens to tell names from everything else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Token:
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
        yield Token(match.lastgroup or "symbol", match.group(), lines[index].origin)
        index += match.group().count("\n")


def has_code(lines: Sequence[Line]) -> bool:
    return any(token.is_code for token in tokenize(lines))
