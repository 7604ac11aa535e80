#!/usr/bin/env bats
# Tables and prose fit the terminal, and lose nothing without saying so.
# shellcheck disable=SC2016
load common
load folders

SWEEP='(1, 1000) as $n | ok("cpu/a"; $n; $n * 1e-5), ok("gpu/b"; $n; 2e-5 + $n * 1e-7)'

widest() {
    LC_ALL=C.UTF-8 wc -L
}

fits() {
    local width
    for width in 80 91 100 140; do
        (($(COLUMNS=$width perflab "$@" | widest) <= width))
    done
}

# The times, rates, shares and ratios of the tables, in order of their text.
numbers() {
    sed '/^Times are/,$d' | grep -oE '[0-9.]+(%|x| [a-zA-Z/]*s\b)' | sort
}

@test "real results fit, and the columns that are left out are named" {
    fits show "$SOURCE/tests/data/classics"
    fits explain "$SOURCE/tests/data/classics"
    folder out "$SWEEP"
    text=$(COLUMNS=80 squeezed perflab show out)
    contains "$text" " 1000 gpu/b 120 us 1.0% 8.33 TFLOP/s 83% f32 83.3x 8.93x "
    contains "$text" "Left out to fit 80 columns: the speed-up's +-. perflab export has every column."
    text=$(COLUMNS=140 squeezed perflab show out)
    contains "$text" "83.3x 2.0% 8.93x 1.0e-6/4.0e-6"
    lacks "$text" "Left out"
}

@test "a long name wraps within its column" {
    folder out "$SWEEP"' | .variant += "-with-a-name-that-goes-on-and-on-and-on-for-much-too-long"'
    fits show out
    same "$(COLUMNS=80 perflab show out | grep -c ' time ')" 2 # the heading and the legend
    same "$(COLUMNS=80 perflab show out | sed -n '/1000 gpu/,/^$/p' | cut -c 6-28 | tr -d ' \n')" \
        gpu/b-with-a-name-that-goes-on-and-on-and-on-for-much-too-long
}

@test "many metrics or keys give several tables, with every number" {
    folder out "$SWEEP"' | .metrics = ([range(12) | {key: "a_metric_\(.)", value: (1000.5 + .)}] | from_entries)'
    fits show out
    same "$(COLUMNS=80 perflab show out | grep -c '^1000 *gpu/b')" 4
    same "$(COLUMNS=80 perflab show out | grep -o 'a_metric_[0-9]*' | wc -l)" 12
    same "$(COLUMNS=80 perflab show out | numbers | grep -vx 25%)" "$(COLUMNS=400 perflab show out | numbers)"
    lacks "$(COLUMNS=80 perflab show out)" "Left out"
    folder out "$SWEEP"' | .params += ([range(12) as $k | {key: "long_key_\($k)", value: .params.n}] | from_entries)
        | .set = (.params | keys)'
    fits show out
    same "$(COLUMNS=80 perflab show out | grep -c '^row')" "$(COLUMNS=80 perflab show out | grep -c '^  4 ')"
    contains "$(COLUMNS=80 squeezed perflab show out)" "120 us"
}

@test "wide characters take two columns, and accents none" {
    folder out '(["矩阵乘法", "e\u0301e\u0301", "plain"][]) as $kind | ok("cpu/a"; 1; 1) | .params.kind = $kind | .set += ["kind"]' \
        "title = $(printf '矩阵%.0s' {1..45})"
    fits show out
    same "$(perflab show out | grep 'cpu/a (8) ' | while read -r row; do widest <<<"$row"; done | uniq | wc -l)" 1
}

@test "a terminal's own width is used, unless COLUMNS is set" {
    command -v script >/dev/null || skip "no script"
    folder out "$SWEEP"
    contains "$(script -qec 'stty cols 82; env -u COLUMNS perflab show out' /dev/null | tr -s ' \r\n' ' ')" "fit 82 columns"
    contains "$(script -qec 'stty cols 82; COLUMNS=80 perflab show out' /dev/null | tr -s ' \r\n' ' ')" "fit 80 columns"
    same "$(COLUMNS=wide perflab show out)" "$(COLUMNS=100 perflab show out)"
}

@test "exports and the report do not depend on the width" {
    folder out "$SWEEP"
    local format
    for format in markdown latex json; do
        same "$(COLUMNS=80 perflab export out --format "$format")" "$(COLUMNS=200 perflab export out --format "$format")"
    done
    COLUMNS=80 perflab report out
    contains "$(<out/report.html)" "1.0e-6/4.0e-6"
    lacks "$(<out/report.html)" "Left out"
}
