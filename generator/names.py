"""What one complex-double name is called in another precision.

The rules are the naming conventions of BLAS and LAPACK and of the libraries that follow them, so a
new routine needs no entry here.
"""

import re
from dataclasses import replace

from generator.precisions import C, D, Precision, S, Target, Z


class UnmappableName(Exception):
    """The name belongs to complex double, and no rule gives it another precision."""


# What stands before the precision letter.
_LOWER_PREFIX = r"(?:magma|magmablas|tephra)_(?:get_|use_)?|(?:lapackf77|blasf77|cblas|LAPACKE)_"
_UPPER_PREFIX = r"cublas|cusolverDn|cusparse"

_UNITARY_OPERATION = r"[gm](?:qr|lq|ql|rq|br|hr|tr|2[rl]|[rl]2)"

# A name is a routine's if it goes on, after the precision letter, as LAPACK's do: with two letters
# for a kind of matrix and then an operation, or as one of the rest.
_ROUTINE = (
    r"(?:(?:gb|ge|gg|gt|hb|he|hp|pb|po|pp|pt|st|sy|tb|tp|tr)"
    r"(?:tr[dfis]|tf2|s[mv]|m[mv]|rk|r2k|r[2cu]?(?![a-z])|con|rfs|equ|ev|qr[f2]|lqf|ls|brd|hrd|gs[t2])"
    rf"|un{_UNITARY_OPERATION}"
    r"|la(?:cpy|cgv|set|swp|scl|uum|rnv|rf[gbt]?(?![a-z])|n(?:g[be]|h[bep]|sy|tr))"
    r"|axpy|copy|scal(?![a-z])|swap|dot[cu]|malloc|print|nan_inf|[sg]et(?:matrix|vector|_pointer))"
)

# Words that merely begin with z.
_WORD = re.compile(r"z(?:ero(?:e[sd]|s|ing)?|one[sd]?|ip(?:ped)?|igzag|oom|eta)(?:_|$)")

_REAL_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^he(?=r2?(?![a-z])|rk|r2k|m[mv]|sv|tf2|tr[dfis]|ev|gv|gs[t2]|con|rfs|equ)", "sy"),
        (r"^h([bp])(?=r2?(?![a-z])|mv|sv|tr[dfis]|ev|gv|gst|con|rfs)", r"s\1"),
        (rf"^un(?={_UNITARY_OPERATION})", "or"),
        (r"^(dot|ger)[cu](?=_|[A-Z]|$)", r"\1"),
        (r"^lanhe", "lansy"),
        (r"^lanh([bp])", r"lans\1"),
    ]
]
_COMPLEX_ONLY = re.compile(r"(?:lacgv|lacp2|lacrm|larcm|ladiv)(?:_|$)")

_STILL_DOUBLE_COMPLEX = re.compile(
    rf"DoubleComplex|DOUBLE_COMPLEX|^cuC(?:real|imag|add|sub|mul|div|abs|fma)$|^cuConj$"
    rf"|^(?:MAGMA|PRECISION)_[zZ](?:_|$)|_z{_ROUTINE}|^cu[a-z]+[A-Za-z]*Z[a-z]{{3}}"
)


def rename(name: str, target: Target) -> str:
    """`name` as `target` spells it. Names without a precision come back as they are."""
    if target.high is None:
        return name
    if ours := _with_our_prefix(name, target):
        return target.prefix + rename(ours, replace(target, prefix="")).removeprefix("tephra")
    renamed = _rename_pair(name, target) or _rename_single(name, Z, target.high)
    if renamed is None and target.low:
        renamed = _rename_single(name, C, target.low)
    if renamed is None and _STILL_DOUBLE_COMPLEX.search(name):
        raise UnmappableName(f"'{name}' is a z-precision name that no rule maps")
    return renamed or name


def has_precision(name: str, target: Target) -> bool:
    """Whether the name changes from one expansion to the next."""
    try:
        other = replace(target, high=D, low=S) if target.low else replace(target, high=C)
        return rename(name, other) != name
    except UnmappableName:  # it has no real form
        return True


def without_precision(name: str, target: Target) -> list[str]:
    """What C++ calls the routine that a template calls `name`: it has no library and no precision.

    A real routine also keeps its own spelling, so magma_zherk gives herk and syrk. A template's own
    prefix stays, which keeps its overloads apart from the library's.
    """
    if ours := _with_our_prefix(name, target):
        stems = without_precision(ours, replace(target, prefix=""))
        return [f"{target.prefix}_{stem}" for stem in stems]
    own = rename(name, target)
    if target.low:
        pair = re.fullmatch(rf"(?:{_LOWER_PREFIX}|)zc(?!opy)(\w+)", name)
        stems = [f"mixed_{pair[1]}" if pair else own]
    else:
        # The letters that differ in complex single are the precision.
        in_single = rename(name, Target(C))
        stems = [
            "".join(
                letter for letter, z, c in zip(spelling, name, in_single, strict=False) if z == c
            )
            for spelling in (name, own)
            if len(spelling) == len(name)
        ]
    return list(dict.fromkeys(re.sub(r"^(?:magma|magmablas|tephra)_", "", s) for s in stems))


def _with_our_prefix(name: str, target: Target) -> str | None:
    has_own = target.prefix and name.startswith(f"{target.prefix}_")
    return "tephra" + name.removeprefix(target.prefix) if has_own else None


def _rename_pair(name: str, target: Target) -> str | None:
    pair = re.fullmatch(rf"({_LOWER_PREFIX}|)zc({_ROUTINE}\w*)", name)
    if target.low and not pair:  # a routine of the template's own
        pair = re.fullmatch(rf"({_LOWER_PREFIX})zc(?!opy)([a-z]\w*)", name)
    conversion = re.fullmatch(rf"({_LOWER_PREFIX}|)([zc])(la[gt]2)([zc])(\w*)", name)
    if not (pair or conversion):
        return None
    if target.high is None or target.low is None:
        raise UnmappableName(f"'{name}' mixes precisions: declare '//% precisions zc, ds'")
    if conversion:
        letters = {"z": target.high.letter, "c": target.low.letter}
        prefix, source, stem, result, rest = conversion.groups()
        return prefix + letters[source] + stem + letters[result] + rest
    assert pair
    return pair[1] + target.name + _spell(pair[2], target.high)


def _rename_single(name: str, old: Precision, new: Precision) -> str | None:
    if known := _types(old, new).get(name):
        return known
    if name.startswith(macro := f"MAGMA_{old.letter.upper()}_"):
        return f"MAGMA_{new.letter.upper()}_{name.removeprefix(macro)}"
    if match := re.fullmatch(rf"({_LOWER_PREFIX}|)([a-z]\w*)", name):
        routine = _rename_routine(match[2], old, new, bare=not match[1])
        return routine and match[1] + routine
    if match := re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
        routine = _rename_routine(name.lower(), old, new, bare=True)
        return routine and routine.upper()
    return None


def _rename_routine(name: str, old: Precision, new: Precision, *, bare: bool) -> str | None:
    """Renames the part after a library's prefix, or a `bare` name that has none."""
    if vendor := re.fullmatch(rf"({_UPPER_PREFIX})([A-Z])(\w+)", name):
        routine = _rename_routine(vendor[2].lower() + vendor[3], old, new, bare=False)
        return routine and vendor[1] + routine[0].upper() + routine[1:]

    # Routines that name both a complex precision and its real one, or an index.
    both, real_first = old.letter + old.real_letter, old.real_letter + old.letter
    if match := re.fullmatch(rf"{both}((?:scal|rot|rscl)\w*)", name):
        return new.letter + (new.real_letter if new.complex else "") + match[1]
    if match := re.fullmatch(rf"{real_first}((?:nrm2|asum)\w*)", name):
        return (new.real_letter if new.complex else "") + new.letter + match[1]
    if match := re.fullmatch(rf"i{old.letter}(am(?:ax|in)\w*)", name):
        return f"i{new.letter}{match[1]}"

    return new.letter + _spell(name[1:], new) if _is_routine(name, old, bare=bare) else None


def _is_routine(name: str, precision: Precision, *, bare: bool) -> bool:
    """Few words begin with z, so after a prefix any other is a routine. Many begin with c."""
    if precision is C:
        return not bare and bool(re.match(rf"c{_ROUTINE}", name))
    is_fortran_symbol = re.fullmatch(r"z[a-z0-9]{3,7}_", name)
    if bare and not is_fortran_symbol:
        return bool(re.match(rf"z{_ROUTINE}", name))
    return bool(re.match(r"z[a-z]", name)) and not _WORD.match(name)


def _spell(stem: str, precision: Precision) -> str:
    if precision.complex:
        return stem
    if _COMPLEX_ONLY.match(stem):
        raise UnmappableName(f"'{stem}' has no real form: put it under '//% if complex'")
    for pattern, replacement in _REAL_SPELLINGS:
        stem = pattern.sub(replacement, stem)
    return stem


def _types(old: Precision, new: Precision) -> dict[str, str]:
    def spellings(precision: Precision) -> list[str]:
        title = precision.real_type.title() + ("Complex" if precision.complex else "")
        bits = 64 if precision.real_type == "double" else 32
        return [
            precision.scalar_type,
            f"cu{title}" if precision.complex else precision.real_type,
            f"magma{title}_ptr",
            f"magma{title}_const_ptr",
            f"CUDA_{'C' if precision.complex else 'R'}_{bits}F",
        ]

    return dict(zip(spellings(old), spellings(new), strict=True))
