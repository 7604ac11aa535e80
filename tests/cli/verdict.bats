#!/usr/bin/env bats
# The verdict, on folders whose numbers can be worked out on paper.
# shellcheck disable=SC2016
load common
load folders

# verdict [INDEX]: one of its lines, or all.
verdict() {
    perflab export out --format json | jq -r ".experiments[0].verdict[${1:-}]"
}

# The CPU takes n * 10 us; the GPU 20 us + n * 0.1 us, and a millisecond more with transfers.
SWEEP='(1, 10, 100, 1000) as $n | ok("cpu/a"; $n; $n * 1e-5), ok("gpu/b"; $n; 2e-5 + $n * 1e-7)'
# The reference, on one thread of eight.
PLAIN='def plain($n; $t): ok("cpu/plain"; $n; $t) + {reference: true, threads_worked: 1};'

@test "the verdict says whether the GPU wins, from which size, and what limits it" {
    folder out "$SWEEP"
    same "$(verdict 0)" "The GPU wins, even with transfers. At the largest problem (n=1000), gpu/b is 83.3x faster than cpu/a (8 threads). With transfers, it is 8.93x faster."
    same "$(verdict 1)" "With transfers, the GPU loses at n=100 and wins from n=1000 up. Without them, it loses at n=1 and wins from n=10 up."
    same "$(verdict 2)" "gpu/b is the fastest. It takes 120 us (8.33 TFLOP/s), or 1.12 ms with transfers. gpu/b is the fastest on 3 of the 4 problems and cpu/a on 1."
    contains "$(verdict 3)" "gpu/b is limited by arithmetic throughput. It reaches 83%"
}

@test "the user's variant comes first, although another is faster" {
    folder out 'ok("gpu/library"; 1; 1), ok("gpu/naive"; 1; 9), ok("gpu/mine"; 1; 3), ok("cpu/a"; 1; 50)' '[variant gpu/mine]'
    same "$(verdict 0)" "gpu/mine is correct. It is 3.00x slower than gpu/library. It takes 3.00 s (333 kFLOP/s), or 3.00 s with transfers."
    [[ $(verdict 1) == gpu/mine* ]]
    lacks "$(verdict)" "GPU wins"
}

@test "a variant of the user's that fails or is suspect is not called correct" {
    folder out 'ok("cpu/a"; 1, 10; 1), ok("cpu/mine"; 1; 2), ended("cpu/mine"; 10; "wrong"; ""),
        ended("cpu/mine"; 100; "timeout"; ""), ended("cpu/mine"; 1000; "skipped"; "")' '[variant cpu/mine]'
    same "$(verdict 0)" "cpu/mine gives a wrong result in 1 of 3 cases and times out in 1 of 3 cases."
    contains "$(verdict 1)" "At n=1, cpu/mine (8 threads) is 2.00x slower than cpu/a (8 threads)."
    lacks "$(verdict)" correct
    folder out 'ok("cpu/a"; 1; 1), ok("cpu/mine"; 1; 0.1) + {suspect: true}' '[variant cpu/mine]'
    same "$(verdict 0)" "cpu/mine is suspect. A suspect case is not ranked."
    lacks "$(verdict)" faster
    folder out 'ok("cpu/a"; 1; 1), ended("gpu/mine"; 1; "skipped"; "no GPU")' '[variant gpu/mine]'
    same "$(verdict 0)" "gpu/mine was skipped."
    folder out 'ok("cpu/mine"; 1; 1) | del(.error)' '[variant cpu/mine]'
    lacks "$(verdict)" correct
}

@test "failures that a search or a choice of threads passed over qualify 'correct'" {
    folder out 'ok("cpu/a"; 1; 1), ok("cpu/mine"; 1; 2) + {warnings: ["failed-rival"]}' '[variant cpu/mine]'
    same "$(verdict 0)" "cpu/mine fails with another thread count or library than the one shown."
    lacks "$(verdict)" correct
    folder out 'ok("cpu/mine"; 1; 1) | .tuned = ["x"] | . + {phase: "final", tuning: {x: 1}}, (.phase = "search"
        | .tuning.x = 1, . + {tuning: {x: 2}, status: "wrong"}, . + {tuning: {x: 3}, status: "crashed"},
          . + {tuning: {x: 4}, suspect: true}, . + {tuning: {x: 5}, status: "skipped"})' '[variant cpu/mine]'
    contains "$(verdict 0)" "cpu/mine is correct, apart from 3 configurations that tuning rejected."
}

@test "'the fastest on all problems' holds of every precision and every problem" {
    local pair='ok("gpu/a"; 1, 10; 2), ok("gpu/b"; 1, 10; 3)'
    folder out "$pair"', ok("gpu/narrow"; 1; 1) + {unit: "tf32"}'
    contains "$(verdict)" "At full precision, gpu/a is the fastest on both problems."
    folder out "$pair"', ended("gpu/a", "gpu/b"; 100; "wrong"; "")'
    contains "$(verdict)" "gpu/a is the fastest on both problems that variants share."
    folder out "$pair"
    contains "$(verdict)" "At the largest problem (n=10)"
    edit out/run.json '.case_count = 8'
    contains "$(verdict)" "At n=10, gpu/a is the fastest."
}

@test "a GPU kernel is not said to beat the CPU when the CPU has only a serial reference" {
    local sweep='(1, 10) as $n | plain($n; $n * 9), ok("gpu/mine"; $n; $n * 0.01)'
    folder out "$PLAIN $sweep" '[variant gpu/mine]'
    same "$(verdict 0)" "gpu/mine is correct. At the largest problem (n=10), it takes 100 ms (100 MFLOP/s), or 101 ms with transfers."
    same "$(verdict 1)" "The only CPU result is the reference, cpu/plain, which takes 90.0 s on one thread. To compare the GPU with the whole CPU, add a parallel CPU variant."
    [[ $(verdict) != *@(900x|wins|fastest)* ]]
    folder out "$PLAIN $sweep" 'baseline = cpu/plain' '[variant gpu/mine]'
    contains "$(verdict 0)" "it is 900x faster than the baseline, cpu/plain (1 thread). With transfers, it is 891x faster."
    folder out "$PLAIN ($sweep), ok(\"cpu/omp\"; 10; 1)" '[variant gpu/mine]'
    contains "$(verdict 1)" "The GPU wins, even with transfers. gpu/mine is 10.0x faster than cpu/omp (8 threads)."
    folder out "$PLAIN"' plain(1; 5e-4), ok("gpu/mine"; 1; 1e-5)' '[variant gpu/mine]'
    contains "$(verdict 1)" "With transfers, the GPU does not beat it."
}

@test "a serial reference is in the first comparison only for a serial variant that has no other" {
    local serial='ok("cpu/mine"; 1; 1) + {threads_worked: 1}'
    folder out "$PLAIN plain(1; 3.1), $serial" '[variant cpu/mine]'
    same "$(verdict 0)" "cpu/mine is correct. It is 3.10x faster than the reference, cpu/plain (1 thread). It takes 1.00 s (1.00 MFLOP/s) on 1 thread."
    folder out "$PLAIN"' plain(1; 30), ok("cpu/mine"; 1; 1)' '[variant cpu/mine]'
    same "$(verdict 0)" "cpu/mine is correct. It takes 1.00 s (1.00 MFLOP/s) on 8 threads. It is 30.0x faster than the reference, cpu/plain (1 thread)."
    folder out "$PLAIN plain(1; 30), $serial, ok(\"cpu/old\"; 1; 2)" '[variant cpu/mine]' '[variant cpu/old]'
    contains "$(verdict 0)" "cpu/mine and cpu/old are correct. cpu/mine (1 thread) is 2.00x faster than cpu/old (8 threads)."
    contains "$(verdict 0)" "It is 30.0x faster than the reference"
    folder out "$PLAIN plain(1; 3)" '[variant cpu/plain]'
    same "$(verdict 0)" "cpu/plain (1 thread) takes 3.00 s (333 kFLOP/s). It is the reference, so its result is not checked."
}

@test "a suite's mean is not taken over a serial reference that the file does not name" {
    local suite='("a", "b", "c") as $file | plain(1; 900), ok("gpu/mine"; 1; 1)
        | .params = {matrix: "/d/\($file)"} | .set = ["matrix"] | .input_hashes = {matrix: $file}'
    folder out "$PLAIN $suite" '[variant gpu/mine]'
    contains "$(verdict 1)" "1.00 MFLOP/s"
    lacks "$(verdict)" 900x
    folder out "$PLAIN $suite" 'baseline = cpu/plain' '[variant gpu/mine]'
    contains "$(verdict 1)" 900x
}

@test "where the user's old variant is the baseline, the verdict is about the new one" {
    folder out 'ok("cpu/old"; 1; 1), ok("cpu/new"; 1; 2)' 'baseline = cpu/old' '[variant cpu/old]' '[variant cpu/new]'
    contains "$(verdict 0)" "cpu/new (8 threads) is 2.00x slower than the baseline, cpu/old (8 threads)."
}

@test "calls per transfer are the fewest that repay the transfers" {
    folder out 'ok("cpu/a"; 1; 0.0004), ok("gpu/b"; 1; 0.0001)'
    same "$(verdict 0)" "The GPU wins only if the data stays in its memory. gpu/b is 4.00x faster than cpu/a (8 threads). With transfers, it is 2.75x slower. Transfers take 1.00 ms, so the GPU needs at least 4 calls per transfer to win."
    folder out 'ok("cpu/a"; 1, 10; 0.0001), ok("gpu/b"; 1, 10; 0.0004)'
    contains "$(verdict)" "cpu/a (8 threads) is the fastest."
    [[ $(verdict 0) == "The CPU wins."* ]]
    lacks "$(verdict)" "per transfer"
    contains "$(verdict)" "With or without transfers, the GPU wins at no size measured."
}

@test "the break-even size follows the size, with other keys held" {
    folder out "($SWEEP), ($SWEEP"' | .params.precision = "f16" | .bytes /= 2
        | if .threads == 0 then .with_transfers_seconds = timed(1) else . end)
        | .set += ["precision"]' 'precision = f32, f16'
    contains "$(verdict)" "(n=1000, precision=f32)"
    contains "$(verdict)" "With transfers, the GPU loses at n=100 and wins from n=1000 up."
}

@test "a first call is mentioned if it reverses the answer, unless it had a warm start" {
    local slow_start='| if .threads == 0 then .first_call_seconds = 2 else . end'
    folder out "$SWEEP $slow_start"
    contains "$(verdict)" "The first call is slower on the GPU: 2.00 s against 100 ms"
    for side in cpu/a gpu/b; do
        folder out "$SWEEP $slow_start | .warm_start = (.variant == \"$side\")"
        lacks "$(verdict)" "first call"
    done
}

@test "lower precision is never best without saying so" {
    narrow='(ok("gpu/narrow"; 1; 1) | .unit = "tf32")'
    folder out "ok(\"gpu/b\"; 1; 2), $narrow"
    contains "$(verdict)" "gpu/b is the fastest at full precision."
    contains "$(verdict)" "gpu/narrow takes only 1.00 s, but has lower precision (tf32)."
    folder out "ok(\"gpu/b\"; 1; 2), $narrow" '[variant gpu/narrow]'
    contains "$(verdict 0)" "gpu/narrow, at lower precision (tf32), is 2.00x faster than gpu/b."
    folder out "$narrow"
    contains "$(verdict)" "gpu/narrow, at lower precision (tf32), takes 1.00 s"
    folder out "ok(\"gpu/b\"; 1; 2), ($narrow | .executed_ops *= 3 | .tolerance = 1e-4)"
    contains "$(verdict)" "gpu/narrow is the fastest."
    contains "$(verdict)" "gpu/narrow has a looser tolerance than gpu/b (1.0e-4 against 4.0e-6)."
}

@test "a weak baseline comes after the fastest CPU variant" {
    folder out 'ok("cpu/slow"; 1; 100), ok("cpu/a"; 1; 2), ok("gpu/b"; 1; 1), ok("gpu/b"; 10; 5)' \
        'baseline = cpu/slow'
    contains "$(verdict 0)" "At n=1, gpu/b is 2.00x faster than cpu/a (8 threads)."
    contains "$(verdict)" "At n=1, gpu/b is 100x faster than the baseline, cpu/slow (8 threads)."
}

@test "with one device, the verdict compares its variants" {
    folder out 'ok("cpu/slow"; 1; 30), ok("cpu/a"; 1, 10; 2)'
    contains "$(verdict)" "At n=1, cpu/a (8 threads) is 15.0x faster than cpu/slow (8 threads)."
    folder out 'ok("gpu/a"; 1; 3), ok("gpu/b"; 1; 1)'
    contains "$(verdict)" "It is 3.00x faster than gpu/a."
    folder out 'ok("gpu/a"; 1; 1.005), ok("gpu/b"; 1; 1)'
    contains "$(verdict)" "It is about as fast as gpu/a."
    lacks "$(verdict)" fastest
}

@test "a wide interval is given, and overlapping ones decide nothing" {
    folder out '(ok("gpu/a"; 1; 3) | .seconds.ci_low = 2), ok("gpu/b"; 1; 1)'
    contains "$(verdict)" "It is 3.00x (1.98x to 3.06x) faster than gpu/a."
    folder out '(ok("gpu/a"; 1; 3) | .seconds.ci_low = 1), ok("gpu/b"; 1; 1)'
    contains "$(verdict)" "It is not clearly faster than gpu/a."
}

@test "a win that needs pinned memory says so at once" {
    local pageable answer
    while read -r pageable answer; do
        folder out "(1, 10) as \$n | ok(\"cpu/a\"; \$n; 0.01), (ok(\"gpu/b\"; \$n; 0.001) | . + {transfer_memory: \"pinned\"},
            . + {transfer_memory: \"pageable\", with_transfers_seconds: timed($pageable)})"
        contains "$(verdict 0)" "The GPU wins, even with transfers$answer At"
        contains "$(verdict 0)" "With transfers from pinned memory, it is 5.00x faster. With transfers from pageable"
        contains "$(verdict)" "transfers from pinned memory, the GPU wins at every size"
    done <<'END'
0.005 .
0.01 , but only from pinned memory.
0.02 , but only from pinned memory.
END
}

@test "every claim of a verdict holds in the records of random studies" {
    command -v python3 >/dev/null || skip "no python3"
    python3 "$SOURCE/tests/cli/verdict_claims.py" 400
}
