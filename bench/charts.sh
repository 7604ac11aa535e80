#!/usr/bin/env bash
# Times `plot` and `report` on invented results: four kinds of chart for each experiment, in three
# formats, and then the page. Needs jq and gnuplot.
# The target is 5 s for 10,000 records.
# usage: bench/charts.sh [PERFLAB [RECORDS [EXPERIMENTS]]]
set -eu
perflab=${1:-$(dirname "$0")/../build/perflab} records=${2:-10000} experiments=${3:-2}
"$perflab" --version >/dev/null || exit 2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$(dirname "$0")/../tests/data/charts/invent" "$folder" "range($experiments) as \$e
    | range($records / $experiments / 5) as \$i
    | (\"cpu/a\", \"cpu/b\", \"gpu/a\", \"gpu/bb\", \"gpu/ccc\") as \$variant
    | product(\"e\(\$e)\"; \$variant; {n: (64 + 4 * \$i)}; (\$variant | length) / 8)" </dev/null

echo "$(wc -l <"$folder/cases.jsonl") records in $experiments experiments"
for command in plot report; do
    TIMEFORMAT="$command: %R s (%U s of processor time)"
    time "$perflab" "$command" "$folder" >/dev/null
done
echo "$(find "$folder/plots" -name '*.gp' | wc -l) charts; report.html has $(wc -c <"$folder/report.html") bytes"
