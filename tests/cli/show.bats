#!/usr/bin/env bats
# The table and the verdict.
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
    contains "$text" "plugin mm, precision=f32, cache=cold"
    contains "$text" " 1000 cpu/a (8) 10.0 ms 1.0% 100 GFLOP/s 10% f32 baseline 1.0e-6/4.0e-6 "
    contains "$text" " 1000 gpu/b 120 us 1.0% 8.33 TFLOP/s 83% f32 83.3x 2.0% 8.93x 1.0e-6/4.0e-6 "
    contains "$text" "95% interval within one process"
    contains "$text" "fastest CPU variant: cpu/a, 8 threads."
}

@test "a crowded table still fits the page" {
    folder out "$SWEEP"' | .variant += "-long-name" | .warnings = ["noisy"]
        | .params.precision = ("f32", "f16") | .set += ["precision"]'
    (($(perflab show out | wc -L) <= 105))
    contains "$(shown)" "83.3x 8.93x 25% [1]"
}

@test "intervals between rounds are called that" {
    folder out 'rounds("cpu/a"; 1; [1, 1.1, 1.2])'
    contains "$(shown)" "95% interval between 3 rounds"
    folder out 'rounds("cpu/a"; 1; [1, 1.1]), ok("cpu/a"; 10; 1)'
    contains "$(shown)" "*1.0%"
    contains "$(shown)" "or (*) within one process"
}

@test "the verdict gives all three speed-ups, the roof and the break-even size" {
    folder out "$SWEEP"
    text=$(shown)
    contains "$text" "Verdict - The GPU wins, transfers included. At the largest problem (n=1000), the speed-up of gpu/b"
    contains "$text" "gpu/b is best: 120 us, 8.33 TFLOP/s; 1.12 ms with"
    contains "$text" "83% of the GPU's measured f32 roof (10.0 TFLOP/s): arithmetic limits it"
    contains "$text" "over cpu/a, 8 threads, is 83.3x (81.7x to 85.0x) alone, 8.93x (8.75x to 9.11x) with"
    contains "$text" "83.3x on a first call (1.20 ms against 100 ms)"
    lacks "$text" "per transfer"
    contains "$text" "with transfers the GPU wins from n=1000 (it loses at n=100); alone it wins from n=10 (it"
    contains "$text" "gpu/b is best in 3, cpu/a in 1"
}

@test "calls per transfer are the fewest that repay the transfers" {
    folder out 'ok("cpu/a"; 1; 0.0004), ok("gpu/b"; 1; 0.0001)'
    contains "$(shown)" "Transfers take 1.00 ms, so the GPU wins from 4 calls per transfer"
    folder out 'ok("cpu/a"; 1, 10; 0.0001), ok("gpu/b"; 1, 10; 0.0004)'
    contains "$(shown)" "cpu/a (8 threads) is best"
    contains "$(shown)" "Verdict - The CPU wins."
    lacks "$(shown)" "per transfer"
    contains "$(shown)" "wins at no size measured"
}

@test "the break-even size follows the size, with other keys held" {
    folder out "($SWEEP), ($SWEEP"' | .params.precision = "f16" | .bytes /= 2
        | if .threads == 0 then .with_transfers_seconds = timed(1) else . end)
        | .set += ["precision"]' 'precision = f32, f16'
    contains "$(shown)" "(n=1000, precision=f32)"
    contains "$(shown)" "with transfers the GPU wins from n=1000 (it loses at n=100)"
}

@test "a warm start on either side gives no first-call verdict" {
    for side in cpu/a gpu/b; do
        folder out "$SWEEP | .warm_start = (.variant == \"$side\")"
        contains "$(shown)" "The first call gives no verdict: $side had a warm start"
        lacks "$(shown)" "on a first call"
    done
}

@test "lower precision is never best without saying so" {
    narrow='(ok("gpu/narrow"; 1; 1) | .unit = "tf32")'
    folder out "ok(\"gpu/b\"; 1; 2), $narrow"
    contains "$(shown)" "gpu/b is best"
    contains "$(shown)" "gpu/narrow is faster, at 1.00 s, but has lower precision (tf32)"
    folder out "$narrow"
    contains "$(shown)" "gpu/narrow, at lower precision (tf32), takes 1.00 s"
    folder out "ok(\"gpu/b\"; 1; 2), ($narrow | .executed_ops *= 3 | .tolerance = 1e-4)"
    contains "$(shown)" "gpu/narrow is best"
    contains "$(shown)" "looser tolerance than gpu/b: 1.0e-4 against 4.0e-6"
}

@test "a weak baseline is set beside the fastest CPU variant" {
    folder out 'ok("cpu/slow"; 1; 100), ok("cpu/a"; 1; 2), ok("gpu/b"; 1; 1), ok("gpu/b"; 10; 5)' \
        'baseline = cpu/slow'
    contains "$(shown)" "At n=1, the speed-up of gpu/b over cpu/a (8 threads) is 2.00x"
    contains "$(shown)" "Over the baseline, cpu/slow, 8 threads, it is 100x alone"
}

@test "with one device, the verdict compares its variants" {
    folder out 'ok("cpu/slow"; 1; 30), ok("cpu/a"; 1, 10; 2)'
    contains "$(shown)" "cpu/a (8 threads) is 15.0x (14.7x to 15.3x) as fast as cpu/slow"
    folder out 'ok("gpu/a"; 1; 3), ok("gpu/b"; 1; 1)'
    contains "$(shown)" "Next is gpu/a, which takes 3.00x (2.94x to 3.06x) as long"
    lacks "$(shown)" "peed-up"
    folder out 'ok("gpu/a"; 1; 1.005), ok("gpu/b"; 1; 1)'
    contains "$(shown)" "cannot be told from gpu/a"
}

@test "a thread-scaling study shows parallel efficiency" {
    folder out '([1, 12], [2, 6], [4, 4], [8, 5]) as [$p, $t] | ok("cpu/a"; 1; $t) | on($p)'
    contains "$(shown)" "cpu/a (4) 4.00 s 1.0% 250 kFLOP/s 75% baseline"
    contains "$(shown)" "On 8 threads cpu/a is 2.40x as fast as on 1, a parallel efficiency of 30%; it is fastest on 4"
}

@test "work without nominal flops is counted in items, and energy is shown" {
    folder out 'ok("gpu/a"; 1000; 0.5) | .flops = 0 | .joules = 0.25'
    contains "$(shown)" "2.00 krows/s"
    contains "$(shown)" "250 mJ"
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

@test "every claim of a verdict holds in the records of random studies" {
    command -v python3 >/dev/null || skip "no python3"
    python3 "$SOURCE/tests/cli/verdict_claims.py" 300
}

@test "a win that needs pinned memory says so at once" {
    local pageable answer
    while read -r pageable answer; do
        folder out "(1, 10) as \$n | ok(\"cpu/a\"; \$n; 0.01), (ok(\"gpu/b\"; \$n; 0.001) | . + {transfer_memory: \"pinned\"},
            . + {transfer_memory: \"pageable\", with_transfers_seconds: timed($pageable)})"
        contains "$(squeezed perflab show out)" "Verdict - The GPU wins, transfers included$answer At"
        contains "$(squeezed perflab show out)" "with pinned transfers the GPU wins at every size"
    done <<'END'
0.005 .
0.01 , but only from pinned memory.
0.02 , but only from pinned memory.
END
}
