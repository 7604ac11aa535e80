# Shared by the tests of [workload] and [variant] sections.
# shellcheck shell=bash

need() {
    command -v "$1" >/dev/null || skip "no $1"
}

# The system's Python may have NumPy where the first on the PATH does not.
need_numpy() {
    python3 -c 'import numpy' 2>/dev/null && return
    /usr/bin/python3 -c 'import numpy' 2>/dev/null || skip "no NumPy"
    mkdir bin && ln -s /usr/bin/python3 bin/python3
    PATH=$PWD/bin:$PATH
}

# doubling <<<SECTIONS: prints a file whose workload doubles n numbers, with these sections too.
doubling() {
    cat >plain.c <<'END'
void twice(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }
END
    cat <<'END'
[workload doubling]
param.n = 1000
buffer.x = f32[n]
buffer.y = f32[n] output
reference = cpu/plain

[variant cpu/plain]
file = plain.c
call = twice(n, x, y)
END
    cat
    printf '[experiment e]\nplugin = doubling\n'
}

# measure_doubling [OPTION]... <<<SECTIONS
measure_doubling() {
    rm -rf out
    doubling >doubling.ini
    measure "$@" <doubling.ini
}

# outcome VARIANT: "STATUS: MESSAGE" of its first record.
outcome() {
    records "map(select(.variant == \"$1\"))[0] | \"\(.status): \(.message)\""
}

# refused TEXT: the last run found that mistake before it measured anything.
# shellcheck disable=SC2154
refused() {
    same "$status" 2
    contains "$stderr" "$1"
    [[ ! -e out ]]
}

all_sound() {
    all_ok "$1"
    same "$(records 'map(select(.suspect) | {variant, warnings})')" "[]"
}

# examples_are_sound DEVICE <<<"NAME SETTING" for each example
examples_are_sound() {
    local name size examples
    examples=$(cat)
    if [[ $1 == gpu ]]; then
        while read -r name size; do
            compile_ahead "$SOURCE/examples/kernels/$name.ini" --set "$size" --device gpu &
        done <<<"$examples" | cat
    fi
    while read -r name size; do
        rm -rf out
        run -0 perflab run "$SOURCE/examples/kernels/$name.ini" --device "$1" --set "$size" \
            --out out --quick --no-ceilings --no-charts --strict "${WITHOUT_COUNTERS[@]}"
        same "$(records 'map(select(.variant == "gpu/opencl" and .status == "skipped"
            and (.message | startswith("written for OpenCL")) | not).status) | unique')" '["ok"]'
    done <<<"$examples"
}

# "NAME=FINDING" for each variant but the reference: its status, its suspicions, or sound.
findings() {
    records 'map(select(.variant != "cpu/plain") | "\(.variant[4:])=\(
        if .status != "ok" then .status
        elif .suspect then .warnings | map(select(test("^(stale|untimed|loose|dropped|ignores|un[sf])"))) | join("+")
        else "sound" end)") | unique | join(" ")'
}
