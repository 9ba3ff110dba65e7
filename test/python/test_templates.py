import codecs
import os
import re
import sys
from pathlib import Path

import pytest
from conftest import ROOT, STRICT, run

from generator.cli import main

EXPORT = """\
namespace tephra::z {
/// Scales x, as zscal does. See magma_zherk.
extern "C" void tephra_zdemo(Real alpha, const Scalar* x,  // in
                             double seconds) noexcept {}
}
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def expand(text, precisions="s,d,c,z", folder="out"):
    Path("demo.cu").write_bytes(text if isinstance(text, bytes) else text.encode())
    arguments = ["--precisions", precisions, "expand", "demo.cu", folder, "--depfile", "demo.d"]
    assert main(arguments) == 0
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


def code(text):
    return [line for line in text.splitlines()[1:] if line and not line.startswith("#line")]


def test_names_change_and_ordinary_cpp_does_not():
    plain = "double2 z = {{1, 0.5}, {1'000, 'z'}}; // {% zero #} magma_zero_fill"
    files = expand(f'{plain}\nusing tephra::z::f; magma_zherk("magma_zherk"); // zherk\n', "s")
    assert code(files["demo_s.cpp"]) == [
        plain,
        'using tephra::s::f; magma_ssyrk("magma_ssyrk"); // ssyrk',
    ]


def test_a_namespace_is_renamed_however_it_is_named():
    files = expand("namespace tephra { namespace z { int z = z::precision; } }\n", "d")
    assert code(files["demo_d.cpp"]) == [
        "namespace tephra { namespace d { int z = d::precision; } }"
    ]


def test_real_and_complex_blocks_and_loops():
    files = expand(
        "//% if complex\nint parts = 2;\n//% else\nint parts = 1;\n//% endif\n"
        "    //% for n in [4, 8]\nint $precision$_$n * 2$;\n    //% endfor\n"
    )
    assert code(files["demo_d.cpp"]) == ["int parts = 1;", "int d_8;", "int d_16;"]
    assert code(files["demo_c.cpp"]) == ["int parts = 2;", "int c_8;", "int c_16;"]


@pytest.mark.parametrize(
    ("declared", "built", "names"),
    [
        ("c, z", "s,d,c,z", "demo_c.cpp demo_z.cpp"),
        ("c z", "d,z", "demo_z.cpp"),
        ("zc, ds", "s,d,c,z", "demo_ds.cpp demo_zc.cpp"),
        ("zc, ds", "s,d,z", "demo_ds.cpp"),
        ("zc, ds", "d", ""),
        ("none", "d", "demo.cpp"),
    ],
)
def test_limited_precisions(declared, built, names, capsys):
    Path("demo.cu").write_text(f"//% precisions {declared}\nint x;\n")
    assert main(["--precisions", built, "plans", "demo.cu"]) == 0
    assert capsys.readouterr().out == (f"demo: {names}\n" if names else "")


def test_a_unit_has_its_own_files_and_precisions_and_shares_the_public_header():
    Path("demo").mkdir()
    Path("demo/part.h").write_text("int from_a_part;\n")
    Path("demo/mixed.cu").write_text(
        "//% precisions zc, ds\n//% output interface\nint shared();\n"
        '//% output kernels "steps"\n//% include "demo/part.h"\n'
        '//% output host\n/// Doc.\nextern "C" void magma_zcposv() {}\n'
    )
    files = expand('//% precisions d\n//% unit "demo/mixed.cu"\n' + EXPORT, "s,d")
    assert set(files) == {
        "demo_d.cpp",
        "demo_mixed.hpp",
        "demo_mixed_ds.cpp",
        "demo_mixed_ds_steps.cu",
        "tephra_demo.h",
        "tephra_demo.hpp",
    }
    assert code(files["demo_mixed_ds_steps.cu"]) == ["int from_a_part;"]
    assert re.findall(r"void (\w+)\(", files["tephra_demo.h"]) == ["tephra_ddemo", "magma_dsposv"]
    assert {"demo/mixed.cu", "demo/part.h"} < set(Path("demo.d").read_text().split())


def test_a_prefix_of_ones_own_follows_the_librarys_rules():
    Path("pair.cpp").write_text(
        "//% precisions zc, ds\n"
        '/// Doc.\nextern "C" void acme_zcposv(Scalar* x) { acme_cherk(); }\n'
    )
    files = expand(
        '//% prefix acme\n//% unit "pair.cpp"\n'
        '/// Doc.\nextern "C" void acme_zherk(Scalar* x) { acme_get_zfoo_nb(acme_zero); }\n',
        "s,d",
    )
    assert "acme_dsyrk(Scalar* x) { acme_get_dfoo_nb(acme_zero); }" in files["demo_d.cpp"]
    assert "acme_dsposv(Scalar* x) { acme_ssyrk(); }" in files["demo_pair_ds.cpp"]
    overloads = set(re.findall(r"inline void (\w+)\(", files["tephra_demo.hpp"]))
    assert overloads == {"acme_herk", "acme_syrk", "acme_mixed_posv"}


def test_a_mixed_pair():
    files = expand(
        "//% precisions zc, ds\nnamespace tephra::zc {\n/// Refines.\n"
        'extern "C" void magma_zcposv(Scalar* a, LowScalar* b) { tephra::c::f(magma_cpotrf); }\n}\n'
    )
    assert "namespace tephra::ds {" in files["demo_ds.cpp"]
    assert "{ tephra::s::f(magma_spotrf); }" in files["demo_ds.cpp"]
    assert "void magma_dsposv( double* a, float* b);" in " ".join(files["tephra_demo.h"].split())


def test_outputs_go_to_their_own_files():
    files = expand(
        "int host;\n//% output interface\nint shared_$precision$;\n"
        '//% for part in ["a", "b"]\n//% output kernels part\nint kernel_$part$;\n//% endfor\n'
        '//% output public "extra"\nScalar zgemm_();\n//% output host\nint again;\n',
        "d,c",
    )
    assert len(files) == 8
    assert code(files["demo_d.cpp"]) == ["int host;", "int again;"]
    assert code(files["demo_c_b.cu"]) == ["int kernel_b;"]
    assert re.findall(r"shared_.", files["demo.hpp"]) == ["shared_d", "shared_c"]
    assert "double dgemm_();\n\nmagmaFloatComplex cgemm_();" in files["extra.h"]


def test_a_named_interface_is_a_header_of_its_own_without_the_toolkits():
    files = expand(
        '//% output interface "kernels"\nint launcher_$precision$;\n'
        "//% output interface\nint parameter;\n",
        "d,c",
    )
    assert re.findall(r"launcher_.|parameter", files["demo_kernels.hpp"]) == [
        "launcher_d",
        "launcher_c",
    ]
    assert "magma_types.h" not in files["demo_kernels.hpp"]
    assert "magma_types.h" in files["demo.hpp"]
    assert "launcher" not in files["demo.hpp"]


def test_the_header_has_plain_types_docs_and_only_what_is_built():
    header = " ".join(
        expand('extern "C" void zgemm_();\n' + EXPORT, "s,c")["tephra_demo.h"].split()
    )
    assert (
        "/// Scales x, as sscal does. See magma_ssyrk. "
        "void tephra_sdemo( float alpha, const float* x, double seconds);"
    ) in header
    assert "tephra_cdemo( float alpha, const magmaFloatComplex* x, double seconds);" in header
    assert not re.search("zdemo|ddemo|gemm", header)


def test_the_plan_names_what_expanding_writes(capsys):
    sections = "//% output test\nint a;\n//% output benchmark\nint b;\n//% output kernels 'k'\n//\n"
    files = expand(EXPORT + sections, "d")
    assert main(["--precisions", "d", "plans", "demo.cu"]) == 0
    assert capsys.readouterr().out.split() == ["demo:", *sorted(files)]
    assert {"demo_d.test.cpp", "demo_d.benchmark.cpp", "tephra_demo.hpp"} < set(files)


def test_overloads_compile_and_are_chosen_for_odd_routines():
    heads = [
        "void magma_zherk(Real alpha, const Scalar* x)",
        "void magmablas_zherk(Real alpha, Scalar* x)",
        "void magma_zscal(Scalar alpha, Scalar* x)",
        "void magma_zdscal(Real alpha, Scalar* x)",
        "Scalar tephra_zdelete(Scalar* const x[], Real delta_t)",
        "int tephra_get_zheat(Real T)",
        "void tephra_zapply(Scalar* x, Scalar (*f)(Scalar, int))",
        "void tephra_zblocks(Scalar x[][4])",
        "void tephra_zunnamed(Scalar* x, const bool, magma_int_t)",
    ]
    expand("".join(f'/// Does it.\nextern "C" {head} {{}}\n' for head in heads), "c,z")
    Path("magma_config.h").touch()
    Path("use.cpp").write_text(
        '#include "tephra_demo.hpp"\n'
        "std::complex<float> use(std::complex<float>* x) {\n"
        "    tephra::herk(1, x), tephra::scal(*x, x), tephra::scal(2.0F, x);\n"
        "    return tephra::delete_(&x, 1.0F * tephra::get_heat<std::complex<float>>(2));\n}\n"
    )
    includes = [
        f"-I{folder}" for folder in (".", "out", ROOT / "bindings/cxx", ROOT / "runtime/include")
    ]
    run("c++", "-std=c++17", *STRICT, *includes, "-c", "use.cpp")
    called = re.findall(r"U ((?:magma|tephra)\w+)", run("nm", "use.o").stdout)
    routines = "magma_cherk magma_cscal magma_csscal tephra_cdelete tephra_get_cheat"
    assert sorted(set(called) - {"tephra_catch_errors"}) == routines.split()


def test_the_compiler_names_the_lines_of_the_template():
    Path("part.h").write_text("\nint b = in_part;")
    expand(
        '//% if complex\n\n\n//% endif\nint a = first;\n//% include "part.h"\n'
        "#define LONG \\\n//% if single\n  1\n//% endif\n"
        "//% for n in [1, 2]\nint c$n$ = looped$n$ + LONG;\n//% endfor\n",
        "s",
    )
    errors = run("c++", "-fsyntax-only", "out/demo_s.cpp", check=False).stderr
    places = re.findall(r"^([\w.]+:\d+):\d+: error", errors, re.M)
    assert places == ["demo.cu:5", "part.h:2", "demo.cu:12", "demo.cu:12"]


def test_the_depfile_names_parts_and_the_generator():
    Path("a part.h").write_text('//% include "deep.h"\n')
    Path("deep.h").write_text("int deep;\n")
    assert code(expand('//% include "a part.h"\n', "d")["demo_d.cpp"]) == ["int deep;"]
    depfile = Path("demo.d").read_text()
    assert depfile.startswith("out/demo_d.cpp: demo.cu a\\ part.h deep.h ")
    assert "generator/names.py" in depfile


def test_only_changed_files_are_written():
    text = EXPORT + "//% if complex\nint before;\n//% endif\n"
    first = expand(text)
    for path in Path("out").iterdir():
        os.utime(path, (0, 0))

    def written():
        return sorted(path.name for path in Path("out").iterdir() if path.stat().st_mtime > 0)

    assert expand(text) == first
    assert written() == []
    expand(text.replace("before", "after"))
    assert written() == ["demo_c.cpp", "demo_z.cpp"]


@pytest.mark.parametrize("template", ["getrf.cu", "util.cu"])
def test_separate_runs_give_the_same_bytes(template):
    for seed in (1, 2):
        command = [ROOT / "generator/__main__.py", "expand", ROOT / "templates" / template, seed]
        run(sys.executable, *command, PYTHONHASHSEED=seed)
    first, second = ({p.name: p.read_bytes() for p in Path(f).iterdir()} for f in "12")
    assert first and first == second


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.rstrip("\n").encode(),
    ],
    ids=["crlf", "bom", "no-final-newline"],
)
def test_the_way_of_saving_makes_no_difference(save):
    text = '//% precisions d, z\n//% include "part.h"\n' + EXPORT
    part = "//% if complex\n#define TWO \\\n  2\n//% endif\n"
    Path("part.h").write_text(part)
    clean = expand(text, folder="clean")
    Path("part.h").write_bytes(save(part))
    assert expand(save(text)) == clean


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        (b"int a;\n//% if compelx\n//% endif\n", "demo.cu:2", "'compelx' is undefined"),
        (b"\n\nint $nope$;\n", "demo.cu:3", "'nope' is undefined"),
        (b"\n//% fro n in [1]\n", "demo.cu:2", "unknown tag 'fro'"),
        (b"//% if complex\nint a;\n", "demo.cu:2", "endif"),
        (b"\nint a = $1 // 0$;\n", "demo.cu:2", "by zero"),
        (b"\n// costs 5$ each\nint a;\n", "demo.cu:2", "a $ is not closed"),
        (b"\n//% precisions s, q\n", "demo.cu:2", "unknown precision 'q': choose from s, d, c, z"),
        (b"//% precisions z, zc\n", "demo.cu:1", "do not go together"),
        (b'\n//% include "absent.h"\n', "demo.cu:2", "no file 'absent.h'"),
        (b'\n//% include "demo.cu"\n', "demo.cu:2", "includes itself"),
        (b'//% include "broken.h"\n', "broken.h:2", "'cuCadd'"),
        (b"int a;  //% if complex\n", "demo.cu:1", "a line of its own"),
        (b'extern "C" {\nvoid magma_zfoo() {}\n}\n', "demo.cu:2", "its own extern"),
        (b'#ifdef X\n/// Doc.\nextern "C" void f() {}\n#endif\n', "demo.cu:3", "#if"),
        (b"//% output kernels\n", "demo.cu:1", "needs a name"),
        (b"//% output device\n", "demo.cu:1", "one of host, kernels"),
        (b'//% output kernels "../x"\n', "demo.cu:1", "letters, digits"),
        (b'\nextern "C" void magma_zfoo() {}\n', "demo.cu:2", "doc comment"),
        (b'/// Doc.\nextern "C" void acme_zfoo() {}\n', "demo.cu:2", "'//% prefix'"),
        (b"\n//% prefix acme_\n", "demo.cu:2", "takes one name"),
        (b"//% prefix acme\n//% prefix other\n", "demo.cu:2", "already declared"),
        (b"\n//% unit broken.h\n", "demo.cu:2", "in quotes"),
        (b'\n//% unit "absent.cu"\n', "demo.cu:2", "no file 'absent.cu'"),
        (b'//% unit "broken.h"\n', "broken.h:2", "'cuCadd'"),
        (b'//% unit "broken.h"\n//% unit "broken.h"\n', "demo.cu:2", "already a unit"),
        (b'\n//% unit "demo.cu"\n', "demo.cu:2", "not in a unit"),
        (b"int a;\n// caf\xe9\n", "demo.cu:2", "not UTF-8"),
    ],
)
def test_a_fault_gives_file_line_and_cause(text, place, cause, capsys):
    Path("broken.h").write_text("\nauto sum = cuCadd(a, b);\n")
    Path("demo.cu").write_bytes(text)
    assert main(["expand", "demo.cu", "out"]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith(f"{place}: error: ")
    assert cause in message
    assert not Path("out").exists()


def test_bad_command_lines_get_one_line(capsys):
    assert main(["--precisions", "d,x", "plans", "demo.cu"]) == 1
    assert main(["plans", "absent.cu"]) == 1
    assert capsys.readouterr().err.splitlines() == [
        "--precisions: error: unknown precision 'x': choose from s, d, c, z",
        "absent.cu: error: No such file or directory",
    ]
