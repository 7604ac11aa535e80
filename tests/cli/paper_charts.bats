#!/usr/bin/env bats
# Labels, baselines, markings, suites, figures and histories.
# shellcheck disable=SC2016,SC2154 # jq's and gnuplot's variables; bats sets $stderr
load common
load charts
load folders

# cpu/a takes n ms, gpu/b 2 ms and gpu/c 4 ms.
THREE='(1, 10, 100) as $n | ok("cpu/a"; $n; $n / 1e3), ok("gpu/b"; $n; 2e-3), ok("gpu/c"; $n; 4e-3)'

# files DIR: gpu/b takes 8, 2 and 4 ms on three files, of which two have one size; gpu/c 1 ms on two.
files() {
    folder "$1" '(["x/m", 8, 5], ["y/m", 2, 5], ["y/k", 4, 9]) as [$file, $ms, $size]
        | ok("gpu/b"; 1; $ms / 1e3), (ok("gpu/c"; 1; 1e-3) | select($ms > 2))
        | .params = {matrix: "/far/away/\($file)"} | .set = ["matrix"]
        | .input_hashes = {matrix: $file} | .derived = {nonzeros: $size}'
}

legend() {
    sed -n 's/.*title plain("\(.*\)") at.*/\1/p' "${1:-chart.gp}" | paste -s -d '|'
}

# figure_of DIR <INI: writes the scripts of its sections here.
figure_of() {
    cat >plot.ini
    run --separate-stderr without_gnuplot plot "$1" --config plot.ini --out .
}

@test "variants are renamed and ordered, and what every label repeats moves to the caption" {
    folder r "$THREE"
    script_of r kind=time 'variants = gpu/c, cpu/a, gpu/b' 'label.CPU/a = Theirs #1' 'label.gpu/b = Ours'
    same "$(legend)" "gpu/c|Theirs #1|Ours"
    contains "$(words)" "Theirs #1: 8 threads."
    script_of r kind=time 'variants = gpu/b, gpu/c'
    same "$(legend)" "b|c"
    script_of r kind=time 'variants = gpu/b, gpu/c' 'full-labels = yes'
    same "$(legend)" "gpu/b|gpu/c"
    script_of r kind=time 'label.gpu/b = Same' 'label.gpu/c = Same'
    same "$(series_labels)" "cpu/a, 8 threads|gpu/b|gpu/c"
    folder r 'ok("cpu/x<1, 2>: a+b", "cpu/k=3"; 1, 10; 1)'
    script_of r kind=time 'label.cpu/x<1, 2>: a+b = One' 'label."cpu/k=3" = Two'
    same "$(legend)" "One|Two"
    contains "$(words)" "Throughout: 8 threads."
}

@test "a baseline may be any variant, an overlaid folder, or a variant of one" {
    folder r "$THREE"
    script_of r kind=speedup 'baseline = gpu/c' 'transfers = no'
    same "$(series_column gpu/b 2)|$(series_column 'cpu/a, 8 threads' 2)" "2 2 2|4 0.4 0.04"
    contains "$(words)" "Speed-up over gpu/c"
    script_of r kind=time 'baseline = gpu/c'
    same "$(series_column gpu/b 2)|$(series_column gpu/c 2)" "0.5 0.5 0.5|1 1 1"
    folder later "$THREE | .seconds = timed(.seconds.median / 5)"
    edit later/run.json '.hosts[0].gpu.name = "Other GPU"'
    for pair in "old 5" "old:gpu/c 10"; do
        printf '[plot chart]\nkind = speedup\ntransfers = no\nbaseline = %s\n' "${pair% *}" >plot.ini
        without_gnuplot plot old=r new=later --config plot.ini --out .
        same "$(series_column 'gpu/b, new' 2)" "${pair#* } ${pair#* } ${pair#* }"
    done
    script_of r kind=speedup 'baseline = nowhere'
    contains "$(<plot.log)" "no case has the baseline nowhere"
}

@test "lines, notes and published figures are drawn, and what has no place is counted" {
    folder r "$THREE"
    script_of r kind=time 'y-line = 50ms "Budget, at most", 1s' 'x-line = 30' 'y-range = 1ms..200ms' \
        'note = (10, 20ms) Knee' 'data.Smith et al., 2020 = (100, 30ms), (1, 10ms)'
    same "$(series_column 'Smith et al., 2020 (not measured here)' 2)" "0.01 0.03"
    contains "$(legend)" "Smith et al., 2020 (not measured here)"
    contains "$(words)" "Budget, at most"
    contains "$(words)" Knee
    contains "$(words)" "1 marking beyond the axes"
    grep -q '^30 0.001$' chart.gp
    for bad in 'y-line = high' 'note = (1, 2)' 'data.x = (1 2)' 'data.x = (1, 2) text' 'sort = sideways' 'label. = x'; do
        run -1 script_of r kind=time "$bad"
        contains "$output" "plot.ini:3"
    done
}

@test "upright bars are sorted, with a geomean over what every series has" {
    files r
    script_of r kind=time 'bars = vertical' 'sort = descending' 'summary = geomean' 'data.P = (y/k, 3ms)'
    same "$(series_column gpu/b 1)" "-0.2667 1.733 0.7333 2.733"
    same "$(series_column gpu/b 2)" "0.008 0.002 0.004 0.005657"
    same "$(series_column 'P (not measured here)' 1)" 1.267
    contains "$(words)" "x/m y/k y/m geomean"
    contains "$(words)" "over the 2 of 3 that have every result"
    script_of r kind=time 'variants = gpu/b' 'sort = name'
    contains "$(words)" "time x/m y/k y/m 8.00 ms"
}

@test "a derived x gives a scatter even where two files tie, and a roofline names its points" {
    files r
    for more in 'title = none' 'series = variant'; do
        script_of r kind=time 'x = derived.nonzeros' 'variants = gpu/b' "$more"
        same "$(series_column gpu/b 1)" "5 5 9"
        lacks "$(<chart.gp)" linespoints
    done
    script_of r kind=roofline 'variants = gpu/b'
    contains "$(words)" "x/m y/m y/k"
    script_of r kind=roofline 'variants = gpu/b' 'names = no'
    lacks "$(words)" y/k
}

@test "a figure's frames are aligned, with shared axes, letters and one legend" {
    folder r "$THREE"
    figure_of r <<'INI'
[plot one]
kind = time
variants = cpu/a, gpu/b
title = A title that is so long that it has to go on in a second line, and in a third one too
[plot two]
kind = time
variants = gpu/b, gpu/c
[figure both]
panels = one, two
INI
    same "$(legend both.gp)" "cpu/a, 8 threads|gpu/b|gpu/c"
    contains "$(words both.gp)" "(b) e: time"
    for setting in tmargin bmargin yrange xrange; do
        same "$(grep "set $setting" both.gp | uniq -c | awk '{ print $1 }')" 2
    done
    same "$(words both.gp | grep -o 'Time per call' | wc -l)" 1
    figure_of r <<<"$(<plot.ini)"$'\nshare = none'
    same "$(grep "set yrange" both.gp | uniq | wc -l)" 2
    figure_of r <<<$'[figure f]\npanels = none'
    same "$status" 2
    contains "$stderr" "unknown plot 'none'"
}

@test "a history is in time order, whatever the order given, and names runs by tag or commit" {
    local run
    for run in 'a 3 2026-03-01T00:00:00Z tag v3' 'b 1 2026-02-01T01:00:00+02:00 tag v1' \
        "c 2 2026-02-01T00:00:00Z commit $(printf 'abcd%.0s' {1..10})"; do
        read -r name time started field text <<<"$run"
        folder "$name" "ok(\"cpu/a\"; 1; $time)"
        edit "$name/run.json" ".hosts[0] += {started: \"$started\", $field: \"$text\"}"
    done
    printf '[plot chart]\nkind = history\n' >plot.ini
    without_gnuplot plot a b c --config plot.ini --out .
    same "$(series_column 'cpu/a, 8 threads' 2)" "1 2 3"
    contains "$(words)" "v1 abcdabc v3"
    same "$(words | grep -o 'Big CPU' | wc -l)" 1
}

@test "ticks keep to one spelling, bandwidth has its roof, and no marker is hidden" {
    folder r 'ok("gpu/b", "gpu/c"; 4096, 16384, 65536; 1e-3)'
    script_of r kind=throughput y=bytes
    contains "$(<chart.gp)" '"4Ki" 4096, "" 8192 1, "16Ki" 16384'
    contains "$(words)" "GPU memory 1.00 TB/s"
    script_of r kind=throughput y=flops 'y-label = GFLOP/s'
    contains "$(<chart.gp)" '"60000" 60000'
    script_of r kind=throughput y=flops
    contains "$(<chart.gp)" '"60" 60000'
    script_of r kind=accuracy
    contains "$(series_labels)" "gpu/b, enlarged"
}

@test "a style's own label stays, and anyone's text is text in every new place" {
    need gnuplot
    need xmllint
    local text='`touch ran` @x _^{} </text> \n'
    folder r "$THREE"
    edit r/run.json ".hosts[0].tag = $(jq -R . <<<"T $text")"
    echo 'set label "Draft" at screen 0.5, 0.5' >mine.gp
    printf '%s\n' '[plot a]' 'kind = history' "label.gpu/b = L $text" 'where = n == 1' '[plot b]' 'kind = time' \
        "y-line = 50ms Y $text" "note = (10, 20ms) N $text" "data.D $text = (1, 1ms)" \
        '[figure f]' 'panels = a, b' >plot.ini
    perflab plot r --config plot.ini --out . --style paper-wide,mine.gp --format svg,pdf,png,tex
    shown=$(xmllint --xpath 'string(/*)' f.svg)
    for lead in T L Y N D; do
        contains "$shown" "$lead $text"
    done
    contains "$shown" Draft
    [[ ! -e ran ]]
}

@test "a chart's memory roof is the one that its cases are judged by" {
    folder r 'ok("cpu/a"; 1, 10; 1e-3) | .bytes = 1e7 | .copy_share = 0'
    edit r/run.json '.hosts[0].ceilings[0].peak_bytes_per_s = 1.25e11'
    same "$(cases '.[0].bytes_per_s / .[0].roof_share / 1e9' r)" 125
    for kind in $'throughput\ny = bytes' roofline; do
        script_of r "kind = $kind"
        contains "$(words)" "125 GB/s"
        lacks "$(words)" "100 GB/s"
    done
    edit r/cases.jsonl '.copy_share = (.params.n / 10 | floor)'
    script_of r 'kind = roofline'
    contains "$(words)" "depends on the mix of reads and writes, and is as low as 100 GB/s"
}

@test "with no caption, every roof keeps its label inside the frame" {
    sizes r
    local keys=('kind = roofline' 'roofs = all' 'x-range = 0.1..*' 'size = 2.4in x 2in')
    script_of r "${keys[@]}" 'caption = none'
    for label in "CPU L1" "CPU L2" "GPU L2" "tf32 400" "bf16 800"; do
        contains "$(words)" "$label"
    done
    printf '%s\n' '[plot p]' "${keys[@]}" '[figure f]' 'panels = p' 'size = 2.4in x 2in' 'caption = Mine' | figure_of r
    contains "$(words f.gp)" "CPU L1"
    contains "$(words f.gp)" "CPU L2"
}

@test "one problem gets one chart of bars" {
    folder r 'ok("cpu/a"; 1; 1), ok("cpu/b"; 1; 2)'
    without_gnuplot plot r --out rates
    folder r 'ok("cpu/a"; 1; 1), ok("cpu/b"; 1; 2)' 'baseline = cpu/b'
    without_gnuplot plot r --out named
    folder r 'ok("cpu/a"; 1; 1), ok("gpu/b"; 1; 2) | del(.flops, .bytes, .items, .executed_ops)'
    without_gnuplot plot r --out device
    same "$(echo {rates,named,device}/*.gp)" "rates/e-throughput.gp named/e-speedup.gp device/e-speedup.gp"
}

@test "a sweep of transfer-memory shows the time without transfers once" {
    local records='ok("cpu/a"; $n; 8e-3), (ok("gpu/b"; $n; 1e-3) | (.transfer_memory = "none" | del(.with_transfers_seconds)),
        (.transfer_memory = "pageable" | .with_transfers_seconds = timed(4e-3)), .transfer_memory = "pinned")'
    folder r "(1, 10) as \$n | $records"
    script_of r 'kind = speedup'
    same "$(series_labels)" "gpu/b|gpu/b, with transfers|gpu/b, pageable transfers, with transfers"
    folder r "1 as \$n | $records"
    script_of r 'kind = speedup' 'variants = gpu/b'
    same "$(words | grep -o '[0-9]\.00×' | xargs)" "8.00× 4.00× 2.00×"
    contains "$(words)" "with pageable transfers"
    for kind in time throughput roofline; do
        script_of r "kind = $kind" 'variants = gpu/b'
        same "$(series_labels)" gpu/b
    done
}

@test "charts and tables keep the letter case of a file's parameters" {
    folder r 'ok("cpu/a"; 1, 10, 100; 1) | .params.taps = 3 | .set += ["taps"]' '[workload mm]' 'param.N = 1' 'param.Taps = 3'
    script_of r 'kind = time' 'x = N'
    contains "$(words)" " N Big CPU. Setting: Taps = 3"
    echo '[table t]' >table.ini
    contains "$(perflab export r --format markdown --config table.ini)" "| N | cpu/a (s) |"
}
