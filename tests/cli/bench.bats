#!/usr/bin/env bats
# The frame of bench/. Whether a target is met depends on the machine, and is not tested.
load common

bench() {
    command -v python3 >/dev/null || skip "no python3"
    run --separate-stderr python3 -B "$SOURCE/bench/run.py" "$@"
}

@test "bench: lists its sections, and refuses one that it lacks" {
    bench --list
    same "$status" 0
    contains "$output" gpu-batchmm
    bench gpu-nothing
    same "$status" 2
    contains "${stderr:-}" "no section 'gpu-nothing'"
}

@test "bench: skips the GPU's sections visibly where there is none" {
    CUDA_VISIBLE_DEVICES='' bench gpu-fft gpu-gemm cpu-fft --device gpu --json figures.json
    same "$status" 0
    contains "$output" "0 met, 0 missed, 0 failed, 2 skipped"
    same "$(jq -c '[.sections[].rows[].outcome]' figures.json)" '["skipped","skipped"]'
}

@test "bench: a row holds the figures of the records that it was made from" {
    bench cpu-beam --json figures.json --keep kept
    local row ratio
    row=$(jq -c '.sections[0].rows[0]' figures.json)
    ratio=$(records 'map(.items / .seconds.median) | .[1] / .[0]' kept/02-results)
    same "$(jq ".ratio / $ratio | . > 0.999999 and . < 1.000001" <<<"$row")" true
    same "$(jq '(.ratio >= .target.low) == (.outcome == "met")' <<<"$row")" true
    same "$status" "$(jq 'if .outcome == "met" then 0 else 1 end' <<<"$row")"
}
