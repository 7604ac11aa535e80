#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common
load folders

ORDINARY='ok("cpu/a"; 1, 10; 0.004), (ok("gpu/b"; 1, 10; 2e-6) | .tuning.block = 32),
    ended("gpu/c"; 1; "crashed"; "signal 11, at once")'

# Markup of every format and a terminal's control codes, in each place that a text comes from.
hostile_folder() {
    export TEXT='=1+2 <b>&amp; *x* _y_ `z` [l](http://a.example) | \input{x} $%#^~ "q", é'
    folder out '"\(env.TEXT)\u001b[2J\u009b\r\nrow" as $t
        | (ok("cpu/a", $t; 1, 10; 1) | .params[$t] = "\($t)\(.params.n)" | .set += [$t]
            | .warnings = [$t] | .item_name = $t | .unit = $t | .plugin = $t | .flops = 0),
          (ended($t; 100; "error", "skipped"; $t) | .experiment = $t + .status)'
    edit out/run.json '.hosts[0].cpu.name = "\(env.TEXT)\u001b]0;"'
}

@test "CSV has a row for each case and a column for each parameter" {
    folder out "$ORDINARY"' | .params.error = -1'
    run -0 perflab export out --format csv
    same "${#lines[@]}" 6
    contains "${lines[0]}" "experiment,plugin,variant,n,precision,params.error,block,threads,cache,status,seconds,"
    contains "${lines[2]}" "e,mm,cpu/a,10,f32,-1,,8,cold,ok,0.004,0.00396,0.00404,"
    contains "${lines[3]}" "e,mm,gpu/b,1,f32,-1,32,0,cold,ok,2e-06,"
    contains "${lines[5]}" ',crashed,,,'
    contains "${lines[5]}" ',"signal 11, at once"'
    same "$(perflab export out)" "$output"
}

@test "JSON has the hosts, the verdicts and every case" {
    folder out "$ORDINARY"
    perflab export out --format json >out.json
    same "$(jq -c '[.hosts[0].cpu.name, (.cases | length), .cases[2].params]' out.json)" \
        '["Big CPU",5,{"n":1,"precision":"f32"}]'
    contains "$(jq -r '.experiments[0].verdict[]' out.json)" "gpu/b is the fastest."
}

@test "gbench is in nanoseconds, repeats a name for each sample or round, and omits failures" {
    folder out "$ORDINARY"', rounds("cpu/r"; 1; [1, 2, 6])'
    perflab export out --format gbench >out.json
    same "$(jq -c '[.benchmarks[].time_unit] | unique' out.json)" '["ns"]'
    same "$(jq '[.benchmarks[] | select(.name == "e/gpu/b/n:1/cache:cold")] | length' out.json)" 10
    same "$(jq -c '[.benchmarks[] | select(.name | test("cpu/r")).real_time / 1e9]' out.json)" "[1,2,6,2]"
    lacks "$(<out.json)" gpu/c
}

@test "Google Benchmark's compare.py accepts gbench" {
    tool=/usr/share/benchmark/compare.py
    [[ -f $tool ]] || skip "libbenchmark-tools is not installed"
    /usr/bin/python3 -c 'import scipy' || skip "python3-scipy is not installed"
    folder old 'ok("cpu/a"; 1; 0.004)'
    folder new 'ok("cpu/a"; 1; 0.005)'
    perflab export old --format gbench >old.json
    perflab export new --format gbench >new.json
    run -0 /usr/bin/python3 -B "$tool" --no-color benchmarks old.json new.json
    contains "$output" "U Test, Repetitions: 10 vs 10"
    contains "$(grep _median <<<"$output")" "+0.2500"
}

@test "Markdown and LaTeX hold the table" {
    folder out "$ORDINARY"
    contains "$(perflab export out --format markdown)" "| 10 | gpu/b | 2.00 µs | 1.0% | 5.00 TFLOP/s | 50% f32 | 2000× |"
    run -0 perflab export out --format latex
    contains "$output" '10 & gpu/b & 2.00 $\mu$s & 1.0\% & 5.00 TFLOP/s & 50\% f32 & 2000$\times$ &'
    contains "$output" '\toprule'
    contains "$output" '% Failed: e: gpu/c n=1: crashed'
}

@test "an unknown format is bad usage" {
    folder out "$ORDINARY"
    run --separate-stderr -2 perflab export out --format xls
    contains "$stderr" "there is no format 'xls'"
}

@test "no control code gets through, to any format" {
    hostile_folder
    {
        perflab show out
        perflab compare out out
        for format in csv json gbench markdown latex; do perflab export out --format $format; done
    } >all.txt
    run -1 env LC_ALL=C grep -aP '[\x00-\x09\x0b-\x1f]|\xc2[\x80-\x9f]|\\u00[019]' all.txt
}

@test "no CSV cell is a formula" {
    command -v python3 >/dev/null || skip "python3 is not installed"
    hostile_folder
    perflab export out >out.csv
    python3 -c '
import csv, os
rows = list(csv.reader(open("out.csv", encoding="utf-8")))
assert len(rows) == 7 and len({len(row) for row in rows}) == 1
assert not any(cell.startswith("=") for row in rows for cell in row)
assert rows[-1][-1].startswith(chr(39) + os.environ["TEXT"])'
}

@test "text stays text when Markdown is rendered" {
    command -v cmark-gfm >/dev/null || skip "cmark-gfm is not installed"
    hostile_folder
    html=$(perflab export out --format markdown | cmark-gfm --unsafe -e table -e autolink -e strikethrough)
    same "$(grep -o '<[a-z0-9]\+' <<<"$html" | LC_ALL=C sort -u | tr -d '<' | xargs)" \
        "h1 h2 li p strong table tbody td th thead tr ul"
    same "$(grep -c '<tr>' <<<"$html")" 5
    contains "$html" '=1+2 &lt;b&gt;&amp;amp; *x* _y_ `z` [l](http://a.example) | \input{x} $%#^~ &quot;q&quot;, é'
}

@test "text stays text when LaTeX is typeset" {
    uses_slow_tool
    kpsewhich booktabs.sty >/dev/null || skip "LaTeX with booktabs is not installed"
    command -v pdftotext >/dev/null || skip "pdftotext is not installed"
    hostile_folder
    perflab export out --format latex >tables.tex
    printf '%s\n' '\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}' >paper.tex
    TEXMFVAR=$PWD/texmf pdflatex -halt-on-error -interaction=nonstopmode paper.tex
    contains "$(squeezed pdftotext paper.pdf -)" '\input{x} $%#'
}
