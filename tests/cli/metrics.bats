#!/usr/bin/env bats
# A figure that a record gains, of which no table, export or chart has been told.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets $stderr

# bats file_tags=clock
load common
load folders
load charts

swept() {
    folder out '([1, 0, 0.5], [10, 64, 0.25], [100, 4096, -2]) as [$n, $spills, $drift]
        | ok("gpu/a"; $n; 0.001) + {metrics: {spills: $spills, drift: $drift}},
          ok("cpu/a"; $n; 0.002)'
}

@test "a new metric is in every table and export" {
    swept
    same "$(cases 'map(.metrics.spills)')" "[0,null,64,null,4096,null]"
    same "$(perflab export out | awk -F, '{ printf "%s;%s ", $(NF - 1), $NF }')" \
        "metrics.spills;metrics.drift 0;0.5 ; 64;0.25 ; 4096;-2 ; "
    same "$(perflab export out --format gbench |
        jq -c '[.benchmarks[] | select(.aggregate_name) | .["metrics.spills"]]')" "[0,null,64,null,4096,null]"
    contains "$(squeezed perflab show out)" " spills drift "
    contains "$(squeezed perflab show out)" " 4096 -2 "
    contains "$(perflab export out --format markdown)" "| 64 | 0.250 |"
    contains "$(perflab export out --format latex)" "& 64 & 0.250 &"
    without_gnuplot report out
    contains "$(<out/report.html)" "<td>4096</td>"
}

@test "a new metric can be a chart's y, zero and negative values too" {
    swept
    script_of out kind=throughput y=spills
    same "$(series_column gpu/a 2)" "0 64 4096"
    lacks "$(<chart.gp)" "logscale y"
    contains "$(words)" "e: spills"
    contains "$(words)" "3 cases without spills"
    lacks "$(words)" "intervals"
    script_of out kind=throughput y=metrics.drift x-scale=categories
    same "$(series_column gpu/a 1)" "0.5 0.25 -2"
    script_of out kind=accuracy y=drift
    same "$(series_column gpu/a 2)" "0.5 0.25 -2"
}

@test "a slip in y is refused, and a metric that nothing has is passed over" {
    swept
    run -1 script_of out kind=throughput y=spils
    contains "$output" "did you mean 'spills'?"
    script_of out kind=throughput y=metrics.stalls
    contains "$(<plot.log)" "no case has stalls"
    printf '[experiment e]\nplugin = spin\n[plot p]\nkind = throughput\ny = spills\n' >test.ini
    run -2 perflab run test.ini --dry-run --plugin-dir "$TEST_PLUGINS"
    contains "$output" "test.ini:5: y: unknown value 'spills'"
    sed -i 's/spills/metrics.spills/' test.ini
    run -0 perflab run test.ini --dry-run --plugin-dir "$TEST_PLUGINS"
}

@test "rounds give a metric's median, but the energy that goes with the typical time" {
    folder out 'rounds("gpu/a"; 1; [3, 2, 1]) | .joules = [10, 70, 30][.round]
        | .metrics = {stalls: [5, 100, 7][.round], once: [9, null, null][.round]}'
    same "$(cases '.[0] | [.joules, .metrics]')" '[70,{"stalls":7,"once":9}]'
}

@test "a metric's name and text stay text, and never take another column's place" {
    folder out 'ok("gpu/a"; 1; 1) + {metrics: {"<b> ux": "=1+1 | x", bytes: 7, nested: {a: 1}}}'
    same "$(cases '.[0] | [.bytes, .metrics]')" '[1000,{"<b> ux":"=1+1 | x","bytes":7}]'
    contains "$(perflab export out)" '"metrics.<b> ux",metrics.bytes'
    contains "$(perflab export out)" "\"'=1+1 | x\",7"
    contains "$(perflab export out --format markdown)" '| &lt;b&gt; ux |'
    without_gnuplot report out
    lacks "$(<out/report.html)" "<b> ux"
    script_of out kind=throughput y=metrics.bytes
    same "$(series_column gpu/a 1)" 7
}
