#!/usr/bin/env bats
# The table, and the lists that follow the verdict.
# shellcheck disable=SC2016
load common
load folders

shown() {
    squeezed perflab show out
}

# The CPU takes n * 10 us; the GPU 20 us + n * 0.1 us, and a millisecond more with transfers.
SWEEP='(1, 10, 100, 1000) as $n | ok("cpu/a"; $n; $n * 1e-5), ok("gpu/b"; $n; 2e-5 + $n * 1e-7)'

@test "a row has the keys that vary, time, interval, rate, roof, speed-ups and error" {
    folder out "$SWEEP"
    text=$(shown)
    contains "$text" "Measured on Big CPU, 8 cores; Big GPU"
    contains "$text" "workload mm, precision=f32, cache=cold"
    contains "$text" " 1000 cpu/a (8) 10.0 ms 1.0% 100 GFLOP/s 10% f32 baseline 1.0e-6/4.0e-6 "
    contains "$text" " 1000 gpu/b 120 us 1.0% 8.33 TFLOP/s 83% f32 83.3x 2.0% 8.93x 1.0e-6/4.0e-6 "
    contains "$text" "95% interval within one process"
    contains "$text" "fastest CPU variant: cpu/a, 8 threads."
}

@test "intervals between rounds are called that" {
    folder out 'rounds("cpu/a"; 1; [1, 1.1, 1.2])'
    contains "$(shown)" "95% interval between 3 rounds"
    folder out 'rounds("cpu/a"; 1; [1, 1.1]), ok("cpu/a"; 10; 1)'
    contains "$(shown)" "*1.0%"
    contains "$(shown)" "or (*) within one process"
}

@test "tuning winners, ties and rejected configurations are listed" {
    folder out '(ok("gpu/a"; 1; 1) + {phase: "search", tuning: {block: (1, 2)}}),
        (ended("gpu/a"; 1; "wrong"; "off by one") + {phase: "search", tuning: {block: 3}}),
        (ok("gpu/a"; 1; 1) + {phase: "final", tuning: {block: 2},
            search: {tried: 3, space: 9, ties: [{block: 1}]}})'
    contains "$(shown)" "gpu/a n=1: block=2 wins, of 3 tried among 9; it ties with block=1"
    contains "$(shown)" "1 configuration not ranked (wrong): gpu/a block=3: off by one"
}

@test "warnings are explained once, skips grouped, and failures given with their reason" {
    folder out '(ok("cpu/a"; 1, 10; 1) | .warnings = ["noisy", "my own words"]),
        ended("gpu/b", "gpu/c", "gpu/d"; 1, 10; "skipped"; "no GPU: no driver"),
        ended("cpu/a"; 100; "timeout"; "ran past 5 min")'
    edit out/run.json '.case_count = 12'
    run -0 perflab show out
    same "$(grep -c max-noise <<<"$output")" 1
    contains "$output" "[1] noisy (2 cases): "
    contains "$output" "[2] my own words (2 cases)"
    same "$(grep 'no GPU' <<<"$output")" "- 6 GPU cases: no GPU: no driver"
    contains "$output" "e: cpu/a (8 threads) n=100: timeout: ran past 5 min"
    contains "$output" "unfinished: it lacks 3 of its 12 records"
}

@test "a folder with no result says so" {
    folder out 'empty'
    contains "$(shown)" "holds no records"
    folder out 'ended("cpu/a"; 1; "crashed"; "signal 11")'
    contains "$(shown)" "No case gave a result"
}

@test "a cache-resident case is set against that cache, and memory-bound work shows its bandwidth" {
    folder out 'ok("cpu/a"; 1; 1e-8) | .flops = 1 | .executed_ops = 1 | .bytes = 2000 | .cache = "hot"
        | .warnings = ["cache-resident"]'
    edit out/run.json '.hosts[0].ceilings[0].caches = [{level: "L2", bytes: 1e6, bytes_per_s: 4e11}]'
    contains "$(shown)" "200 GB/s 50% L2"
}

@test "the report gives the GPU's compute capability" {
    folder out "$SWEEP"
    edit out/run.json '.hosts[0].gpu.capability = 120'
    perflab report out
    contains "$(<out/report.html)" "compute capability 12.0"
}

@test "a record that stands twice is one round" {
    folder out 'ok("cpu/a"; 1, 1; 1)'
    same "$(cases 'map(.rounds)')" "[1]"
}

@test "a thread-scaling study shows parallel efficiency" {
    folder out '([1, 12], [2, 6], [4, 4], [8, 5]) as [$p, $t] | ok("cpu/a"; 1; $t) | on($p)'
    contains "$(shown)" "cpu/a (4) 4.00 s 1.0% 250 kFLOP/s 75% baseline"
    contains "$(shown)" "On 8 threads, cpu/a is 2.40x faster than on 1, a parallel efficiency of 30%. It is fastest on 4."
}

@test "work without nominal flops is counted in items, and energy is shown" {
    folder out 'ok("gpu/a"; 1000; 0.5) | .flops = 0 | .joules = 0.25'
    contains "$(shown)" "2.00 krows/s"
    contains "$(shown)" "250 mJ"
}

@test "names keep the letter case that the file declares them in" {
    folder out '(1, 10) as $n | ok("cpu/myLoop"; $n; $n) | .plugin = "MM" | .params += {numcols: 3}
        | .set += ["block_m"] | .tuning.block_m = (16, 32) | .seconds = timed($n * .tuning.block_m)' \
        '[workload MM]' 'param.N = 1' 'param.NumCols = 3' '[variant MM: cpu/myLoop]' 'tunable.BLOCK_M = 16'
    text=$(shown)
    contains "$text" "workload MM, precision=f32, NumCols=3"
    contains "$text" " N BLOCK_M (threads)"
    contains "$text" "- cpu/myLoop is correct. At the largest problem (N=10), it"
    contains "$text" "using 8 threads and BLOCK_M=16."
    lacks "$text" plugin
    same "$(cases '.[0].tuning | keys')" '["block_m"]'
}
