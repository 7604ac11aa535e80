# For tests of charts and reports, on invented results.
# shellcheck shell=bash

need() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# gnuplot warns of a missing degree sign in the C locale. perflab's own gnuplot keeps the caller's.
gnuplot_alone() {
    LC_ALL=C.UTF-8 gnuplot "$@"
}

# invent DIR JQ_EXPRESSION [GPU_NAME] <CONFIG
invent() {
    "$SOURCE/tests/data/charts/invent" "$@"
}

# sizes DIR [JQ_FILTER] [GPU_NAME]: a CPU and two GPU variants at three sizes.
sizes() {
    # shellcheck disable=SC2016 # these are jq's variables
    invent "$1" '(256, 1024, 4096) as $n
        | (["cpu/blas", 0.5], ["gpu/naive", 0.1], ["gpu/cublas", 0.8]) as [$variant, $share]
        | product("sizes"; $variant; {n: $n}; $share) | '"${2:-.}" "${3:-Model GPU}" <<'END'
[run]
title = Products
[experiment sizes]
plugin = model
n = 256, 1024, 4096
END
}

# without_gnuplot ARGUMENT...: runs perflab with nothing else on PATH.
without_gnuplot() {
    PATH=$PERFLAB_BUILD perflab "$@"
}

# script_of DIR KEY=VALUE...: writes the script of one [plot] section to ./chart.gp.
script_of() {
    local folder=$1
    shift
    printf '%s\n' '[plot chart]' "$@" >plot.ini
    rm -f chart.gp
    without_gnuplot plot "$folder" --config plot.ini --out . >/dev/null 2>plot.log || {
        cat plot.log >&2
        return 1
    }
}

# series_labels [SCRIPT]: each series' label, joined by "|".
series_labels() {
    awk '/^\$series/ { printf "%s%s", n++ ? "|" : "", substr(last, 4, length(last) - 4) } { last = $0 }' \
        "${1:-chart.gp}"
}

# series_column LABEL COLUMN [SCRIPT]: its values to four figures.
series_column() {
    awk -v label="# \"$1\"" -v column="$2" '
        $0 == label { inside = 1; getline; next }
        $0 == "END" { inside = 0 }
        inside && NF { printf "%s%.4g", n++ ? " " : "", $column }' "${3:-chart.gp}"
}

# words [SCRIPT]: all of its text, with wrapped lines joined.
words() {
    sed -n 's/.*\(plain\|bold\)("\(.*\)").*/\2/p' "${1:-chart.gp}" | tr '\n' ' '
}
