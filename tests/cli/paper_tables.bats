#!/usr/bin/env bats
# [table] sections, LaTeX's page, and the example paper.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets $stderr
load common
load folders

TWO='(1, 100) as $n | ok("cpu/a"; $n; $n / 1e3), ok("gpu/b"; $n; 4e-3)'

# table KEY=VALUE...: the rows of one section on ./out, in Markdown.
table() {
    printf '%s\n' '[table t]' "$@" >table.ini
    perflab export out --format markdown --config table.ini | grep '^| '
}

need_latex() {
    uses_slow_tool
    kpsewhich booktabs.sty >/dev/null || skip "LaTeX with booktabs is not installed"
    export TEXMFVAR=$BATS_RUN_TMPDIR/texmf
}

@test "a pivot has intervals, the best in bold, and a geomean" {
    folder out "$TWO"
    same "$(table 'summary = geomean' 'label.gpu/b = Ours | *all*')" '| n | cpu/a (ms) | 95% CI | Ours \| \*all\* (ms) | 95% CI |
| 1 | **1.00** | ±1.0% | 4.00 | ±1.0% |
| 100 | 100 | ±1.0% | **4.00** | ±1.0% |
| geomean | 10.0 | ±1.0% | **4.00** | ±1.0% |'
    same "$(table 'rows = variant' 'columns = n' 'variants = gpu/b, cpu/a' 'value = speedup' \
        'transfers = yes' 'intervals = no' 'summary = geomean')" '| variant | n = 1 | n = 100 | geomean |
| gpu/b | 0.20× | **20.0×** | **2.00×** |
| cpu/a | **1.00×** | 1.00× | 1.00× |'
}

@test "ties are all bold; failed, suspect and less precise cases never are, nor count in a mean" {
    folder out 'ok("gpu/a"; 1, 10, 100; 1), ok("gpu/b"; 1; 1.005), ended("gpu/b"; 10; "crashed"; ""),
        (ok("gpu/b"; 100; 0.1) | .suspect = true), (ok("gpu/c"; 1, 10, 100; 0.5) | .unit = "tf32")'
    same "$(table 'intervals = no' 'summary = geomean' | tail -n 4)" '| 1 | **1000** | **1000** | 500 | \* |
| 10 | 1000 | crashed | 500 | \* |
| 100 | 1000 | suspect | 500 | \* |
| geomean | **1000** | **1000** | 500 | \* |'
    contains "$(perflab export out --format markdown --config table.ini)" "over the 1 of 3 that have every result"
}

@test "no cell holds two cases, and only alternatives on one problem compete" {
    folder out "($TWO)"', ('"$TWO"' | .params.precision = "f64" | .unit = "f64" | .seconds = timed(.seconds.median * 2))
        | .set += ["precision"]'
    same "$(table 'rows = n' 'intervals = no' | wc -l)" 5
    same "$(table 'columns = precision, variant' 'intervals = no' | tail -n 1)" \
        '| 100 | 100 | **4.00** | 200 | **8.00** |'
    printf '[table t]\nrows = m\n' >table.ini
    run -2 perflab export out --format latex --config table.ini
    contains "$output" "table.ini:2: rows: unknown key 'm'"
}

@test "a geomean never runs over rivals" {
    folder a 'ok("cpu/a"; 1, 10; 1)'
    folder b 'ok("cpu/a"; 1, 10; 4)'
    printf '%s\n' '[table t]' 'rows = folder' 'columns = n' 'summary = geomean' 'intervals = no' \
        '[table u]' 'rows = folder, n' 'summary = geomean' >table.ini
    run -0 perflab plot a b --config table.ini --out .
    contains "$(<t.md)" '| b | 4.00 | 4.00 | 4.00 |'
    contains "$output" "[table u] has no geomean"
}

@test "a run writes its tables, and --only drops those of other experiments" {
    printf '%s\n' '[experiment a]' 'plugin = faulty' 'variants = cpu/good' 'n = 10, 20' '[experiment b]' \
        'plugin = faulty' 'variants = cpu/good' '[table ta]' 'experiments = a' 'label.cpu/good = <b>' '[table tb]' \
        'experiments = b' '[plot p]' 'kind = time' 'experiments = b' '[figure f]' 'panels = p' >test.ini
    perflab run test.ini --out out --plugin-dir "$TEST_PLUGINS" --quick --no-ceilings --only a
    same "$(cd out/plots && echo t?.*)" "ta.md ta.tex"
    contains "$(<out/plots/ta.tex)" '\label{tab:ta}'
    contains "$(<out/report.html)" '&#60;b&#62;'
}

@test "a speed-up keeps its interval wherever there is no terminal's width" {
    folder out "$TWO"' | .variant += "-with-a-name-that-is-very-long-indeed"'
    lacks "$(perflab show out)" 2.0%
    contains "$(perflab export out --format latex)" '25.0$\times$ & 2.0\%'
    perflab report out
    contains "$(<out/report.html)" '<td>25.0×</td><td>2.0%</td>'
}

@test "every LaTeX table fits a two-column page, and has a label of its own" {
    need_latex
    folder out 'range(100) as $n | ok("cpu/a", "gpu/\("wide" * 30)"; $n + 1; 1)'
    for results in "$SOURCE/plots/results/gemm" out; do
        perflab export "$results" --format latex
    done >tables.tex
    printf '%s\n' '\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}' \
        '\begin{document}Text.\input{tables}\end{document}' >paper.tex
    pdflatex -halt-on-error -interaction=batchmode paper.tex
    same "$(grep -i -e overfull -e 'too large' paper.log)" ""
    same "$(grep -o 'newlabel{tab:[^}]*' paper.aux | sort -u | wc -l)" 10
}

@test "a table has one unit, and its caption names each thread count once" {
    folder out 'ok("cpu/a", "cpu/b", "cpu/c"; 1; 2e-5), ok("cpu/a", "cpu/b", "cpu/c"; 10; 0.15)'
    same "$(table 'variants = cpu/a' 'intervals = no')" '| n | cpu/a (ms) |
| 1 | 0.0200 |
| 10 | 150 |'
    same "$(table 'variants = cpu/a' 'intervals = no' 'value = items')" '| n | cpu/a (thousands) |
| 1 | 50.0 |
| 10 | 0.0667 |'
    echo '[table t]' >table.ini
    contains "$(perflab export out --format markdown --config table.ini)" "Throughout: 8 threads. 95%"
    edit out/cases.jsonl 'if .variant == "cpu/b" then .threads_worked = 1 else . end'
    contains "$(perflab export out --format markdown --config table.ini)" "cpu/a and cpu/c: 8 threads; cpu/b: 1 of 8 threads."
    contains "$(perflab export out --format latex --config table.ini)" '& $\pm$1.0\%'
}

@test "the example paper is one page, with no overfull box" {
    need_latex
    command -v gnuplot >/dev/null || skip "gnuplot is not installed"
    make -f "$SOURCE/examples/paper/Makefile"
    same "$(grep -i -e overfull -e 'undefined references' paper.log)" ""
    contains "$(grep 'Output written' paper.log)" "(1 page"
    lacks "$(pdffonts paper.pdf)" "Type 3"
    for words in "(b) Against" "Table 1" geomean "Measurements were taken"; do
        contains "$(squeezed pdftotext paper.pdf -)" "$words"
    done
}
