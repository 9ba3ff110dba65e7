"""The manual's samples compile, its links lead somewhere, and its generated parts are current."""

import re

import pytest
from conftest import HERE, ROOT, STRICT, include_flags, needs, run, samples

from generator.cli import main as generate
from tools.figures import Row, read_rows, with_tables

PAGES = [str(p.relative_to(ROOT)) for p in (*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md")))]

# Their samples are templates, or need one. test_build.py follows the tutorial.
FOR_TEMPLATES = ["docs/templates.md", "docs/testing.md", "docs/tuning.md"]
FOR_USERS = [p for p in PAGES if p not in (*FOR_TEMPLATES, "docs/tutorial.md", "docs/api.md")]
COMPILERS = {"c": ["cc", "-std=c99"], "cpp": ["c++", "-std=c++17", "-Wshadow"]}


@pytest.mark.usefixtures("needs_double")
@pytest.mark.parametrize(
    ("page", "language"), [(p, kind) for p in FOR_USERS for kind in COMPILERS if samples(p, kind)]
)
def test_a_pages_samples_link_and_its_programs_run(flags, tmp_path, page, language):
    source = tmp_path / f"sample.{language}"
    fragments = [f'#include "{HERE}/sample_names.h"']
    for number, text in enumerate(samples(page, language)):
        if "int main(" not in text:
            fragments.append(f"void sample_{number}(void) {{\n{text}}}")
            continue
        source.write_text(text)
        run(*COMPILERS[language], *STRICT, source, *flags, "-o", tmp_path / "program")
        assert run(tmp_path / "program").stdout == re.search(r"// prints (.*\n)", text)[1]
    source.write_text("\n".join(fragments) + "\n")
    includes = include_flags(flags)
    run(
        *COMPILERS[language],
        *STRICT,
        "-Wno-unused-variable",
        "-Wno-shadow",
        "-fsyntax-only",
        source,
        *includes,
    )


@pytest.mark.parametrize("page", ["docs/testing.md", "docs/tuning.md"])
def test_a_sample_of_the_internals_is_taken_from_code_that_is_built(page):
    folders = (ROOT / "templates", ROOT / "test/templates")
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    code = "".join("".join(path.read_text().split()) for path in files)
    parts = [part for text in samples(page, "cpp") for part in text.split("\n\n")]
    assert parts and [part for part in parts if "".join(part.split()) not in code] == []


def test_the_least_template_compiles_in_each_precision(tmp_path):
    (text,) = samples("docs/templates.md", "cpp")
    (tmp_path / "twice.cpp").write_text(text)
    assert generate(["expand", str(tmp_path / "twice.cpp"), str(tmp_path / "out")]) == 0
    sources = sorted((tmp_path / "out").glob("*.cpp"))
    assert len(sources) == 4
    (tmp_path / "magma_config.h").touch()
    includes = [f"-I{folder}" for folder in (ROOT, ROOT / "runtime/include", tmp_path)]
    run("c++", "-std=c++20", *STRICT, "-fsyntax-only", *includes, *sources)


def test_the_reference_is_current(tmp_path):
    templates = [str(path) for path in ROOT.glob("templates/*.c*")]
    assert generate(["reference", str(tmp_path / "api.md"), *templates]) == 0
    is_current = (tmp_path / "api.md").read_text() == (ROOT / "docs/api.md").read_text()
    assert is_current, "run ./dev docs"


def test_the_references_prototypes_agree_with_the_header(build, flags, tmp_path):
    needs(build, "TEPHRA_HAVE_Z")
    source = tmp_path / "again.c"
    source.write_text("#include <magma_v2.h>\n" + "".join(samples("docs/api.md", "c")))
    run("cc", "-std=c99", *STRICT, "-c", source, "-o", tmp_path / "again.o", *flags)


def test_the_tables_of_figures_are_current():
    page = (ROOT / "docs/performance.md").read_text()
    is_current = with_tables(page, read_rows(ROOT / "docs/figures")) == page
    assert is_current, "run ./dev docs"


def test_a_table_compares_with_the_better_peer_that_has_a_time():
    def row(precision, **peers):
        return Row("run", "lu", precision, "8x1", 2.0, 0.5, peers)

    rows = [row("s", NVIDIA=300.0, MAGMA=5.0), row("d", MAGMA=1.0)]
    page = with_tables("<!-- figures run lu -->\nstale\n<!-- end -->", rows)
    assert "stale" not in page
    assert "| 8 | 2.00 / 300 / 5.00 (**2.50**) | 2.00 / - / 1.00 (**0.50**) |" in page


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    path = ROOT / page
    prose = re.sub(r"```.*?```", "", path.read_text(), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    assert "/" not in page or f"({page})" in (ROOT / "README.md").read_text()


def test_a_table_of_layouts_has_ratios_to_the_plain_call():
    rows = [
        Row("layouts", "lu_batched", "d", "8x100 strided", 2.0, 1.0, {}),
        Row("layouts", "lu_into", "d", "8x100", 2.2, 1.0, {}),
        Row("layouts", "lu_into", "d", "8x100 row-major", 3.0, 1.0, {}),
        Row("layouts", "lu_into", "s", "8x100", 9.0, 1.0, {}),
    ]
    page = with_tables("<!-- figures layouts d -->\n<!-- end -->", rows)
    assert page.splitlines()[1:-1] == [
        "| Order | lu |",
        "| --: | --: |",
        "| 8 | 2.00 / 1.10 / 1.50 |",
    ]
