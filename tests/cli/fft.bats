#!/usr/bin/env bats
load common

need_fftw() {
    grep -q 'define HAVE_FFTW' "$PERFLAB_BUILD/config.h" || skip "built without FFTW"
}

# awkward_sizes VARIANT [LINE]: 60 cases.
awkward_sizes() {
    "${MEASURE:-measure}" <<INI
[experiment awkward]
plugin = fft
variants = $1
n, rank, batch = (1, 1, 1), (1, 3, 2), (2, 2, 1), (7, 1, 1), (7, 1, 70001), (7, 3, 3), (600, 1, 7),
    (600, 2, 1), (1009, 1, 1), (211, 2, 1), (30, 3, 1), (1025, 1, 200), (4096, 1, 3), (10007, 1, 2),
    (65537, 1, 1)
kind = c2c, r2c
precision = f32, f64
max-time = 1ms
${2:-}
INI
    same "$status" 0
    all_ok 60
}

@test "fft: cpu/fftw is right at awkward sizes" {
    need_fftw
    awkward_sizes cpu/fftw 'plan_seconds = 0'
}

@test "fft: declares its work, and the library's version" {
    need_fftw
    measure <<'INI'
[experiment work]
plugin = fft
variants = cpu/fftw
n = 8
rank = 2
batch = 3
kind = c2c, r2c
INI
    same "$(records 'map([.flops, .bytes, .items, .coverage])')" \
        '[[5760,3072,3,"identity"],[2880,1728,3,"identity"]]'
    contains "$(jq -r '.hosts[0].libraries.FFTW' out/run.json)" fftw-3
}

@test "fft: wisdom is kept, marks the first call as warm, and may be damaged" {
    need_fftw
    local ini=$'[experiment wise]\nplugin = fft\nvariants = cpu/fftw\nn = 64'
    measure <<<"$ini"
    same "$(records 'map([.status, .warm_start])')" '[["ok",false]]'
    rm -r out
    measure <<<"$ini"
    same "$(records 'map([.status, .warm_start])')" '[["ok",true]]'
    rm -r out
    find "$PERFLAB_CACHE" -name '*.wisdom' -exec truncate -s 40 {} +
    measure <<<"$ini"
    same "$(records 'map([.status, .warm_start])')" '[["ok",false]]'
    rm -r out
    PERFLAB_CACHE=off measure <<<"$ini"
    same "$(records 'map([.status, .warm_start])')" '[["ok",false]]'
}

@test "fft: a plan that could not be measured in time is warned of, in every run" {
    need_fftw
    local ini=$'[experiment hasty]\nplugin = fft\nvariants = cpu/fftw\nn = 30030\nplan_seconds = 1e-6'
    for _ in first second; do
        rm -rf out
        measure <<<"$ini"
        all_ok 1
        contains "$(records '.[0].warnings')" "raise plan_seconds"
    done
}

@test "fft: a transform beyond memory is skipped" {
    need_fftw
    measure <<<$'[experiment huge]\nplugin = fft\nvariants = cpu/fftw\nrank = 3\nn = 1e5, 2^22, 2^52'
    same "$status" 0
    same "$(records 'map(.status)')" '["skipped","skipped","skipped"]'
}

@test "fft: gpu/tuned is right on an emulated GPU, by each of its routes" {
    uses_slow_tool
    use_emulated_gpu
    measure <<'INI'
[experiment routes]
plugin = fft
variants = gpu/tuned
n, rank, batch, kind, precision, shared_kib =
    ; One pass: copied in and out, plain, of three axes, real in pairs, and those convolved.
    (1, 1, 1, r2c, f32, 0), (37, 1, 77, c2c, f32, 0), (1000, 1, 3, r2c, f64, 0),
    (6, 3, 5, r2c, f32, 0), (15, 2, 3, r2c, f64, 0), (107, 1, 9, r2c, f32, 0),
    ; Little shared memory splits short axes as long ones are split: in two, in three, and convolved.
    (1024, 1, 2, c2c, f32, 2), (1050, 1, 2, r2c, f64, 2), (875, 1, 1, r2c, f32, 2),
    (8192, 1, 1, r2c, f32, 1), (72, 2, 1, c2c, f64, 1), (47, 2, 1, r2c, f64, 1)
max-time = 1ms
INI
    same "$status" 0
    all_ok 12
    same "$(records 'map(select(.suspect)) | length')" 0
}

@test "fft: gpu/tuned is right on an emulated GPU by Rader's convolution" {
    uses_slow_tool
    use_emulated_gpu
    measure <<'INI'
[experiment primes]
plugin = fft
variants = gpu/tuned
n, rank, batch, kind, precision =
    ; Rows in a ragged last tile, real in pairs, with twiddles, and columns in place.
    (67, 1, 35, c2c, f32), (1009, 1, 3, r2c, f32), (4001, 1, 2, c2c, f32), (73, 2, 3, r2c, f32),
    (37, 2, 1, c2c, f64)
max-time = 1ms
INI
    all_ok 5
    same "$(records 'map(select(.suspect)) | length')" 0
}

@test "fft: gpu/tuned is right on an emulated GPU where two passes share a kernel" {
    uses_slow_tool
    use_emulated_gpu
    measure <<'INI'
[experiment joined]
plugin = fft
variants = gpu/tuned
n, rank, batch, kind, precision, shared_kib =
    ; The halves of an axis; two axes; tiles that straddle groups; with a third pass; real.
    (1024, 1, 25, c2c, f32, 2), (24, 2, 21, c2c, f64, 2), (27, 2, 35, r2c, f64, 2),
    (24, 3, 2, c2c, f32, 2), (1050, 1, 23, r2c, f64, 2), (1200, 1, 43, r2c, f32, 2),
    ; In a cluster: three axes, which take a smaller cluster on a chip as small as this; a real axis.
    (32, 3, 1, c2c, f32, 0), (8192, 1, 2, r2c, f64, 24)
max-time = 1ms
INI
    same "$status" 0
    all_ok 8
    same "$(records 'map(select(.suspect)) | length')" 0
}

@test "fft: gpu/tuned compiles for old chips and new" {
    cat >test.ini <<'INI'
[experiment shapes]
plugin = fft
variants = gpu/tuned
n, rank, kind, precision = (1009, 1, c2c, f32), (90, 2, r2c, f64), (256, 2, c2c, f32),
    (2^52, 3, c2c, f32)
INI
    for chip in sm_75 sm_90; do
        run perflab run test.ini --dry-run --compile-for "$chip"
        [[ $output != *NVRTC* ]] || skip "no NVRTC"
        same "$status" 0
    done
    [[ $(find "$PERFLAB_CACHE" -name '*.cubin' | wc -l) -ge 8 ]]
}

@test "fft: gpu/tuned is right at awkward sizes [gpu]" {
    need_gpu
    MEASURE=measure_compiled awkward_sizes gpu/tuned
}

# A race between blocks shows only on a full chip.
@test "fft: gpu/tuned is right where two passes share a kernel [gpu]" {
    need_gpu
    measure_compiled <<'INI'
[experiment joined]
plugin = fft
variants = gpu/tuned
n, rank, batch = (16384, 1, 256), (65536, 1, 64), (128, 2, 256), (32, 3, 128), (257, 2, 101), (768, 2, 11)
kind = c2c, r2c
precision = f32, f64
max-time = 5ms
INI
    same "$status" 0
    all_ok 24
    same "$(records 'map(select(.suspect)) | length')" 0
}

@test "fft: gpu/cufft is right at awkward sizes [gpu]" {
    need_gpu
    awkward_sizes gpu/cufft
}

@test "fft: the GPU variants are right at large primes and powers [gpu]" {
    need_gpu
    measure_compiled <<'INI'
[experiment primes]
plugin = fft
variants = gpu/cufft, gpu/tuned
n, rank = (1009, 2), (127, 3), (1000003, 1), (1594323, 1), (4Mi, 1)
kind = c2c, r2c
precision = f32, f64
max-time = 1ms
INI
    same "$status" 0
    all_ok 40
}

@test "fft: more than 2^31 elements [gpu] [large]" {
    need_gpu
    call_once <<'INI'
[experiment large]
plugin = fft
variants = gpu/cufft, gpu/tuned
n = 1296
transfer-memory = none
rank = 3
kind = r2c
INI
    skip_if_memory_is_short
    all_ok 2
}
