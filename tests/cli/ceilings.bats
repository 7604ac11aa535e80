#!/usr/bin/env bats
# bats file_tags=clock
load common
load folders

@test "[gpu] the GPU's ceiling has every field and a possible f32 rate" {
    need_gpu
    perflab machine --json >machine.json
    jq '.ceilings[] | select(.device == "gpu")' machine.json >gpu.json
    jq -e '[.bytes_per_s, .upload_bytes_per_s, .download_bytes_per_s, .launch_seconds,
            .caches[0].bytes_per_s, .ops_per_s.f32, .ops_per_s.f64, .ops_per_s.sfu, .ops_per_s.i32]
           | all(. > 0)' gpu.json
    jq -e '.peak_bytes_per_s >= .bytes_per_s' gpu.json
    # No chip has more than 128 f32 lanes on a multiprocessor: more, boost aside, is a miscount.
    jq -e --slurpfile ceiling gpu.json \
        '$ceiling[0].ops_per_s.f32 < 1.25 * 256 * .gpu.multiprocessors * .gpu.peak_clock_hz' \
        machine.json
}

@test "[opencl] a CPU device gets ceilings and a verdict, and is never called a GPU" {
    use_opencl
    need_cpu_device_alone
    printf '%s\n' '[experiment chains]' 'plugin = intensity-roofline' 'ops = 3' 'n = 1k, 100k' \
        'variants = cpu/simd, gpu/simple, gpu/tuned, gpu/opencl' '[table times]' 'rows = n' 'columns = variant' >test.ini
    perflab run test.ini --device cpu,opencl --out out --quick >said 2>&1
    jq -e '.hosts[0].ceilings[] | select(.device == "gpu") | [.bytes_per_s, .ops_per_s.f32, .ops_per_s.f64,
        .upload_bytes_per_s, .download_bytes_per_s, .launch_seconds] | all(. > 0)' out/run.json
    # It has the CPU's own cores, so a rate far above theirs is a miscount.
    jq -e '.hosts[0].ceilings | INDEX(.device) | .gpu.ops_per_s.f32 < 8 * .cpu.ops_per_s.f32' out/run.json
    contains "$(squeezed perflab show out)" "transfers, the OpenCL device"
    local format
    for format in markdown latex methods csv; do perflab export out --format "$format"; done >>said
    perflab explain out >>said
    lacks "$(perflab export out --format methods)" CUDA
    cp -r out other
    edit other/run.json '.hosts[0].gpu += {name: "Other", driver: "9"}'
    contains "$(squeezed perflab compare out other 2>&1)" "The device changed from"
    contains "$(squeezed cat said)" "OpenCL gives neither counters nor a list of kernels"
    same "$(grep -rhI -w GPU said out/plots out/tables out/report.html | grep -v base64 | cut -c -200)" ""
}
