"""The archive of `meson dist` is unpacked, given new routines, built in d, installed and edited."""

import os
import re
import shutil

import pytest
from conftest import HERE, STRICT, check_demo, check_user_program, flags_of, install, run, samples
from scratch import (
    QUICKLY,
    check_its_tests_pass,
    check_only_these_are_there,
    check_same_sources,
    commit_project,
    follow_the_tutorial,
)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return commit_project(tmp_path_factory.mktemp("repository") / "tephra")


@pytest.fixture(scope="module")
def project(repository, tmp_path_factory):
    run("meson", "setup", "build", "-Dprecisions=d", *QUICKLY, cwd=repository)
    run("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=repository)
    (archive,) = (repository / "build/meson-dist").glob("*.tar.gz")
    elsewhere = tmp_path_factory.mktemp("with a space")
    run("tar", "-xf", archive, cwd=elsewhere)
    (folder,) = elsewhere.iterdir()

    (folder / "templates/logdet.cu").touch()
    (elsewhere / "own").mkdir()
    werror = f"-Dwerror={os.environ.get('TEPHRA_WERROR', 'false')}"
    options = ["-Dprecisions=d", "-Dtests=true", werror, "-Dtemplate_dirs=../own"]
    run("meson", "setup", "build", *options, *QUICKLY, cwd=folder)

    # A new file needs Meson to look again. An edit, even of what a template yields, does not.
    shutil.copy(HERE / "twice.cpp", elsewhere / "own")
    run("meson", "setup", "--reconfigure", "build", cwd=folder)
    follow_the_tutorial(folder)
    run(
        "ninja",
        "-C",
        "build",
        "test/tephra-test",
        "tune/tuner/tephra-tune",
        "examples/hires",
        cwd=folder,
    )
    return folder


@pytest.fixture(scope="module")
def prefix(project, tmp_path_factory):
    return install(project / "build", tmp_path_factory.mktemp("installed"))


def test_it_runs_the_demo_and_passes_its_tests(project, build):
    check_demo(project / "build/examples/hires")
    check_only_these_are_there(project / "build", ["d"])
    check_its_tests_pass(project / "build", ["d"])
    check_same_sources(project / "build", ["d"], build)


def test_the_tutorials_routine_can_be_called_from_c_and_cxx(prefix, tmp_path):
    (program,) = samples("docs/tutorial.md", "c")
    in_cxx = program.replace("magma_v2.h", "tephra.hpp").replace("tephra_d", "tephra::")
    for compiler, name, text in [("cc", "use.c", program), ("c++", "use.cpp", in_cxx)]:
        (tmp_path / name).write_text(text)
        run(compiler, *STRICT, name, *flags_of(prefix), "-o", "use", cwd=tmp_path)
        assert run(tmp_path / "use").stdout == "0.6931\n"
    header = (prefix / "include/tephra/tephra_logdet.h").read_text()
    assert "each A that magma_dgetrf_batched has factored" in header


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA toolkit")
def test_the_tutorials_kernel_compiles(project):
    includes = [f"-I{folder}" for folder in (".", "build", "build/generated", "runtime/include")]
    kernel = "build/generated/logdet_d_sums.cu"
    options = ["-std=c++20", "-DMAGMA_HAVE_CUDA", "-Werror=all-warnings"]
    run("nvcc", *options, *includes, "-ptx", kernel, cwd=project)
    assert (project / "logdet_d_sums.ptx").read_text().count(".entry") == 3


def test_the_installed_tuner_tunes_new_routines(prefix, tmp_path):
    tuner = prefix / "bin/tephra-tune"
    assert re.search(r"logdet_batched +lanes +logdet_batched +8 1 32", run(tuner, "--list").stdout)
    output = run(tuner, "--routine=twice", "--size=5-8", "--gain=50", cwd=tmp_path).stdout
    assert "variant=wrong gives a WRONG result" in output
    assert "variant=quick is slower on 5x" in output
    rows = (tmp_path / "tephra-tuning.csv").read_text().splitlines()[2:]
    assert [row.partition(",tephra-tune")[0] for row in rows] == ["cpu,twice,variant,d,7,8,quick"]


def test_the_tuner_finds_a_parameter_that_goes_by_the_bandwidth_or_says_why_not(prefix, tmp_path):
    options = ["--routine=twice_band,twice_plain", "--size=13-16", "--gain=50"]
    output = run(prefix / "bin/tephra-tune", *options, cwd=tmp_path).stdout
    (row,) = (tmp_path / "tephra-tuning.csv").read_text().splitlines()[2:]
    assert row.startswith("cpu,twice_band,variant,d,6,7,quick,")
    assert re.findall(r"^(.*) is not tuned: .* up to (\d+)", output, re.M) == [
        ("twice_plain variant", "4")
    ]
    assert "needs .banded" in output


def test_the_benchmark_times_and_checks_the_tutorials_routine(project):
    run("ninja", "-C", "build", "bench/tephra-bench", cwd=project)
    output = run(
        project / "build/bench/tephra-bench", "--routine=logdet_batched", "--batch=9"
    ).stdout
    assert re.findall(r"^logdet_batched +d +(\S+) +\d", output, re.M) == ["8x9", "64x9"]


def test_an_edit_rebuilds_only_its_own_outputs(project):
    def compiled():
        output = run("ninja", "-C", "build", "libtephra.a", cwd=project).stdout
        return re.findall(r"Compiling .*?(?:generated_)?([a-z0-9]+(?:_d)?)\.cpp\.o", output)

    for file, own in [("smallsq.cu", "smallsq_d"), ("getrf/drivers.hpp", "getrf_d")]:
        with (project / "templates" / file).open("a") as template:
            template.write("\nstatic_assert(true);\n")
        assert compiled() == [own]
    with (project / "templates/geqrf/panel_q.cpp").open("a") as unit:
        unit.write("//% output interface\nstatic_assert(true);\n")
    assert compiled() == []
    assert (
        "geqrf_panel_q.hpp"
        in run("ninja", "-C", "build", "-t", "targets", "all", cwd=project).stdout
    )
    assert "no work to do" in run("ninja", "-C", "build", "libtephra.a", cwd=project).stdout


def test_as_a_subproject_from_a_git_url_with_the_parents_templates(repository, tmp_path):
    (wrap,) = samples("docs/linking.md", "ini")
    (rules,) = samples("docs/linking.md", "meson")
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/tephra.wrap").write_text(
        wrap.replace("/path/to/tephra", str(repository))
    )
    (tmp_path / "meson.build").write_text(
        rules + "add_languages('cpp', native: false)\n"
        "executable('demo', 'hires.cpp', dependencies: tephra, override_options: 'cpp_std=c++20')\n"
        "executable('own', 'own.c', dependencies: tephra)\n"
    )
    shutil.copytree(HERE / "own_routines", tmp_path / "routines")
    (tmp_path / "own.c").write_text(
        "#include <magma_v2.h>\nint main(void) { return acme_dscaled_width(2.0) == 64 ? 0 : 1; }\n"
    )
    # Tephra has a cpu.hpp of its own, which must not be seen from here.
    hidden = '#if __has_include("cpu.hpp") || __has_include("runtime/queue.hpp")\n#error\n#endif\n'
    (tmp_path / "program.c").write_text(hidden + (HERE / "user_program.c").read_text())
    shutil.copy(repository / "examples/hires.cpp", tmp_path)

    options = ["-Dtephra:cuda=disabled", "-Doptimization=0", "--wrap-mode=forcefallback"]
    run("meson", "setup", "build", *options, "-Dtephra:template_dirs=routines", cwd=tmp_path)
    run("ninja", "-C", "build", cwd=tmp_path)
    check_user_program(tmp_path / "build/program")
    check_demo(tmp_path / "build/demo")
    run(tmp_path / "build/own")
