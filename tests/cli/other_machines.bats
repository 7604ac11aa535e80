#!/usr/bin/env bats
# Transfers, and GPUs unlike those at hand, on the stand-in.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load folders

pretend() {
    [[ -n ${STAND_IN_LOG:-} ]] || use_stand_in_gpu
    printf '%s\n' '[experiment e]' 'plugin = pretend' 'variants = cpu/loop, gpu/one' \
        'max-time = 5ms' 'measure-counters = no' "$@" >test.ini
    rm -rf out
    run --separate-stderr perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" --no-charts \
        --device gpu
}

@test "transfer-memory sweeps the GPU's cases alone, and each direction is stored" {
    pretend 'transfer-memory = pinned, pageable'
    all_ok 2
    same "$(records 'map([.transfer_memory, .upload_seconds.median > 0, .download_seconds.median > 0])')" \
        '[["pinned",true,true],["pageable",true,true]]'
    run -0 perflab run test.ini --plugin-dir "$TEST_PLUGINS" --dry-run
    same "$(grep -c cpu/loop <<<"$output")" 1
    pretend 'transfer-memory = pinned, pageable' 'where = transfer_memory == "pageable"'
    same "$(records 'map(.transfer_memory)')" '["pageable"]'
}

@test "what cannot be pinned is timed from pageable memory, and says so" {
    STAND_IN_PINNABLE=100000 pretend 'n = 6400, 640000'
    all_ok 2
    same "$(records 'map([any(.warnings[]; . == "unpinned"), .with_transfers_seconds.median > 0])')" \
        '[[false,true],[true,true]]'
    contains "$(squeezed perflab show out)" "with transfers from pageable memory"
}

@test "an exclusive GPU has its ceilings measured again" {
    STAND_IN_EXCLUSIVE=$PWD/lock pretend 'claim = 6' 'n = 6400, 12800'
    all_ok 2
    same "$(grep -c ' ceilings$' gpu.log)" 3
    lacks "$stderr" "no ceilings"
}

@test "an exclusive GPU does not make a live comparison call a build broken" {
    pretend 'n = 6400, 12800'
    STAND_IN_EXCLUSIVE=$PWD/lock run -1 perflab compare --live test.ini "$TEST_PLUGINS" "$TEST_PLUGINS" --device gpu
    contains "$output" "exclusive-process"
    contains "$output" "FAILED: 2 missing."
}

@test "of two units, the one that this GPU's ceilings make the busier counts" {
    local units='.[0] | [.unit, .executed_ops, .second_unit, .second_ops]'
    STAND_IN_SFU=1.25e9 pretend 'sines = 600'
    same "$(records "$units")" '["f32",6400,"sfu",600]'
    STAND_IN_SFU=0.625e9 pretend 'sines = 600'
    same "$(records "$units")" '["sfu",600,"f32",6400]'
}

@test "a chip newer than the toolkit gets PTX, and a failure shows the compiler's whole log" {
    grep -q 'define HAVE_NVRTC_H' "$PERFLAB_BUILD/config.h" || skip "built without NVRTC"
    printf '[experiment e]\nplugin = gemm\nvariants = gpu/regtile\nn = 64\n' >test.ini
    run -0 perflab run test.ini --dry-run --compile-for sm_200
    contains "$output" "1 compiled"
    grep -rqa '^.target sm_' "$PERFLAB_CACHE"
    cat >broken.c <<'C'
#include <perflab/plugin.h>
static perflab_status setup(perflab_case *c) { return perflab_allocate(c); }
static perflab_status verify(perflab_case *c, perflab_verdict *v) { return PERFLAB_OK; }
static const perflab_module module = {
    .source = "#include <cooperative_groups.h>\n#include <cuda/atomic>\n"
              "__global__ void k() {\nfirst = 1;\nsecond = 2;\n}"};
static const perflab_variant variants[] = {{"gpu/k", "k", .module = &module}, {0}};
PERFLAB_PLUGIN = {PERFLAB_PLUGIN_HEADER, .name = "broken", .summary = "s", .variants = variants,
                  .setup = setup, .run_gpu = setup, .verify = verify};
C
    cc -shared -fPIC -I"$SOURCE/core/include" broken.c -o broken.so
    printf '[experiment e]\nplugin = broken\n' >test.ini
    run -1 perflab run test.ini --plugin-dir . --dry-run --compile-for sm_90
    contains "$output" '"first" is undefined'
    contains "$output" '"second" is undefined'
    contains "$output" "2 errors detected"
}
