"""Runs a template's Jinja2 directives, and remembers where each line of the result came from."""

import re
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
# These are read before Jinja2 runs, since they say what it is to be run on.
_PRECISIONS = re.compile(r"[ \t]*//%\s*(precisions)\b(.*)")
_PREFIX = re.compile(r"[ \t]*//%\s*(prefix)\b(.*)")
_UNIT = re.compile(r"[ \t]*//%\s*(unit)\b(.*)")

# Each kind of output, and whether it takes a name: always, never, or at will.
_KINDS = {
    "host": False,
    "kernels": True,
    "interface": None,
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
            if match := _PRECISIONS.match(text) or _PREFIX.match(text) or _UNIT.match(text):
                if is_part:
                    raise SourceError(where, f"'{match[1]}' belongs in the template, not in a part")
                text = ""
            marked.append(text if _DIRECTIVE.match(text) else f"\x01{where}\x02{text}")
        return "\n".join(marked) + "\n", str(path), None


class Template:
    """A family's file, or one of its units. Each has its own outputs and precisions."""

    def __init__(self, path: Path, owner: "Template | None" = None) -> None:
        self.path = path
        self.family: str = owner.family if owner else path.stem
        self.stem = f"{self.family}_{path.stem}" if owner else self.family
        self.prefix: str = _declared_prefix(path) or (owner.prefix if owner else "")
        self.targets = [replace(target, prefix=self.prefix) for target in _declared_targets(path)]
        if not re.fullmatch(r"[A-Za-z]\w*", path.stem, re.ASCII):
            raise SourceError(str(path), "a template's name is letters, digits and underscores")
        self._loader = _Loader(owner.path.parent if owner else path.parent)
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
        self.units: list[Template] = []
        for where, name in _arguments_of(_UNIT, path):
            if owner:
                raise SourceError(where, "'unit' belongs in the template, not in a unit")
            self._add_unit(where, name)

    def _add_unit(self, where: Location, quoted: str) -> None:
        name = re.fullmatch(r'\s*"([^"/][^"]*)"\s*', quoted)
        if not name:
            raise SourceError(where, "'unit' takes a path from the template's folder, in quotes")
        path = self._loader.root / name[1]
        if not path.is_file():
            raise SourceError(where, f"no file '{name[1]}' in {self._loader.root}")
        if any(unit.path.stem == path.stem for unit in self.units):
            raise SourceError(where, f"there is already a unit named '{path.stem}'")
        self.units.append(Template(path, self))

    @property
    def inputs(self) -> list[Path]:
        """The template, its units, and the parts that their expansions so far have included."""
        of_units = (path for unit in self.units for path in unit.inputs)
        return list(dict.fromkeys([self.path, *self._loader.read, *of_units]))

    def variants(self, built: Sequence[str]) -> Iterator[tuple["Template", Target]]:
        """The template and then its units, each in those of its precisions that are built."""
        for unit in [self, *self.units]:
            yield from ((unit, target) for target in unit.targets if target.is_built(built))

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
            name = self.path.relative_to(self._loader.root).as_posix()
            return self._environment.get_template(name).render(variables)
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


def _arguments_of(directive: re.Pattern[str], path: Path) -> Iterator[tuple[Location, str]]:
    for number, text in enumerate(read_text(path).split("\n"), start=1):
        if match := directive.match(text):
            yield Location(str(path), number), match[2]


def _declared_prefix(path: Path) -> str:
    prefix = ""
    for where, word in _arguments_of(_PREFIX, path):
        if prefix:
            raise SourceError(where, "the prefix is already declared")
        prefix = word.strip()
        if not re.fullmatch(r"[A-Za-z]\w*(?<!_)", prefix, re.ASCII):
            raise SourceError(where, "'prefix' takes one name, such as acme for acme_zfoo")
    return prefix


def _declared_targets(path: Path) -> list[Target]:
    targets: list[Target] = []
    for where, names in _arguments_of(_PRECISIONS, path):
        if targets:
            raise SourceError(where, "the precisions are already declared")
        targets = parse_targets(names, DECLARABLE, where)
        if len({len(target.name) for target in targets}) > 1:
            raise SourceError(where, "precisions, pairs and 'none' do not go together")
    return targets or list(PLAIN.values())
