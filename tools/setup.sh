# Sourced by ./dev: finds what a command needs, and installs only what is missing.

say() { printf 'dev: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }
has() { command -v "$1" > /dev/null; }

PATH="$PWD/.venv/bin:$PATH"
if ! has nvcc && [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]; then
    PATH="$PATH:${CUDA_HOME:-/usr/local/cuda}/bin"
fi

has_gpu() { has nvidia-smi && nvidia-smi -L 2> /dev/null | grep '^GPU' > /dev/null; }

can_build_for_gpu() {
    local architecture host
    mapfile -t host < <(tools/host_compiler.sh -ccbin c++)
    architecture=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | sort -n | tail -n 1 | tr -d .)
    [[ $architecture =~ ^[0-9]+$ ]] && ((architecture >= 75)) && has nvcc &&
        nvcc "${host[@]}" -std=c++20 -arch="sm_$architecture" -E -x cu /dev/null > /dev/null 2>&1
}

apt_install() {
    has apt-get || fail "install these, or what your system calls them, and run again: $*"
    local as_root=()
    if ((EUID != 0)); then
        has sudo || fail "as root, run: apt-get install $*"
        as_root=(sudo)
    fi
    say "installing $* with apt-get"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "$@" > /dev/null
}

pip_install() {
    say "in .venv: pip install $*"
    if [[ ! -x .venv/bin/pip ]]; then
        python3 -c 'import ensurepip' 2> /dev/null || apt_install python3-venv
        python3 -m venv .venv
        hash -r
    fi
    .venv/bin/pip install --quiet --disable-pip-version-check "$@"
    hash -r
}

has_meson() { has meson && printf '1.1\n%s\n' "$(meson --version)" | sort --version-sort --check=quiet; }
has_module() {
    python3 -c 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' "$@" 2> /dev/null
}
has_header() { ${CXX:-c++} -E -x c++ -include "$1" /dev/null > /dev/null 2>&1; }
has_python_headers() {
    python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2> /dev/null
}

TEST_MODULES=(pytest nanobind numpy scipy hypothesis)

# need_build_tools [tests]
need_build_tools() {
    local packages=() wheels=() tool
    [[ -n ${CXX:-} ]] || has c++ || packages+=(g++)
    has python3 || packages+=(python3 python3-venv)
    has pkg-config || packages+=(pkg-config)
    pkg-config --exists openblas 2> /dev/null || packages+=(libopenblas-dev)
    [[ -z ${1:-} ]] || has_header boost/test/unit_test.hpp || packages+=(libboost-dev)
    [[ -z ${1:-} ]] || has_python_headers || packages+=(python3-dev)
    for tool in ${1:+cmake git}; do has "$tool" || packages+=("$tool"); done
    ((${#packages[@]} == 0)) || apt_install "${packages[@]}"
    has_header source_location || fail "Tephra needs C++20, as in g++ 12 or later"

    has_meson || wheels+=(meson)
    has ninja || wheels+=(ninja)
    # A new .venv hides the system's modules, so it gets its own if anything is to be installed.
    local modules=(jinja2 ${1:+"${TEST_MODULES[@]}"})
    if ((${#wheels[@]} > 0)) || ! has_module "${modules[@]}"; then
        pip_install "${wheels[@]}" "${modules[@]}"
    fi
}

need_plotter() {
    has python3 || apt_install python3 python3-venv
    has_module matplotlib || pip_install matplotlib
}

# They take gigabytes, so only the commands that cannot do without ask for them.
need_frameworks() {
    has_module torch jax gpytorch || pip_install --no-compile --requirement tools/frameworks.txt jinja2 "${TEST_MODULES[@]}"
}

# Their verdicts change between releases, so the versions are fixed.
need_linters() {
    cmp --silent tools/linters.txt .venv/linters.txt && return
    pip_install --requirement tools/linters.txt jinja2 "${TEST_MODULES[@]}"
    cp tools/linters.txt .venv/linters.txt
}
