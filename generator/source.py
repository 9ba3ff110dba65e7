"""Input files, and errors that point into them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Line:
    """A line of output, and the line of a template that it came from."""

    text: str
    origin: Location


class SourceError(Exception):
    """A fault in the input, shown to the user as a compiler would show it."""

    def __init__(self, where: Location | str, cause: str) -> None:
        super().__init__(f"{where}: error: {cause}")


def read_text(path: Path) -> str:
    """The file's text, without a byte order mark and with every line ending in a newline."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SourceError(Location(str(path), line), "not UTF-8: save the file as UTF-8") from None
    except OSError as error:
        raise SourceError(str(path), error.strerror or "cannot be read") from None
    if "\0" in text:
        raise SourceError(Location(str(path), 1), "not UTF-8: save the file as UTF-8")
    return text if text.endswith("\n") else text + "\n"
