#!/usr/bin/env bats
# bats file_tags=clock
load common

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
