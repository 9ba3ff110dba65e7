"""One header made of many."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from generator.source import Location, SourceError, read_text

_INCLUDE = re.compile(r'#include ([<"])(.+?)[>"]')
_DEFINED = re.compile(r"^#define (\w+)", re.M)
_OUR_MACRO = re.compile(r"\b(?:TEPHRA_|(?=MAGMA_))")


@dataclass
class Bundle:
    """A header with all that it includes, each file once, where it is first named."""

    folders: Sequence[Path]
    left_out: Collection[str]
    inputs: list[Path] = field(default_factory=list)
    standard_headers: set[str] = field(default_factory=set)

    def text(self, frame: Path, header: Path) -> str:
        """The frame is a Jinja2 template with places for the `code` and its `standard_headers`.

        Macros are renamed, so that they do not meet those of the headers that a program includes
        itself, and are undefined at the end. NVRTC has no #pragma push_macro.
        """
        self.inputs.append(frame)
        code = re.sub(r"\n{3,}", "\n\n", self._inline(header))
        template = jinja2.Template(read_text(frame), undefined=jinja2.StrictUndefined)
        includes = "\n".join(f"#include <{name}>" for name in sorted(self.standard_headers))
        text = _OUR_MACRO.sub("TEPHRA_CUH_", template.render(code=code, standard_headers=includes))
        endings = [f"#undef {name}" for name in sorted(set(_DEFINED.findall(text)))]
        return "\n".join([text, "", *endings, ""])

    def _inline(self, path: Path) -> str:
        if path.resolve() in self.inputs:
            return ""
        self.inputs.append(path.resolve())
        lines = []
        for number, line in enumerate(read_text(path).splitlines(), 1):
            match = _INCLUDE.match(line)
            if not match:
                lines.append("" if line == "#pragma once" else line)
            elif match[2] in self.left_out:
                continue
            elif match[1] == "<":
                self.standard_headers.add(match[2])
            else:
                lines.append(self._inline(self._find(match[2], Location(str(path), number))))
        return "\n".join(lines) + "\n"

    def _find(self, name: str, where: Location) -> Path:
        for folder in self.folders:
            if (folder / name).is_file():
                return folder / name
        raise SourceError(where, f"cannot bundle '{name}': it is not a file of the project")
