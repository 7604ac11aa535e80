# Results folders written by hand, so that every number shown can be worked out on paper.
# shellcheck shell=bash

FOLDER_HOST='{
    hostname: "one", cpu: {name: "Big CPU", cores: 8}, gpu: {name: "Big GPU"},
    libraries: {blas: "1.0"},
    ceilings: [
        {device: "cpu", threads: 8, bytes_per_s: 1e11, ops_per_s: {f32: 1e12}},
        {device: "gpu", threads: 0, bytes_per_s: 1e12, ops_per_s: {f32: 1e13, tf32: 1e14}}]}'

# ok(VARIANT; N; SECONDS) does N * 1e6 flops on N * 1e3 bytes, and is known to 1%. On a GPU its
# transfers take another millisecond.
# shellcheck disable=SC2016
FOLDER_WORDS='
    def timed($t): {median: $t, min: $t, ci_low: ($t * 0.99), ci_high: ($t * 1.01)};
    def base($variant; $n): {
        experiment: "e", plugin: "mm", variant: $variant, params: {n: $n, precision: "f32"},
        tuning: {}, set: ["n"], threads: (if $variant | startswith("gpu/") then 0 else 8 end),
        threads_setting: "all", cache: "cold", seed: 1, round: 0, host: 0, message: "",
        warnings: []};
    def ok($variant; $n; $t): base($variant; $n) + {
        status: "ok", error: 1e-6, tolerance: 4e-6, coverage: "full", seconds: timed($t),
        samples: 10, sample_seconds: [range(10) | $t * (1 + (. - 4.5) / 1000)],
        flops: ($n * 1e6), bytes: ($n * 1e3), items: $n, item_name: "rows", unit: "f32",
        executed_ops: ($n * 1e6), first_call_seconds: ($t * 10), warm_start: false}
        | if .threads == 0 then .with_transfers_seconds = timed($t + 0.001) else . end;
    def ended($variant; $n; $status; $why): base($variant; $n) + {status: $status, message: $why};
    def on($threads): .threads = $threads | .threads_setting = ($threads | tostring);
    def rounds($variant; $n; $times):
        $times | to_entries[] | ok($variant; $n; .value) + {round: .key};'

# folder DIR RECORDS [LINE]...: RECORDS is a jq stream in the words above, and each LINE is added
# to config.ini after those of experiment e.
folder() {
    mkdir -p "$1"
    jq -n "{format: 1, hosts: [$FOLDER_HOST]}" >"$1/run.json"
    jq -n -c "$FOLDER_WORDS $2" >"$1/cases.jsonl"
    printf '%s\n' '[experiment e]' 'plugin = mm' 'n = 1, 10, 100, 1000' "${@:3}" >"$1/config.ini"
}

# edit FILE FILTER
edit() {
    jq -c "$2" "$1" >"$1.new"
    mv "$1.new" "$1"
}

# squeezed COMMAND...: its standard output on one line, with each run of spaces made one.
squeezed() {
    "$@" | tr -s ' \n' ' '
}

# cases FILTER [DIR]: applies a jq filter to the list of a folder's cases, with numbers rounded.
cases() {
    perflab export "${2:-out}" --format json |
        jq -c -r ".cases | $1 | walk(if type == \"number\" then . * 1e6 | round / 1e6 else . end)"
}

lacks() {
    [[ $1 != *"$2"* ]] || {
        printf 'did not expect: %s\n            in: %s\n' "$2" "$1" >&2
        return 1
    }
}
