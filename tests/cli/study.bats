#!/usr/bin/env bats
# Reading a results folder, and what is worked out from its records.
# shellcheck disable=SC2154,SC2016
load common
load folders

refused() {
    run --separate-stderr -2 perflab show out
    contains "$stderr" "$1"
    same "$output" ""
}

@test "a torn last line is left out and mentioned" {
    folder out 'ok("cpu/a"; 1; 1), ok("cpu/a"; 10; 1)'
    truncate -s -40 out/cases.jsonl
    run --separate-stderr -0 perflab export out --format json
    contains "$stderr" "cases.jsonl:2: the last line is cut short"
    same "$(jq '.cases | length' <<<"$output")" 1
}

@test "a damaged line is refused by its number" {
    folder out 'ok("cpu/a"; 1; 1), ok("cpu/a"; 10; 1), ok("cpu/a"; 100; 1)'
    sed -i '2s/.\{40\}$//' out/cases.jsonl
    refused "cases.jsonl:2: this record is damaged"
    folder out 'ok("cpu/a"; 1; 1) | .status = "fine"'
    refused "cases.jsonl:1: this record is damaged: its status"
    folder out 'ok("cpu/a"; 1; 1) | .seconds.median = "1"'
    refused "seconds.median"
    folder out '[1, 2]'
    refused "does not name its experiment"
}

@test "what is not a results folder of a known format is refused" {
    refused "no such folder"
    mkdir out
    refused "it has no run.json"
    folder out 'ok("cpu/a"; 1; 1)'
    rm out/cases.jsonl
    refused "cannot read out/cases.jsonl"
    edit out/run.json '.format = 2'
    refused "format 2, and this perflab reads up to format 1"
    echo '{"format": ' >out/run.json
    refused "run.json:2:"
}

@test "the fewest fields will do, and unknown ones are ignored" {
    folder out '(ok("cpu/a"; 1, 10; 4), ok("gpu/b"; 1, 10; 2))
        | del(.set, .threads_setting, .item_name) | {later: {sample_seconds: [7]}} + .'
    edit out/run.json '.hosts[0] |= {ceilings}'
    same "$(cases 'map(.speedup.median)')" "[1,1,2,2]"
    same "$(perflab export out --format gbench | jq '.benchmarks[0].real_time | round')" 3982000000
    folder full 'ok("cpu/a"; 1, 10; 4), ok("gpu/b"; 1, 10; 2)'
    contains "$(perflab compare out full)" "4 within the threshold"
}

@test "cases come in the plan's order, whatever the file's" {
    folder out '(ok("cpu/a"; 10; 1) + {case: 1}), (ok("cpu/a"; 1; 1) + {case: 0})'
    same "$(cases 'map(.params.n)')" "[1,10]"
}

@test "rounds are pooled, and one that fails fails the case" {
    folder out 'rounds("cpu/a"; 1; [5, 1, 2, 9, 4, 3]), rounds("cpu/a"; 10; [1, 1]),
        ended("cpu/a"; 10; "wrong"; "bad luck") + {round: 2}'
    same "$(cases '.[0] | [.rounds, .interval, .seconds[]]')" '[6,"between rounds",3.5,1,9]'
    same "$(cases '.[1] | [.status, .message, .seconds]')" '["wrong","bad luck",null]'
}

@test "a search's result is its final record, and without one there is none" {
    folder out '(ok("gpu/a"; 1; 1) + {phase: "search", tuning: {block: 1}}),
        (ok("gpu/a"; 1; 3) + {phase: "search", tuning: {block: 2}}),
        (ok("gpu/a"; 1; 2) + {phase: "final", tuning: {block: 2}}),
        (ok("gpu/a"; 10; 1) + {phase: "search", tuning: {block: 1}})'
    same "$(cases 'map([.status, .seconds.median])')" '[["ok",2],["skipped",null]]'
    same "$(cases '.[0].tuning')" '{"block":2}'
}

@test "the default baseline is the fastest ok CPU case of the same problem and cache" {
    folder out 'ok("cpu/a"; 1; 8), ok("cpu/b"; 1; 4), ok("gpu/c"; 1; 0.999),
        (ok("cpu/a"; 1; 2), ok("gpu/c"; 1; 1) | .cache = "hot"),
        (ok("cpu/a"; 10; 0.1) | .status = "wrong"), ok("cpu/b"; 10; 6), ok("gpu/c"; 10; 1),
        ok("gpu/c"; 100; 1)'
    same "$(cases 'map(.speedup.median)')" "[0.5,1,4.004004,1,2,null,1,6,null]"
    same "$(cases '.[2] | [.baseline, .speedup_with_transfers[]]')" \
        '["cpu/b, 8 threads",4,3.920792,4.080808]'
}

@test "a named baseline matches on threads and set tunables, where both sides have them" {
    folder out '(ok("cpu/a"; 1; 8) | on(1)), (ok("cpu/a"; 1; 6) | on(2)),
        (ended("cpu/a"; 1; "crashed"; "") | on(4)), (ok("cpu/b"; 1; 2) | on(1, 2, 4)),
        ok("gpu/c"; 1; 1)' 'baseline = cpu/a'
    same "$(cases 'map(.speedup.median)')" "[1,1,null,4,3,null,6]"
    folder out '(ok("cpu/a"; 1; 8) | on(1)), (ok("cpu/b"; 1; 2) | on(2, 4))' 'baseline = cpu/a'
    same "$(cases 'map(.speedup.median)')" "[1,4,4]"
    folder out '(1, 2) as $b | ok("gpu/a"; 1; 4 * $b), ok("gpu/b"; 1; 1)
        | .tuning.block = $b | .set += ["block"]' 'baseline = gpu/a'
    same "$(cases 'map(.speedup.median)')" "[1,4,1,8]"
}

@test "a baseline's KEY=VALUE fixes that key, and defaults that follow it" {
    folder out '(1, 2, 4) as $t | ok("cpu/a"; 1; 8 / $t) | on($t)' 'baseline = cpu/a threads=1'
    same "$(cases 'map(.speedup.median)')" "[1,2,4]"
    folder out 'ok("cpu/a"; 100; 1), ok("cpu/a"; 1000; 4) | .params.m = .params.n' \
        'baseline = cpu/a n=1k'
    same "$(cases 'map([.baseline, .speedup.median])[0]')" '["cpu/a, 8 threads, n=1k",4]'
    folder out 'ok("cpu/a"; 1; 4), (ok("cpu/a"; 1; 1) | .cache = "hot")' 'baseline = cpu/a cache=cold'
    same "$(cases 'map(.speedup.median)')" "[1,4]"
}

@test "a baseline may be one tuning of a search" {
    folder out '(ok("gpu/a"; 1; 6) + {phase: "search", tuning: {block: 32}}),
        (ok("gpu/a"; 1; 2) + {phase: ("search", "final"), tuning: {block: 64}})' \
        'tune.block = 32, 64' 'baseline = gpu/a block=32'
    same "$(cases 'map([.baseline, .speedup.median])')" '[["gpu/a, block=32",3]]'
}

@test "a baseline in another plugin must be one problem" {
    folder out 'ok("gpu/mine"; 1, 10; 1),
        (ok("gpu/lib"; 1; 3), (ok("gpu/lib"; 10; 5) | .params.m = (1, 2))
            | .experiment = "v" | .plugin = "vendor" | .params.m //= 1)' \
        'baseline = v:gpu/lib' '[experiment v]' 'plugin = vendor'
    same "$(cases '.[:2] | map([.baseline, .speedup.median])')" '[["v:gpu/lib",3],["",null]]'
}

@test "neither speed-ups nor rounds mix machines, but a resume on the same one is fine" {
    folder out 'ok("cpu/a"; 1, 10; 4), (ok("gpu/b"; 1; 1) | .host = 1), (ok("gpu/b"; 10; 1) | .host = 2),
        (rounds("cpu/a"; 100; [9, 2, 2]) | if .round > 0 then .host = 2 else . end)'
    edit out/run.json '.hosts += [.hosts[0], .hosts[0] + {hostname: "two"}]'
    same "$(cases 'map(select(.variant == "gpu/b").speedup.median)')" "[4,null]"
    same "$(cases '.[-1] | [.rounds, .seconds.ci_high, .hostname]')" '[2,2,"two"]'
    contains "$(perflab show out)" "Machine 2 (two)"
}

@test "the same computer with other cores or another GPU is another machine" {
    folder out 'ok("cpu/a"; 1, 10, 100, 1000; 4), (ok("gpu/b"; 1; 1) | .host = 1),
        (ok("gpu/b"; 10; 1) | .host = 2), (ok("gpu/b"; 100; 1) | .host = 3)'
    edit out/run.json '.hosts += [.hosts[0] | (.gpu = null), (.cpu.cores = 1), (.gpu.name = "Small")]'
    same "$(cases 'map(select(.variant == "gpu/b").speedup.median)')" "[4,null,null]"
}

@test "a case gets the roof that binds it, from its own host and thread count" {
    folder out 'ok("cpu/a"; 1000; 0.004), (ok("gpu/b"; 1000; 0.004) | .bytes = 3e9),
        (ok("cpu/a"; 1000; 1) | on(2))'
    same "$(cases 'map([.roof, .roof_share])')" '[["f32",0.25],["memory",0.75],["",null]]'
}
