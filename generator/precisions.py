"""The precisions, and the sets of them that a template can be expanded for."""

from collections.abc import Iterable
from dataclasses import dataclass

from generator.source import Location, SourceError


@dataclass(frozen=True)
class Precision:
    letter: str
    real_type: str
    complex: bool

    @property
    def scalar_type(self) -> str:
        return f"magma{self.real_type.title()}Complex" if self.complex else self.real_type

    @property
    def real_letter(self) -> str:
        return "d" if self.real_type == "double" else "s"


S = Precision("s", "float", complex=False)
D = Precision("d", "double", complex=False)
C = Precision("c", "float", complex=True)
Z = Precision("z", "double", complex=True)


@dataclass(frozen=True)
class Target:
    """What one expansion of a template is for: a precision, a mixed pair, or no precision."""

    high: Precision | None = None
    low: Precision | None = None
    prefix: str = ""  # the template's own, whose names follow the rules of tephra's

    @property
    def name(self) -> str:
        return "".join(precision.letter for precision in (self.high, self.low) if precision)

    def is_built(self, built: Iterable[str]) -> bool:
        return set(self.name) <= set(built)


PLAIN = {precision.letter: Target(precision) for precision in (S, D, C, Z)}
DECLARABLE = PLAIN | {"ds": Target(D, S), "zc": Target(Z, C), "none": Target()}


def parse_targets(text: str, known: dict[str, Target], where: Location | str) -> list[Target]:
    """The targets in a list such as "s, d", in their usual order."""
    names = text.replace(",", " ").split()
    choices = ", ".join(known)
    if not names:
        raise SourceError(where, f"no precision is named: choose from {choices}")
    for name in names:
        if name not in known:
            raise SourceError(where, f"unknown precision '{name}': choose from {choices}")
    return [target for name, target in known.items() if name in names]
