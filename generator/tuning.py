"""Compiles the tuning tables to C++. They are tuning files, as in docs/tuning-file.md."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from generator.precisions import PLAIN, Target, parse_targets
from generator.source import Location, SourceError, read_text

_ANY_SIZE = 2**31 - 1
_FORMAT = 1
_PRECISIONS = PLAIN | {"none": Target()}
_NO_PRECISION = "-"

# Each column, the pattern of its cells, and that pattern in words.
_COLUMNS = {
    "device": (r"generic|cpu|sm_\d+", "generic, cpu or an architecture such as sm_90"),
    "routine": (r"\w+", "a name"),
    "parameter": (r"\w+", "a name"),
    "precision": (r".+", "a list of precisions"),
    "from": (r"\d{0,9}", "a size or empty"),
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
    rows: dict[_Key, tuple[str, int, Location]] = {}
    for table in tables:
        for where, cells in _read(table):
            first = int(cells["from"] or 0)
            up_to = _ANY_SIZE if cells["up_to"] == "any" else int(cells["up_to"])
            if first > up_to:
                raise SourceError(where, "from is larger than up_to")
            for target in parse_targets(cells["precision"], _PRECISIONS, where):
                precision = target.name or _NO_PRECISION
                key = _Key(cells["device"], cells["routine"], cells["parameter"], precision, up_to)
                if key in rows:
                    raise SourceError(where, f"this row repeats {rows[key][2]}")
                rows[key] = cells["value"], first, where

    entries = [
        f"        {{{_strings(key.device, key.routine, key.parameter)}, '{key.precision}', "
        f"{key.up_to}, {_strings(value)}, {first}, "
        f"{_strings(f'tune/{Path(where.file).name}')}, {where.line}}},\n"
        for key, (value, first, where) in sorted(rows.items())
        if key.precision in [*built, _NO_PRECISION]
    ]
    return (
        "/* Generated from the tables in tune/. Edit those, not this file. */\n"
        '#include <array>\n\n#include "runtime/tuning/rows.hpp"\n\n'
        "std::span<const tephra::tuning::Row> tephra::tuning::builtin_rows() {\n"
        f"    static constexpr std::array<Row, {len(entries)}> rows{{{{\n"
        f"{''.join(entries)}    }}}};\n    return rows;\n}}\n"
    )


def _strings(*texts: str) -> str:
    return ", ".join(json.dumps(text) for text in texts)


def _read(table: Path) -> Iterator[tuple[Location, dict[str, str]]]:
    text = read_text(table).lower()
    version = re.match(r'"?format"?,"?(\d+)', text)
    if version and int(version[1]) != _FORMAT:
        raise SourceError(Location(str(table), 1), f"the format must be {_FORMAT}")
    above = 1 if version else 0
    reader = csv.reader(io.StringIO(text))
    header = [cell.strip() for cell in next(islice(reader, above, None), [])]
    if any(header.count(column) != 1 for column in _COLUMNS if column != "from"):
        cause = f"the first line{' after the format' * above} must be '{','.join(_COLUMNS)}'"
        raise SourceError(Location(str(table), above + 1), cause)
    for row in reader:
        where = Location(str(table), reader.line_num)
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        if len(cells) != len(header):
            raise SourceError(where, f"{len(cells)} cells, but the header has {len(header)}")
        named = {"from": ""} | dict(zip(header, cells, strict=True))
        for column, (pattern, meaning) in _COLUMNS.items():
            if not re.fullmatch(pattern, named[column], re.ASCII):
                raise SourceError(where, f"{column} must be {meaning}, not {named[column]!r}")
        yield where, named
