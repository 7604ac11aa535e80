#!/usr/bin/env bats
load common

@test "batchmm: the CPU variants take awkward counts, with B given or drawn" {
    measure <<'INI'
[experiment counts]
plugin = batchmm
variants = cpu/naive, cpu/simd
dim, count = (1, 1), (2, 70001), (23, 7)
precision = f32, f64
generate = no, yes
max-time = 1ms
INI
    same "$status" 0
    all_ok 24
}

@test "batchmm: LIBXSMM is right with each hint, and declines to stream rows that it cannot" {
    [[ $(perflab list batchmm) != *"without LIBXSMM"* ]] || skip "built without LIBXSMM"
    measure <<'INI'
[experiment hints]
plugin = batchmm
variants = cpu/libxsmm
dim, count, precision, generate = (1, 1, f32, no), (7, 1009, f64, yes), (16, 33, f32, no)
hints = none, prefetch, stream, both
max-time = 1ms
INI
    [[ $(records '.[0].message') != *"makes no code"* ]] || skip "LIBXSMM lacks this processor"
    same "$status" 0
    same "$(records 'map(select(.status == "ok")) | length')" 8
    same "$(records 'map(select(.status == "skipped") | .message) | unique')" \
        '["streaming stores need rows of a multiple of 64 bytes"]'
}

@test "batchmm: declares its work" {
    measure <<'INI'
[experiment work]
plugin = batchmm
variants = cpu/naive
dim = 3
count = 10
precision = f64
generate = no, yes
INI
    same "$(records 'map([.flops, .bytes, .items, .unit, .coverage]) | unique')" \
        '[[540,2160,10,"f64","full"]]'
}

@test "batchmm: a batch beyond memory is skipped, and an edge beyond 64 is refused" {
    measure <<<$'[experiment huge]\nplugin = batchmm\nvariants = cpu/simd\ndim = 64\ncount = 1e12, 2^52'
    same "$status" 0
    same "$(records 'map(.status)')" '["skipped","skipped"]'
    rm -r out
    measure <<<$'[experiment wide]\nplugin = batchmm\ndim = 65'
    same "$status" 2
}

@test "batchmm: gpu/tuned compiles, with asynchronous copies and without" {
    [[ $(perflab list batchmm) != *"without cuBLAS"* ]] || skip "built without CUDA"
    cat >test.ini <<'INI'
[experiment edges]
plugin = batchmm
variants = gpu/tuned
dim, precision = (1, f32), (2, f64), (7, f32), (64, f64)
INI
    for chip in sm_75 sm_90; do
        perflab run test.ini --dry-run --compile-for "$chip"
    done
    same "$(find "$PERFLAB_CACHE" -type f | wc -l)" 8
}

@test "batchmm: gpu/tuned is right at every edge [gpu]" {
    need_gpu
    measure_compiled <<'INI'
[experiment edges]
plugin = batchmm
variants = gpu/tuned
dim = 1..64
count = 601
precision = f32, f64
max-time = 1ms
INI
    same "$status" 0
    # Some GPUs lack the shared memory for the largest.
    same "$(records 'map(select(.status == "ok" and .params.dim < 60)) | length')" 118
}

@test "batchmm: the GPU variants take awkward counts, with B given or drawn [gpu]" {
    need_gpu
    measure_compiled <<'INI'
[experiment counts]
plugin = batchmm
variants = gpu/naive, gpu/cublas, gpu/tuned
dim, count = (1, 1), (1, 1009), (2, 7), (2, 70001), (7, 1), (7, 600), (7, 70001), (64, 7)
precision = f32, f64
generate = no, yes
max-time = 1ms
INI
    same "$status" 0
    all_ok 96
}

@test "batchmm: with a drawn B, only C crosses the bus [gpu]" {
    need_gpu
    measure <<<$'[experiment bus]\nplugin = batchmm\nvariants = gpu/tuned\ncount = 1000\ngenerate = no, yes'
    same "$(records 'map(.transfer_bytes)')" '[48000,16000]'
}

@test "batchmm: more than 2^31 elements [gpu] [large]" {
    need_gpu
    call_once <<'INI'
[experiment large]
plugin = batchmm
variants = gpu/naive, gpu/cublas, gpu/tuned
dim = 5
count = 86_000_001
transfer-memory = none
generate = yes
INI
    skip_if_memory_is_short
    all_ok 3
}

@test "batchmm: compute-sanitizer finds nothing in the kernels [gpu]" {
    need_gpu
    sanitizer_finds_nothing 11 <<'INI'
[experiment kernels]
plugin = batchmm
variants = gpu/naive, gpu/tuned
dim, precision = (1, f32), (2, f64), (3, f32), (6, f32), (12, f32), (13, f64), (31, f32), (64, f64)
count = 301
where = variant == "gpu/tuned" or dim <= 3
INI
}
