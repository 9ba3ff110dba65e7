"""The generator's command line, as Meson uses it."""

import argparse
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from generator.bundle import Bundle
from generator.catalogue import catalogue_source
from generator.family import family_files, family_plan, guarded_header
from generator.needs import with_needs
from generator.precisions import PLAIN, parse_targets
from generator.reference import reference_page
from generator.source import SourceError
from generator.template import Template
from generator.tuning import tuning_source


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        built = [t.name for t in parse_targets(options.precisions, PLAIN, "--precisions")]
        options.run(options, built)
    except SourceError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error.filename}: error: {error.strerror}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="generator", description=__doc__)
    parser.add_argument("--precisions", default="s,d,c,z", help="those to build (default: all)")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("find", help="list the templates or tables in a folder")
    command.add_argument("folder", type=Path)
    command.add_argument("suffixes", nargs="+")
    command.set_defaults(run=_find)

    command = commands.add_parser("units", help="list the units that templates name")
    command.add_argument("templates", type=Path, nargs="*")
    command.set_defaults(run=_units)

    command = commands.add_parser("needs", help="list the chosen templates and those they need")
    command.add_argument("--chosen", action="append", required=True, metavar="TEMPLATE")
    command.add_argument(
        "--among", action="append", required=True, nargs=2, metavar=("FOLDER", "TEMPLATE")
    )
    command.set_defaults(run=_needs)

    command = commands.add_parser("plans", help="list what templates yield, as NAME: FILES")
    command.add_argument("templates", type=Path, nargs="*")
    command.set_defaults(run=_plans)

    command = commands.add_parser("expand", help="write the files that a template yields")
    command.add_argument("template", type=Path)
    command.add_argument("folder", type=Path)
    command.add_argument("--depfile", type=Path)
    command.set_defaults(run=_expand)

    command = commands.add_parser("umbrella", help="write a header that includes others")
    command.add_argument("output", type=Path)
    command.add_argument("headers", nargs="*")
    command.set_defaults(run=_umbrella)

    command = commands.add_parser("bundle", help="write a header with all that it includes")
    command.add_argument("output", type=Path)
    command.add_argument("frame", type=Path)
    command.add_argument("header", type=Path)
    command.add_argument("--search", type=Path, action="append", default=[], metavar="FOLDER")
    command.add_argument("--without", action="append", default=[], metavar="HEADER")
    command.add_argument("--depfile", type=Path)
    command.set_defaults(run=_bundle)

    command = commands.add_parser("reference", help="write the API reference, in Markdown")
    command.add_argument("output", type=Path)
    command.add_argument("templates", type=Path, nargs="+")
    command.set_defaults(run=_reference)

    command = commands.add_parser("tuning", help="compile tuning tables to C++")
    command.add_argument("output", type=Path)
    command.add_argument("tables", type=Path, nargs="+")
    command.set_defaults(run=_tuning)

    command = commands.add_parser("catalogue", help="list the tuning parameters in C++")
    command.add_argument("output", type=Path)
    command.add_argument("interfaces", type=Path, nargs="*")
    command.set_defaults(run=_catalogue)
    return parser


def _find(options: argparse.Namespace, _: Sequence[str]) -> None:
    for path in sorted(options.folder.iterdir()):
        if path.suffix in options.suffixes and not path.name.startswith("."):
            print(path.name)


def _units(options: argparse.Namespace, _: Sequence[str]) -> None:
    for path in options.templates:
        for unit in Template(path).units:
            print(unit.path)


def _needs(options: argparse.Namespace, built: Sequence[str]) -> None:
    folders = {template: folder for folder, template in options.among}
    print(*sorted(with_needs(options.chosen, folders, built)), sep="\n")


def _plans(options: argparse.Namespace, built: Sequence[str]) -> None:
    for path in options.templates:
        if outputs := family_plan(Template(path), built):
            print(f"{path.stem}:", *outputs)


def _expand(options: argparse.Namespace, built: Sequence[str]) -> None:
    # So that #line, and with it __FILE__, does not say where the checkout lies.
    template = Template(Path(os.path.relpath(options.template)))
    files = {options.folder / name: text for name, text in family_files(template, built).items()}
    _write_changed(files)
    _write_depfile(options.depfile, files, template.inputs)


def _bundle(options: argparse.Namespace, _: Sequence[str]) -> None:
    bundle = Bundle(options.search, options.without)
    _write_changed({options.output: bundle.text(options.frame, options.header)})
    _write_depfile(options.depfile, [options.output], bundle.inputs)


def _umbrella(options: argparse.Namespace, _: Sequence[str]) -> None:
    includes = "\n".join(f'#include "{header}"' for header in options.headers)
    banner = "/* The routines of every template, in the precisions that were built. */\n"
    _write_changed({options.output: banner + guarded_header(options.output.name, [includes])})


def _reference(options: argparse.Namespace, built: Sequence[str]) -> None:
    templates = [Template(path) for path in sorted(options.templates)]
    _write_changed({options.output: reference_page(templates, built)})


def _tuning(options: argparse.Namespace, built: Sequence[str]) -> None:
    _write_changed({options.output: tuning_source(options.tables, built)})


def _catalogue(options: argparse.Namespace, _: Sequence[str]) -> None:
    _write_changed({options.output: catalogue_source(options.interfaces)})


def _write_changed(files: Mapping[Path, str]) -> None:
    """An untouched file keeps its time stamp, and so is not compiled again."""
    for path, text in files.items():
        if not path.exists() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())


def _write_depfile(path: Path | None, outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    if path:
        needed = [*inputs, *sorted(Path(__file__).parent.glob("*.py"))]
        path.write_text(f"{_for_make(outputs)}: {_for_make(needed)}\n", encoding="utf-8")


def _for_make(paths: Iterable[Path]) -> str:
    escapes = str.maketrans({" ": "\\ ", "#": "\\#", "$": "$$"})
    return " ".join(str(path).translate(escapes) for path in paths)
