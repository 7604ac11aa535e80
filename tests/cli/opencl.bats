#!/usr/bin/env bats
# Choosing an OpenCL device, its limits, and the bundled variants for it.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets $stderr, and runs each test in a subshell
load common
load folders
load kernel_files

# disguise NAME=VALUE...: see tests/stand_in/opencl_layer.c.
disguise() {
    export OPENCL_LAYERS=$PERFLAB_BUILD/tests/stand_in/.libs/opencl_layer.so
    [[ $(LAYER_LARGEST=99000000 perflab machine --device opencl --json --no-ceilings |
        jq .gpu.largest_allocation_bytes) == 99000000 ]] || skip "the OpenCL loader takes no layers"
    export "${@?}"
}

CHAINS='[experiment chains]
plugin = intensity-roofline
variants = cpu/simd, gpu/simple, gpu/tuned, gpu/opencl
ops = 3'

statuses() {
    records 'map(.status) | join(" ")'
}

@test "--device refuses what is no device" {
    local device
    for device in opencl: opencl:-1 opencl:x opencls 'cpu,' cpu,cpu gpu,opencl gpu:-1; do
        run -2 perflab machine --no-ceilings --device "$device"
        contains "$output" "--device takes cpu, gpu, gpu:N, opencl or opencl:N, not '$device'"
    done
}

@test "without an OpenCL driver its variants are skipped, and asking for it is bad input" {
    mkdir vendors
    export OCL_ICD_VENDORS=$PWD/vendors OCL_ICD_FILENAMES=''
    measure <<<$'[experiment e]\nplugin = batchmm\nvariants = gpu/opencl'
    same "$status $(statuses)" "0 skipped"
    [[ $(records '.[0].message') =~ (no\ OpenCL\ driver|without\ OpenCL) ]]
    run -2 perflab run test.ini --device opencl
    contains "$output" "--device asks for OpenCL, but"
}

@test "[opencl] a CPU device is listed, and taken only when asked for" {
    use_opencl
    need_cpu_device_alone
    contains "$(perflab machine --no-ceilings)" "opencl:0 "
    DEVICE='' measure <<<"$CHAINS"$'\nn = 1000'
    same "$(statuses)" "ok skipped skipped skipped"
    same "$(records 'map(.message) | unique | length')" 2
    run -2 perflab run test.ini --device gpu
    contains "$output" "OpenCL lists no GPU"
    run -2 perflab run test.ini --device opencl:1
    contains "$output" "there is no OpenCL device 1: 1 listed"
    rm -r out
    DEVICE=opencl:0 measure <<<"$CHAINS"$'\nn = 1000'
    same "$(statuses)" "skipped skipped ok"
    same "$(grep -c 'written for CUDA' <<<"$output$stderr")" 1
}

@test "[opencl] with no CUDA GPU an OpenCL GPU is taken by itself, but not for CUDA's variants alone" {
    use_opencl
    need_cpu_device_alone
    disguise LAYER_GPU=1
    DEVICE='' measure <<<"$CHAINS"$'\nn = 1k, 2k'
    same "$(statuses)" "ok skipped skipped ok ok skipped skipped ok"
    contains "$(records '.[1].message')" "written for CUDA, and this run uses OpenCL, since "
    contains "$(squeezed perflab show out)" "transfers, the GPU"
    run -2 perflab run test.ini --device gpu --set chains.variants=gpu/tuned
    run -2 perflab run test.ini --device gpu:0
}

@test "[opencl] with a CUDA GPU, OpenCL is used only when asked for or when nothing else could run" {
    use_opencl
    need_cpu_device_alone
    disguise LAYER_GPU=1
    use_stand_in_gpu
    export PERFLAB_PLUGIN_PATH=$PERFLAB_BUILD/plugins/.libs
    local ini=$'[experiment e]\nplugin = batchmm\ncount = 9\nvariants = gpu/opencl'
    DEVICE='' measure <<<"$ini"$'\n[experiment huge]\nplugin = batchmm\ncount = 2^50\nvariants = gpu/naive'
    same "$(records '.[0].message')" "written for OpenCL, and this run uses CUDA; --device opencl chooses OpenCL"
    rm -r out
    DEVICE='' measure <<<"$ini"
    all_ok 1
}

@test "[opencl] a device older than OpenCL 1.2 is passed over, and says why it cannot be used" {
    use_opencl
    need_cpu_device_alone
    disguise LAYER_GPU=1 LAYER_OLD=1
    same "$(POCL_DEVICES='pthread pthread' perflab machine --json --no-ceilings | jq .gpu.index)" 1
    contains "$(perflab machine --no-ceilings)" "), which is older than OpenCL 1.2"
    run -2 perflab machine --no-ceilings --device opencl:0
    contains "$output" ", is older than OpenCL 1.2"
}

@test "[opencl] AMD's device goes by the name of its card" {
    use_opencl
    disguise 'LAYER_BOARD=AMD Instinct MI210'
    measure <<<$'[experiment e]\nplugin = batchmm\ncount = 9\nvariants = gpu/opencl'
    contains "$(squeezed perflab export out --format methods)" "AMD Instinct MI210 (gfx90a)"
    same "$(LAYER_BOARD='' perflab machine --json --no-ceilings --device opencl | jq -r .gpu.name)" \
        gfx90a:sramecc+:xnack-
}

@test "[opencl] rusticl without devices gets a hint" {
    use_opencl
    disguise LAYER_RUSTICL=1
    run -2 perflab machine --no-ceilings --device opencl
    contains "$output" "OpenCL lists no device; Mesa's rusticl lists only the devices of the drivers that RUSTICL_ENABLE names"
}

@test "[opencl] a kernel that needs f64 is skipped on a device without, whatever its compiler says" {
    use_opencl
    disguise LAYER_NO_F64=1
    echo '__kernel void f(__global float *x, __global float *y) { double two = 2; y[get_global_id(0)] = two * x[get_global_id(0)]; }' >wide.cl
    sed 's/double two/float double_it/' wide.cl >broken.cl
    measure_doubling <<'END'
[variant gpu/wide]
file = wide.cl
call = f<<<n / 10, 10>>>(x, y)
[variant gpu/broken]
file = broken.cl
call = f<<<n / 10, 10>>>(x, y)
END
    same "$(outcome gpu/wide)" "skipped: the device has no f64"
    contains "$(outcome gpu/broken)" "error: does not compile"
}

@test "[opencl] a device without f64, and a buffer past the largest allocation, skip only their cases" {
    use_opencl
    disguise LAYER_NO_F64=1 LAYER_LARGEST=8000000
    measure <<'END'
[experiment chains]
plugin = intensity-roofline
variants = gpu/opencl
ops = 3
precision, n = (f64, 1k), (f32, 1k), (f32, 3M), (f32, 1M)
END
    same "$status $(statuses)" "0 skipped ok skipped ok"
    same "$(records '.[0].message')" "the device has no f64"
    contains "$(records '.[2].message')" "past the device's largest allocation of 8000000"
    same "$(perflab machine --device opencl --json | jq -c '.ceilings[0].ops_per_s | keys')" '["f32"]'
}

@test "[opencl] a GPU whose largest allocation is the least that OpenCL allows has a memory roof" {
    use_opencl
    disguise LAYER_GPU=1 LAYER_LARGEST=$((1 << 30))
    perflab machine --device opencl --json | jq -e '.ceilings[0].bytes_per_s > 0'
}

@test "[opencl] transfers are timed from both kinds of memory, or say that none could be pinned" {
    use_opencl
    local ini=$'[experiment e]\nplugin = careless\nvariants = gpu/honest\ncache = cold, hot
transfer-memory = pinned, pageable'
    measure <<<"$ini"
    all_sound 4
    same "$(records 'map([.upload_seconds, .download_seconds, .with_transfers_seconds]
        | all(.median > 0)) | unique')" '[true]'
    lacks "$(records 'map(.warnings)')" unpinned
    disguise LAYER_NO_PINS=1
    rm -r out
    measure <<<"$ini"
    same "$(records 'map(select(any(.warnings[]; . == "unpinned")).transfer_memory)')" '["pinned","pinned"]'
}

@test "[opencl] PoCL's driver without threads is timed without the gate" {
    use_opencl
    need_cpu_device_alone
    POCL_DEVICES=basic measure <<<$'[experiment e]\nplugin = careless\nvariants = gpu/honest\ncache = cold, hot\ntimeout = 60s'
    all_sound 2
}

@test "[opencl] energy, counters and the profiler are said to be absent" {
    use_opencl
    measure <<<$'[experiment e]\nplugin = faulty\nvariants = gpu/good\nmeasure-energy = yes\nmeasure-counters = yes'
    same "$(records 'map([.status, .message])')" '[["ok","no energy figure: OpenCL gives no sensor"]]'
    contains "$stderr" "continuing without counters: OpenCL gives neither"
    run -2 perflab profile test.ini --plugin-dir "$TEST_PLUGINS" --device opencl
    contains "$output" "profile is for CUDA"
}

@test "[opencl] intensity-roofline and batchmm verify at awkward sizes" {
    use_opencl
    measure <<'END'
[run]
variants = gpu/opencl
max-time = 1ms

[experiment chains]
plugin = intensity-roofline
precision, ops = (f32, 1), (f64, 33), (f32, 100)
n = 1, 70001

[experiment products]
plugin = batchmm
precision, dim = (f32, 1), (f64, 5), (f32, 13), (f64, 63)
count, generate = (1, no), (203, yes)
END
    all_sound 14
}

@test "[opencl] gemm's gpu/clblast verifies, directly and through its workspace" {
    use_opencl
    uses_slow_tool
    [[ $(perflab list gemm) != *"without CLBlast"* ]] || skip "built without CLBlast"
    measure <<'END'
[experiment products]
plugin = gemm
variants = gpu/clblast
m, n, k, precision = (1, 1, 1, f32), (33, 7, 129, f64), (900, 901, 902, f32)
max-time = 1ms
END
    all_sound 3
    jq -e '.hosts[0].libraries.CLBlast | test("^[0-9]")' out/run.json
}
