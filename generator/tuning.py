"""Compiles the tuning tables to C++. See docs/tuning.md for their columns."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from generator.precisions import PLAIN, parse_targets
from generator.source import Location, SourceError, read_text

_ANY_SIZE = 2**31 - 1

# Each column, the pattern of its cells, and that pattern in words.
_COLUMNS = {
    "device": (r"generic|cpu|sm_\d+", "generic, cpu or an architecture such as sm_90"),
    "routine": (r"\w+", "a name"),
    "parameter": (r"\w+", "a name"),
    "precision": (r".+", "a list of precisions"),
    "up_to": (r"\d{1,9}|any", "a size or 'any'"),
    "value": (r"\w+", "a number or a name"),
    "source": (r".+", "a note on where the row came from"),
}


@dataclass(frozen=True, order=True)
class _Key:
    device: str
    routine: str
    parameter: str
    precision: str
    up_to: int


def tuning_source(tables: Sequence[Path], built: Sequence[str]) -> str:
    """The definition of tuning::builtin_rows, with each parameter's rows by rising size."""
    rows: dict[_Key, tuple[str, Location]] = {}
    for table in tables:
        for where, cells in _read(table):
            up_to = _ANY_SIZE if cells["up_to"] == "any" else int(cells["up_to"])
            for target in parse_targets(cells["precision"], PLAIN, where):
                key = _Key(
                    cells["device"], cells["routine"], cells["parameter"], target.name, up_to
                )
                if key in rows:
                    raise SourceError(where, f"this row repeats {rows[key][1]}")
                rows[key] = cells["value"], where

    entries = [
        f"        {{{_strings(key.device, key.routine, key.parameter)}, '{key.precision}', "
        f"{key.up_to}, {_strings(value)}}},\n"
        for key, (value, _) in sorted(rows.items())
        if key.precision in built
    ]
    return (
        "/* Generated from the tables in tune/. Edit those, not this file. */\n"
        '#include "runtime/tuning.hpp"\n\n'
        "std::vector<tephra::tuning::Row> tephra::tuning::builtin_rows() {\n"
        f"    return {{\n{''.join(entries)}    }};\n}}\n"
    )


def _strings(*texts: str) -> str:
    return ", ".join(json.dumps(text) for text in texts)


def _read(table: Path) -> Iterator[tuple[Location, dict[str, str]]]:
    text = read_text(table).lower()
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    header = [cell.strip() for cell in next(reader)]
    if any(header.count(column) != 1 for column in _COLUMNS):
        columns = ",".join(_COLUMNS)
        raise SourceError(Location(str(table), 1), f"the first line must be '{columns}'")
    for row in reader:
        where = Location(str(table), reader.line_num)
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        if len(cells) != len(header):
            raise SourceError(where, f"{len(cells)} cells, but the header has {len(header)}")
        named = dict(zip(header, cells, strict=True))
        for column, (pattern, meaning) in _COLUMNS.items():
            if not re.fullmatch(pattern, named[column], re.ASCII):
                raise SourceError(where, f"{column} must be {meaning}, not {named[column]!r}")
        yield where, named
