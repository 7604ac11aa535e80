#!/usr/bin/env bats
load common

@test "intensity-roofline declares the work of its definition" {
    measure <<'INI'
[experiment chain]
plugin = intensity-roofline
variants = cpu/scalar, cpu/simd
n = 1009
ops = 5
precision = f64
INI
    all_ok 2
    same "$(records 'map([.flops, .bytes, .items, .unit, .coverage]) | unique')" \
        '[[10090,16144,1009,"f64","full"]]'
}

@test "intensity-roofline refuses a chain too long to verify" {
    measure <<'INI'
[experiment chain]
plugin = intensity-roofline
ops = 4097
INI
    same "$status" 2
    contains "${stderr:?}" 4096
}

@test "[gpu] intensity-roofline verifies at awkward sizes and lengths" {
    need_gpu
    measure <<'INI'
[experiment chain]
plugin = intensity-roofline
variants = gpu/simple, gpu/tuned
n = 1, 7, 600, 1009, 8192, 200003
ops = 1, 2, 3, 15, 40, 64, 4096
max-time = 1ms
precision = f32, f64
INI
    all_ok 168
}

@test "[gpu] intensity-roofline verifies beyond 2^31 elements" {
    need_gpu
    # The plugins' other tests at this size make one call. This one takes the core through all its steps.
    measure <<'INI'
[experiment chain]
plugin = intensity-roofline
variants = gpu/simple, gpu/tuned
n = 2147484657
ops = 33
max-time = 1ms
INI
    skip_if_memory_is_short
    all_ok 2
}

@test "[gpu] intensity-roofline is clean under compute-sanitizer" {
    need_gpu
    sanitizer_finds_nothing 16 <<'INI'
[experiment chain]
plugin = intensity-roofline
variants = gpu/simple, gpu/tuned
n = 7, 40001
ops = 1, 64
precision = f32, f64
INI
    # A whole measurement, for the core's own kernels.
    printf '%s\n' '[experiment e]' 'plugin = intensity-roofline' 'variants = gpu/tuned' 'n = 7' 'max-time = 1ms' >test.ini
    local tool
    for tool in memcheck racecheck; do
        rm -r out
        PERFLAB_GPU_GUARDS=off run -0 compute-sanitizer --tool $tool --target-processes all --error-exitcode 9 \
            perflab run test.ini --out out --quick --no-ceilings --no-charts "${WITHOUT_COUNTERS[@]}"
        contains "$output" "SUMMARY: 0 "
        all_ok 1
    done
}

@test "[gpu] transfers are timed from both kinds of memory" {
    need_gpu
    measure <<'INI'
[experiment chain]
plugin = intensity-roofline
variants = gpu/tuned
n = 1M
transfer-memory = pinned, pageable
INI
    all_ok 2
    same "$(records 'map([.transfer_memory, .upload_seconds.median > 0, .download_seconds.median > 0])')" \
        '[["pinned",true,true],["pageable",true,true]]'
}
