#!/usr/bin/env bats
# How a run gets kernels and counters into its records, and how `profile` starts Nsight Compute.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets $stderr

load common
load folders

# On n = 6400, that is three times the declared bytes, and the declared flops.
COUNTED='{"dram_bytes": 153600, "counted_flops": 6400, "f32_flops": 6400, "issue_use": 0.1}'

# pretend [OPTION]... <<<KEYS: one experiment on the stand-in GPU, with its ceilings.
pretend() {
    [[ -n ${STAND_IN_LOG:-} ]] || use_stand_in_gpu
    export STAND_IN_COUNTERS=${STAND_IN_COUNTERS:-$COUNTED}
    { printf '[experiment e]\nplugin = pretend\nmax-time = 5ms\n' && cat; } >test.ini
    run --separate-stderr perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" \
        --device gpu --no-charts "$@"
}

counted() {
    records 'map(select(.metrics.dram_bytes) | "\(.variant) \(.params.n)") | join(", ")'
}

events() {
    grep -c " $1\$" gpu.log || true
}

@test "every GPU case lists its kernels, with their shares, also if it cannot be traced" {
    pretend <<<$'n = 6400, 320000\nspills = 8\nmeasure-counters = no'
    same "$status" 0
    all_ok 6
    same "$(records 'map(.kernels | map([.name, (.share * 100 | round)])) | .[:3] == .[3:], .[:3]')" \
        'true
[[["void twice<float>(float*)",100]],[["void twice<float>(float*)",75],["again",25]],[["void twice<float>(float*)",100]]]'
    same "$(records '.[1] | .kernels[1] | [.grid, .block, .launches, .spill_bytes, .waves]')" \
        '[[200,1,1],[32,1,1],1,8,2]'
    same "$(records '.[1].metrics | [.launches, .registers, .spill_bytes, .occupancy]')" "[2,32,8,1]"
    same "$(records '.[2] | [.metrics.spill_bytes, .kernels[0].spill_bytes]')" "[null,null]"
    same "$(events count)" 0
    lacks "$(grep -m 1 variant <<<"$output")" launches
}

@test "a call of one kernel needs no tool" {
    pretend <<<$'variants = gpu/one\nmeasure-counters = no'
    same "$(records '.[0].kernels[0].share')" 1
    same "$(events tool)" 0
}

@test "auto counts the largest problem wherever it stands, and the verdict tells what it found" {
    pretend <<<$'n = 3200, 6400, 4800\nvariants = gpu/one, gpu/two\nrun-rounds = 2'
    same "$(counted)" "gpu/one 6400, gpu/two 6400"
    contains "$(tr -s ' \n' ' ' <<<"$output")" "gpu/one moves more data than it needs to. Main memory moves 3.00x the declared bytes, and is at 75% of its limit. Fuse the passes, or keep reused data in registers or shared memory. Fixing this should make it about 3 times faster. It now reaches 25% of the GPU's measured memory roof (1.00 GB/s), so it cannot get more than 4"
    contains "$(tr -s ' \n' ' ' <<<"$output")" "the declared bytes in 2 launches,"
    same "$(cases 'map(.limiter)')" '["unknown","unknown","extra-traffic","extra-traffic","unknown","unknown"]'
}

@test "auto counts a variant that the verdict does not speak of only if its call is short" {
    pretend --no-ceilings <<<'n = 6400'
    same "$(counted)" "gpu/one 6400, gpu/two 6400, gpu/waits 6400"
    rm -r out
    pretend --no-ceilings <<<'n = 400000'
    same "$(counted)" "gpu/one 400000, gpu/waits 400000"
}

@test "auto patches the kernels of a long call only if they issue few instructions" {
    local cycles setting wanted
    while read -r cycles setting wanted; do
        rm -rf out gpu.log
        STAND_IN_COUNTERS="{\"dram_bytes\": 1, \"issue_use\": 0.5, \"active_cycles\": $cycles}" \
            pretend --no-ceilings <<<$'n = 320000\nvariants = gpu/one\nmeasure-counters = '"$setting"
        same "$(events count-unpatched) $(events count)" "$wanted"
    done <<'END'
2e7 auto 1 0
2e6 auto 1 1
2e7 yes 0 1
END
}

@test "yes counts every case, in a process that times nothing, after all the times" {
    pretend <<<$'n = 3200, 6400\nvariants = gpu/one\nmeasure-counters = yes'
    same "$(counted)" "gpu/one 3200, gpu/one 6400"
    same "$(awk '$2 == "tool" { tools[$1]; seen = 1 } $2 == "time" { timed[$1]; late += seen }
        END { for (process in tools) both += process in timed; print both + 0, late + 0, seen }' gpu.log)" "0 0 1"
}

@test "the GPU starts once for the ceilings and a problem, and again for an experiment's last" {
    processes() {
        awk '$2 == "ceilings" || $2 == "time" { print $1 }' gpu.log | uniq | wc -l
    }
    STAND_IN_EXCLUSIVE=$PWD/lock pretend <<<$'n = 6400\nvariants = gpu/one, gpu/two'
    all_ok 2
    same "$(events ceilings) $(processes)" "1 1"
    rm -r out gpu.log
    STAND_IN_EXCLUSIVE=$PWD/lock pretend <<<$'n = 3200, 6400\nvariants = gpu/one'
    all_ok 2
    same "$(events ceilings) $(processes)" "1 2"
}

@test "counters that are denied or absent are said once, and the facts stay" {
    local state why
    while read -r state why; do
        rm -rf out
        STAND_IN_COUNTERS=$state pretend --strict <<<$'n = 3200, 6400\nvariants = gpu/one, gpu/two\nmeasure-counters = yes'
        same "$status" 0
        all_ok 4
        same "$(grep -c "continuing without the GPU's .*: $why" <<<"$stderr")" 1
        same "$(records 'map(.kernels | length)')" "[1,2,1,2]"
        contains "$(squeezed perflab explain out)" "It has no counters: $why."
    done <<'END'
denied they are forbidden
absent the library was not found
END
    same "$(records '.[1].kernels | map(.share)')" "[null,null]"
}

# Two kernels, of which the second wastes its traffic. The third line is of a file far away.
instrumented_reply() {
    jq -cn --arg here "$PWD" '{lines_estimated: true,
        lines: [{file: "\($here)/k.cu", line: 3, share: 0.5, function: "_Z5twiceIfEvPT_"},
                {file: "\($here)/k.cu", line: 7, share: 0.4, function: "again", text: "y[32 * i] = v;",
                 lost: {uncoalesced: 0.3}},
                {file: "/far/home/of/someone/else.cuh", line: 1, share: 0.1, function: "again"}],
        metrics: {warp_instructions: 1, coalescing: 0.125, sectors_per_request: 32, global_bytes: 409600,
                  local_bytes: 0, requested_cache_lines: 1}}'
}

@test "instrumented takes lines without counters or samples, and so does auto where those are denied" {
    STAND_IN_LINES=$(instrumented_reply) pretend <<<$'n = 3200, 6400\nvariants = gpu/one\nmeasure-counters = instrumented'
    same "$(events count) $(events locate) $(events locate-unsampled)" "0 0 2"
    same "$(cases '.[1] | [.limiter, .lines_estimated, (.lines | map([.file, .line, .function]))]')" \
        '["uncoalesced",true,[["k.cu",7,"again"],["k.cu",3,"void twice<float>(float*)"],["else.cuh",1,"again"]]]'
    contains "$(tr -s ' \n' ' ' <<<"$output")" 'It spends an estimated 40% of its time at k.cu:7 (in again): `y[32 * i] = v;`.'
    rm -r out
    STAND_IN_COUNTERS=denied STAND_IN_LINES=$(instrumented_reply) pretend <<<$'n = 3200, 6400\nvariants = gpu/one'
    same "$(cases 'map([.limiter, .lines[0].line])')" '[["unknown",null],["uncoalesced",7]]'
}

@test "auto instruments a case only if its counters show waste" {
    local counted wanted
    while read -r wanted counted; do
        rm -rf out gpu.log
        STAND_IN_COUNTERS="{\"dram_bytes\": 1, $counted}" pretend --no-ceilings <<<'variants = gpu/one'
        same "$(events locate) $(events locate-unpatched)" "$wanted $((1 - wanted))"
    done <<'END'
0 "active_lanes": 1, "sectors_per_request": 16, "coalescing": 1
1 "active_lanes": 1, "sectors_per_request": 16
1 "active_lanes": 0.5
END
}

@test "what the counters gave stands, and a crash while lines are sought loses nothing" {
    STAND_IN_COUNTERS='{"dram_bytes": 1, "coalescing": 1}' STAND_IN_LINES=$(instrumented_reply) \
        pretend <<<'variants = gpu/one'
    same "$(records '.[0].metrics | [.coalescing, .warp_instructions] | map(round)')" "[1,1]"
    rm -r out
    STAND_IN_LINES=crash pretend --strict <<<'variants = gpu/one'
    same "$status" 0
    same "$(counted)" "gpu/one 6400"
    contains "$(squeezed perflab explain out)" "Some of its lines could not be analysed: the worker died of signal 9"
}

@test "a crash or a hang under the counters fails nothing, and is not tried for every case" {
    STAND_IN_COUNTERS=crash pretend --strict <<<$'n = 1..8\nvariants = gpu/one\nmeasure-counters = yes'
    same "$status" 0
    all_ok 8
    contains "$stderr" "e: gpu/one n=1: continuing without its counters: the worker died of signal 9"
    same "$(events count)" 3
    rm -r out
    STAND_IN_COUNTERS=hang pretend <<<$'variants = gpu/one\ntimeout = 2s'
    same "$status" 0
    contains "$stderr" "continuing without its counters: not finished within the timeout"
}

@test "an interrupt under the counters loses no record, and --resume counts the rest" {
    use_stand_in_gpu
    printf '[experiment e]\nplugin = pretend\nmax-time = 5ms\nvariants = gpu/one\n' >test.ini
    STAND_IN_COUNTERS=hang perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" \
        --device gpu --no-charts >/dev/null 2>&1 3>&- &
    local process=$! ending=0 before
    until grep -qs count gpu.log; do sleep 0.05; done
    before=$(<out/cases.jsonl)
    kill -TERM "$process"
    wait "$process" || ending=$?
    same "$ending" 130
    same "$(<out/cases.jsonl)" "$before"
    pretend --resume <<<"variants = gpu/one"
    same "$(counted)" "gpu/one 6400"
    same "$(records '.[0].seconds')" "$(jq -c .seconds <<<"$before")"
    pretend --resume <<<"variants = gpu/one"
    same "$(events count)" 2
}

@test "work overstated over four times gets a warning, and is not suspect" {
    local flops warns
    while read -r flops warns; do
        rm -rf out
        STAND_IN_COUNTERS="{\"counted_flops\": 1e6, \"f32_flops\": $flops, \"f64_flops\": 1e6}" \
            pretend --strict <<<"variants = gpu/one"
        same "$status" 0
        same "$(records '.[0] | [.suspect, (.warnings | any(. == "overstated-work"))]')" "[null,$warns]"
    done <<'END'
1600 false
1599 true
END
    contains "$output" "overstated-work"
}

@test "a search stores each trial's kernels, and counts its winner as it is tuned" {
    pretend <<<$'variants = gpu/two, gpu/waits\ntune.spills = 0, 8, 16'
    same "$(records 'map(select(.variant == "gpu/two" and .phase == "search")
        | [.tuning.spills, .metrics.spill_bytes, (.kernels[0].share * 100 | round)]) | sort')" \
        "[[0,0,75],[8,8,75],[16,16,75]]"
    same "$(records 'map(.metrics.launches) | unique')" "[1,2]"
    same "$(records 'map(select(.metrics.dram_bytes) | [.phase, .tuning.spills]) | unique')" '[["final",16]]'
    contains "$(perflab explain out)" "== e: gpu/two spills=16"
}

@test "tune-max-spills skips a configuration before it is timed, but not a baseline" {
    pretend <<<$'variants = gpu/one\ntune.spills = 0, 8, 16, 32\ntune-max-spills = 8\nbaseline = gpu/one spills=16'
    same "$status" 0
    same "$(records 'map(select(.phase == "search") | [.tuning.spills, .status]) | sort')" \
        '[[0,"ok"],[8,"ok"],[16,"ok"],[32,"skipped"]]'
    contains "$output" "spills 32 bytes a thread"
}

@test "a bad value of either key is refused by name" {
    pretend <<<"measure-counters = some"
    same "$status" 2
    contains "$stderr" "measure-counters: 'some' is not auto, yes, no or instrumented"
    pretend <<<"tune-max-spills = -1"
    same "$status" 2
    contains "$stderr" "tune-max-spills: '-1'"
}

# It notes its options, runs the last two words, and then takes a moment over its report.
stand_in_profiler() {
    use_stand_in_gpu
    cat >stand-in/ncu <<'END'
#!/bin/bash
echo "${*:1:$#-2}" >options
"${@: -2}"
sleep 0.2
echo "the report"
exit "${NCU_STATUS:-0}"
END
    chmod +x stand-in/ncu
    printf '[experiment e]\nplugin = pretend\nn = 32, 64\n' >test.ini
    export PERFLAB_PLUGIN_PATH=$TEST_PLUGINS
}

@test "profile shows one call to ncu, times nothing, and passes on options and the report" {
    stand_in_profiler
    run -0 --separate-stderr perflab profile test.ini --variant gpu/two --set e.n=64 -- --set full
    same "$output" "the report"
    same "$(<options)" "--profile-from-start off --clock-control none --cache-control all --set full"
    same "$(cut -d ' ' -f 2 gpu.log)" profile
    run -0 perflab profile test.ini --variant gpu/two --set e.n=64 --set e.cache=hot -- --clock-control=base
    same "$(<options)" "--profile-from-start off --cache-control none --clock-control=base"
    run -0 perflab profile test.ini --variant gpu/two --set e.n=64 -- --replay-mode range
    same "$(<options)" "--clock-control none --cache-control all --replay-mode range"
    run -0 perflab profile test.ini --variant gpu/two --set e.n=64 -- --replay=range --clock base
    same "$(<options)" "--cache-control all --replay=range --clock base"
    NCU_STATUS=1 run -1 perflab profile test.ini --variant gpu/two --set e.n=64
    contains "$output" "ncu has failed"
}

@test "profile says how to choose one case, and what it lacks" {
    stand_in_profiler
    run -2 perflab profile test.ini --variant gpu/one
    contains "$output" "2 GPU cases match"
    contains "$output" "e: gpu/one n=64"
    run -2 perflab profile test.ini --variant cpu/loop
    contains "$output" "2 CPU cases match"
    run -2 perflab profile test.ini --variant gpu/absent
    contains "$output" "there is no case of gpu/absent"
    run -2 perflab profile test.ini --variant gpu/one --set e.n=1 --set e.tune.spills=0,8
    contains "$output" "winners.ini"
    run -2 perflab profile test.ini --variant gpu/one --set e.n=1 --device gpu:1
    contains "$output" "profile needs a GPU, but there is no GPU 1"
    rm stand-in/ncu
    run -2 env PATH="$PWD/stand-in" perflab profile test.ini --variant gpu/one --set e.n=1
    contains "$output" "profile needs ncu"
}

# The planted limiters that are named, and the twins that are accused.
LIMITERS='map(select(.variant == "gpu/planted") | [.params.limiter, .limiter])'
ACCUSED='map(select(.variant == "gpu/mended") | .limiter) - ["memory", "arithmetic", "unknown"]'

need_counters() {
    local problem
    problem=$(jq -r '.hosts[0].counters_problem // ""' out/run.json)
    [[ -z $problem ]] || [[ -n ${PERFLAB_REQUIRE_GPU:-} ]] || skip "no counters: $problem"
}

@test "[gpu] planted limiters are named with counters, and no twin is accused" {
    need_gpu
    run -0 perflab run "$SOURCE/tests/plugins/limiters.ini" --plugin-dir "$TEST_PLUGINS" --out out --no-charts
    all_ok 24
    same "$(records 'map(select(.suspect or (.warnings | any(. == "overstated-work"))))')" "[]"
    need_counters
    cases "$LIMITERS"
    same "$(cases "$LIMITERS | map(select(.[0] == .[1])) | length >= 11")" true
    same "$(cases "$ACCUSED")" "[]"
    same "$(cases 'map(.lines[0].file) | map(sub(".*/"; "")) | unique')" '["limiters.cu"]'
    edit out/cases.jsonl '.metrics |= {launches, registers, spill_bytes, occupancy}'
    same "$(cases "$LIMITERS | map(select(.[0] != .[1] and .[1] != \"unknown\"))")" "[]"
    same "$(cases "$ACCUSED")" "[]"
}

@test "[gpu] planted flaws are put on their lines, with counters and with instrumented code alone" {
    need_gpu
    local setting
    for setting in yes instrumented; do
        run -0 perflab run "$SOURCE/tests/planted/gpu.ini" --out "$setting" --no-charts \
            --set "run.measure-counters=$setting" --only={second-kernel,bank-conflicts,divergence}
        same "$(cases 'map(select(.variant == "gpu/planted") | .limiter as $own
            | select(.lines[0] | .cause == $own and (.text | contains("/* \($own)"))) | $own)' "$setting")" \
            '["bank-conflicts","divergence","uncoalesced"]'
        same "$(cases 'map(select(.variant == "gpu/fixed").limiter) - ["memory", "arithmetic", "unknown"]' "$setting")" "[]"
    done
    same "$(records 'map(.metrics.dram_bytes) | unique' instrumented)" "[null]"
}

@test "[gpu] libraries' kernels and a default-stream launcher's are listed" {
    need_gpu
    measure --device gpu <<'END'
[run]
measure-counters = no
[experiment fft]
plugin = fft
n = 1024
rank = 2
[experiment gemm]
plugin = gemm
variants = gpu/cublas
n = 512
END
    run -0 perflab run "$SOURCE/examples/kernels/launcher.ini" --device gpu --out launcher --quick --no-ceilings --no-charts
    local folder
    for folder in out launcher; do
        same "$(records 'map(.kernels | length > 0 and (map(.share) | add) <= 1.001 and
            all(.name != "" and .registers > 0 and .share > 0 and .occupancy > 0 and .waves > 0)) | unique' $folder)" "[true]"
    done
    same "$(records '.[0].metrics.launches > 1')" true
}

@test "[gpu] a search rules out the configurations that spill" {
    need_gpu
    cp "$SOURCE"/tests/plugins/limiters.{cu,h} .
    cat >>limiters.cu <<'END'
__global__ void __launch_bounds__(BOUND, BOUND / 1024 * (FULLEST - 1) + 1) bounded(const float *x, float *y, int rounds)
{
    add_chains({x, y, 0, 0, 0, rounds, 0});
}
END
    measure --device gpu <<'END'
[workload sums]
buffer.x = f32[4096] uniform(1, 2)
buffer.y = f32[4096] output
reference = gpu/plain
[variant gpu/plain]
file = limiters.cu
defines = BOUND=256
call = bounded<<<16, 256>>>(x, y, 4)
[variant gpu/bounded]
file = limiters.cu
tunable.BOUND = 256
defines = BOUND
call = bounded<<<16, 256>>>(x, y, 4)
[experiment e]
plugin = sums
variants = gpu/bounded
tune.BOUND = 256, 1024
tune-max-spills = 0
END
    same "$(records 'map([.phase, .status, .metrics.spill_bytes]) | sort')" \
        '[["final","ok",0],["search","ok",0],["search","skipped",null]]'
    contains "$output" "more than tune-max-spills allows"
}

@test "[gpu] ncu sees the kernels of one call and none of perflab's" {
    need_gpu
    command -v ncu >/dev/null || skip "ncu is not installed"
    run -0 --separate-stderr perflab profile "$SOURCE/tests/plugins/limiters.ini" --plugin-dir "$TEST_PLUGINS" \
        --variant gpu/planted --set limiters.limiter=extra-traffic -- --csv --metrics dram__bytes.sum
    same "$(grep dram__bytes <<<"$output" | cut -d , -f 5 | xargs)" "stream stream"
}
