# A suspect case in stored results: listed and set apart, and never ranked.
# shellcheck disable=SC2154,SC2016
load common
load folders
load charts

SUSPECT='+ {suspect: true, method: 2, warnings: ["stale-answer"]}'

@test "a suspect case is listed, but is neither best nor a baseline" {
    folder out "ok(\"cpu/fair\"; 1; 8), ok(\"cpu/cheat\"; 1; 1) $SUSPECT,
        ok(\"gpu/fair\"; 1; 2), ok(\"gpu/cheat\"; 1; 0.1) $SUSPECT"
    same "$(cases 'map([.variant, .suspect, .speedup.median])')" \
        '[["cpu/fair",false,1],["cpu/cheat",true,8],["gpu/fair",false,4],["gpu/cheat",true,80]]'
    text=$(squeezed perflab show out)
    contains "$text" "2 suspect cases are not ranked: cpu/cheat, gpu/cheat."
    contains "$text" "gpu/fair is 4.00x faster than cpu/fair"
    lacks "$(perflab export out --format json | jq -r '.experiments[0].verdict[] | select(test("faste"))')" cheat
}

@test "a baseline that is named but suspect gives no speed-up" {
    folder out "ok(\"cpu/cheat\"; 1; 1) $SUSPECT, ok(\"gpu/fair\"; 1; 2)" 'baseline = cpu/cheat'
    same "$(cases 'map(.speedup.median)')" '[null,null]'
}

@test "one suspect round makes the case suspect" {
    folder out "ok(\"cpu/a\"; 1; 1), ok(\"cpu/a\"; 1; 2) + {round: 1} $SUSPECT, ok(\"cpu/a\"; 1; 0.9) + {round: 2}"
    same "$(cases 'map([.suspect, .warnings])')" '[[true,["stale-answer"]]]'
}

@test "every export and the report mark it" {
    folder out "ok(\"cpu/cheat\"; 1; 1) $SUSPECT"
    contains "$(perflab export out --format csv)" ,2,true,all,,,,,,stale-answer
    local format
    for format in markdown latex gbench; do
        perflab export out --format "$format" | grep -qi suspect
    done
    without_gnuplot report out
    grep -q SUSPECT out/report.html
}

@test "a chart draws suspect cases as a series of their own" {
    sizes out "if .variant == \"gpu/naive\" and .params.n > 256 then . $SUSPECT else . end"
    local kind
    for kind in roofline throughput time speedup; do
        script_of out "kind = $kind"
        same "$(series_labels | tr '|' '\n' | grep -x 'gpu/naive[^,]*' | paste -sd'|')" \
            'gpu/naive|gpu/naive (suspect)'
    done
}

@test "compare fails a case that turns suspect, if one method took both" {
    folder new "ok(\"cpu/a\"; 1; 1) $SUSPECT"
    folder old 'ok("cpu/a"; 1; 1) + {method: 2}'
    run -1 perflab compare old new
    contains "$output" stale-answer
    lacks "$output" "methods differ"
    run -0 perflab compare new new
    folder old 'ok("cpu/a"; 1; 1)'
    run -0 perflab compare old new
    contains "$output" "methods differ"
}

@test "a case that is fixed is not called slower" {
    folder old "ok(\"cpu/a\"; 1; 1) $SUSPECT"
    folder new 'ok("cpu/a"; 1; 40) + {method: 2}'
    run -0 perflab compare old new
    contains "$output" fixed
}
