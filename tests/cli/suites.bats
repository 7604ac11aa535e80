#!/usr/bin/env bats
# Suites of workloads: their summary, their charts and their tables.
# shellcheck disable=SC2016 # jq's variables
load common
load charts
load folders

# race(WORKLOAD; N; TIMES): cpu/base takes 1 s, and each other variant what TIMES gives it.
WORDS='def of($w): .experiment = $w | .plugin = $w;
    def race($w; $n; $times): ({base: 1} + $times) | to_entries[]
        | if .value | type == "number" then ok("cpu/\(.key)"; $n; .value)
          else ended("cpu/\(.key)"; $n; .value; "") end | of($w);'
# cpu/x is 2, 8 and 0.5 times as fast, so 2 times in the mean.
THREE='race("Alpha"; 1; {x: 0.5}), race("beta"; 10; {x: 0.125}), race("gamma"; 100; {x: 2})'
# Repeats a record for three input files.
FILES='("a", "b", "c") as $file | .params = {matrix: "/in/\($file)"} | .input_hashes = {matrix: $file} | .set = ["matrix"]'

# suite RECORDS [LINE]: the folder ./out, in which each experiment has the LINE.
suite() {
    folder out "$WORDS $1"
    jq -r -s --arg line "${2-baseline = cpu/base}" \
        'unique_by(.experiment)[] | "[experiment \(.experiment)]\nplugin = \(.plugin)\n\($line)"' \
        out/cases.jsonl >out/config.ini
}

summary() {
    perflab export out --format json | jq -r '.summary.verdict // [] | join("\n")'
}

table() {
    printf '%s\n' '[table t]' 'intervals = no' "$@" >table.ini
    perflab export out --format markdown --config table.ini
}

@test "every form of the results opens with the suite's geometric mean" {
    suite "$THREE"
    local opening='Over 3 workloads, cpu/x is 2.00x as fast as cpu/base (geometric mean, 95% interval 1.96x to 2.04x).'
    same "$(summary)" "$opening It ranges from 0.50x on gamma to 8.00x on beta."
    for text in "$(COLUMNS=80 squeezed perflab show out)" "$(perflab export out --format markdown)"; do
        contains "${text%%Alpha*}" "$opening"
    done
    same "$(perflab export out --format json | jq -c '.summary.suites[0].variants[0]
        | [.variant, (.speedup.geomean * 1e6 | round), .by_workload]')" \
        '["cpu/x",2000000,{"Alpha":2,"beta":8,"gamma":0.5}]'
    without_gnuplot report out
    text=$(<out/report.html)
    contains "${text%%<section*}" "$opening"
}

@test "one workload, or workloads that share no variant, have no summary" {
    suite 'race("a"; 1, 10; {x: 0.5}), (race("a"; 100; {x: 0.5}) | .experiment = "again")'
    same "$(perflab export out --format json | jq .summary)" null
    suite 'race("a"; 1; {x: 0.5}), race("b"; 1; {y: 0.5})'
    lacks "$(perflab show out)" Summary
}

@test "a workload counts once, however many problems and experiments it has" {
    suite 'race("a"; 1, 10, 100; {x: 0.25}), (race("a"; 1000; {x: 0.25}) | .experiment = "more"),
        race("b"; 1; {x: 1})'
    contains "$(summary)" "Over 2 workloads, cpu/x is 2.00x as fast"
    contains "$(summary)" "Each workload counts once"
    script_of out 'kind = speedup' 'x = experiment' 'bars = vertical' 'summary = geomean'
    same "$(series_column 'cpu/x, 8 threads' 2)" "4 4 4 1 4 2"
    contains "$(table 'value = speedup' 'summary = geomean')" '| geomean |  | 1.00× | **2.00×** |'
}

@test "a workload that a variant fails is left out for all, and named beside that variant" {
    local fate
    for fate in 'wrong|failed' 'timeout|failed' 'skipped|was skipped' 'suspect|is suspect' 'absent|was not run'; do
        suite 'race("a", "b"; 1; {x: 0.25, y: 0.5}), (race("c"; 1; {x: 0.01, y: 100})
            | if .variant != "cpu/x" then . else "'"${fate%|*}"'" as $fate
              | if $fate == "suspect" then .suspect = true elif $fate == "absent" then empty
                else .status = $fate end end)'
        contains "$(summary | head -n 1)" "Over 2 of 3 workloads"
        contains "$(summary | grep 'cpu/x is 4.00x')" "It ${fate#*|} on c."
        contains "$(summary)" "cpu/y is 2.00x as fast"
        contains "$(summary)" "Every mean leaves out c."
    done
    suite 'race("a", "b"; 1; {x: 0.25, y: 0.5}), race("b"; 10; {x: "crashed", y: 100})'
    contains "$(summary | head -n 1)" "Over 2 workloads, cpu/y is 2.00x"
    contains "$(summary)" "Every mean leaves out some problems of b."
}

@test "a variant that mostly fails has no mean, and takes nothing from the others" {
    suite 'race("a", "b"; 1; {x: 0.01, y: 0.5}), race("c", "d", "e"; 1; {x: "wrong", y: 0.5}),
        race("f"; 1; {base: "crashed", x: 1, y: 1})'
    contains "$(summary)" "Over 5 of 6 workloads, cpu/y is 2.00x"
    contains "$(summary)" "cpu/x has too few results for a mean. It failed on c, d and e."
    contains "$(summary)" "cpu/base failed on f."
}

@test "no mean mixes baselines or machines" {
    local five='race("a", "b"; 1; {x: 0.5}), race("c", "d", "e"; 1; {x: 0.25})'
    suite "$five"
    sed -i '/plugin = [ab]$/{n;s/base$/x/}' out/config.ini
    contains "$(summary)" "Over 3 workloads, cpu/x is 4.00x as fast as cpu/base"
    contains "$(summary)" "Over 2 workloads, cpu/base is 0.50x as fast as cpu/x"
    contains "$(table 'value = speedup' 'summary = geomean')" "no geomean, since the baselines differ"
    script_of out 'kind = speedup' 'x = workload' 'summary = geomean'
    contains "$(words)" "no geomean, since the baselines differ"

    suite "($five)"' | if .plugin == "e" then .host = 1 else . end'
    edit out/run.json '.hosts += [.hosts[0] | .hostname = "two"]'
    contains "$(summary)" "Over 4 workloads on machine 0, cpu/x is 2.83x"
    contains "$(summary)" "No mean includes e"
    contains "$(table 'summary = geomean')" "no geomean, since the machines differ"
}

@test "with no baseline named, one variant is the baseline throughout, and not the reference" {
    suite '(race("a"; 1; {x: 0.1, y: 0.4}), race("b"; 1; {x: 0.4, y: 0.2}))
        | .reference = (.variant == "cpu/base")' ''
    contains "$(summary)" "Over 2 workloads, cpu/y is 0.71x as fast as cpu/x"
    suite 'race("a", "b"; 1; {x: 0.5}), race("c"; 1; {x: "wrong"})' ''
    contains "$(summary)" "Over 2 of 3 workloads, cpu/x is 2.00x as fast as cpu/base"
}

@test "a serial reference is the baseline only of serial code, unless the file names it" {
    # On a, gpu/x does 1e12 of the 1e13 flops a second that its roof allows. On b it does 4e12.
    local plain='def plain($w): ok("cpu/base"; 1; 1e-3) + {reference: true, threads_worked: 1} | of($w);'
    local gpu="$plain"' plain("a", "b"), (ok("gpu/x"; 1; 1e-6) | of("a")), (ok("gpu/x"; 1; 2.5e-7) | of("b"))'
    suite "$gpu" ''
    same "$(summary)" "Over 2 workloads, gpu/x reaches 20% of its roof (geometric mean). It ranges from 10% on a to 40% on b.
The reference, cpu/base, runs on one thread. For speed-ups over it, set baseline = cpu/base."
    same "$(perflab export out --format json | jq -c '.summary.suites[0].variants[0]
        | [.speedup, .by_workload, (.roof_share.geomean * 1e6 | round)]')" '[null,{},200000]'
    without_gnuplot plot out --out .
    same "$(echo suite-*.gp)" suite-roofline.gp
    same "$(grep -o 'plain("[ab]")' suite-roofline.gp | wc -l)" 2
    edit out/run.json 'del(.hosts[0].ceilings)'
    contains "$(summary)" "gpu/x has no mean, because some cases have no roof."
    suite "$gpu"
    contains "$(summary)" "gpu/x is 2000x as fast as cpu/base"
    suite "$plain"' plain("a", "b"), (ok("cpu/x"; 1; 1e-5) | of("a", "b"))' ''
    contains "$(summary)" "cpu/x reaches 10% of its roof"
    suite "$plain"' plain("a", "b"), (ok("cpu/x"; 1; 1e-5) | .threads_worked = 1 | of("a", "b"))' ''
    contains "$(summary)" "cpu/x is 100x as fast as cpu/base"
}

@test "the baseline counts with its fastest thread count, as the others do" {
    local sweep='("a", "b") as $w | (ok("cpu/base"; 1; 2), ok("cpu/x"; 1; 4) | on(1)),
        (ok("cpu/base"; 1; 10), ok("cpu/x"; 1; 1) | on(8)) | of($w)'
    suite "$sweep"
    contains "$(summary)" "cpu/x is 2.00x as fast as cpu/base"
    suite "$sweep" 'baseline = cpu/base threads=8'
    contains "$(summary)" "cpu/x is 10.0x as fast as cpu/base threads=8"
}

@test "a baseline may be named in any letter case" {
    suite "$THREE" 'baseline = CPU/Base'
    sed -i '0,/CPU.Base/s//cpu\/base/' out/config.ini
    same "$(summary | cut -d '(' -f 1)" "Over 3 workloads, cpu/x is 2.00x as fast as cpu/base "
}

@test "a variant that fails at one size, or has lower precision, is not picked as the baseline" {
    suite 'race("a", "b"; 1; {x: 0.5}), race("a"; 10; {base: "skipped", x: "wrong"})' ''
    contains "$(summary | head -n 1)" "cpu/x is 2.00x as fast as cpu/base"
    contains "$(summary | head -n 1)" "It failed on a."
    contains "$(summary)" "Every mean leaves out some problems of a."
    local narrow='race("a", "b"; 1; {x: 0.5}) | if .variant == "cpu/x" then .unit = "tf32" else . end'
    suite "$narrow" ''
    contains "$(summary)" "cpu/x, at lower precision, is 2.00x as fast as cpu/base"
    suite "$narrow" 'baseline = cpu/x'
    contains "$(summary)" "cpu/base is 0.50x as fast as the lower-precision cpu/x"
}

@test "the reference does not lead the summary, and an unfinished run is said to be so" {
    suite '(race("a", "b"; 1; {x: 0.1, y: 0.2}), race("a"; 10; {x: 0.1, y: "wrong"})) | .reference = (.variant == "cpu/base")' ''
    contains "$(summary)" "Over 2 workloads, cpu/y is 0.50x"
    lacks "$(summary)" unfinished
    edit out/run.json '.case_count = 12'
    contains "$(summary)" "The run is unfinished."
    edit out/run.json '.case_count = 9 | .shard = {index: 1, count: 2}'
    contains "$(summary)" "only one shard"
    contains "$(perflab export out --format methods)" "only one shard"
}

@test "a mean with transfers does not mix pinned and pageable memory" {
    suite '("a", "b") as $w | ok("cpu/base"; 1; 4e-3), ok("gpu/x"; 1; 1e-3) + {transfer_memory: "pinned"},
        ok("gpu/x"; 1; 0.999e-3) + {transfer_memory: "pageable", with_transfers_seconds: timed(1)} | of($w)'
    contains "$(summary)" "With transfers the mean is 2.00x."
}

@test "a mean says when only the slower times include a launch" {
    local pair='ok("gpu/base"; 1; 2) + {warnings: ["synchronises"]}, ok("gpu/x"; 1; 1)'
    suite "$pair"' | of("a", "b")' 'baseline = gpu/base'
    contains "$(summary)" "The mean is biased"
    folder out "($pair) | $FILES" 'baseline = gpu/base'
    contains "$(squeezed perflab show out)" "The mean is biased"
}

@test "a mean over input files names its baseline in full" {
    folder out '(ok("cpu/a"; 1; 4) | on(1)), (ok("cpu/a"; 1; 1) | on(8)) | '"$FILES" 'baseline = cpu/a threads=1'
    contains "$(squeezed perflab show out)" "cpu/a is 4.00x as fast as cpu/a threads=1 (geometric mean)"
    folder out 'ok("cpu/a"; 1; 1) + {unit: "tf32"}, ok("cpu/b"; 1; 2) | '"$FILES"' | .params.precision = "f32"' 'baseline = cpu/a'
    contains "$(squeezed perflab show out)" "cpu/b is 0.50x as fast as cpu/a, which has lower precision"
}

@test "a GPU's mean is given without and with transfers" {
    suite '("a", "b") as $w | ok("cpu/base"; 1; 4e-3), ok("gpu/x"; 1; 1e-3) | of($w)'
    contains "$(summary)" "gpu/x is 4.00x as fast as cpu/base without transfers"
    contains "$(summary)" "With transfers the mean is 2.00x."
}

@test "a suite's charts show the summary's numbers, and name the workloads" {
    suite "$THREE"', race("beta"; 1000; {x: 0.5})'
    printf '[plot own]\nkind = time\n' >>out/config.ini
    without_gnuplot plot out --out .
    same "$(series_column 'cpu/x, 8 threads' 2 suite-speedup.gp)" "2 4 0.5 1.587"
    contains "$(summary)" "is 1.59x as fast"
    for chart in speedup roofline; do
        same "$(words "suite-$chart.gp" | grep -o -w -e Alpha -e beta -e gamma | sort | xargs)" "Alpha beta gamma"
    done
    need gnuplot
    perflab report out
    text=$(<out/report.html)
    contains "${text%%<section*}" 'alt="3 workloads: speed-up"'
}

@test "a suite's charts say which variants have lower precision or failed" {
    suite 'race("a", "b"; 1; {x: 0.5, y: 0.5}), race("b"; 10; {x: 1, y: "wrong"}) | del(.seconds.ci_low, .seconds.ci_high)
        | if .variant == "cpu/x" then .params.precision = "f64" else .params.precision = "f64" | .unit = "f64" end'
    edit out/run.json '.hosts[0].ceilings[0].ops_per_s.f64 = 5e11'
    without_gnuplot plot out --out .
    contains "$(words suite-speedup.gp)" "In lower precision: cpu/x. Failed or suspect in some cases: cpu/y."
    lacks "$(words suite-speedup.gp)" Whiskers
    contains "$(words suite-roofline.gp)" "In lower precision: cpu/x."
}

@test "a variant is one series across workloads, whatever their parameters and threads" {
    suite "($THREE)"' | if .plugin == "beta" then .params = {rows: 5} | .set = ["rows"] | .threads = 1 else . end'
    for x in 'x = experiment' 'x = plugin' 'x = workload' ''; do
        script_of out 'kind = speedup' "$x" 'series = variant' 'bars = vertical' 'summary = geomean'
        same "$(series_column cpu/x 2)" "2 8 0.5 2"
        lacks "$(words)" plugin
    done
    script_of out 'kind = roofline' 'variants = cpu/x' 'names = yes'
    same "$(series_labels)" cpu/x
    contains "$(words)" gamma
    same "$(words | grep -o cpu/x)" cpu/x
    contains "$(table)" '| workload | cpu/base (ms) | cpu/x (ms) |
|---|--:|--:|
| Alpha | 1000 | **500** |'
    contains "$(table)" "Setting: cold cache. Throughout: 1 to 8 threads."
}

@test "a mean over input files says how many it lacks" {
    folder out '("a", "b", "c", "d") as $file | ok("cpu/a"; 1; 2),
        if $file == "d" then ended("cpu/b"; 1; "wrong"; "") else ok("cpu/b"; 1; 1) end
        | .params = {matrix: "/in/\($file)"} | .input_hashes = {matrix: $file} | .set = ["matrix"]' 'baseline = cpu/a'
    contains "$(squeezed perflab show out)" "Over 3 of 4 problems, cpu/b is 2.00x as fast as cpu/a"
}
