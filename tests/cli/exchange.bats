#!/usr/bin/env bats
# Imports, T4, suites of files, and what CI needs.
# shellcheck disable=SC2016,SC2119,SC2120 # jq's variables; filters that may be left out
load common
load folders

gbench() {
    jq -n 'def entry($name; $t): {name: $name, run_name: $name, run_type: "iteration", threads: 1,
            real_time: $t, cpu_time: ($t / 2), time_unit: "us", bytes_per_second: (2e9 / $t)};
        {context: {date: "2026-01-02T03:04:05+01:00"}, benchmarks: [
            entry("sort<a|b>/64/kind:fast"; 1, 2, 6),
            entry("sort<a|b>/64/kind:fast"; 3) + {run_type: "aggregate", aggregate_name: "mean"},
            entry("sort<int>/64/kind:fast/real_time"; 8),
            entry("only/1"; 5) + {run_type: "aggregate", aggregate_name: "median"},
            {name: "only_BigO", run_name: "only", aggregate_name: "BigO"},
            {name: "bad/1", error_occurred: true, error_message: "no file"}]}' | jq "${1:-.}"
}

nvbench() {
    jq -n 'def summary($tag; $v): {tag: "nv/\($tag)", data: [{name: "value", type: "float64", value: $v}]};
        {devices: [{id: 0, name: "Their GPU"}], benchmarks: [{name: "copy", states: [
            {name: "s", device: 0, axis_values: [{name: "Elements{io}", type: "int64", value: "1024"}],
             summaries: [summary("cold/time/gpu/mean"; "2e-05"), summary("batch/time/gpu/mean"; "1e-05"),
                 summary("cold/bw/global/bytes_per_second"; "1e9")]},
            {device: 0, axis_values: [{name: "Elements{io}", value: "1"}], summaries: null,
             is_skipped: true, skip_reason: "too few"}]}]}' | jq "${1:-.}"
}

# The time is a ms, whatever b is.
t4() {
    jq -n '{metadata: {timeunit: "miliseconds"}, results: [
        ((4, 2, 8) as $a | range(4) as $b | {configuration: {a: $a, b: $b}, invalidity: "correct",
            measurements: [{name: "time", value: ($a + $b / 1000), unit: ""}]}),
        {configuration: {a: 1, b: 0}, invalidity: "compile"}]}' | jq "${1:-.}"
}

@test "Google Benchmark's results are imported as unverified, and can be compared and drawn" {
    gbench >in.json
    perflab import in.json --format gbench --rename arg0=n --out out
    same "$(cases 'map([.experiment, .variant, .params, .status, .seconds.median, .bytes])')" \
        '[["sort","cpu/sort<a|b>",{"n":64,"kind":"fast"},"ok",2e-06,1000],["sort","cpu/sort<int>",{"n":64,"kind":"fast"},"ok",8e-06,2000],["only","cpu/only",{"n":1},"ok",5e-06,1000],["bad","cpu/bad",{"n":1},"error",null,null]]'
    contains "$(squeezed perflab show out)" "nothing was verified"
    perflab plot out
    contains "$(cat out/plots/*.gp)" "not verified"
    gbench '.benchmarks[3].time_unit = "us" | .benchmarks[4].time_unit = "ms"' >in.json
    perflab import in.json --format gbench --rename arg0=n --out later
    run -1 perflab compare out later --format markdown
    contains "$output" '| cpu/sort&lt;a\|b&gt; (1 thread) |'
    contains "$output" "Imported times were not verified"
    run -2 perflab import in.json --format gbench --out out
}

@test "NVBench's states give a cold and a hot case" {
    nvbench >in.json
    perflab import in.json --format nvbench --out out
    same "$(cases 'map([.variant, .params.elements_io, .cache, .status, .seconds.median, .bytes, .device])')" \
        '[["gpu/copy",1024,"cold","ok",2e-05,20000,"Their GPU"],["gpu/copy",1024,"hot","ok",1e-05,20000,"Their GPU"],["gpu/copy",1,"cold","skipped",null,null,"Their GPU"]]'
    same "$(cases '.[0].warnings')" '["unverified","mean-time"]'
}

@test "a T4 file is a search, which says what matters and exports as it came" {
    t4 >space.json
    perflab import space.json --format t4 --out out
    text=$(squeezed perflab show out)
    contains "$text" "a=2 b=0 wins, of 13 tried"
    contains "$text" "trials): a 100%, each of the others under 5%"
    local essence='.results | map([.configuration, .invalidity, (.measurements[0].value | numbers * 1e6 | round)])'
    same "$(perflab export out --format t4 | jq -c "$essence")" "$(jq -c "$essence" space.json)"
    perflab report out
    contains "$(<out/report.html)" "Which tunables matter"
}

@test "a damaged import names its cause, and leaves nothing" {
    refused() {
        "$1" "$2" >in.json
        run -2 perflab import in.json --format "${4:-$1}" --out out
        contains "$output" "$3"
        [[ ! -e out ]]
    }
    refused gbench '.benchmarks[0].time_unit = "days"' '`time_unit` is none of'
    refused gbench '.benchmarks[0].real_time = -1' '`real_time` is not a time'
    refused gbench '.benchmarks = []' "holds no result"
    refused gbench . "lacks its" nvbench
    refused gbench . "not in the T4 format" t4
    refused nvbench '.benchmarks[0].states[0].summaries[0].data[0].value = "fast"' "is not a time"
    refused nvbench '.benchmarks[0].states[0].summaries = {}' "gives its time"
    refused t4 '.results[1].invalidity = "odd"' "result 2"
    refused t4 'del(.metadata)' "the unit of its time"
    refused t4 '.results[0].measurements = []' "is not a time"
    t4 | head -n 20 >in.json
    run -2 perflab import in.json --format t4 --out out
    contains "$output" "this is not JSON"
}

@test "a pattern gives a suite, in which a refused file is skipped, also when it is run again" {
    cc -O1 -shared -fPIC -fopenmp -I"$SOURCE/core/include" "$SOURCE"/examples/spmv/*.c -o spmv.so -lm
    mkdir 'a[1]' 'a[1]/folder.mtx'
    for name in c b d; do
        cp "$SOURCE/examples/spmv/grid.mtx" "a[1]/$name.mtx"
    done
    echo rubbish >'a[1]/a.mtx'
    suite() {
        printf '[experiment e]\nplugin = spmv\nvariants = cpu/csr\nthreads = 1\nmatrix = %s\n' "$1" >'a[1]/s.ini'
        run perflab run 'a[1]/s.ini' --plugin-dir . --quick --no-ceilings --no-charts "${@:2}"
    }
    suite '*.mtx' --out out
    same "$status" 0
    same "$(records 'map("\(.params.matrix[-5:]) \(.status)") | join(", ")')" "a.mtx skipped, b.mtx ok, c.mtx ok, d.mtx ok"
    contains "$(records '.[0].message')" "a.mtx: "
    run -0 perflab run out/config.ini --plugin-dir . --dry-run
    suite 'a.mtx, b.mtx' --dry-run
    same "$status" 2
    suite '*.mm' --dry-run
    contains "$output" "no file matches '*.mm'"
    cp 'a[1]/b.mtx' 'a[1]/[bc].mtx'
    suite '[bc].mtx' --dry-run
    contains "$output" "1 case;"
}

@test "the verdict sums a suite up" {
    folder out '(["a", 1], ["b", 4], ["c", 16]) as [$file, $t] | ok("cpu/a"; 1; $t), ok("gpu/b"; 1; 2)
        | .params = {matrix: "/d/\($file)"} | .set = ["matrix"] | .input_hashes = {matrix: $file}'
    contains "$(squeezed perflab show out)" "Over 3 problems, gpu/b is 2.00x as fast as the fastest CPU variant (geometric mean). It ranges from 0.50x on a to 8.00x on c."
}

@test "a run stores its tag and the commit of its file's folder, and compare gives them" {
    command -v git >/dev/null || skip "git is not installed"
    git init -q work
    printf '[experiment e]\nplugin = faulty\nvariants = cpu/good\n' >work/e.ini
    git -C work add e.ini
    git -C work -c user.name=test -c user.email=test@example.invalid commit -q -m first
    local command=(perflab run work/e.ini --plugin-dir "$TEST_PLUGINS" --quick --no-ceilings --no-charts)
    "${command[@]}" --out old --tag '*v1* <b>'
    echo 'seed = 2' >>work/e.ini
    "${command[@]}" --out new
    commit=$(git -C work rev-parse HEAD)
    perflab compare old new --threshold 100000% --format json >changes.json
    same "$(jq -r '"\(.passed) \(.old.tag) \(.old.commit) \(.new.commit) \(.cases[0].change)"' changes.json)" \
        "true *v1* <b> $commit $commit-dirty same"
    contains "$(perflab compare old new --format markdown)" "tag \\*v1\\* &lt;b&gt;, commit ${commit:0:7})"
    GIT_CEILING_DIRECTORIES=$PWD GIT_DIR=none "${command[@]}" --out bare
    same "$(jq '.hosts[0] | has("commit")' bare/run.json)" false
}

@test "compare's formats keep its verdict and its exit status" {
    folder old 'ok("cpu/a"; 1, 10; 1)'
    folder new 'ok("cpu/a"; 1; 2)'
    run -1 perflab compare old new --format json
    same "$(jq -c '[.passed, .totals.slower, (.cases | map([.change, .ratio.median]))]' <<<"$output")" \
        '[false,1,[["slower",2],["missing",null]]]'
    run -2 perflab compare old new --format yaml
    printf '[experiment s]\nplugin = spin\nvariants = cpu/spin\nmicroseconds = 100\n' >live.ini
    run -1 --separate-stderr perflab compare --live live.ini "$TEST_PLUGINS" \
        "$PERFLAB_BUILD/tests/plugins/slower/.libs" --format json
    same "$(jq -c '[.passed, .cases[0].change]' <<<"$output")" '[false,"slower"]'
}

@test "benchmarks that differ only in options or a threads argument stay apart, and NaN does no harm" {
    gbench '.benchmarks |= [.[0] | .run_name = ("a/8", "a/8/real_time", "b/threads:8", "NaN \" NaN") | .cv = "X"]' |
        sed 's/"X"/-NaN/' >in.json
    perflab import in.json --format gbench --out out
    same "$(cases 'map([.variant, .params.options, .threads, .rounds])')" \
        '[["cpu/a","none",1,1],["cpu/a","real_time",1,1],["cpu/b",null,8,1],["cpu/NaN \" NaN",null,1,1]]'
    lacks "$(perflab show out)" "Times are medians"
    run -2 perflab import in.json --format gbench --rename nope=n --out other
    contains "$output" "names none of its keys"
}

@test "several searches come back from T4 as several" {
    local results=$SOURCE/plots/results/array-beam
    local searches='map(select(.phase == "final") | [.experiment, .variant, .params.sources]) | sort'
    perflab export "$results" --format t4 >all.json
    perflab import all.json --format t4 --out out
    same "$(records "$searches")" "$(records "$searches" "$results")"
    perflab plot out
    lacks "$(cat out/plots/*.gp)" "measured again"
}

@test "an imported baseline may have another experiment's name, and keeps its caveat" {
    gbench >in.json
    perflab import in.json --format gbench --rename arg0=n --out theirs
    folder ours 'ok("gpu/b"; 1; 1e-6)'
    printf '[table t]\nvalue = speedup\nvariants = gpu/b\nbaseline = theirs:cpu/only cache=hot\n' >t.ini
    perflab plot ours theirs --config t.ini --out .
    contains "$(<t.md)" "5.00×"
    contains "$(<t.md)" "The baseline was imported, and not verified."
}

@test "an import that cannot write its records leaves nothing in the way" {
    jq -n '{benchmarks: [range(500) | {name: "sum/\(.)", real_time: 1, time_unit: "us"}]}' >in.json
    import_with_little_room() {
        trap '' XFSZ
        ulimit -f 16
        perflab import in.json --format gbench --out "$1"
    }
    run -1 import_with_little_room out
    contains "$output" "cannot write out/cases.jsonl"
    [[ ! -e out ]]
    mkdir mine
    touch mine/notes.txt
    run -1 import_with_little_room mine
    same "$(ls -A mine)" notes.txt
    run -0 perflab import in.json --format gbench --out mine
    run -2 import_with_little_room mine
    same "$(records length mine)" 500
}

@test "a Google Benchmark name with too many parts is refused" {
    jq -n '{benchmarks: [{name: ("sum" + "/1" * 100000), real_time: 1, time_unit: "us"}]}' >in.json
    run -2 perflab import in.json --format gbench --out out
    contains "$output" "the name of benchmark 1 has 100001 parts, and the limit is 200"
    jq -n '{benchmarks: [range(201) | {name: "sum/k\(.):1", real_time: 1, time_unit: "us"}]}' >in.json
    run -2 perflab import in.json --format gbench --out out
    contains "$output" "sum has more than 200 keys"
}

# named NAME...: a file of Google Benchmark in which the first takes 1 us, the second 2 us, and so on.
named() {
    jq -n '{benchmarks: ($ARGS.positional | to_entries | map({name: .value, run_name: .value,
        family_index: .key, threads: 1, real_time: (.key + 1), time_unit: "us"}))}' --args "$@" >in.json
    rm -rf out
    perflab import in.json --format gbench --out out
}

@test "any text names a Google Benchmark argument, and none is taken for a key of perflab's" {
    named 'a/block-size:64/n (k):-2/std::size:3' 'd/cache:1/variant:2' e/iterations:5/7 f/threads:4/threads:1 \
        b/threads:4/9 'c<64/2>/8' 'operator</8'
    same "$(cases 'map([.variant[4:], .params, .threads]) | sort')" "$(jq -c sort <<'END'
[["a", {"block_size": 64, "n__k": -2, "std__size": 3}, 1], ["d", {"cache_": 1, "variant_": 2}, 1],
 ["e", {"iterations": 5, "arg0": 7}, 1], ["f", {"threads_": 4}, 1], ["b", {"arg0": 9}, 4],
 ["c<64/2>", {"arg0": 8}, 1], ["operator<", {"arg0": 8}, 1]]
END
    )"
}

@test "a fixture's methods are variants, ranked on equal arguments alone, and a size in words is none" {
    named F/fast/64 F/cpu/64 'F<int>/typed/64' F/alone copy/4KiB copy/1MiB
    same "$(cases 'map([.experiment, .variant, .params.arg0, .speedup.median])')" \
        '[["F","cpu/fast",64,1],["F","cpu/cpu",64,0.5],["F","cpu/typed<int>",64,0.333333],["F","cpu/alone","none",1],["copy","cpu/copy","4KiB",1],["copy","cpu/copy","1MiB",1]]'
}

@test "a benchmark is still compared when a new neighbour changes its keys" {
    named a/8 && mv out old
    local neighbour
    for neighbour in a/8/2 a/8/real_time a/8; do
        named a/8 "$neighbour"
        run -0 perflab compare old out
    done
    named a/8/real_time a/8
    run -1 perflab compare old out --allow-missing
    contains "$output" SLOWER
}

@test "a standard deviation stands in for samples that a file lacks" {
    aggregates() {
        jq -n --argjson time "$2" --argjson cv "$3" '{benchmarks: [{mean: 1, median: 1, stddev: $cv} | to_entries[] |
            {name: "a_\(.key)", run_name: "a", aggregate_name: .key, repetitions: 5, real_time: (.value * $time), time_unit: "s"}]}' >in.json
        perflab import in.json --format gbench --out "$1"
    }
    aggregates noisy 1 0.4 && aggregates noisy-later 1.3 0.4
    aggregates steady 1 0.01 && aggregates steady-later 1.3 0.01
    run -0 perflab compare noisy noisy-later
    contains "$output" unclear
    run -1 perflab compare steady steady-later
    nvbench '.benchmarks[0].states[0].summaries += [{"cold/time/gpu/stdev/relative": "0.5", "cold/sample_size": "4"} |
        to_entries[] | {tag: "nv/\(.key)", data: [{name: "value", value}]}]' >in.json
    perflab import in.json --format nvbench --out states
    same "$(cases '.[0].seconds | .ci_high / .median * 100 | round' states)" 271
}

@test "--name lets two tuners' files be compared" {
    jq -n '{results: [{configuration: {block: 64}, invalidity: "correct",
        measurements: [{name: "time", value: 1, unit: "ms"}]}]}' | tee before.json >after.json
    perflab import before.json --format t4 --name search --out before
    perflab import after.json --format t4 --name search --out after
    run -0 perflab compare before after
    run -2 perflab import after.json --format gbench --name search --out other
    contains "$output" "only for --format t4"
}

@test "benchmarks of one name are never pooled" {
    local apart='map([.params.copy, .seconds.median])'
    named a/1 a/1.0 a/1/threads:1 a/2
    same "$(cases "$apart")" '[[1,1e-06],[2,2e-06],[3,3e-06],[1,4e-06]]'
    jq -n '{benchmarks: [(1, 9) as $t | range(2) | {name: "a", repetition_index: ., real_time: $t, time_unit: "s"}]}' >in.json
    perflab import in.json --format gbench --out old
    same "$(cases "$apart" old)" '[[1,1],[2,9]]'
    nvbench '.benchmarks[0].states |= .[:1] | .benchmarks += .benchmarks' >in.json
    perflab import in.json --format nvbench --out states
    same "$(cases 'map([.params.copy, .cache]) | sort' states)" '[[1,"cold"],[1,"hot"],[2,"cold"],[2,"hot"]]'
}

@test "perfect scaling is perfect in each version of Google Benchmark" {
    local version time rate bytes
    # On each of four threads, an iteration takes 8 us and moves 16 bytes.
    while read -r version time rate bytes; do
        jq -n --argjson context "$version" --argjson time "$time" --argjson rate "$rate" '{$context, benchmarks: [
            {threads: 1, real_time: 8, bytes_per_second: 2e6}, {threads: 4, real_time: $time, bytes_per_second: $rate}
            | . + {name: "a/real_time/threads:\(.threads)", iterations: 100000, cpu_time: 8, time_unit: "us"}]}' >in.json
        rm -rf out
        contains "$(squeezed perflab import in.json --format gbench --out out)" "a parallel efficiency of 100%"
        same "$(cases 'map(.bytes)')" "$bytes"
    done <<'END'
{} 2 8e6 [16,16]
{"library_version":"v1.8.5"} 2 8e6 [16,16]
{"library_version":"v4.1.0"} 2 8e6 [16,16]
{"library_version":"v1.9.1"} 8 2e6 [16,null]
{"library_version":"v1.9.5"} 8 8e6 [16,16]
{"library_version":"v1.10.0"} 8 8e6 [16,16]
END
}

@test "perflab's own export to Google Benchmark comes back with its times and threads" {
    local essence='map(select(.status == "ok") | [.experiment, .variant, .threads, .cache, (.seconds.median * 1e7 | round)]) | sort'
    folder ours '(1, 4) as $n | ok("cpu/a"; 1; 8 / $n) | .threads = $n | .threads_setting = "\($n)"
        | ., (.variant = "cpu/tiled" | .tuning.tile = 8 | .set += ["tile"])'
    perflab export ours --format gbench >in.json
    perflab import in.json --format gbench --out out
    same "$(cases "$essence")" "$(cases "$essence" ours)"
    same "$(cases 'map(select(.variant == "cpu/a") | .params | has("tile")) | unique')" '[false]'
}

@test "an old Google Benchmark's aggregates are no cases, and a time of zero wins nothing" {
    jq -n '{benchmarks: [(["a/8", 1], ["a/8", 3], ["a/8_mean", 2], ["a/8_stddev", 1], ["b_mean", 5], ["c", 0]
        | {name: .[0], real_time: .[1], time_unit: "s"}), {name: "a_BigO", big_o: "N"}, {name: "a_RMS", rms: "X"}]}' |
        sed 's/"X"/-nan/' >in.json
    perflab import in.json --format gbench --out out
    same "$(cases 'map([.variant, .status, .seconds.median])')" '[["cpu/a","ok",2],["cpu/b_mean","ok",5],["cpu/c","error",null]]'
}

@test "a file may be compressed, have a byte-order mark, or be UTF-16" {
    t4 | gzip >a.json.gz
    { printf '\xef\xbb\xbf' && t4; } >b.json
    t4 | iconv -t UTF-16 >c.json
    local file
    for file in a.json.gz b.json c.json; do
        contains "$(squeezed perflab import $file --format t4 --out "out-$file")" "a=2 b=0 wins, of 13 tried"
    done
    head -c 100 a.json.gz >cut.json.gz
    run -2 perflab import cut.json.gz --format t4 --out out
    contains "$output" "gzip cannot decompress it"
}

@test "NVBench's other formats are named, and its exceptions are errors" {
    nvbench '.benchmarks[0].states |= {"Device=0": .[0]}' >in.json
    run -2 perflab import in.json --format nvbench --out out
    contains "$output" "format of 2021; file format 1 is needed"
    nvbench '.meta.version.json.major = 2' >in.json
    run -2 perflab import in.json --format nvbench --out out
    contains "$output" "file format 2"
    nvbench '.benchmarks[0].states[1].skip_reason = "Unexpected error: out of memory"' >in.json
    perflab import in.json --format nvbench --out out
    same "$(cases '.[2].status')" error
}

@test "a T4 trial wins only if all of it says that it is correct" {
    t4 '.results[4].correctness = 0 | .results[5].measurements[0].value = 0
        | .results[6].measurements[0].value = "CompilationFailedConfig" | .results[8].measurements[0].value = 1e20
        | .results[7] |= (del(.measurements) | .times.runtimes = [3, 2.5, 9])' >in.json
    contains "$(squeezed perflab import in.json --format t4 --out out)" "a=2 b=3 wins"
    same "$(records '.[4:9] | map([.status, .seconds.median])')" \
        '[["wrong",null],["error",null],["error",null],["ok",0.003],["error",null]]'
    t4 '.results[].objectives = ["energy"]' >in.json
    run -0 perflab import in.json --format t4 --out energy
    contains "$output" "its objective is 'energy', but its trials are ranked by time here"
    t4 '.results[] |= . + {objectives: ["score"], measurements: [], times: {runtimes: [1]}}' >in.json
    run -2 perflab import in.json --format t4 --out score
    contains "$output" "its objective is 'score'"
}

@test "the T4 export has what KTT reads, and keeps what KTT has no word for" {
    t4 '.metadata.device = "Their GPU" | .results[0].measurements[0].value = [9, 4, 3]
        | .results[1].invalidity = "timeout" | .results[2].invalidity = "constraints"' >in.json
    perflab import in.json --format t4 --out out
    perflab export out --format t4 >again.json
    same "$(jq -c '.metadata | [.timeunit, .compute_api, .device, has("platform", "timestamp")]' again.json)" \
        '["milliseconds","CUDA","Their GPU",true,true]'
    same "$(jq -c '.results | map(.times | [.compilation_time, .validation, .framework, .runtimes[0]][] | type) | unique' again.json)" '["number"]'
    same "$(jq -c '.results | [.[0].times.runtimes, (map(.invalidity) | unique)]' again.json)" '[[4,9,3],["compile","correct","runtime"]]'
    perflab import again.json --format t4 --out again
    same "$(records 'map(.status)' again)" "$(records 'map(.status)')"
}
