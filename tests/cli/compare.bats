#!/usr/bin/env bats
# compare, on two results folders.
# shellcheck disable=SC2154,SC2016
load common
load folders

# compared STATUS [OPTION]...: leaves the output on one line in $text.
compared() {
    run "-$1" perflab compare old new "${@:2}"
    text=$(tr -s ' \n' ' ' <<<"$output")
}

@test "with one round a stated noise floor widens the interval" {
    folder old 'ok("cpu/a", "gpu/b"; 1; 1)'
    folder new 'ok("cpu/a"; 1; 1.12), ok("gpu/b"; 1; 1)'
    compared 0
    contains "$text" "1.00 s 1.12 s +12.0% +1.8% to +23.2% unclear"
    contains "$text" "assumes noise of 10% on the CPU and 3% on the GPU"
    compared 1 --noise-floor 2%
    folder new 'ok("cpu/a"; 1; 1), ok("gpu/b"; 1; 1.12)'
    compared 1
    contains "$text" "+12.0% +8.7% to +15.4% SLOWER"
    contains "$text" "FAILED: 1 slower, 1 within the threshold. The threshold is 5%. The slowdown is +12.0%, in e: gpu/b n=1."
    compared 0 --threshold 10%
}

@test "a wide interval within the process is not narrowed to the floor" {
    folder old 'ok("gpu/b"; 1; 1)'
    folder new 'ok("gpu/b"; 1; 1.5) | .seconds.ci_low = 1'
    compared 0
    contains "$text" unclear
    contains "$text" "1 case is noisier than perflab assumes"
    folder new 'ok("gpu/b"; 1; 1.5) | .seconds.ci_low = null | .sample_seconds = [1.5, 1, 1.6]'
    compared 0
    contains "$text" "+50.0% -1.0% to +61.6% unclear"
}

@test "with rounds the interval comes from them" {
    folder old 'rounds("cpu/a"; 1; [1, 1.01, 0.99, 1, 1])'
    folder new 'rounds("cpu/a"; 1; [1.08, 1.09, 1.07, 1.08, 1.08])'
    compared 1
    contains "$text" "95% confidence intervals over the rounds"
    lacks "$text" "assumes noise"
    folder new 'rounds("cpu/a"; 1; [1.5, 0.98, 1.9, 1, 1.4])'
    compared 0
    contains "$text" "+40.0%"
}

@test "the summary names the largest slowdown, and comes first in Markdown" {
    folder old 'ok("gpu/a", "gpu/b", "gpu/c"; 1; 1)'
    folder new 'ok("gpu/a"; 1; 1.5), ok("gpu/b"; 1; 2), ok("gpu/c"; 1; 1.2)'
    compared 1 --format markdown
    [[ ${lines[0]} == "FAILED: 3 slower."*"The largest slowdown is +100"*"gpu/b n=1." ]]
}

@test "a gain is no regression" {
    folder old 'ok("cpu/a"; 1; 2)'
    folder new 'ok("cpu/a"; 1; 1)'
    compared 0
    contains "$text" "-50.0% -54.5% to -45.0% faster"
}

@test "a case that was ok fails the gate if it is anything else now" {
    folder old 'ok("cpu/a"; 1, 10; 1)'
    for now in wrong crashed timeout error skipped; do
        folder new "ok(\"cpu/a\"; 1; 1), ended(\"cpu/a\"; 10; \"$now\"; \"the reason\")"
        compared 1 --allow-missing
        contains "$text" "e: cpu/a (8 threads) n=10: $now: the reason"
    done
}

@test "a missing case fails unless it is allowed; new and still failing ones do not" {
    folder old 'ok("cpu/a"; 1, 10; 1), ended("cpu/b"; 1; "wrong"; "")'
    folder new 'ok("cpu/a"; 1, 100; 1), ended("cpu/b"; 1; "wrong"; "")'
    compared 1
    contains "$text" "1 missing, 1 within the threshold, 1 new, 1 failing"
    compared 0 --allow-missing
}

@test "nothing in common is a failure" {
    folder old 'ok("cpu/a"; 1; 1), ended("gpu/b"; 1; "skipped"; "no GPU")'
    folder new 'ok("cpu/a"; 10; 1), ended("gpu/b"; 1; "skipped"; "no GPU")'
    compared 1 --allow-missing
    contains "$text" "nothing to compare"
}

@test "cases match whatever the winner, a later default, the cores, or a file's path" {
    common='.set += ["file"] | .input_hashes.file = "abc" | .phase = "final"'
    folder old "ok(\"cpu/a\"; 1; 1) | $common"' | .params.file = "/a" | .tuning.block = 1'
    folder new "ok(\"cpu/a\"; 1; 1) | $common"' | .params = {file: "/b", later: 1} + .params
        | .tuning.block = 2 | .threads = 4'
    compared 0
    edit new/cases.jsonl '.input_hashes.file = "def"'
    compared 1
}

@test "other machines, libraries and defaults are warned of" {
    folder old 'ok("cpu/a"; 1; 1)'
    folder new 'ok("cpu/a"; 1; 1)'
    compared 0
    lacks "$text" Warnings
    edit new/run.json '.hosts[0] |= (.cpu.name = "Small CPU" | .libraries.blas = "2.0")'
    edit new/cases.jsonl '.params.precision = "f64"'
    compared 0
    contains "$text" "The CPU changed from Big CPU to Small CPU."
    contains "$text" "The version of blas changed from 1.0 to 2.0."
    contains "$text" "the default of precision has changed"
}

@test "bad usage is exit 2" {
    folder old 'ok("cpu/a"; 1; 1)'
    compared 2
    contains "$text" "new is not a results folder"
    cp -r old new
    compared 2 --threshold 5
    contains "$text" "write it with a % sign"
    compared 2 --only e
    contains "$text" "--only needs --live"
}
