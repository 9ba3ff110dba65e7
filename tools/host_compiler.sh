#!/usr/bin/env bash
# usage: host_compiler.sh OPTION [DEFAULT]
# Prints OPTION=PATH for the compiler in $CXX, or else DEFAULT, which nvcc is then to use. Prints
# nothing if there is none, or if the environment tells nvcc of one already.

told="${CUDAFLAGS:-} ${NVCC_PREPEND_FLAGS:-} ${NVCC_APPEND_FLAGS:-}"
[[ -z ${NVCC_CCBIN:-} && $told != *-ccbin* && $told != *--compiler-bindir* ]] || exit 0

# A launcher such as ccache comes before the compiler, and flags come after it.
command=${CXX:-${2:-}}
read -ra words <<< "${command%% -*}"
if ((${#words[@]} > 0)) && path=$(command -v "${words[-1]}"); then
    echo "$1=$path"
fi
