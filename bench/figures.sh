#!/usr/bin/env bash
# Measures every GPU figure of the manual into one file, for ./dev docs to set out.
# usage: bench/figures.sh TEPHRA_BENCH CSV
set -euo pipefail
bench=${1:?name the tephra-bench program} table=${2:?name the file to write}
part=$(mktemp)
trap 'rm -f "$part"' EXIT

# run NAME OPTIONS. The name becomes the first column.
lines_to_skip=0
run() {
    "$bench" "${@:2}" --csv "$part"
    sed "1s/^/run,/; 2,\$s/^/$1,/" "$part" | tail -n "+$((lines_to_skip + 1))" >> "$table"
    lines_to_skip=1
}

: > "$table"
run batches --routine getrf_batched,getrs_batched,gesv_batched,getrf_nopiv_batched,gesv_nopiv_batched
run batches --routine getrf_vbatched,getrf_vbatched_work,getrs_vbatched,gbtrf_batched,gbtrs_batched,gbsv_batched
run batches --routine potrf_batched,potrs_batched,potrf_vbatched,herk_small_reduce,herk_batched
run batches --routine gemm_batched,gemv_batched,trsm_batched,getri_outofplace_batched
run batches --repeats 3 --routine geqrf_batched --loop
run batches --repeats 3 --routine geqp3_batched,ungqr_batched,unmqr_batched,gels_batched --precision d
run fused --repeats 3 --routine geqrf_fused,gelsy_fused,gelsy_deficient --precision d
run batches --repeats 3 --routine heev_batched,gesvj_batched --precision s,d
run batches --repeats 3 --routine heev_batched,gesvj_batched --precision c,z --size 4,8,16,32,64,128,256 --alone
run batches --repeats 3 --routine heev_values,gesvj_values,gesvj_graded --precision d --size 3,8,32,64,256
run batches --routine trmm_batched,laset_batched,lacpy_batched,geadd_batched,transpose_batched,gedet_batched --precision d
plain=getrf_batched,getrs_batched,potrf_batched,potrs_batched,trsm_batched,geqrf_batched
orders=(--precision s,d --size 4,8,16,24,32,48,64,128,256,512 --alone)
run layouts --routine "$plain" "${orders[@]}" --strided
run layouts --routine "${plain//batched/into}" "${orders[@]}"
run layouts --routine "${plain//batched/into}" "${orders[@]}" --row-major
run kernels --routine in_kernel_getrf,in_kernel_gesv,in_kernel_potrf,in_kernel_geqrf,in_kernel_gels --precision d
run fused --routine gesv_fused,getri_fused,gedet_fused,potrf_fused --size 4,8,16,32,64,128
run batches --routine queue_per_call,tuning_lookup,tuning_getter --precision d
run tiny --routine getrf_batched,getri_outofplace_batched,geqrf_batched --size 1-3
run tiny --routine getrf_batched,getri_outofplace_batched,geqrf_batched --size 1-2 --strided
run upper --routine potrf_batched --upper --precision d
run equal --routine getrf_vbatched --mix equal --precision d --size 4,8,16,32,64,128,256,512
run widths --routine gbtrf_batched --precision d --size 256 --batch 4000 --band 1,2,4,7,8,16,32,64,128,4:60,60:4

# One matrix takes up to seconds.
run one --repeats 3 --routine potrf_native,shpotrf_native,herk
run one --repeats 3 --routine getrf_native,getrf_nopiv_gpu --size 1024,2048,4096,8192,16384
run one --repeats 3 --routine getrf_native --precision d --size 32768
run one --repeats 3 --routine geqrf2_gpu --precision d
run one --repeats 3 --routine posv_mixed,shposv_native,potrf_split
run one --repeats 3 --routine posv_mixed_ill_conditioned --size 4096,16384
run errors --repeats 1 --routine potrf_split_graded,potrf_split_ill_conditioned,potrf_split_barely_definite
run errors --repeats 1 --routine potrf_split_graded,potrf_split_ill_conditioned,potrf_split_barely_definite \
    --precision s --size 32768
run few --routine getrs_batched,potrs_batched,trsm_batched --size 1500,4096 --batch 1 --nrhs 1 --loop
run one --repeats 3 --routine potrf_gpu,potrf_mgpu,potrf_mgpu_right,potrf_m,potrf_m_pageable \
    --precision d --size 16384
TEPHRA_VIRTUAL_DEVICES=4 MAGMA_NUM_GPUS=4 run virtual --repeats 3 --routine potrf_mgpu --precision d --size 32768
TEPHRA_DEVICE_MEMORY_LIMIT=5G run streamed --repeats 1 --routine potrf_m --precision d --size 49152
run grid --repeats 3 --routine getrf_batched,potrf_batched,getrs_batched,potrs_batched --precision d --grid
run sweep --repeats 3 --routine getrf_batched --precision d --odd-ld --size 1-130,136-320/8,384-1024/128
