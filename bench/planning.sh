#!/usr/bin/env bash
# The time and memory that it takes to plan and list 100,000 cases, and to refuse far too many.
# The target is 1 s and 100 MB.
# usage: bench/planning.sh [PERFLAB]      needs GNU time
set -eu -o pipefail

perflab=${1:-$(dirname "$0")/../build/perflab}
"$perflab" --version >/dev/null || exit 2
env time --version >/dev/null || exit 2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# report NAME KEYS: the best of five, by time.
report() {
    printf '[experiment a]\nplugin = intensity-roofline\n%b\n' "$2" >"$folder/plan.ini"
    for _ in 1 2 3 4 5; do
        env time --quiet --append --output="$folder/$1" --format='%e s, %M kB' \
            "$perflab" run "$folder/plan.ini" --dry-run >"$folder/cases" 2>/dev/null || (($? == 2))
    done
    printf '%-10s %7d cases  %s\n' "$1" "$(wc -l <"$folder/cases")" \
        "$(LC_ALL=C sort -n "$folder/$1" | sed -n 1p)"
}

report product 'n = 1..250\nops = 1..50\nprecision = f32, f64'
report list "variants = cpu/simd\nn = $(seq -s ', ' 100000)"
report where 'variants = cpu/simd\nn = 1..1000\nops = 1..1000\nwhere = (n + ops) % 10 == 0'
report too-many 'n = 1..100k\nops = 1..1000'
report too-long 'n = 1..1e12'
