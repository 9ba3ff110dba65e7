"""A copy of the project is built, edited and installed, as a user would."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, run


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project") / "tephra"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns("build", ".*", "__pycache__"))
    for problems in (folder / "bench/templates").glob("*.cpp"):
        if problems.name != "common.cpp":  # the others only take time
            problems.unlink()
    options = ["-Dprecisions=d", "-Dcuda=disabled", "-Dmagma_names=true", "-Doptimization=0"]
    run(
        "meson", "setup", "build", *options, f"--prefix={folder}/prefix", "--libdir=lib", cwd=folder
    )
    run("ninja", "-C", "build", cwd=folder)
    return folder


def compiled_after_editing(project, file):
    with (project / file).open("a") as template:
        template.write("\nstatic_assert(true);\n")
    output = run("ninja", "-C", "build", cwd=project).stdout
    return sorted(re.findall(r"Compiling .*?(?:generated_)?([a-z0-9]+(?:_d)?)\.cpp\.o", output))


def test_an_edit_rebuilds_only_its_own_outputs(project):
    assert compiled_after_editing(project, "templates/smallsq.cu") == ["smallsq_d"]
    assert compiled_after_editing(project, "templates/getrf/drivers.hpp") == ["getrf_d"]
    assert "no work to do" in run("ninja", "-C", "build", cwd=project).stdout


def test_only_the_chosen_precision_is_there(project):
    symbols = run("nm", "--defined-only", project / "build/libtephra.a").stdout
    assert re.findall(r"T magma_(.)getrf_batched$", symbols, re.M) == ["d"]
    header = (project / "build/generated/tephra_getrf.h").read_text()
    assert set(re.findall(r"magma_(.)getrf_batched", header)) == {"d"}


@pytest.fixture(scope="module")
def with_new_routine(project):
    here = Path(__file__).parent
    shutil.copy(here / "twice.cpp", project / "templates")
    shutil.copy(here / "twice_problem.cpp", project / "bench/templates")
    run("meson", "setup", "--reconfigure", "build", cwd=project)
    run("meson", "install", "-C", "build", cwd=project)


@pytest.mark.usefixtures("with_new_routine")
@pytest.mark.parametrize(
    ("package", "version"), [("tephra", r"0\.\d+\.\d+"), ("magma", r"2\.9\.0")]
)
def test_a_new_template_can_be_called_from_c(project, package, version):
    search = {"PKG_CONFIG_PATH": project / "prefix/lib/pkgconfig"}
    assert re.fullmatch(
        version, run("pkg-config", "--modversion", package, **search).stdout.strip()
    )
    flags = run("pkg-config", "--cflags", "--libs", package, **search).stdout.split()
    (project / "use.c").write_text(
        "#include <magma.h>\nint main() { return tephra_dtwice(21, 1) != 42 || magma_init(); }\n"
    )
    run("cc", "use.c", *flags, "-o", "use", cwd=project)
    run(project / "use")


@pytest.mark.usefixtures("with_new_routine")
def test_the_installed_tuner_tunes_a_new_routine(project):
    tuner = project / "prefix/bin/tephra-tune"
    output = run(tuner, "--routine=twice", "--size=5-8", "--gain=50", cwd=project).stdout
    assert "variant=wrong gives a WRONG result" in output
    assert "variant=quick is slower on 5x" in output
    rows = (project / "tephra-tuning.csv").read_text().splitlines()[2:]
    assert [row.partition(",tephra-tune")[0] for row in rows] == ["cpu,twice,variant,d,7,8,quick"]


def test_mixed_routines_and_their_tests_need_both_precisions(project):
    run("meson", "setup", "sz", "-Dprecisions=s,z", "-Dcuda=disabled", "-Dtests=true", cwd=project)
    targets = run("ninja", "-C", "sz", "-t", "targets", "all", cwd=project).stdout
    assert "shpotrf_s.cpp" in targets and "cholesky_half_s.cpp" in targets
    assert "_mixed_" not in targets


def test_a_wrong_precision_names_the_right_ones(project):
    result = run("meson", "setup", "wrong", "-Dprecisions=d,q", cwd=project, check=False)
    assert result.returncode != 0
    assert "s, d, c, z" in result.stdout
