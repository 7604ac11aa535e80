#!/usr/bin/env bash
# The wall time of the shipped configs under two installed perflabs, in turns, from an empty cache.
# With OLD of method 2 (commit 1555f28), the target is a ratio of at most 1.3.
# usage: [RUNS=3] check-cost.sh OLD NEW [CONFIG]...
set -euo pipefail

if (($# < 2)) || [[ ! -x $1 || ! -x $2 ]]; then
    echo "usage: [RUNS=3] $0 OLD NEW [CONFIG]..., where OLD and NEW are perflab programs" >&2
    exit 2
fi
old=$1 new=$2 runs=${RUNS:-3}
shift 2
(($#)) || set -- "$(dirname "$0")"/../configs/*.ini
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# milliseconds PERFLAB CONFIG. A failed or suspect case makes the time meaningless.
milliseconds() {
    rm -rf "$work/out" "$work/cache"
    local start
    start=$(date +%s%3N)
    if ! PERFLAB_CACHE=$work/cache CUDA_CACHE_PATH=$work/cache/driver \
        "$1" run "$2" --out "$work/out" --no-charts >"$work/log" 2>&1 ||
        grep -q '"suspect": *true' "$work/out/cases.jsonl"; then
        cat "$work/log" >&2
        return 1
    fi
    echo $(($(date +%s%3N) - start))
}

median() {
    sort -n "$1" | sed -n "$(((runs + 1) / 2))p"
}

missed=0
for config; do
    rm -f "$work/old" "$work/new"
    for ((run = 0; run < runs; run++)); do
        milliseconds "$old" "$config" >>"$work/old"
        milliseconds "$new" "$config" >>"$work/new"
    done
    awk -v name="${config##*/}" -v old="$(median "$work/old")" -v new="$(median "$work/new")" 'BEGIN {
        missed = new > 1.3 * old
        printf "%-16s %6.1f s %6.1f s  %.2f  %s\n", name, old / 1e3, new / 1e3, new / old,
            missed ? "MISSED" : "met"
        exit missed }' || missed=1
done
exit "$missed"
