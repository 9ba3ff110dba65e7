"""Runs a template's Jinja2 directives, and remembers where each line of the result came from."""

import re
import traceback
from dataclasses import dataclass
from pathlib import Path

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser

from generator.precisions import DECLARABLE, PLAIN, Target, parse_targets
from generator.source import Line, Location, SourceError, read_text

# Jinja2 keeps no map from output to input, so each line of text passes through it with its origin
# in front, and `//% output` becomes a line of its own. Both are set off by control characters.
_ORIGIN = re.compile("\x01([^\x02]*):(\\d+)\x02")
_SWITCH = "\x03"

_DIRECTIVE = re.compile(r"[ \t]*//%")
_PRECISIONS = re.compile(r"[ \t]*//%\s*precisions\b(.*)")

# Each kind of output, and whether it takes a name: always, never, or at will.
_KINDS = {
    "host": False,
    "kernels": True,
    "interface": False,
    "public": None,
    "test": False,
    "benchmark": False,
}


@dataclass(frozen=True)
class Section:
    """Which of a family's files a stretch of its template goes to."""

    kind: str
    name: str = ""


HOST = Section("host")


class _OutputDirective(Extension):
    tags = {"output"}  # noqa: RUF012 (the base class declares it so)

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        kind = parser.stream.current.value
        if kind not in _KINDS:
            parser.fail(f"'output' takes one of {', '.join(_KINDS)}", line)
        next(parser.stream)
        named = parser.stream.current.type != "block_end"
        if _KINDS[kind] not in (named, None):
            parser.fail(f"'output {kind}' {'takes no' if named else 'needs a'} name", line)
        name = (
            self.call_method("_checked", [parser.parse_expression()]) if named else nodes.Const("")
        )
        parts = [nodes.Const(f"{_SWITCH}{kind} "), name, nodes.Const("\n")]
        return nodes.Output(parts).set_lineno(line)

    def _checked(self, name: object) -> str:
        if not re.fullmatch(r"\w+", str(name)):
            raise ValueError(f"an output's name is letters, digits and underscores, not '{name}'")
        return str(name)


def _check_plain_line(text: str, where: Location) -> None:
    if text.count("$") % 2:
        raise SourceError(where, r'a $ is not closed; for the sign itself write $"\x24"$')
    if re.search(r"\s//%", text):
        raise SourceError(where, "a directive needs a line of its own")


class _Loader(jinja2.BaseLoader):
    def __init__(self, root: Path) -> None:
        self.root = root
        self.read: list[Path] = []

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        path = self.root / template
        if not path.is_file():
            raise jinja2.TemplateNotFound(template, f"no file '{template}' in {self.root}")
        is_part = bool(self.read)
        self.read.append(path)
        marked = []
        for number, text in enumerate(read_text(path).split("\n")[:-1], start=1):
            where = Location(str(path), number)
            if not _DIRECTIVE.match(text):
                _check_plain_line(text, where)
            if _PRECISIONS.match(text):
                if is_part:
                    raise SourceError(where, "'precisions' belongs in the template, not in a part")
                text = ""
            marked.append(text if _DIRECTIVE.match(text) else f"\x01{where}\x02{text}")
        return "\n".join(marked) + "\n", str(path), None


class Template:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.family = path.stem
        self.targets = _declared_targets(path)
        if not re.fullmatch(r"[A-Za-z]\w*", self.family, re.ASCII):
            raise SourceError(str(path), "a template's name is letters, digits and underscores")
        self._loader = _Loader(path.parent)
        self._environment = jinja2.Environment(
            loader=self._loader,
            extensions=[_OutputDirective],
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
            # Jinja2's own delimiters all occur in ordinary C++.
            line_statement_prefix="//%",
            variable_start_string="$",  # to clang-format, a_$n$_b is one name
            variable_end_string="$",
            block_start_string="/*%",
            block_end_string="%*/",
            comment_start_string="/*#%",
            comment_end_string="%#*/",
        )

    @property
    def inputs(self) -> list[Path]:
        """The template, and the parts that its expansions so far have included."""
        return list(dict.fromkeys([self.path, *self._loader.read]))

    def expand(self, target: Target) -> dict[Section, list[Line]]:
        """The lines of each section, with their names still in complex double."""
        sections: dict[Section, list[Line]] = {HOST: []}
        current = sections[HOST]
        origin = Location(str(self.path), 1)
        for text in self._render(target).split("\n")[:-1]:
            if text.startswith(_SWITCH):
                current = sections.setdefault(Section(*text[1:].split()), [])
                continue
            if mark := _ORIGIN.search(text):
                origin = Location(mark[1], int(mark[2]))
            current.append(Line(_ORIGIN.sub("", text), origin))
        return sections

    def _render(self, target: Target) -> str:
        variables: dict[str, object] = {}
        if target.high:
            variables = {
                "precision": target.name,
                "complex": target.high.complex,
                "single": target.high.real_type == "float",
            }
        try:
            return self._environment.get_template(self.path.name).render(variables)
        except SourceError:
            raise
        except jinja2.TemplateSyntaxError as error:
            where = Location(error.filename or str(self.path), error.lineno)
            raise SourceError(where, error.message or "bad directive") from None
        except RecursionError as error:
            raise SourceError(self._failing_line(error), "this includes itself") from None
        except Exception as error:  # a directive is an expression, and can fail in any way
            raise SourceError(self._failing_line(error), str(error)) from None

    def _failing_line(self, error: Exception) -> Location:
        """Jinja2 puts frames that name template lines into the traceback."""
        files = {str(path) for path in self.inputs}
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if frame.filename in files:
                return Location(frame.filename, frame.lineno or 1)
        return Location(str(self.path), 1)


def _declared_targets(path: Path) -> list[Target]:
    targets: list[Target] = []
    for number, text in enumerate(read_text(path).split("\n"), start=1):
        if match := _PRECISIONS.match(text):
            where = Location(str(path), number)
            if targets:
                raise SourceError(where, "the precisions are already declared")
            targets = parse_targets(match[1], DECLARABLE, where)
            if len({len(target.name) for target in targets}) > 1:
                raise SourceError(where, "precisions, pairs and 'none' do not go together")
    return targets or list(PLAIN.values())
