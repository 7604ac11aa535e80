#!/usr/bin/env bats
load common

AWKWARD='(1, 1, 1), (7, 7, 7), (600, 600, 600), (1009, 1009, 1009), (130, 516, 68), (257, 3, 1031),
    (1, 4099, 5), (2100000, 1, 3), (3, 2, 100003)'

# Skips the test if the build or the machine lacks the library behind a variant in ./out.
need_libraries() {
    local missing
    missing=$(records 'map(.message // "" | select(test("built without|^openblas is not installed")))[0] // ""')
    [[ -z $missing ]] || skip "$missing"
}

@test "gemm: the CPU variants verify at awkward sizes" {
    measure <<'INI'
[experiment e]
plugin = gemm
variants = cpu/naive, cpu/blas
m, n, k = (1, 1, 1), (7, 7, 7), (130, 259, 67), (3, 2, 10007)
precision = f32, f64
inputs = signed, positive, scaled, wide, crossed, tiny, huge, apart
max-time = 1ms
INI
    need_libraries
    all_ok 128
    same "$(records 'map(select(.suspect) | [.variant, .params, .warnings])')" '[]'
}

@test "gemm: the declared work is 2 m n k flops and each matrix once" {
    measure <<'INI'
[experiment e]
plugin = gemm
variants = cpu/naive
m, n, k = (3, 5, 7)
precision = f64
INI
    same "$(records '.[0] | [.flops, .bytes, .unit]')" '[210,568,"f64"]'
}

@test "gemm: OpenBLAS's kernels are recorded, and old ones get a warning" {
    [[ $(perflab machine --json --no-ceilings | jq -r .cpu.simd) == avx* ]] || skip "no AVX2"
    OPENBLAS_CORETYPE=Nehalem measure <<'INI'
[experiment e]
plugin = gemm
variants = cpu/blas
n = 64
INI
    need_libraries
    [[ $(jq '.hosts[0].libraries | has("OpenBLAS")' out/run.json) == true ]] || skip "not OpenBLAS"
    contains "$(jq -r '.hosts[0].libraries.OpenBLAS' out/run.json)" ", Nehalem kernels"
    contains "$(records '.[0].warnings')" "its Nehalem kernels, which are older"
}

@test "gemm: a product too large for memory is skipped, even if its size overflows" {
    measure <<'INI'
[experiment e]
plugin = gemm
variants = cpu/naive
n = 3e6, 2^32, 2^52
INI
    same "$status" 0
    same "$(records 'map(.status)')" '["skipped","skipped","skipped"]'
}

@test "gemm: the run-time kernels compile, and an impossible tuning says why" {
    cat >test.ini <<'INI'
[experiment e]
plugin = gemm
variants = gpu/regtile, gpu/split
precision = f32, f64
[experiment thin]
plugin = gemm
variants = gpu/split
m, n, k = (999, 3, 999), (3, 999, 999)
INI
    run perflab run test.ini --dry-run --compile-for sm_90
    [[ $output != *NVRTC* ]] || skip "no NVRTC"
    same "$status" 0
    run perflab run test.ini --dry-run --compile-for sm_75
    same "$status" 0
    run perflab run test.ini --dry-run --compile-for sm_90 --set e.tile_n=8
    contains "$output" "tile_n must be a multiple of 8 thread_n"
}

@test "gemm: gpu/regtile chooses its tiles only if the file names none of them" {
    use_emulated_gpu
    measure <<'INI'
[run]
max-time = 1ms
[experiment silent]
plugin = gemm
variants = gpu/regtile
n = 8
[experiment sets]
plugin = gemm
variants = gpu/regtile
n = 8
tile_n = 0
[experiment tests]
plugin = gemm
variants = gpu/regtile
n = 8
where = tile_m > thread_m
[experiment tunes]
plugin = gemm
variants = gpu/regtile
n = 8
tune.tile_k = 8
INI
    same "$status" 0
    same "$(records 'map([.experiment, .status, .tuning[]]) | unique | .[]' | xargs)" \
        '[sets,ok,128,0,8,8,0] [silent,ok,0,0,0,0,0] [tests,ok,128,0,8,8,0] [tunes,ok,128,0,8,8,0]'
    same "$(records 'map(select(.experiment == "silent").kernels[].name)')" \
        '["regtile_aligned_32x32x32_4x4"]'
}

@test "gemm: gpu/regtile is right on an emulated GPU, with k whole and in slices" {
    use_emulated_gpu
    measure <<'INI'
[experiment e]
plugin = gemm
variants = gpu/regtile
m, n, k = (130, 67, 5), (65, 36, 1004), (3, 33, 2001)
precision = f32, f64
max-time = 1ms
INI
    all_ok 6
    same "$(records 'map(.kernels | length)')" '[1,1,2,2,2,2]'
}

@test "[gpu] gemm: the full-precision variants verify at awkward sizes" {
    need_gpu
    measure_compiled <<INI
[experiment e]
plugin = gemm
variants = gpu/naive, gpu/tiled, gpu/regtile, gpu/cublas
m, n, k = $AWKWARD
precision = f32, f64
inputs = signed, positive, scaled, wide
max-time = 1ms
INI
    all_ok 288
}

@test "[gpu] gemm: true f32 is right on crossed exponents, and at the ends of its range" {
    need_gpu
    measure_compiled <<'INI'
[experiment e]
plugin = gemm
variants = gpu/naive, gpu/tiled, gpu/regtile, gpu/cublas
m, n, k = (130, 516, 68), (257, 3, 1031)
inputs = crossed, tiny, huge, apart
max-time = 1ms
INI
    all_ok 32
}

@test "[gpu] gemm: the tensor-core variants verify at awkward sizes" {
    need_gpu
    measure_compiled <<INI
[experiment e]
plugin = gemm
variants = gpu/split, gpu/cublas-tf32, gpu/cublas-bf16
m, n, k = $AWKWARD, (2100, 2052, 200), (64, 64, 64), (1, 4096, 1)
inputs = signed, positive, scaled
max-time = 1ms
INI
    [[ $(records .) != *"compute capability"* ]] || skip "not a Hopper GPU"
    all_ok 108
    same "$(records 'map([.variant, .unit, .executed_ops / .flops]) | unique')" \
        '[["gpu/cublas-bf16","bf16",1],["gpu/cublas-tf32","tf32",1],["gpu/split","f16",3],["gpu/split","f32",1],["gpu/split","tf32",3]]'
}

@test "[gpu] gemm: gpu/split is right by each of its routes" {
    need_gpu
    # A short last stage has scales of its own, so one that is read too late shows.
    measure_compiled <<'INI'
[experiment e]
plugin = gemm
variants = gpu/split
m, n, k = (13, 12, 388), (36, 145, 1852), (66, 479, 1090), (71, 548, 2568), (1572, 9, 1218), (359, 160, 2436),
    (13411, 71, 261), (9243, 76, 516), (2962, 10, 1026), (60000, 64, 132),
    (2585, 417, 257), (358, 3208, 264), (249, 1185, 257), (448, 1136, 456), (769, 1283, 5),
    (1, 1, 300001), (1031, 1, 16), (77, 3, 4101), (5, 4, 70000), (300, 2, 600),
    (1, 4100, 515), (2, 7, 50001), (3, 20001, 65), (4, 100, 9000)
inputs = scaled, crossed
max-time = 10ms
INI
    [[ $(records .) != *"compute capability"* ]] || skip "not a Hopper GPU"
    all_ok 48
    same "$(records 'map(select(.suspect)) | length')" 0
    same "$(records 'map(.kernels[].name) | unique')" \
        '["split_ahead","split_multiply","split_shallow","split_small","split_thin","sum_slices"]'
}

# hard_products VARIANT SHAPES: every element, on values that defeat one kind of parts or both.
hard_products() {
    PERFLAB_PLUGIN_PATH=$TEST_PLUGINS call_once <<INI
[experiment e]
plugin = hard_products
variants = $1
m, n, k = $2
values = sparse, exponents, denormal, infinite, largest, corner, borderline
INI
}

@test "gemm: plain f32 is right on the values that are hard for gpu/split" {
    hard_products cpu/naive "(33, 7, 5), (130, 67, 197)"
    all_ok 14
}

@test "[gpu] gemm: gpu/split is right wherever plain f32 is" {
    need_gpu
    hard_products gpu/split "(33, 7, 5), (130, 67, 197), (64, 64, 2050), (1700, 1500, 132), (9243, 75, 261),
        (130, 3, 197), (3, 130, 197)"
    [[ $(records .) != *"compute capability"* ]] || skip "not a Hopper GPU"
    all_ok 49
}

@test "[gpu] gemm: the tensor-core variants verify on the hard kinds of input" {
    need_gpu
    measure_compiled <<'INI'
[experiment e]
plugin = gemm
variants = gpu/split, gpu/cublas-tf32, gpu/cublas-bf16
m, n, k = (1, 1, 1), (257, 7, 1), (1, 132, 68), (257, 132, 68)
inputs = wide, crossed, tiny, huge, apart
max-time = 1ms
INI
    [[ $(records .) != *"compute capability"* ]] || skip "not a Hopper GPU"
    all_ok 60
    same "$(records 'map(select(.suspect) | [.variant, .params, .warnings])')" '[]'
}

@test "[gpu] gemm: gpu/split has at most twice the error of cuBLAS" {
    need_gpu
    measure <<'INI'
[experiment e]
plugin = gemm
variants = gpu/cublas, gpu/split
n = 4096
inputs = signed, positive, scaled
max-time = 1ms
INI
    [[ $(records .) != *"compute capability"* ]] || skip "not a Hopper GPU"
    all_ok 6
    same "$(records 'group_by(.params.inputs) | map(sort_by(.variant) | .[1].error <= 2 * .[0].error)')" \
        '[true,true,true]'
}

@test "[gpu] gemm: the f32-only variants decline f64" {
    need_gpu
    measure <<'INI'
[experiment e]
plugin = gemm
variants = gpu/split, gpu/cublas-tf32, gpu/cublas-bf16
n = 8
precision = f64
INI
    same "$(records 'map(select(.status == "skipped" and (.message | contains("no f64")))) | length')" 3
}

@test "[gpu] gemm: unusual tunings of gpu/regtile verify, and impossible ones say why" {
    need_gpu
    measure_compiled <<'INI'
[experiment e]
plugin = gemm
variants = gpu/regtile
m, n, k = (130, 516, 68), (257, 131, 77)
precision = f32, f64
tile_m, tile_n, tile_k, thread_m, thread_n = (16, 32, 4, 4, 4), (96, 96, 12, 12, 4), (128, 64, 16, 4, 4)
max-time = 1ms
INI
    all_ok 12
    rm -r out
    measure <<'INI'
[experiment e]
plugin = gemm
variants = gpu/regtile
n = 8
tile_m = 100
INI
    contains "$(records '.[0].message')" "tile_m must be a multiple of 4 thread_m"
}

@test "[gpu] gemm: matrices of more than 2^31 elements [large]" {
    need_gpu
    call_once <<'INI'
[experiment e]
plugin = gemm
m, n, k = (46400, 46400, 4), (46400, 4, 46400), (4, 46400, 46400)
variants = gpu/naive, gpu/tiled, gpu/regtile, gpu/cublas, gpu/cublas-tf32, gpu/cublas-bf16, gpu/split
where = k == 4 or variant == "gpu/regtile" or variant == "gpu/split"
timeout = 10min
transfer-memory = none
INI
    [[ $(records .) != *"compute capability"* ]] || skip "not a Hopper GPU"
    skip_if_memory_is_short
    all_ok 11
}

@test "[gpu] gemm: compute-sanitizer finds nothing in the kernels" {
    need_gpu
    sanitizer_finds_nothing 12 <<'INI'
[experiment e]
plugin = gemm
variants = gpu/naive, gpu/tiled, gpu/regtile, gpu/split
m, n, k = (130, 132, 260), (33, 131, 37)
precision = f32, f64
INI
    same "$(records 'map(select(.variant != "gpu/split" and .status == "ok")) | length')" 12
}
