#!/usr/bin/env bats
# Experiment files, through the command. The unit tests have the details.
# shellcheck disable=SC2154 # bats sets $stderr

load common

cases_of() {
    perflab run "$1" --dry-run 2>/dev/null
}

@test "every shipped config plans alike as Notepad saves it, in any locale" {
    local config expected
    cp -r "$SOURCE/configs" . && chmod -R u+w configs
    for config in configs/*.ini; do
        expected=$(cases_of "$config")
        [[ -n $expected ]]
        { printf '\xff\xfe' && sed 's/^/  /; s/$/\r/' "$config" | iconv -f UTF-8 -t UTF-16LE; } \
            >configs/notepad
        same "$(LC_ALL=de_DE.UTF-8 cases_of configs/notepad)" "$expected"
    done
}

@test "all of a file's errors come at once, with exit 2 and no folder" {
    measure <<'EOF'
[experiment a]
plugin = faulty
n = 400,000
max-time = 0,5s
stge = none
EOF
    same "$status" 2
    contains "${stderr_lines[0]}" "test.ini:3: n: '400,000' is ambiguous"
    contains "${stderr_lines[1]}" "test.ini:4: max-time: '0,5s' has a comma"
    contains "${stderr_lines[2]}" "test.ini:5: stge: unknown key 'stge'; did you mean 'stage'?"
    [[ ! -e out ]]
}

@test "an endless file is refused at the limit" {
    run -2 perflab run /dev/zero --dry-run
    contains "$output" "larger than the limit"
}

@test "the manual's example is a valid file" {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```ini/,/^```$/ { /^```$/q; /^```/!p; }' "$SOURCE/docs/experiments.md" >example.ini
    contains "$(cases_of example.ini)" "shapes: gemm"
}

@test "a max-time that the timeout would cut short is refused" {
    printf '[experiment a]\nplugin = gemm\nmax-time = 10min\n' >long.ini
    run -2 perflab run long.ini --dry-run
    contains "$output" "long.ini:3: max-time: is not under the timeout of 300 s"
}
