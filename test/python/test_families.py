"""A choice of families builds those, and what they need."""

import json
import shutil

import pytest
from conftest import HERE, ROOT, STRICT, flags_of, install, run, samples
from scratch import QUICKLY

from generator.needs import with_needs

FAMILIES = {path.stem for path in (ROOT / "templates").glob("*.c*")}


def configure(folder, families, *options, check=True):
    choice = [f"-Dfamilies={families}", "-Dprecisions=d", "-Dtuner=disabled"]
    return run("meson", "setup", folder, *choice, *QUICKLY, *options, cwd=ROOT, check=check)


def expanded(folder):
    """The templates that a build runs the generator on, as their folder's and their own name."""
    targets = json.loads((folder / "meson-info/intro-targets.json").read_text())
    commands = [part.get("compiler", []) for target in targets for part in target["target_sources"]]
    paths = [words[words.index("expand") + 1] for words in commands if "expand" in words]
    return {path.removeprefix(f"{ROOT}/").rpartition(".")[0] for path in paths}


def test_a_template_needs_the_headers_that_it_includes_and_the_routines_that_it_names(tmp_path):
    exported = '/// One.\nextern "C" Scalar magma_z{}(int n) {{ return {}; }}\n'.format
    texts = {
        "first": '#include "generated/second.hpp"\n// magma_zfifth\nauto name = "magma_zfifth";\n',
        "second": "//% output interface\nint x;\n//% output host\nauto f = magma_zthird;\n",
        "third": exported("third", "magma_zfourth(n)"),
        "fourth": exported("fourth", "magma_zthird(n)"),
        "fifth": exported("fifth", "magma_zthird(n)"),
    }
    paths = {name: str(tmp_path / f"{name}.cpp") for name in texts}
    for name, text in texts.items():
        (tmp_path / f"{name}.cpp").write_text(text)
    needed = with_needs([paths["first"]], dict.fromkeys(paths.values(), "generated"), ["d"])
    assert needed == set(paths.values()) - {paths["fifth"]}


def test_a_family_brings_its_own_suites_and_problems_alone(tmp_path):
    configure(tmp_path, "getrf", "-Dtests=true")
    assert expanded(tmp_path) == {
        *(f"templates/{name}" for name in ("getrf", "smallsq", "cpu", "blas", "util")),
        *(f"test/templates/{name}" for name in ("getrf", "contract")),
        *(f"bench/templates/{name}" for name in ("getrf", "common")),
    }


def test_one_family_and_a_users_folder_serve_a_program(tmp_path):
    shutil.copytree(HERE / "own_routines", tmp_path / "own")
    build = tmp_path / "build"
    configure(build, "gbtrf", f"-Dtemplate_dirs={tmp_path}/own")
    assert expanded(build) == {"templates/gbtrf", "templates/util", f"{tmp_path}/own/width"}
    run("ninja", "-C", build)
    flags = flags_of(install(build, tmp_path))
    run("c++", *STRICT, HERE / "band_program.cpp", *flags, "-o", tmp_path / "band")

    # A tuning file may have rows for the families that are left out, but a slip is still told.
    (table,) = samples("docs/tuning-file.md", "csv")
    rows = "cpu,gbtrf_batched,panel,d,,any,8,\ncpu,gbtrf_bached,panel,d,,any,8,\n"
    (tmp_path / "my.csv").write_text(table + rows)
    result = run(tmp_path / "band", TEPHRA_TUNING_FILE=tmp_path / "my.csv")
    assert result.stdout == "1 2 64\n"
    (warning,) = result.stderr.splitlines()
    assert "gbtrf_bached" in warning


@pytest.mark.parametrize("families", ["lu", "getrf,getrs"])
def test_a_wrong_family_names_the_right_ones(families, tmp_path):
    result = configure(tmp_path, families, check=False)
    assert result.returncode != 0
    assert f"choose from {','.join(sorted(FAMILIES))}" in result.stdout
