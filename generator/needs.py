"""Which templates a choice of families needs."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from generator.family import family_files
from generator.lexer import tokenize_text
from generator.template import Template

_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
_CALLED = re.compile(r"(\w+)\(\n")  # as the generated C headers set out a prototype


def with_needs(chosen: Iterable[str], folders: Mapping[str, str], built: Sequence[str]) -> set[str]:
    """Those templates, and all whose headers they include or whose routines they name.

    `folders` has the path of every template, with the folder under which its headers are included.
    """
    files = {path: family_files(Template(Path(path)), built) for path in folders}
    owners = {name: path for path in folders for name in _offered(files[path], folders[path])}
    needed: set[str] = set()
    waiting = set(chosen)
    while waiting:
        needed |= waiting
        used = {name for path in waiting for name in _used(files[path])}
        waiting = {owners[name] for name in used if name in owners} - needed
    return needed


def _offered(files: Mapping[str, str], folder: str) -> Iterator[str]:
    for name, text in files.items():
        yield from (name, f"{folder}/{name}")
        if name.endswith(".h"):
            code = (token.text for token in tokenize_text(text, name) if token.kind != "comment")
            yield from _CALLED.findall("".join(code))


def _used(files: Mapping[str, str]) -> Iterator[str]:
    for name, text in files.items():
        yield from _INCLUDE.findall(text)
        yield from (token.text for token in tokenize_text(text, name) if token.kind == "name")
